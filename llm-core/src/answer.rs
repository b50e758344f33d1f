//! A reply that has been read once. Evidence works on it, and serde builds the user's type from it last.

use crate::repair::{self, Failure};
use crate::shape::Shape;
use crate::tape::{Node, Text, Value};
use crate::tree::{Part, assign_roles};
use crate::{ParseError, ParseOptions, RepairKind, Repairs};
use serde::de::DeserializeOwned;

/// What a reply says.
#[derive(Clone, Default)]
pub struct Answer<Note = ()> {
    pub root: Part<Note>,
    /// What was repaired to read it.
    pub repairs: Repairs,
    /// What is wrong with it. A value that is not of its type is `null` in the answer.
    pub faults: Option<ParseError>,
    /// It is no longer the value that was checked against the type's constraints.
    pub is_edited: bool,
}

/// A value that meets its type's constraints, ready for serde.
pub struct Valid {
    text: Text<'static>,
    nodes: Vec<Node>,
}

impl Answer {
    /// Reads a reply. One that is only invalid in places gives an answer with faults.
    pub fn read(shape: &Shape, reply: &str, options: &ParseOptions<'_>) -> Result<Self, ParseError> {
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
        assign_roles(&mut root, shape);
        Ok(Self { root, repairs: reading.repairs, is_edited: faults.is_some(), faults })
    }
}

impl<Note> Answer<Note> {
    /// A copy with other notes.
    pub fn map<New: Default>(&self, mut note: impl FnMut(&Part<Note>) -> New) -> Answer<New> {
        Answer {
            root: self.root.map(&mut note),
            repairs: self.repairs.clone(),
            faults: self.faults.clone(),
            is_edited: self.is_edited,
        }
    }

    /// Whether the reply that it was read from can lack nothing. A server can reach its limit on the blanks after that.
    pub fn is_provably_whole(&self, reply: &str) -> bool {
        let adds_only = |kind| matches!(kind, RepairKind::Default | RepairKind::Verbatim);
        reply.trim_end().ends_with(['}', ']']) && self.repairs.iter().all(|repair| adds_only(repair.kind))
    }

    /// Checks it against its shape again, if it was edited.
    pub fn validate(&self, shape: &Shape) -> Result<Valid, ParseError> {
        let mut text = Text::new("");
        let mut nodes = Vec::new();
        self.root.write_tape(&mut text, &mut nodes);
        if self.is_edited {
            nodes = repair::check(shape, &mut text, &nodes)?;
        }
        Ok(Valid { text, nodes })
    }
}

impl Valid {
    pub fn build<T: DeserializeOwned>(&self) -> Result<T, ParseError> {
        repair::deserialize(&self.nodes, &self.text)
    }
}
