//! What readers propose. Nobody changes a candidate afterwards.

use crate::equality::field_key;
use crate::trace::Trace;
use llm_core::__private::{Answer, Nature, Part, Temporal};
use llm_core::Path;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;

/// A value at a path, with its origin.
pub type Candidate = Part<Origin>;

/// One reply of a model. Its leaves are candidates.
pub type Proposal = Answer<Origin>;

/// Who proposed a value, and what the input shows of it.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub reader: Reader,
    /// How likely that reader thought it.
    pub probability: Option<f32>,
    pub trace: Trace,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reader {
    /// The model, in its answer or after a re-ask.
    #[default]
    Model,
    /// The model, asked for the words that a value rests on.
    SecondLook,
    /// A lesson's tagger.
    Tagger,
    /// The search for a number that makes a declared sum hold.
    Sum,
    /// Code, from a cell of a table.
    Table,
}

/// What the table reader makes of the rows that belong to one list.
#[derive(Clone)]
pub struct Rows {
    /// The list's path in the model's first answer.
    pub list: Path,
    pub rows: Vec<Row>,
}

#[derive(Clone)]
pub struct Row {
    /// Where it is in the text.
    pub start: usize,
    /// The model's items that stand in it, each as the number of an answer and a path in that.
    pub items: Vec<(usize, Path)>,
    /// The fields that code reads in it, which are all unless the model gave an item too. `None` if it is no item.
    pub cells: Option<Candidate>,
}

/// How likely a model thought one token of its reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    /// Its bytes in the reply's text. They need not start or end at a character.
    pub bytes: Range<usize>,
    /// The natural logarithm of its probability, before any grammar ruled other tokens out.
    pub logprob: f32,
}

/// What a tagger makes of one input.
#[derive(Clone, Default)]
pub struct Tags {
    /// The patterns of the fields that it reads.
    pub(crate) fields: Vec<String>,
    /// By [`field_key`].
    pub(crate) by_value: BTreeMap<(String, String), Tag>,
}

/// A value that a tagger sees.
#[derive(Clone, Default)]
pub(crate) struct Tag {
    /// Over all its places.
    pub chance: f32,
    /// At the likeliest place that can mean nothing else, if there is one.
    pub candidate: Option<Candidate>,
}

impl Tags {
    /// A tagger reports no value with a lower chance.
    pub(crate) const LEAST_CHANCE: f32 = 1e-3;

    /// Text that is copied, numbers and dates can be read from words alone.
    pub(crate) fn can_read<Note>(leaf: &Part<Note>, trace: &Trace) -> bool {
        match leaf.role.nature {
            _ if leaf.role.is_key => false,
            Nature::Text => matches!(trace, Trace::Quoted(_)),
            Nature::Number { .. } | Nature::Temporal(Temporal::Date) => trace.is_found(),
            _ => false,
        }
    }

    /// The tagger's chance for another reader's value, if it reads such values.
    pub(crate) fn chance<Note>(&self, leaf: &Part<Note>, trace: &Trace) -> Option<f32> {
        let key = (!self.fields.is_empty() && Self::can_read(leaf, trace)).then(|| field_key(leaf))?;
        let chance = self.by_value.get(&key).map_or(Self::LEAST_CHANCE / 2.0, |tag| tag.chance);
        self.fields.contains(&key.0).then_some(chance)
    }
}
