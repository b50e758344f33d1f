//! Makes one draft of a model's answer, its answers to re-asks, and its second looks.

use super::candidates::Turn;
use super::verdict::{Draft, Leaf, Status, Verdict};
use super::{confidence, re_ask};
use crate::candidate::{Candidate, Tags};
use crate::policy::Policy;
use crate::report::Reason;
use std::collections::HashMap;

/// Also gives the values that a second look corrected.
pub fn draft(turns: &[Turn], tags: &Tags, policy: &Policy) -> (Draft, Vec<Leaf>) {
    let mut draft = Draft::default();
    let mut corrected = Vec::new();
    for turn in turns {
        match turn {
            Turn::Answer(proposal, mends) => {
                let new = proposal.map(|leaf| Verdict::of(leaf, &leaf.note, policy));
                let mut earlier = std::mem::replace(&mut draft, new);
                if let Some(error) = mends {
                    confidence::weigh(&mut earlier, tags, policy);
                    re_ask::keep_supported(&mut draft, &earlier, error, policy);
                }
            }
            Turn::Quotations(quotations) => corrected = take_quotations(&mut draft, quotations, policy),
        }
    }
    (draft, corrected)
}

/// What a second look says of an open value stands in its place.
fn take_quotations(draft: &mut Draft, quotations: &[Candidate], policy: &Policy) -> Vec<Leaf> {
    let by_path: HashMap<_, _> = quotations.iter().map(|one| ((&one.path, one.role.is_key), one)).collect();
    let mut corrected = Vec::new();
    for leaf in draft.root.leaves_mut().into_iter().filter(|leaf| leaf.note.status == Status::Open) {
        let Some(&candidate) = by_path.get(&(&leaf.path, leaf.role.is_key)) else { continue };
        let mut old = std::mem::replace(leaf, candidate.map(&mut |own| Verdict::of(own, &own.note, policy)));
        draft.is_edited |= candidate.text() != old.text();
        if candidate.text() != old.text() && old.note.origin.trace.is_lacking() && !old.role.is_verbatim {
            old.note.withhold(Reason::Overruled);
            corrected.push(old);
        }
    }
    corrected
}
