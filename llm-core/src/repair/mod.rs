//! Reply and shape in, value out.
//!
//! `locate` finds what may be the answer, `syntax` reads each candidate onto a tape, `conform`
//! fits the tape to the shape and checks its constraints, and serde builds the value from it.

mod conform;
mod elision;
mod error;
mod kind;
mod limits;
mod locate;
pub(crate) mod names;
mod options;
mod repairs;
pub(crate) mod stream;
mod syntax;
mod trail;

pub use conform::says_nothing;
pub(crate) use error::quote;
pub use error::{Fault, FaultKind, ParseError, ParseErrorKind};
pub use error::{clip, refusal, with_faults};
pub use kind::RepairKind;
pub use options::{ParseOptions, RepairLevel};
pub use repairs::{Repair, Repairs};

use crate::shape::Shape;
use crate::tape::{Node, Reader, Text, Value};
use serde::de::DeserializeOwned;

/// Positions on a tape have 32 bits, which must also cover rewritten text.
const MOST_BYTES: usize = 256 << 20;

/// A value, and what was repaired to get it.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Parsed<T> {
    /// The value that the model meant.
    pub value: T,
    /// Every change that was made; none for a clean reply.
    pub repairs: Repairs,
}

/// A value that fits its shape, ready for serde.
pub(crate) struct Reading {
    pub nodes: Vec<Node>,
    pub repairs: Repairs,
}

/// Why a reply gave no reading.
pub(crate) struct Failure {
    /// With every fault that was listed, which may be more than a caller is shown.
    pub error: ParseError,
    /// If the reply is only invalid in places: all else that it says, with `null` for what is not of its type.
    pub rest: Option<Box<Reading>>,
}

pub(crate) fn read(
    shape: &Shape,
    text: &mut Text<'_>,
    options: &ParseOptions<'_>,
) -> Result<Reading, Failure> {
    let max_bytes = options.max_bytes.min(MOST_BYTES);
    let bytes = text.reply.len();
    if bytes > max_bytes {
        let expected = format!("at most {max_bytes} bytes");
        let found = format!("{bytes} bytes");
        return Err(Failure { error: ParseError::new(ParseErrorKind::Limit, expected, found), rest: None });
    }
    locate::answer(shape, text, options)
}

/// Checks a value that was changed after it had been read, and gives it with any defaults.
pub(crate) fn check(shape: &Shape, text: &mut Text<'_>, nodes: &[Node]) -> Result<Vec<Node>, ParseError> {
    let conformer = conform::Conformer::new(text, trail::Trail::default(), false, &ParseOptions::default());
    let (reading, error) = conformer.run(shape, Value::first(nodes), false);
    error.map_or(Ok(reading.nodes), Err)
}

#[inline]
pub(crate) fn deserialize<T: DeserializeOwned>(nodes: &[Node], text: &Text<'_>) -> Result<T, ParseError> {
    T::deserialize(Reader::new(Value::first(nodes), text)).map_err(|error| {
        let found = format!("one that it refuses: {}", clip(&error.to_string(), 200));
        let fault = Fault::new(FaultKind::Constraint, error.path(), "a value that the type accepts", found);
        ParseError::of(ParseErrorKind::Invalid, fault)
    })
}

impl Reading {
    fn json(&self, text: &Text<'_>) -> serde_json::Value {
        deserialize(&self.nodes, text).unwrap_or_default()
    }

    pub fn build<T: DeserializeOwned>(
        self,
        text: &Text<'_>,
        level: RepairLevel,
    ) -> Result<Parsed<T>, ParseError> {
        if self.repairs.level() > level {
            return Err(ParseError::beyond(level, &self.repairs));
        }
        Ok(Parsed { value: deserialize(&self.nodes, text)?, repairs: self.repairs })
    }
}
