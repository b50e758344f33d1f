//! Makes one draft of what the pieces of a long text say, and of how the model settled their disputes.

mod claim;
mod dispute;
mod items;
mod names;
mod passages;
mod short_forms;
mod tree;

pub use dispute::Dispute;

use super::candidates::Candidates;
use super::verdict::{Draft, Leaf};
use super::whole::{self, Weighed};
use super::{Questions, confidence};
use crate::input::Input;
use crate::policy::Policy;
use crate::report::Reason;
use crate::split::Piece;
use claim::{Claim, Sources};
use llm_core::__private::{Data, assign_roles, shape_of};
use llm_core::{DynamicType, Path};
use std::collections::{HashMap, HashSet};
use tree::Merge;

/// All that the readers have said about the pieces of one text.
#[derive(Clone)]
pub struct Pieces {
    pub cuts: Vec<Piece>,
    /// The size that they were cut to.
    pub tokens: usize,
    /// For each piece that has been read.
    pub readings: Vec<Option<Reading>>,
    /// The disputes that were put to the model, each with its answer, unless it was too large.
    pub disputes: Vec<(Dispute, Option<Reading>)>,
}

/// The candidates from a smaller task, with their places in that task's own text.
#[derive(Clone)]
pub struct Reading {
    pub candidates: Candidates,
    /// The task's own policy, where that of the whole does not hold for it, as when a fallback answered.
    pub policy: Option<Policy>,
}

pub fn weigh(ty: &DynamicType, input: &Input, pieces: &Pieces, policy: &Policy) -> Weighed {
    let sources = Sources { input, pieces: &pieces.cuts, piece_tokens: pieces.tokens };
    let locate = |(piece, reading): (usize, &Option<Reading>)| {
        let mut root = weighed(reading.as_ref()?, ty, policy);
        for place in root.leaves_mut().into_iter().filter_map(|leaf| leaf.note.origin.trace.place_mut()) {
            *place = sources.locate(piece, place.clone());
        }
        Some(root)
    };
    let mut roots: Vec<Option<Leaf>> = pieces.readings.iter().enumerate().map(locate).collect();
    settle_disputes(&mut roots, pieces, sources, policy);

    let asked =
        pieces.disputes.iter().filter_map(|(one, answer)| Some((one.list.clone()?.1, answer.is_some())));
    let asked_lists: HashMap<Path, bool> = asked.collect();
    let mut merge = Merge::new(sources, &asked_lists);
    let claims =
        roots.iter().enumerate().filter_map(|(piece, root)| Some(Claim { piece, part: root.as_ref()? }));
    let mut root = merge.value(claims.collect(), &Path::default(), None);
    assign_roles(&mut root, shape_of(ty));

    // Values are settled first, since a list of names may be inside one.
    let mut disputes =
        Vec::from_iter(merge.conflicts.iter().flat_map(|one| Dispute::of_value(one, ty, sources)));
    if disputes.is_empty() {
        let lists = merge.name_lists.iter().filter(|list| !asked_lists.contains_key(&list.path));
        disputes.extend(lists.filter_map(|list| Dispute::of_names(list, ty, sources)));
    }
    let undecided = merge.conflicts.into_iter().map(|conflict| conflict.path).collect();
    Weighed {
        answer: Draft { root, is_edited: true, ..Draft::default() },
        left_out: merge.left_out,
        questions: Questions { disputes, undecided, ..Questions::default() },
    }
}

/// A tagger adds nothing to a piece, since it cannot tell what the other pieces have.
fn weighed(reading: &Reading, ty: &DynamicType, of_whole: &Policy) -> Leaf {
    let policy = Policy { tagger_adds: false, ..reading.policy.as_ref().unwrap_or(of_whole).clone() };
    whole::weigh(ty, &reading.candidates, &policy).answer.root
}

/// Withholds the values that the model did not choose, and adds the names that it gave besides.
fn settle_disputes(roots: &mut [Option<Leaf>], pieces: &Pieces, sources: Sources<'_>, policy: &Policy) {
    let mut lost = HashSet::new();
    for (dispute, answer) in &pieces.disputes {
        let Some(answer) = answer else { continue };
        let (losers, mut new_names) = dispute.outcome(weighed(answer, &dispute.form, policy), sources);
        lost.extend(losers);
        // A dispute is asked without the lesson, whose minimum still holds for a new name.
        for name in &mut new_names {
            name.note.confidence = name.note.confidence.map(|own| policy.calibrated(own));
            confidence::hold_to_minimum(name, policy);
        }
        if let Some((piece, path)) = &dispute.list
            && let Some(list) = roots[*piece].as_mut().and_then(|root| find(root, path))
            && let Data::List(items) = &mut list.data
        {
            items.extend(new_names);
            list.move_to(path.clone());
        }
    }
    for (piece, root) in roots.iter_mut().enumerate() {
        for leaf in root.iter_mut().flat_map(Leaf::leaves_mut) {
            if leaf.note.is_supported() && lost.contains(&(piece, leaf.path.clone())) {
                leaf.note.withhold(Reason::Overruled);
            }
        }
    }
}

fn find<'p>(part: &'p mut Leaf, path: &Path) -> Option<&'p mut Leaf> {
    if part.path == *path && !part.role.is_key {
        return Some(part);
    }
    let on_the_way = |inner: &&mut Leaf| path.ancestors().any(|outer| *outer == inner.path);
    part.parts_mut().iter_mut().filter(on_the_way).find_map(|inner| find(inner, path))
}
