//! Labelled samples: one `{"id": …, "text": "…", "value": …}` a line, as the review page saves them.

use crate::lines;
use crate::results::Record;
use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;
use std::fs::File;
use std::path::Path;

/// A line holds a whole document.
const MAX_LINE_BYTES: usize = 256 << 20;

#[derive(Deserialize)]
pub struct Sample<V = Value> {
    /// Its line in the file.
    #[serde(skip)]
    pub line: u64,
    pub id: Option<Box<RawValue>>,
    /// Scoring can do without it.
    pub text: Option<String>,
    /// The right value.
    pub value: V,
    /// Set on a result of `run`, whose value no person has confirmed.
    pub model: Option<IgnoredAny>,
}

/// An error names the file and the line.
pub fn read<V: DeserializeOwned>(path: &Path) -> Result<impl Iterator<Item = Result<Sample<V>>> + use<V>> {
    read_all_but(path, |_| false)
}

/// Passes over the results that have an error, and so no value.
pub fn read_with_results(path: &Path) -> Result<impl Iterator<Item = Result<Sample>> + use<>> {
    read_all_but(path, |line| serde_json::from_str::<Record>(line).is_ok_and(|record| record.error.is_some()))
}

fn read_all_but<V: DeserializeOwned>(
    path: &Path,
    is_skipped: fn(&str) -> bool,
) -> Result<impl Iterator<Item = Result<Sample<V>>> + use<V>> {
    let name = path.display().to_string();
    let lines = lines::read(File::open(path).context(name.clone())?, MAX_LINE_BYTES);
    let lines =
        lines.filter(move |line| !line.as_ref().is_ok_and(|line| line.text.as_deref().is_ok_and(is_skipped)));
    Ok(lines.map(move |line| {
        let line = line.with_context(|| name.clone())?;
        let sample = line.text.and_then(|text| match serde_json::from_str(&text) {
            _ if !text.starts_with('{') => {
                Err(r#"expected {"id": …, "text": "…", "value": …} on one line"#.into())
            }
            Ok(sample) => Ok(Sample { line: line.number, ..sample }),
            Err(error) => Err(error.to_string().replace("line 1 column", "column")),
        });
        sample.map_err(|reason| anyhow!("{name}, line {}: {reason}", line.number))
    }))
}
