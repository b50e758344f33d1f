//! Makes one draft of the answers to smaller tasks: those for the parts of a large type, and for the rows of tables.

mod parts;
mod rows;

use super::Questions;
use super::candidates::Candidates;
use super::merge::{self, Pieces};
use super::verdict::{Draft, Leaf};
use super::whole::{self, Weighed};
use crate::candidate::{Candidate, Rows};
use crate::input::Input;
use crate::item::item_of;
use crate::policy::Policy;
use crate::readers;
use llm_core::__private::{assign_roles, refusal, shape_of, with_faults};
use llm_core::{DynamicType, Fault, ParseOptions};

/// What the readers said of one text, by how it was read.
#[derive(Clone)]
pub enum Answered {
    Whole(Candidates),
    InPieces(Pieces),
    InSteps(Steps),
}

#[derive(Clone, Default)]
pub struct Steps {
    /// The answers that together have each field of the type once.
    pub parts: Vec<Step>,
    /// What the table reader made of them.
    pub lists: Vec<Rows>,
    /// The answers to later questions about some rows.
    pub follow_ups: Vec<Step>,
}

/// A smaller task about the same text, with its answer.
#[derive(Clone)]
pub struct Step {
    pub ty: DynamicType,
    pub answered: Answered,
    /// The task's own policy, where that of the whole does not hold for it, as when a fallback answered.
    pub policy: Option<Policy>,
}

pub fn weigh(ty: &DynamicType, input: &Input, steps: &Steps, policy: &Policy) -> Weighed {
    // A tagger cannot tell which fields a part has.
    let of_parts = Policy { tagger_adds: policy.tagger_adds && steps.parts.len() == 1, ..policy.clone() };
    let mut root = Leaf::default();
    let mut left_out = Vec::new();
    let mut questions = Questions::default();
    for step in &steps.parts {
        let part = step.weigh(input, &of_parts);
        left_out.extend(part.left_out);
        // Rows may move or be overruled, so their faults are found afresh.
        let is_in_row = |fault: &Fault| item_of(fault.location()).is_some();
        let faults = part.questions.re_ask.into_iter().flat_map(|error| error.faults);
        questions.re_ask = with_faults(questions.re_ask, faults.filter(|fault| !is_in_row(fault)).collect());
        if let Err(path) = parts::join(&mut root, part.answer.root) {
            questions.re_ask =
                Some(refusal(format!("two parts of the type were given different items for `{path}`")));
        }
    }
    let follow_ups: Vec<Leaf> =
        steps.follow_ups.iter().map(|step| step.weigh(input, policy).answer.root).collect();
    left_out.extend(rows::put_in(&mut root, &steps.lists, &follow_ups, policy));
    assign_roles(&mut root, shape_of(ty));
    Weighed { answer: Draft { root, is_edited: true, ..Draft::default() }, left_out, questions }
}

impl Step {
    /// One whose answer is already at hand.
    pub fn of_value(ty: &DynamicType, value: &serde_json::Value, input: &Input) -> Option<Self> {
        let mut candidates = Candidates::default();
        candidates.add_answer(
            readers::reply(ty, &value.to_string(), &[], &ParseOptions::default(), input).ok()?,
            None,
        );
        Some(Self { ty: ty.clone(), answered: Answered::Whole(candidates), policy: None })
    }

    /// Every value of its answer, whether that stands or not.
    pub fn candidates(&self, input: &Input, policy: &Policy) -> Candidate {
        self.weigh(input, policy).answer.root.map(&mut |leaf| leaf.note.origin.clone())
    }

    fn weigh(&self, input: &Input, of_whole: &Policy) -> Weighed {
        let policy = self.policy.as_ref().unwrap_or(of_whole);
        match &self.answered {
            Answered::Whole(candidates) => whole::weigh(&self.ty, candidates, policy),
            Answered::InPieces(pieces) => merge::weigh(&self.ty, input, pieces, policy),
            Answered::InSteps(steps) => weigh(&self.ty, input, steps, policy),
        }
    }
}
