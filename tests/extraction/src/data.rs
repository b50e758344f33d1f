use anyhow::{Context, Result};
use llm_runtime::DynamicType;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// A folder with `schema.json`, and a JSON Lines file for each split.
pub struct Set {
    pub name: String,
    pub folder: PathBuf,
    pub ty: DynamicType,
    pub records: Vec<Record>,
}

#[derive(Deserialize)]
pub struct Record {
    pub id: String,
    pub text: String,
    /// The right value.
    pub value: Value,
}

impl Set {
    /// The first `count` records of a split, such as `tune`.
    pub fn load(folder: &Path, split: &str, count: usize) -> Result<Self> {
        let mut records = lines(&folder.join(format!("{split}.jsonl")))?;
        records.truncate(count);
        let name = folder.file_name().context("a set's folder needs a name")?.to_string_lossy().into();
        Ok(Self { name, folder: folder.into(), ty: read(&folder.join("schema.json"))?.parse()?, records })
    }
}

/// Each line of a JSON Lines file.
pub fn lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let text = read(path)?;
    let values = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
    values.collect::<Result<_, _>>().with_context(|| format!("cannot read {}", path.display()))
}

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}
