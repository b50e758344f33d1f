//! What a spreadsheet shows of one record.

use crate::results::Record;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use std::collections::BTreeSet;

#[derive(Deserialize, Serialize)]
pub struct Row {
    pub id: Option<Box<RawValue>>,
    /// The input's own cells.
    pub carried: Map<String, Value>,
    /// For a record that failed, what was found all the same.
    pub value: Value,
    /// The paths of the values that a person should check.
    doubts: BTreeSet<String>,
    pub is_confirmed: bool,
    pub error: Option<String>,
}

impl Row {
    /// What a person confirmed is in no doubt, and has not failed.
    pub fn of(record: Record, correction: Option<Value>) -> Self {
        let is_confirmed = correction.is_some();
        let error = record.error.as_ref().filter(|_| !is_confirmed);
        Self {
            error: error.map(|error| format!("{}: {}", error.kind, error.counted_from_one())),
            doubts: if is_confirmed { BTreeSet::new() } else { doubts(&record) },
            value: correction.or(record.value).or(record.error.and_then(|error| error.rest)).into(),
            id: record.id,
            carried: record.columns,
            is_confirmed,
        }
    }

    /// Whether the value at a path, such as `rows[1].qty`, or any part of it is in doubt.
    pub fn doubts(&self, path: &str) -> bool {
        let later = self.doubts.range(path.to_owned()..);
        let mut rests = later.map_while(|doubt| doubt.strip_prefix(path));
        rests.any(|rest| path.is_empty() || rest.is_empty() || rest.starts_with(['.', '[']))
    }
}

fn doubts(record: &Record) -> BTreeSet<String> {
    let given = record.evidence.iter().filter(|one| one.is_doubtful()).map(|one| &one.path[..]);
    // Items have moved up since one was withheld, so its position says nothing: the list is in doubt.
    let withheld = record.withheld.iter().filter(|one| one.is_doubtful());
    let withheld = withheld.filter_map(|one| one.path.split('[').next());
    given.chain(withheld).map(String::from).collect()
}
