//! Takes the snapshot of a type, and checks it against the stored ones.

use super::snapshot::FORMAT;
use super::{Diff, Registry, Snapshot, VersionError};
use crate::{DynamicType, LlmOutput};
use std::path::Path;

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
