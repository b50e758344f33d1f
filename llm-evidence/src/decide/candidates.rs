//! All that the readers have said about one text. It only grows.

use crate::candidate::{Candidate, Proposal, Tags};
use llm_core::ParseError;

#[derive(Clone, Default)]
pub struct Candidates {
    /// What the model said in order.
    pub(super) turns: Vec<Turn>,
    pub(crate) tags: Tags,
}

#[derive(Clone)]
pub enum Turn {
    /// An answer, with the error that it was asked to mend.
    Answer(Box<Proposal>, Option<ParseError>),
    /// What a second look gave for some values of the answer before it.
    Quotations(Vec<Candidate>),
}

impl Candidates {
    /// `mends` is the error that was found in the answer before.
    pub fn add_answer(&mut self, answer: Proposal, mends: Option<ParseError>) {
        self.turns.push(Turn::Answer(Box::new(answer), mends));
    }

    pub fn add_quotations(&mut self, quotations: Vec<Candidate>) {
        self.turns.push(Turn::Quotations(quotations));
    }

    pub fn add_tags(&mut self, tags: Tags) {
        self.tags = tags;
    }
}
