//! Makes one draft of a model's answer, its answers to re-asks, and its second looks.

use super::candidates::Turn;
use super::verdict::{Draft, Status, Verdict};
use super::{confidence, re_ask};
use crate::candidate::{Candidate, Tags};
use crate::policy::Policy;
use std::collections::HashMap;

pub fn draft(turns: &[Turn], tags: &Tags, policy: &Policy) -> Draft {
    let mut draft = Draft::default();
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
            Turn::Quotations(quotations) => take_quotations(&mut draft, quotations, policy),
        }
    }
    draft
}

/// What a second look says of an open value stands in its place.
fn take_quotations(draft: &mut Draft, quotations: &[Candidate], policy: &Policy) {
    let by_path: HashMap<_, _> = quotations.iter().map(|one| ((&one.path, one.role.is_key), one)).collect();
    for leaf in draft.root.leaves_mut().into_iter().filter(|leaf| leaf.note.status == Status::Open) {
        let Some(&candidate) = by_path.get(&(&leaf.path, leaf.role.is_key)) else { continue };
        draft.is_edited |= candidate.text() != leaf.text();
        *leaf = candidate.map(&mut |own| Verdict::of(own, &own.note, policy));
    }
}
