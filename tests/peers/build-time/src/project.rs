//! A crate in the temporary folder that depends on a checkout, as a user's would.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub struct Project {
    folder: PathBuf,
}

impl Project {
    /// `dependencies` are lines for its Cargo.toml, beside llm-runtime and serde.
    pub fn new(name: &str, checkout: &Path, dependencies: &str) -> Self {
        let folder = env::temp_dir().join("llm-runtime-build-time").join(name);
        let checkout = checkout.canonicalize().expect("the checkout exists");
        let runtime = checkout.join("llm-runtime");
        let manifest = format!(
            r#"[workspace]
[package]
name = "types"
edition = "2024"
[dependencies]
llm-runtime = {{ path = {runtime:?}, default-features = false }}
serde = {{ version = "1", features = ["derive"] }}
{dependencies}"#
        );
        fs::create_dir_all(folder.join("src")).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        // The versions that the checkout was tested with.
        fs::copy(checkout.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self { folder }
    }

    pub fn write(&self, source: &str) {
        fs::write(self.folder.join("src/lib.rs"), source).unwrap();
    }

    /// With no incremental state, which Cargo does not keep for a dependency from git or a registry either.
    pub fn cargo(&self, command: &str) {
        let mut cargo = Command::new("cargo");
        cargo.args([command, "-q"]).current_dir(&self.folder);
        cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_TARGET_DIR", self.folder.join("target"));
        assert!(cargo.status().unwrap().success());
    }
}
