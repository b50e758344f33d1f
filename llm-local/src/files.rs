//! The names of a checkpoint's text files, and how they are read.

use crate::LoadError;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use std::path::Path;

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub const TEMPLATE: &str = "chat_template.jinja";

/// Without the byte order mark and the line ends that an editor may have added.
pub fn read_text(path: &Path) -> Result<String, LoadError> {
    let bytes = std::fs::read(path).map_err(|error| LoadError::file("read", path, error))?;
    let text = str::from_utf8(&bytes).map_err(|error| LoadError::damaged(path, error))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, LoadError> {
    serde_json::from_str(&read_text(path)?).map_err(|error| LoadError::damaged(path, error))
}

pub fn sha256(path: &Path) -> Result<String, LoadError> {
    let mut hash = Sha256::new();
    let copied = std::fs::File::open(path).and_then(|mut file| std::io::copy(&mut file, &mut hash));
    copied.map_err(|error| LoadError::file("read", path, error))?;
    Ok(format!("{:x}", hash.finalize()))
}
