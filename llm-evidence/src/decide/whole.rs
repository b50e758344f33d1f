//! The steps for a text that was read whole, or for one piece of a longer one.

use super::candidates::Candidates;
use super::verdict::{Draft, Leaf, Status};
use super::{Questions, confidence, tagged, turns};
use crate::candidate::Candidate;
use crate::policy::{Job, Policy};
use crate::report::Reason;
use crate::trace::Trace;
use llm_core::__private::{Nature, Need, verbatim_fault, with_faults};
use llm_core::{DynamicType, Fault, FaultKind, ParseError, Path, Segment};
use std::collections::HashSet;

/// A draft in which each leaf has its last verdict, and nothing has been taken out yet.
pub struct Weighed {
    pub answer: Draft,
    /// Leaves that lost their place to others.
    pub left_out: Vec<Leaf>,
    pub questions: Questions,
}

pub fn weigh(ty: &DynamicType, candidates: &Candidates, policy: &Policy) -> Weighed {
    let (mut answer, mut left_out) = turns::draft(&candidates.turns, &candidates.tags, policy);
    let questions = Questions { re_ask: faults(&answer, policy), ..Questions::default() };
    confidence::rate(&mut answer, &candidates.tags, policy);
    left_out.extend(tagged::add(&mut answer, ty, &candidates.tags, policy));
    confidence::withhold_weak(&mut answer, policy);
    Weighed { answer, left_out, questions }
}

/// What a re-ask can mend.
fn faults(draft: &Draft, policy: &Policy) -> Option<ParseError> {
    // For a field, `null` says that the input does not state it, and asking again would only make the model
    // invent it. But a judgement is always answered, once the model has seen the whole text.
    let mut unanswered = HashSet::new();
    if draft.faults.is_some() && !policy.is_partial {
        add_judgements(&draft.root, &mut unanswered);
    }
    let says_not_stated = |fault: &Fault| {
        fault.kind == FaultKind::Null
            && !matches!(fault.location().last(), Some(Segment::Index(_) | Segment::Key(_)))
            && !unanswered.contains(fault.location())
    };
    let mut error = draft.faults.clone();
    error.iter_mut().for_each(|error| error.faults.retain(|fault| !says_not_stated(fault)));
    // Under instructions there is no second look, so a `verbatim` value that the input lacks is a fault.
    let is_lacking = |leaf: &&Leaf| match leaf.note.status {
        Status::Withheld(Reason::Blank) => matches!(leaf.role.need, Need::Required | Need::Item),
        status => status == Status::Open && leaf.role.is_verbatim,
    };
    let leaves = if policy.job == Job::Instructed { draft.root.leaves() } else { Vec::new() };
    with_faults(error, leaves.into_iter().filter(is_lacking).map(verbatim_fault).collect())
}

fn add_judgements<'d>(part: &'d Leaf, paths: &mut HashSet<&'d Path>) {
    if part.role.nature == Nature::Judgement {
        paths.insert(&part.path);
    }
    part.parts().iter().for_each(|inner| add_judgements(inner, paths));
}

/// The open values that a quotation could save.
pub fn worth_a_look(draft: &Draft, policy: &Policy) -> Vec<Candidate> {
    let mut open = draft.root.leaves();
    open.retain(|leaf| match leaf.note.origin.trace {
        _ if leaf.note.status != Status::Open => false,
        Trace::Ambiguous(_) => true,
        Trace::Unquotable => false,
        _ => policy.job == Job::Extract && !confidence::is_too_unlikely(leaf, policy),
    });
    open.iter().map(|leaf| leaf.map(&mut |own| own.note.origin.clone())).collect()
}
