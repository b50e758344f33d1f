//! The outcome of one document or row, as it is stored.

use regex::{Captures, Regex};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};
use std::ops::Range;
use std::sync::LazyLock;

/// It has either `value` or `error`. Each record stands alone, so a file may be filtered or joined with another.
///
/// Format 1 has only `id`, `line`, `input`, `value` and `error`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Record {
    pub format: u32,
    /// A row's id exactly as it was written, or else the input's place, such as `scans/a.pdf` or `rows.csv:7`.
    pub id: Option<Box<RawValue>>,
    /// Other cells of its row, which every export shows.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub columns: Map<String, Value>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
    /// Of `value`, or of the error's `rest`.
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    #[serde(default)]
    pub withheld: Vec<Withheld>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// A row's line in its file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The first 16 hexadecimal digits of the SHA-256 of the text.
    pub input: String,
    /// The same of the schema and the settings, such as a hint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// What the model read. An input that could not be read has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The JSON Schema, as the user wrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Failure {
    pub kind: String,
    pub message: String,
    /// What was found all the same, with `null` for what was not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rest: Option<Value>,
    /// The bytes of each piece of a long text that gave no answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<Range<usize>>,
    /// The raw reply of each attempt.
    #[serde(default)]
    pub replies: Vec<String>,
}

/// What supports one leaf of the value.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Evidence {
    /// Such as `rows[1].qty`.
    pub path: String,
    /// `quoted`, `converted`, `paraphrased` or `inferred`.
    pub support: String,
    /// The value is from the lesson's tagger, and not from the model.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tagged: bool,
    #[serde(flatten)]
    pub trace: Trace,
}

/// A value that the model gave and that was left out.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Withheld {
    pub path: String,
    pub value: Value,
    /// Such as `not_in_input`.
    pub reason: String,
    #[serde(flatten)]
    pub trace: Trace,
}

/// Where the text has a value, and how sure the model was of it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Trace {
    /// The words at `span`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// Bytes of the record's `text` in UTF-8, as `{"start": …, "end": …}`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Range<usize>>,
    /// The page on which the span starts, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f32>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

impl Record {
    pub const FORMAT: u32 = 2;

    /// The id of an input that has none of its own.
    pub fn id_by_place(file: &str, line: Option<u64>) -> Option<Box<RawValue>> {
        to_raw_value(&line.map_or_else(|| file.into(), |line| format!("{file}:{line}"))).ok()
    }

    /// Of each value that is given or withheld.
    pub fn traces(&self) -> impl Iterator<Item = &Trace> {
        self.evidence.iter().map(|one| &one.trace).chain(self.withheld.iter().map(|one| &one.trace))
    }

    /// The id, unless it only names the input's place.
    pub fn own_id(&self) -> Option<&RawValue> {
        let place = self.file.as_ref().and_then(|file| Self::id_by_place(file, self.line));
        self.id.as_deref().filter(|id| place.is_none_or(|place| place.get() != id.get()))
    }
}

impl Failure {
    pub fn new(kind: &str, message: impl ToString) -> Self {
        Self { kind: kind.into(), message: message.to_string(), ..Self::default() }
    }

    /// The message for a person, who counts rows from 1: `rows[0].qty` becomes `rows, row 1, qty`.
    pub fn counted_from_one(&self) -> String {
        static POSITION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\b\[([0-9]{1,9})\](\.\b)?").expect("the pattern is valid"));
        let counted = |found: &Captures<'_>| {
            let row = found[1].parse::<u64>().unwrap_or_default() + 1;
            format!(", row {row}{}", if found.get(2).is_some() { ", " } else { "" })
        };
        POSITION.replace_all(&self.message, counted).into()
    }
}

/// Keeps a `null` that is there apart from a key that is not.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}
