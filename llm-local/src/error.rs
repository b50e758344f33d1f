//! The errors of loading a model.

use serde::Serialize;
use std::path::Path;

type Source = Box<dyn std::error::Error + Send + Sync>;

/// Why a model could not be loaded.
#[derive(Debug, Serialize, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct LoadError {
    /// The kind of failure.
    pub kind: LoadErrorKind,
    message: String,
    #[serde(skip)]
    source: Option<Source>,
}

/// The kind of a [`LoadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// There is no such folder or repository, or it lacks a file.
    NotFound,
    /// A file is not on this machine, and the hub did not give it.
    Download,
    /// This engine does not run such a model.
    Unsupported,
    /// A file does not hold what it should.
    Damaged,
    /// The system refused a file, memory or a thread.
    System,
}

impl LoadError {
    pub(crate) fn new(kind: LoadErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), source: None }
    }

    pub(crate) fn because(self, source: impl Into<Source>) -> Self {
        Self { source: Some(source.into()), ..self }
    }

    pub(crate) fn unsupported(reason: impl std::fmt::Display) -> Self {
        Self::new(LoadErrorKind::Unsupported, format!("this model is not supported: {reason}"))
    }

    pub(crate) fn damaged(path: &Path, source: impl Into<Source>) -> Self {
        let source = source.into();
        Self::new(LoadErrorKind::Damaged, format!("{} is damaged: {source}", path.display())).because(source)
    }

    /// For a failure to `verb` a file.
    pub(crate) fn file(verb: &str, path: &Path, error: std::io::Error) -> Self {
        let kind = if error.kind() == std::io::ErrorKind::NotFound {
            LoadErrorKind::NotFound
        } else {
            LoadErrorKind::System
        };
        Self::new(kind, format!("cannot {verb} {}", path.display())).because(error)
    }

    pub(crate) fn system(message: &str, source: impl Into<Source>) -> Self {
        Self::new(LoadErrorKind::System, message).because(source)
    }
}
