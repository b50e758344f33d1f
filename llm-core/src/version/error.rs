use super::Diff;
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a snapshot could not be made, read or matched.
#[derive(serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum VersionError {
    /// The type has no version, or one that is not SemVer.
    Unversioned(String),
    /// A snapshot file could not be read or written.
    File {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        reason: String,
    },
    /// The folder holds no snapshot of the type's version.
    Missing(PathBuf),
    /// The schema changed more than its version did.
    BumpTooSmall(Box<Diff>),
}

impl Display for VersionError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Unversioned(name) => {
                let remedy = "add `#[llm(version = \"1.0.0\")]` to it, or `x-version` to its schema";
                write!(f, "`{name}` has no version: {remedy}")
            }
            Self::File { path, reason } => write!(f, "{}: {reason}", path.display()),
            Self::Missing(path) => {
                let remedy = "run once with LLM_SNAPSHOTS=write in the environment, and commit it";
                write!(f, "{} is missing: {remedy}", path.display())
            }
            Self::BumpTooSmall(diff) => {
                let least = diff.least_version();
                write!(f, "`{}` needs version {least} or later, not {}\n\n{diff}", diff.name, diff.to)
            }
        }
    }
}

impl std::error::Error for VersionError {}

/// Shows the message, so that `unwrap` in a test prints a readable report.
impl std::fmt::Debug for VersionError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

pub(super) fn file_error(path: &Path, reason: impl Display) -> VersionError {
    VersionError::File { path: path.into(), reason: reason.to_string() }
}
