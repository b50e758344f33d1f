//! Finds the name that the user's Cargo.toml gives to `llm-runtime`.

mod toml;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};
use toml::Entry;

const PACKAGE: &str = "llm-runtime";
const TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "dev_dependencies"];

/// The name as Rust spells it. A build without Cargo has no manifest, and gets the package's own.
pub fn runtime_name() -> String {
    /// The last manifest, with its folder and the name in it. A crate asks once for each of its types.
    static LAST: Mutex<Option<(PathBuf, String, String)>> = Mutex::new(None);
    let Some(folder) = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from) else {
        return PACKAGE.replace('-', "_");
    };
    let text = read(&folder);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((.., name)) = last.as_ref().filter(|last| last.0 == folder && last.1 == text) {
        return name.clone();
    }
    let manifest = toml::entries(&text);
    let renamed = new_name(&manifest, || workspace(&folder, &manifest));
    let name = renamed.as_deref().unwrap_or(PACKAGE).replace('-', "_");
    *last = Some((folder, text, name.clone()));
    name
}

fn read(folder: &Path) -> String {
    fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default()
}

/// The manifest of the workspace's root, found as Cargo finds it.
fn workspace(folder: &Path, manifest: &[Entry]) -> Vec<Entry> {
    if let Some(root) = manifest.iter().find(|entry| entry.keys == ["package", "workspace"]) {
        return toml::entries(&read(&folder.join(&root.value)));
    }
    let is_root = |manifest: &Vec<Entry>| manifest.iter().any(|entry| entry.keys[0] == "workspace");
    folder.ancestors().map(|folder| toml::entries(&read(folder))).find(is_root).unwrap_or_default()
}

/// `None` if the dependency has its package's name.
fn new_name(manifest: &[Entry], workspace: impl FnOnce() -> Vec<Entry>) -> Option<String> {
    let own: Vec<Setting<'_>> = manifest.iter().filter_map(Setting::of_package).collect();
    if let Some(renamed) = own.iter().find(|setting| setting.is_renaming()) {
        return Some(renamed.dependency.into());
    }
    if own.iter().any(|setting| setting.dependency == PACKAGE) {
        return None;
    }
    let is_inherited = |name| own.iter().any(|own| own.dependency == name && own.key == Some("workspace"));
    let workspace = workspace();
    let mut shared = workspace.iter().filter_map(Setting::of_workspace);
    let renamed = shared.find(|setting| setting.is_renaming() && is_inherited(setting.dependency))?;
    Some(renamed.dependency.into())
}

/// One thing that a manifest says of a dependency.
struct Setting<'m> {
    dependency: &'m str,
    /// `None` for a bare version.
    key: Option<&'m str>,
    value: &'m str,
}

impl<'m> Setting<'m> {
    fn of_package(entry: &'m Entry) -> Option<Self> {
        Self::under(entry, if entry.keys[0] == "target" { 2 } else { 0 })
    }

    fn of_workspace(entry: &'m Entry) -> Option<Self> {
        Self::under(entry, 1).filter(|_| entry.keys[0] == "workspace")
    }

    /// The table of dependencies is named after `skipped` other keys.
    fn under(entry: &'m Entry, skipped: usize) -> Option<Self> {
        let [table, dependency, rest @ ..] = entry.keys.get(skipped..)? else { return None };
        let setting = Self { dependency, key: rest.first().map(String::as_str), value: &entry.value };
        TABLES.contains(&table.as_str()).then_some(setting)
    }

    fn is_renaming(&self) -> bool {
        self.key == Some("package") && self.value == PACKAGE
    }
}

#[cfg(test)]
mod tests;
