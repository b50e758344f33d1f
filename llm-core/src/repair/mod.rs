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

pub(crate) use error::clip;
pub use error::{Fault, FaultKind, ParseError, ParseErrorKind};
pub use kind::RepairKind;
pub use options::{ParseOptions, RepairLevel};
pub use repairs::{Repair, Repairs};
pub use {limits::occurs, names::member, repairs::path_to};

use crate::shape::{self, LlmOutput, Shape};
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
struct Reading {
    nodes: Vec<Node>,
    repairs: Repairs,
}

pub(crate) fn parse<T: LlmOutput>(reply: &str, options: &ParseOptions<'_>) -> Result<Parsed<T>, ParseError> {
    let mut text = Text::new(reply);
    let parsed = read(shape::of::<T>(), &mut text, options)?.build(&text, options.level)?;
    parsed.repairs.trace();
    Ok(parsed)
}

/// The repaired reply as JSON, for checks on a type that need not be `Serialize`.
pub fn json(shape: &Shape, reply: &str, options: &ParseOptions<'_>) -> Result<serde_json::Value, ParseError> {
    let mut text = Text::new(reply);
    Ok(read(shape, &mut text, options)?.json(&text))
}

fn read(shape: &Shape, text: &mut Text<'_>, options: &ParseOptions<'_>) -> Result<Reading, ParseError> {
    let (max_bytes, bytes) = (options.max_bytes.min(MOST_BYTES), text.reply.len());
    if bytes > max_bytes {
        let (expected, found) = (format!("at most {max_bytes} bytes"), format!("{bytes} bytes"));
        return Err(ParseError::new(ParseErrorKind::Limit, expected, found));
    }
    locate::answer(shape, text, options)
}

impl Reading {
    fn json(&self, text: &Text<'_>) -> serde_json::Value {
        serde::Deserialize::deserialize(Reader::new(Value::first(&self.nodes), text)).unwrap_or_default()
    }

    fn build<T: DeserializeOwned>(
        self,
        text: &Text<'_>,
        level: RepairLevel,
    ) -> Result<Parsed<T>, ParseError> {
        if self.repairs.level() > level {
            return Err(ParseError::beyond(level, &self.repairs));
        }
        match T::deserialize(Reader::new(Value::first(&self.nodes), text)) {
            Ok(value) => Ok(Parsed { value, repairs: self.repairs }),
            Err(error) => {
                let found = format!("one that it refuses: {}", error::clip(&error.to_string(), 200));
                let fault =
                    Fault::new(FaultKind::Constraint, error.path(), "a value that the type accepts", found);
                Err(ParseError::of(ParseErrorKind::Invalid, fault))
            }
        }
    }
}
