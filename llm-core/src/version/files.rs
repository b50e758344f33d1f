//! Snapshots as files in a folder.

use super::error::file_error;
use super::snapshot::FORMAT;
use super::{Snapshot, VersionError};
use serde::Deserialize;
use std::fs;
use std::path::{Path, PathBuf};

impl Snapshot {
    pub(super) fn read(path: &Path) -> Result<Self, VersionError> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let text = fs::read_to_string(path).map_err(|error| file_error(path, error))?;
        let text = text.trim_start_matches('\u{feff}');
        let not_a_snapshot = |error| file_error(path, format!("not a schema snapshot: {error}"));
        match serde_json::from_str(text).map_err(not_a_snapshot)? {
            Header { format: FORMAT } => serde_json::from_str(text).map_err(not_a_snapshot),
            Header { format } => Err(file_error(
                path,
                format!("snapshot format {format} needs a later release of llm-runtime"),
            )),
        }
    }

    pub(super) fn path(&self, folder: &Path) -> PathBuf {
        let name = self.name.replace(|char: char| !char.is_alphanumeric(), "_");
        folder.join(format!("{name}-{}.json", self.version))
    }

    /// Writes `NAME-VERSION.json` into a folder.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<(), VersionError> {
        let path = self.path(folder.as_ref());
        let text = serde_json::to_string_pretty(self).map_err(|error| file_error(&path, error))?;
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, text + "\n"))
            .map_err(|error| file_error(&path, error))
    }
}
