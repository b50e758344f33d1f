//! A reply that has been read once: the conformed value, untyped, with each leaf's place in the reply.
//!
//! Evidence, merging, cross-checks and scoring all work on it, and serde builds the user's type from it last.

mod compare;
mod part;
mod role;

pub use compare::differences;
pub(crate) use compare::{Pair, meaning, pairs};
pub(crate) use part::{Data, Part};
pub(crate) use role::{Nature, Need, assign};

use crate::repair::{self, Failure};
use crate::shape::Shape;
use crate::tape::{Node, Text, Value};
use crate::{DynamicType, FaultKind, ParseError, ParseOptions, Repairs, Segment};
use serde::de::DeserializeOwned;

/// What a reply says.
#[derive(Clone)]
pub struct Answer {
    pub(crate) root: Part,
    /// What was repaired to read it.
    pub repairs: Repairs,
    /// What is wrong with it. A value that is not of its type is `null` in the answer.
    pub(crate) faults: Option<ParseError>,
    /// It is no longer the value that was checked against the type's constraints.
    pub(crate) is_edited: bool,
    /// Leaves that lost their place to others, and have yet to be listed as withheld.
    pub(crate) left_out: Vec<Part>,
}

impl Answer {
    /// Reads a reply. One that is only invalid in places gives an answer with faults.
    pub(crate) fn read(shape: &Shape, reply: &str, options: &ParseOptions<'_>) -> Result<Self, ParseError> {
        let mut text = Text::new(reply);
        let (reading, faults) = match repair::read(shape, &mut text, options) {
            Ok(reading) => (reading, None),
            Err(Failure { error, rest: Some(rest) }) if error.unlisted == 0 => (*rest, Some(error)),
            Err(Failure { error, .. }) => return Err(error.shortened()),
        };
        if reading.repairs.level() > options.level {
            return Err(ParseError::beyond(options.level, &reading.repairs));
        }
        let mut root = Part::from_tape(Value::first(&reading.nodes), &text);
        role::assign(&mut root, shape);
        Ok(Self { root, repairs: reading.repairs, is_edited: faults.is_some(), faults, left_out: Vec::new() })
    }

    /// The faults, unless all they say is that the model wrote `null` for a field.
    pub fn faults(&self) -> Option<ParseError> {
        let mut error = self.faults.clone()?;
        error.faults.retain(|fault| {
            fault.kind != FaultKind::Null
                || matches!(fault.location().last(), Some(Segment::Index(_) | Segment::Key(_)))
        });
        (!error.faults.is_empty()).then_some(error)
    }

    /// Whether the reply that it was read from can lack nothing. A server can reach its limit on the blanks after that.
    pub fn is_provably_whole(&self, reply: &str) -> bool {
        let adds_only = |kind| matches!(kind, crate::RepairKind::Default | crate::RepairKind::Verbatim);
        reply.trim_end().ends_with(['}', ']']) && self.repairs.iter().all(|repair| adds_only(repair.kind))
    }

    /// Hands the value to serde. One that was edited is first checked against its shape again.
    pub fn build<T: DeserializeOwned>(&self, ty: &DynamicType) -> Result<T, ParseError> {
        self.build_as(ty.shape())
    }

    pub(crate) fn build_as<T: DeserializeOwned>(&self, shape: &Shape) -> Result<T, ParseError> {
        let mut text = Text::new("");
        let mut nodes = Vec::<Node>::new();
        self.root.write_tape(&mut text, &mut nodes);
        if self.is_edited {
            nodes = repair::check(shape, &mut text, &nodes)?;
        }
        repair::deserialize(&nodes, &text)
    }
}
