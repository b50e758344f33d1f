//! What the page knows of every record as soon as it opens.

use crate::results::{Record, fingerprint, id_text};
use serde::Serialize;
use std::collections::HashMap;

#[derive(Serialize)]
pub struct Summary {
    position: usize,
    key: String,
    /// See [`Released`](super::released::Released).
    digest: String,
    name: String,
    state: &'static str,
    #[serde(skip)]
    pub trust: f32,
}

impl Summary {
    pub fn of(record: &Record, position: usize, key: String, digest: String) -> Self {
        let state = match record.error {
            Some(_) => "failed",
            None if record.is_doubtful() => "doubtful",
            None => "supported",
        };
        let name = record.id.as_deref().map_or_else(|| format!("Result {}", position + 1), id_text);
        Self { position, key, digest, name, state, trust: record.trust() }
    }
}

/// Gives each record the key that a browser stores its correction under. This is a stored format.
///
/// A key is made of the input and the schema alone. So it stays the same when inputs are added, moved or run again.
#[derive(Default)]
pub struct Keys {
    /// How often each input has come. Rows with no id may be all alike.
    counts: HashMap<String, usize>,
}

impl Keys {
    pub fn next(&mut self, record: &Record) -> String {
        let text = record.text.as_ref().unwrap_or(&record.input);
        let input = serde_json::json!([record.own_id().map(id_text), text, record.schema]);
        let key = fingerprint(&input.to_string());
        let count = self.counts.entry(key.clone()).or_default();
        *count += 1;
        if *count == 1 { key } else { format!("{key}-{count}") }
    }
}
