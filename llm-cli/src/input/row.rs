//! What every kind of table gives.

use serde_json::value::RawValue;
use serde_json::{Map, Value};

pub const MAX_ROW_BYTES: usize = 16 << 20;

pub struct Row {
    pub line: u64,
    pub id: Option<Box<RawValue>>,
    /// Or why the row has none.
    pub text: Result<String, String>,
    /// The cells that are carried into its result.
    pub kept: Map<String, Value>,
}

impl Row {
    pub fn malformed(line: u64, reason: impl Into<String>) -> Self {
        Self { line, id: None, text: Err(reason.into()), kept: Map::new() }
    }
}
