//! `score`: results against labels.

use crate::results::{self, id_text};
use crate::samples;
use anyhow::{Context, Result, bail, ensure};
use llm_runtime::regression::Score;
use serde_json::Value;
use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Compares results with labelled samples, and prints precision, recall and F1 for each field.
#[derive(clap::Args)]
pub struct Arguments {
    /// What `run` or `results` wrote.
    results: PathBuf,
    /// One {"id": …, "text": "…", "value": …} a line.
    samples: PathBuf,
}

struct Label {
    value: Value,
    /// Of its text, if it has one.
    fingerprint: Option<String>,
    has_result: bool,
}

pub fn run(Arguments { results, samples }: Arguments) -> Result<()> {
    let mut labels = labels(&samples)?;
    let mut score = None;
    let mut failed = 0;
    let mut unlabelled = 0;
    let mut other_text = 0;
    for record in results::read(&results)? {
        let record = record?;
        let id = record.id.as_deref().map(id_text);
        let Some((id, label)) = id.and_then(|id| labels.get_mut(&id).map(|label| (id, label))) else {
            unlabelled += 1;
            continue;
        };
        ensure!(!label.has_result, "{} has two results with the id {id:?}", results.display());
        label.has_result = true;
        let texts = label.fingerprint.as_ref().zip(record.text.as_deref());
        other_text += usize::from(texts.is_some_and(|(label, text)| *label != fingerprint(text)));
        failed += usize::from(record.value.is_none());
        let score = score.get_or_insert_with(|| typed_score(record.schema.as_ref()));
        score.add(&label.value, record.value.as_ref().unwrap_or(&Value::Null));
    }
    let absent: Vec<_> = labels.values().filter(|label| !label.has_result).collect();
    let mut score = score.context("no result has the id of a sample")?;
    absent.iter().for_each(|label| score.add(&label.value, &Value::Null));
    if other_text > 0 {
        eprintln!("warning: {other_text} of the samples have another text than the result with their id");
    }
    Ok(writeln!(
        std::io::stdout(),
        "{score}\nSamples: {}, of which {failed} failed and {} have no result. Results with no sample: {unlabelled}",
        labels.len(),
        absent.len()
    )?)
}

/// The schema tells a text such as `1.10` from a number. Results of format 1 have none.
fn typed_score(schema: Option<&Value>) -> Score {
    let ty = schema.and_then(|schema| schema.to_string().parse().ok());
    ty.as_ref().map_or_else(Score::default, Score::of)
}

fn labels(path: &Path) -> Result<HashMap<String, Label>> {
    let mut labels = HashMap::new();
    for sample in samples::read(path)? {
        let sample = sample?;
        let place = || format!("{}, line {}", path.display(), sample.line);
        let id = id_text(sample.id.as_deref().with_context(|| format!("{}: it has no `id`", place()))?);
        let label = Label {
            value: sample.value,
            fingerprint: sample.text.as_deref().map(fingerprint),
            has_result: false,
        };
        if labels.insert(id.clone(), label).is_some() {
            bail!("{}: an earlier sample has the id {id:?} too", place());
        }
    }
    Ok(labels)
}

/// Spacing changes when a text passes through a spreadsheet.
fn fingerprint(text: &str) -> String {
    results::fingerprint(&text.replace(char::is_whitespace, ""))
}
