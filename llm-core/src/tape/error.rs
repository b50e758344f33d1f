use crate::{Path, Segment};
use std::fmt::{self, Display};

/// Why a type's `Deserialize` refused a value, and where.
#[derive(Debug)]
pub struct ReadError(Box<Refusal>);

#[derive(Debug)]
struct Refusal {
    /// From the value out to the root.
    steps: Vec<Segment>,
    message: String,
}

impl ReadError {
    /// Puts a step in front of the path, as the error leaves a list or an object.
    #[cold]
    pub(super) fn inside(mut self, step: Segment) -> Self {
        self.0.steps.push(step);
        self
    }

    pub(crate) fn path(&self) -> Path {
        self.0.steps.iter().rev().cloned().collect()
    }
}

impl Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for ReadError {}

impl serde::de::Error for ReadError {
    fn custom<T: Display>(message: T) -> Self {
        Self(Box::new(Refusal { steps: Vec::new(), message: message.to_string() }))
    }
}
