use crate::Ticket;
use llm_runtime::{Error, Extraction};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// The stored outcome of one row: either `value` or `error`.
#[derive(Debug, Deserialize, Serialize)]
pub struct Record {
    pub format: u32,
    /// The row's line in a batch's input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    pub id: Option<Box<RawValue>>,
    /// The row's [fingerprint](crate::Row::fingerprint), in hexadecimal.
    pub input: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Failure {
    pub kind: String,
    pub message: String,
    /// The raw reply of each attempt.
    pub replies: Vec<String>,
}

impl Record {
    pub const FORMAT: u32 = 1;

    pub fn new(
        id: Option<Box<RawValue>>,
        fingerprint: u64,
        result: Result<Extraction<Ticket>, Failure>,
    ) -> Self {
        let value = result.and_then(|done| {
            serde_json::value::to_raw_value(&done.value).map_err(|error| Failure::new("unwritable", error))
        });
        let (value, error) = value.map_or_else(|failure| (None, Some(failure)), |value| (Some(value), None));
        Self { format: Self::FORMAT, line: None, id, input: format!("{fingerprint:016x}"), value, error }
    }
}

impl Failure {
    pub fn new(kind: &str, message: impl ToString) -> Self {
        Self { kind: kind.into(), message: message.to_string(), replies: Vec::new() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            replies: error.attempts.iter().map(|attempt| attempt.reply.clone()).collect(),
            ..Self::new(error.cause.kind(), &error)
        }
    }
}
