use super::error::file_error;
use super::{Snapshot, VersionError};
use semver::Version;
use std::collections::BTreeMap;
use std::path::Path;

/// Schemas by name and version.
#[derive(Clone, Debug, Default)]
pub struct Registry(BTreeMap<String, BTreeMap<Version, Snapshot>>);

impl Registry {
    /// Reads every `.json` file in a folder of snapshots.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self, VersionError> {
        let folder = folder.as_ref();
        let mut registry = Self::default();
        for entry in folder.read_dir().map_err(|error| file_error(folder, error))? {
            let path = entry.map_err(|error| file_error(folder, error))?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                registry.add(Snapshot::read(&path)?)?;
            }
        }
        Ok(registry)
    }

    /// Adds a snapshot, unless a different schema already has its name and version.
    pub fn add(&mut self, snapshot: Snapshot) -> Result<(), VersionError> {
        let versions = self.0.entry(snapshot.name.clone()).or_default();
        let diff = versions.get(&snapshot.version).map(|old| super::Diff::between(old, &snapshot));
        if let Some(diff) = diff.filter(|diff| !diff.is_bump_enough()) {
            return Err(VersionError::BumpTooSmall(Box::new(diff)));
        }
        versions.insert(snapshot.version.clone(), snapshot);
        Ok(())
    }

    /// One version, such as `"1.2.0"`.
    pub fn get(&self, name: &str, version: &str) -> Option<&Snapshot> {
        self.0.get(name)?.get(&version.parse().ok()?)
    }

    /// The highest version in SemVer order.
    pub fn latest(&self, name: &str) -> Option<&Snapshot> {
        self.versions(name).next_back()
    }

    /// Every version, from the lowest.
    pub fn versions(&self, name: &str) -> impl DoubleEndedIterator<Item = &Snapshot> {
        self.0.get(name).into_iter().flat_map(BTreeMap::values)
    }
}
