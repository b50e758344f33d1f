//! The one place where a value is kept or withheld, a winner is picked and a confidence is set.
//!
//! Start with [`decide`], which shows the steps in order, and with the table in `tests/decision/table.rs`.

mod candidates;
mod check;
mod confidence;
mod invalid;
mod merge;
mod prune;
mod re_ask;
mod rivals;
mod steps;
mod sums;
mod tagged;
mod turns;
mod verdict;
mod whole;

pub use candidates::Candidates;
pub use merge::{Dispute, Pieces, Reading};
pub use steps::{Answered, Step, Steps};
pub(crate) use tagged::unproposed;
pub(crate) use verdict::{Draft, Leaf, Status};

use crate::candidate::{Candidate, Reader};
use crate::input::Input;
use crate::policy::Policy;
use crate::report::{Evidence, NotStated, Withheld};
use check::{Checked, check};
use llm_core::__private::Valid;
use llm_core::{DynamicType, FaultKind, ParseError, Path};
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
    /// Whether the policy has a minimum that cannot be applied, since the model gave no probabilities.
    pub is_unrated: bool,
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
    let whole::Weighed { mut answer, mut left_out, mut questions } = match candidates {
        Read::Whole(candidates) => whole::weigh(ty, candidates, &policy.for_text(input.text())),
        Read::InPieces(pieces) => merge::weigh(ty, input, pieces, policy),
        Read::InSteps(steps) => steps::weigh(ty, input, steps, policy),
    };
    let is_unrated = confidence::is_unrated(&answer, policy);

    // 2. Let the declared sums mend what they can, and see what is still worth asking.
    let settled = sums::settle(&mut answer, input, policy);
    left_out.extend(settled.replaced);
    if let Some(error) = &mut questions.re_ask {
        error
            .faults
            .retain(|fault| fault.kind != FaultKind::Sum || !settled.holding.contains(fault.location()));
    }
    questions.re_ask.take_if(|error| error.faults.is_empty());
    if matches!(candidates, Read::Whole(_)) && input.text().contains(char::is_alphanumeric) {
        questions.second_look = whole::worth_a_look(&answer, policy);
    }

    // 3. Take out what is withheld, and check what is left against the type.
    let is_tagged = policy.tagger_adds
        && answer.root.leaves().iter().any(|leaf| leaf.note.origin.reader == Reader::Tagger);
    let mut checked = Checked::default();
    if !policy.is_partial {
        checked = check(ty, &mut answer, questions.re_ask.as_ref(), input);
        left_out.iter().for_each(|leaf| prune::list(leaf, input, &mut checked.withheld));
    }
    let Checked { mut withheld, lacking, valid, late_faults } = checked;
    if let Read::InPieces(_) = candidates {
        prune::without_repeats(&mut withheld);
    }
    // What the tagger added is no fault of the model's, so the answer goes without it.
    if late_faults.is_some() && is_tagged {
        return decide(ty, input, candidates, &Policy { tagger_adds: false, ..policy.clone() });
    }
    // A second look may bring back the value whose absence is the fault.
    if questions.re_ask.is_none() && questions.second_look.is_empty() {
        questions.re_ask = late_faults;
    }
    let evidence = prune::evidence(&answer, input);
    let is_doubtful = confidence::is_doubtful(&answer, &withheld, policy);
    Decision { answer, evidence, withheld, questions, is_doubtful, is_unrated, lacking, checked: valid }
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
