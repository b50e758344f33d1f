use super::Diff;
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a snapshot could not be made, read or matched.
#[derive(thiserror::Error, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum VersionError {
    /// The type has no version, or one that is not SemVer.
    #[error("`{0}` has no version: add `#[llm(version = \"1.0.0\")]` to it, or `x-version` to its schema")]
    Unversioned(String),
    /// A snapshot file could not be read or written.
    #[error("{}: {reason}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        reason: String,
    },
    /// The folder holds no snapshot of the type's version.
    #[error("{} is missing: run once with LLM_SNAPSHOTS=write in the environment, and commit it", .0.display())]
    Missing(PathBuf),
    /// The schema changed more than its version did.
    #[error("`{}` needs version {} or later, not {}\n\n{}", .0.name, .0.least_version(), .0.to, .0)]
    BumpTooSmall(Box<Diff>),
}

/// Shows the message, so that `unwrap` in a test prints a readable report.
impl std::fmt::Debug for VersionError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

pub(super) fn file_error(path: &Path, reason: impl Display) -> VersionError {
    VersionError::File { path: path.into(), reason: reason.to_string() }
}
