use super::{Diff, Registry, VersionError};
use crate::schema::Schema;
use crate::{DynamicType, LlmOutput};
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

impl DynamicType {
    /// The type as it is now. It needs a version: `#[llm(version)]`, or `title` and `x-version` in its schema.
    pub fn snapshot(&self) -> Result<Snapshot, VersionError> {
        let name = self.name().unwrap_or("the type").to_owned();
        let version = self.shape().as_named().and_then(|named| named.version.as_ref()?.parse().ok());
        let Some(version) = version else { return Err(VersionError::Unversioned(name)) };
        Ok(Snapshot {
            format: FORMAT,
            name,
            version,
            schema: self.json_schema(),
            lite_schema: self.lite_schema(),
        })
    }

    /// [`check_snapshot`] for this type.
    pub fn check_snapshot(&self, folder: impl AsRef<Path>) -> Result<(), VersionError> {
        check(self.snapshot()?, folder.as_ref())
    }
}

impl Snapshot {
    /// The type as it is now.
    pub fn of<T: LlmOutput>() -> Result<Self, VersionError> {
        DynamicType::of::<T>().snapshot()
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
    DynamicType::of::<T>().check_snapshot(folder)
}

fn check(current: Snapshot, folder: &Path) -> Result<(), VersionError> {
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
