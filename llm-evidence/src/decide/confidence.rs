//! How far to trust each value, and which values have too little confidence.

use super::rivals::Rivals;
use super::verdict::{Draft, Leaf, Status};
use crate::candidate::{Reader, Tags};
use crate::policy::Policy;
use crate::report::{Reason, Support, Withheld};
use llm_core::__private::{Nature, Need, WordKind, Words};

/// Both steps, for a draft to which no tagger adds.
pub fn weigh(draft: &mut Draft, tags: &Tags, policy: &Policy) {
    rate(draft, tags, policy);
    withhold_weak(draft, policy);
}

/// A value's confidence is its probability, shared among the values that claim its words. A lesson calibrates that.
pub fn rate(draft: &mut Draft, tags: &Tags, policy: &Policy) {
    let mut leaves = draft.root.leaves_mut();
    leaves.iter_mut().for_each(|leaf| leaf.note.confidence = leaf.note.origin.probability);
    let rivals = Rivals::among(&leaves, policy);
    rivals.share_confidence(&mut leaves);
    for leaf in leaves.iter_mut().filter(|leaf| leaf.note.is_supported()) {
        leaf.note.tagger_chance = tags.chance(leaf, &leaf.note.origin.trace);
        if let Some(curves) = policy.curves {
            leaf.note.confidence = curves.chance(leaf.note.confidence, leaf.note.tagger_chance);
        }
    }
    // With a lesson, the calibrated confidence decides who keeps the words.
    if policy.curves.is_none() {
        rivals.withhold_losers(&mut leaves);
    }
}

/// Withholds the values that are below their minimum, or lose their words to a likelier one.
pub fn withhold_weak(draft: &mut Draft, policy: &Policy) {
    let mut leaves = draft.root.leaves_mut();
    if policy.curves.is_some() {
        Rivals::among(&leaves, policy).withhold_losers(&mut leaves);
    }
    leaves.into_iter().for_each(|leaf| hold_to_minimum(leaf, policy));
}

pub fn hold_to_minimum(leaf: &mut Leaf, policy: &Policy) {
    if leaf.note.is_supported() && leaf.note.confidence.is_some_and(|own| own < minimum(leaf, policy)) {
        leaf.note.withhold(Reason::LowConfidence);
    }
}

/// For a value that needs no confidence by default.
pub fn hold_to_callers_minimum(leaf: &mut Leaf, policy: &Policy) {
    if policy.min_confidence.is_some() {
        hold_to_minimum(leaf, policy);
    }
}

/// Whether there is a minimum, and the model's values have no confidence to hold against it.
pub fn is_unrated(draft: &Draft, policy: &Policy) -> bool {
    let mut leaves = if policy.needs_probabilities { draft.root.leaves() } else { Vec::new() };
    leaves.retain(|leaf| leaf.note.origin.reader == Reader::Model);
    leaves.iter().all(|leaf| leaf.note.origin.probability.is_none())
        && leaves.iter().any(|leaf| leaf.note.is_supported())
}

/// Whether an open value would be below its minimum, whatever the model quoted for it.
pub fn is_too_unlikely(leaf: &Leaf, policy: &Policy) -> bool {
    leaf.note.origin.probability.is_some_and(|own| policy.calibrated(own) < minimum(leaf, policy))
}

fn minimum(leaf: &Leaf, policy: &Policy) -> f32 {
    let Leaf { note, role, .. } = leaf;
    let doubtful = policy.thresholds.doubtful;
    // What is accepted with no place, as under `instructions`, claims nothing about the input.
    let is_claim = note.place().is_some() || note.status == Status::Open;
    let is_own_wording = is_claim && role.nature == Nature::Text && !role.is_verbatim;
    let is_copied = note.is_found() || note.status == Status::Supported(Support::Paraphrased);
    policy.min_confidence.unwrap_or_else(|| match is_copied {
        true if role.need != Need::Required => doubtful,
        // Each word could have been another, so a longer text may be less likely without being a guess.
        false if is_own_wording => doubtful.powf(word_count(leaf.text())),
        _ => 0.0,
    })
}

/// A Chinese word is mostly two characters.
fn word_count(text: &str) -> f32 {
    let words = Words::of(text).all.into_iter();
    words.map(|word| if word.kind == WordKind::Syllable { 0.5 } else { 1.0 }).sum::<f32>().max(1.0)
}

/// Whether the model gave a value that is withheld or unsure. A blank is no value.
pub fn is_doubtful(draft: &Draft, withheld: &[Withheld], policy: &Policy) -> bool {
    let is_doubted = |leaf: &&Leaf| match leaf.note.status {
        Status::Supported(_) => leaf.note.confidence.is_some_and(|own| own < policy.thresholds.likely),
        status => status != Status::Withheld(Reason::Blank),
    };
    withheld.iter().any(|one| one.reason != Reason::Blank) || draft.root.leaves().iter().any(is_doubted)
}
