use super::{Diff, Registry, VersionError};
use crate::LlmOutput;
use crate::schema::Schema;
use semver::Version;
use serde::{Deserialize, Serialize};
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

const FORMAT: u32 = 1;

/// One version of a type's schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    format: u32,
    /// The type's name.
    pub name: String,
    /// Its `#[llm(version)]`.
    pub version: Version,
    /// Its JSON Schema.
    pub schema: Schema,
    /// Its lite schema.
    pub lite_schema: Schema,
}

impl Snapshot {
    /// The type as it is now.
    pub fn of<T: LlmOutput>() -> Result<Self, VersionError> {
        let named = crate::shape::of::<T>().as_named();
        let versioned =
            named.and_then(|named| Some((named.name.to_string(), named.version.as_ref()?.parse().ok()?)));
        let (name, version) = versioned.ok_or(VersionError::Unversioned(std::any::type_name::<T>()))?;
        Ok(Self { format: FORMAT, name, version, schema: T::json_schema(), lite_schema: T::lite_schema() })
    }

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

    fn path(&self, folder: &Path) -> PathBuf {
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

/// Compares a type with the snapshots in a folder, and fails if its version bump is too small or
/// its version has no snapshot yet. Call it in a test, or as a service starts.
///
/// With `LLM_SNAPSHOTS=write` in the environment, it writes the snapshot of a new version that passes.
pub fn check_snapshot<T: LlmOutput>(folder: impl AsRef<Path>) -> Result<(), VersionError> {
    let (folder, current) = (folder.as_ref(), Snapshot::of::<T>()?);
    let registry = if folder.exists() { Registry::load(folder)? } else { Registry::default() };
    let mut earlier = registry.versions(&current.name).filter(|old| old.version <= current.version).rev();
    let newest = earlier.next();
    let same = newest.filter(|old| old.version == current.version);
    let before = if same.is_some() { earlier.next() } else { newest };
    // A version lower than every snapshot is compared with the latest, and so fails.
    let latest = registry.latest(&current.name).filter(|_| newest.is_none());
    for old in [same, before, latest].into_iter().flatten() {
        let diff = Diff::between(old, &current);
        if !diff.is_bump_enough() {
            return Err(VersionError::BumpTooSmall(Box::new(diff)));
        }
    }
    match same {
        Some(_) => Ok(()),
        None if std::env::var_os("LLM_SNAPSHOTS").is_some_and(|mode| mode == "write") => current.save(folder),
        None => Err(VersionError::Missing(current.path(folder))),
    }
}

pub(super) fn file_error(path: &Path, reason: impl Display) -> VersionError {
    VersionError::File { path: path.into(), reason: reason.to_string() }
}
