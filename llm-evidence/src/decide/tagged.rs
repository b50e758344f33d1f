//! Adds the values that only a lesson's tagger sees, where the samples show them to be likelier than the model's.

use super::verdict::{Draft, Leaf, Verdict};
use crate::candidate::{Candidate, Tags};
use crate::equality::field_key;
use crate::policy::Policy;
use crate::report::Reason;
use llm_core::__private::{Data, Nature, Need, assign_roles, shape_of};
use llm_core::{DynamicType, Segment};
use std::collections::HashSet;

/// The tagger's values that a draft does not have, each with its chance.
pub fn unproposed<'t>(draft: &Draft, tags: &'t Tags) -> impl Iterator<Item = (&'t Candidate, f32)> + use<'t> {
    let supported = draft.root.leaves().into_iter().filter(|leaf| leaf.note.is_supported());
    let given: HashSet<_> = supported.map(field_key).collect();
    let others = tags.by_value.iter().filter(move |(key, _)| !given.contains(*key));
    others.filter_map(|(_, tag)| Some((tag.candidate.as_ref()?, tag.chance)))
}

/// Each value goes in unless a likelier one has its field, or any of its words. Gives the leaves that it displaces.
pub fn add(draft: &mut Draft, ty: &DynamicType, tags: &Tags, policy: &Policy) -> Vec<Leaf> {
    let mut displaced = Vec::new();
    let Some(curves) = policy.curves.filter(|_| policy.tagger_adds) else { return displaced };
    let calibrated = |(candidate, chance)| Some((candidate, curves.chance_alone(chance)?));
    let mut likely: Vec<(&Candidate, f32)> = unproposed(draft, tags).filter_map(calibrated).collect();
    likely.retain(|(_, chance)| *chance >= policy.thresholds.likely);
    likely.sort_by(|one, other| other.1.total_cmp(&one.1));

    // For each byte that the tagger's values reach, the confidence of the likeliest value that claims it.
    let reach = likely.iter().filter_map(|(one, _)| Some(one.note.trace.place()?.end)).max();
    let mut claims = vec![0.0_f32; reach.unwrap_or(0)];
    for leaf in draft.root.leaves().into_iter().filter(|leaf| leaf.note.is_found()) {
        let bytes = leaf.note.place().into_iter().cloned().flatten().take_while(|byte| Some(*byte) < reach);
        bytes.for_each(|byte| claims[byte] = claims[byte].max(strength(leaf)));
    }
    for (candidate, chance) in likely {
        let place = candidate.note.trace.place().cloned().unwrap_or_default();
        let leaf = candidate
            .map(&mut |own| Verdict { confidence: Some(chance), ..Verdict::of(own, &own.note, policy) });
        let has_words = claims[place.clone()].iter().all(|claim| *claim < chance);
        if has_words && put(&mut draft.root, leaf, &mut displaced).is_some() {
            claims[place].fill(1.0);
            draft.is_edited = true;
        }
    }
    assign_roles(&mut draft.root, shape_of(ty));
    displaced
}

/// A tagger cannot tell which row or which variant a value is in, so it fills only plain fields and plain lists.
fn put(root: &mut Leaf, leaf: Leaf, displaced: &mut Vec<Leaf>) -> Option<()> {
    let path = leaf.path.clone();
    match &path.segments()[..] {
        [fields @ .., Segment::Index(_)] if leaf.role.need == Need::Item => {
            let list = field(root, fields)?;
            if let Data::Null = list.data {
                list.data = Data::List(Vec::new());
            }
            let Data::List(items) = &mut list.data else { return None };
            let start = |item: &Leaf| item.note.place().map(|place| place.start);
            let before = items.iter().rposition(|item| start(item) < start(&leaf));
            items.insert(before.map_or(0, |before| before + 1), leaf);
        }
        fields => {
            let held = field(root, fields).filter(|held| strength(held) < strength(&leaf))?;
            let mut old = std::mem::replace(held, leaf);
            if old.note.is_supported() {
                old.note.withhold(Reason::Overruled);
            }
            displaced.extend(old.is_leaf().then_some(old));
        }
    }
    Some(())
}

/// The chance that a part is right. One that is there and has no confidence is not to be displaced.
fn strength(part: &Leaf) -> f32 {
    let is_there = part.note.is_supported() && !part.text().is_empty() || !part.parts().is_empty();
    if is_there { part.note.confidence.unwrap_or(1.0) } else { 0.0 }
}

/// What is at the end of some field names. Only the last may be missing, and is then added as `null`.
fn field<'p>(part: &'p mut Leaf, names: &[&Segment]) -> Option<&'p mut Leaf> {
    let [first, rest @ ..] = names else { return Some(part) };
    let is_plain = part.role.variants.is_empty() && part.role.nature != Nature::Judgement;
    let (Segment::Field(name), Data::Object(members), true) = (first, &mut part.data, is_plain) else {
        return None;
    };
    if rest.is_empty() && members.iter().all(|[key, _]| key.text() != name) {
        members.push([Leaf { data: Data::Text(name.clone()), ..Leaf::default() }, Leaf::default()]);
    }
    field(&mut members.iter_mut().find(|[key, _]| key.text() == name)?[1], rest)
}
