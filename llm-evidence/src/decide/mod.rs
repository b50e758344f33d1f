//! The one place where a value is kept or withheld, a winner is picked and a confidence is set.
//!
//! Start with [`decide`], which shows the steps in order, and with the table in `tests.rs`.

mod candidates;
mod confidence;
mod merge;
mod prune;
mod re_ask;
mod rivals;
mod steps;
mod tagged;
#[cfg(test)]
mod tests;
mod turns;
mod verdict;
mod whole;

pub use candidates::Candidates;
pub use merge::{Dispute, Pieces, Reading};
pub use steps::{Answered, Step, Steps};
pub(crate) use tagged::unproposed;
pub(crate) use verdict::{Draft, Leaf, Status};

use crate::candidate::Candidate;
use crate::input::Input;
use crate::policy::Policy;
use crate::report::{Evidence, NotStated, Withheld};
use llm_core::__private::{Valid, shape_of};
use llm_core::{DynamicType, ParseError, Path};
use serde::de::DeserializeOwned;

/// The candidates for a text, by how it was read.
#[derive(Clone, Copy)]
pub enum Read<'c> {
    Whole(&'c Candidates),
    InPieces(&'c Pieces),
    InSteps(&'c Steps),
}

/// Which values stand, why the others do not, and what is still worth asking.
pub struct Decision {
    /// The values that stand.
    pub answer: Draft,
    /// For each of its leaves.
    pub evidence: Vec<Evidence>,
    pub withheld: Vec<Withheld>,
    pub questions: Questions,
    /// Whether a value is withheld or unsure, so that a stronger model may do better.
    pub is_doubtful: bool,
    /// The required fields that have no value.
    lacking: Vec<Path>,
    /// `None` for an answer that is partial, or lacks a field.
    checked: Option<Result<Valid, ParseError>>,
}

/// A caller with no model to ask, or no calls left, leaves these open and takes the decision as it is.
#[derive(Default)]
pub struct Questions {
    /// The faults that a re-ask should name.
    pub re_ask: Option<ParseError>,
    /// The values for which the model should quote its words.
    pub second_look: Vec<Candidate>,
    /// What the pieces of a long text disagree on.
    pub disputes: Vec<Dispute>,
    /// The fields that have no value until a dispute is settled.
    pub undecided: Vec<Path>,
}

/// Why a decision gives no value.
pub enum Failure {
    Invalid(ParseError),
    NotStated(Box<NotStated>),
}

/// Decides from all that the readers have said so far. The same arguments always give the same decision.
pub fn decide(ty: &DynamicType, input: &Input, candidates: Read<'_>, policy: &Policy) -> Decision {
    // 1. Give each value a verdict from its trace, choose among the rivals for each path, and weigh the winners.
    let mut weighed = match candidates {
        Read::Whole(candidates) => whole::weigh(ty, candidates, policy),
        Read::InPieces(pieces) => merge::weigh(ty, input, pieces, policy),
        Read::InSteps(steps) => steps::weigh(ty, input, steps, policy),
    };
    if !input.text().contains(char::is_alphanumeric) {
        weighed.questions.second_look.clear();
    }
    let whole::Weighed { mut answer, left_out, mut questions } = weighed;

    // 2. Take out what is withheld, and see what the type then lacks.
    let mut withheld = Vec::new();
    let mut lacking = Vec::new();
    if !policy.is_partial {
        lacking = prune::prune(&mut answer, input, &mut withheld);
        left_out.iter().for_each(|leaf| prune::list(leaf, input, &mut withheld));
    }
    if let Read::InPieces(_) = candidates {
        prune::without_repeats(&mut withheld);
    }

    // 3. Check what is left against the type's constraints.
    let checked = match &questions.re_ask {
        Some(error) => Some(Err(error.clone())),
        None => (lacking.is_empty() && !policy.is_partial).then(|| answer.validate(shape_of(ty))),
    };
    let evidence = prune::evidence(&answer, input);
    if let Some(Err(error)) = &checked {
        // What the tagger added is no fault of the model's, so the answer goes without it.
        if policy.tagger_adds && evidence.iter().any(|one| one.tagged) {
            return decide(ty, input, candidates, &Policy { tagger_adds: false, ..policy.clone() });
        }
        if questions.second_look.is_empty() {
            questions.re_ask = Some(error.clone());
        }
    }
    let is_doubtful = confidence::is_doubtful(&answer, &withheld, policy);
    Decision { answer, evidence, withheld, questions, is_doubtful, lacking, checked }
}

impl Decision {
    /// Why there is no value, if there is none.
    pub fn failure(&self) -> Option<Failure> {
        match &self.checked {
            Some(Err(error)) => Some(Failure::Invalid(error.clone())),
            _ if self.lacking.is_empty() => None,
            _ => Some(Failure::NotStated(Box::new(NotStated {
                fields: self.lacking.clone(),
                rest: self.answer.root.to_json(),
                evidence: self.evidence.clone(),
                withheld: self.withheld.clone(),
            }))),
        }
    }

    /// Hands the value to serde.
    pub fn build<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        match &self.checked {
            Some(Ok(valid)) => valid.build().map_err(Failure::Invalid),
            _ => Err(self.failure().unwrap_or_else(|| {
                Failure::Invalid(llm_core::__private::refusal(
                    "the answer is only a part of the value".into(),
                ))
            })),
        }
    }
}
