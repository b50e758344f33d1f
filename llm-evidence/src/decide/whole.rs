//! The steps for a text that was read whole, or for one piece of a longer one.

use super::candidates::Candidates;
use super::verdict::{Draft, Leaf, Status};
use super::{Questions, confidence, tagged, turns};
use crate::candidate::Candidate;
use crate::policy::{Job, Policy};
use crate::report::Reason;
use llm_core::__private::{Need, verbatim_fault, with_faults};
use llm_core::{DynamicType, Fault, FaultKind, ParseError, Segment};

/// A draft in which each leaf has its last verdict, and nothing has been taken out yet.
pub struct Weighed {
    pub answer: Draft,
    /// Leaves that lost their place to others.
    pub left_out: Vec<Leaf>,
    pub questions: Questions,
}

pub fn weigh(ty: &DynamicType, candidates: &Candidates, policy: &Policy) -> Weighed {
    let mut answer = turns::draft(&candidates.turns, &candidates.tags, policy);
    let questions = match faults(&answer, policy) {
        Some(error) => Questions { re_ask: Some(error), ..Questions::default() },
        None => Questions { second_look: worth_a_look(&answer, policy), ..Questions::default() },
    };
    confidence::rate(&mut answer, &candidates.tags, policy);
    let left_out = tagged::add(&mut answer, ty, &candidates.tags, policy);
    confidence::withhold_weak(&mut answer, policy);
    Weighed { answer, left_out, questions }
}

/// What a re-ask can mend.
fn faults(draft: &Draft, policy: &Policy) -> Option<ParseError> {
    // For a field, `null` says that the input does not state it, and asking again would only make the model invent it.
    let says_not_stated = |fault: &Fault| {
        fault.kind == FaultKind::Null
            && !matches!(fault.location().last(), Some(Segment::Index(_) | Segment::Key(_)))
    };
    let mut error = draft.faults.clone();
    error.iter_mut().for_each(|error| error.faults.retain(|fault| !says_not_stated(fault)));
    // Under instructions there is no second look, so a `verbatim` value that the input lacks is a fault.
    let is_lacking = |leaf: &&Leaf| match leaf.note.status {
        Status::Withheld(Reason::Blank) => matches!(leaf.role.need, Need::Required | Need::Item),
        status => status == Status::Open,
    };
    let leaves = if policy.job == Job::Instructed { draft.root.leaves() } else { Vec::new() };
    with_faults(error, leaves.into_iter().filter(is_lacking).map(verbatim_fault).collect())
}

/// No quotation could save a value that is too unlikely.
fn worth_a_look(draft: &Draft, policy: &Policy) -> Vec<Candidate> {
    let mut open = draft.root.leaves();
    open.retain(|leaf| {
        leaf.note.status == Status::Open
            && (leaf.note.origin.trace == crate::trace::Trace::Bent
                || !confidence::is_too_unlikely(leaf, policy))
    });
    open.iter().map(|leaf| leaf.map(&mut |own| own.note.origin.clone())).collect()
}
