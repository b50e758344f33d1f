//! Holds a model's answer against the tagger's, and keeps whichever values the samples show to be likelier.

use super::Curves;
use super::tagger::Tags;
use crate::answer::{Answer, Data, Nature, Need, Part, assign};
use crate::evidence::{Input, Reason, Rivals};
use crate::{DynamicType, Segment};

/// A value that the model did not give is added only if it is likelier right than wrong.
const LIKELY: f32 = 0.5;

impl Answer {
    /// Makes each confidence the chance of being right. Given the type, it also adds what only the tagger sees.
    pub(crate) fn review(&mut self, input: &Input, tags: &Tags, curves: Curves, ty: Option<&DynamicType>) {
        for leaf in self.root.leaves().into_iter().filter(|leaf| leaf.finding.is_supported()) {
            leaf.finding.probability = curves.chance(leaf.finding.probability, tags.chance(leaf));
        }
        if let (Some(ty), Some(curves)) = (ty, curves.tagger) {
            let missed =
                tags.beyond(self).map(|(leaf, chance)| (leaf, curves.alone.at([None, Some(chance)])));
            self.add(missed.filter(|(_, chance)| *chance >= LIKELY).collect(), input);
            assign(&mut self.root, ty.shape());
        }
        let mut leaves = self.root.leaves();
        Rivals::among(&leaves).withhold_losers(&mut leaves);
    }

    /// Each value goes in unless a likelier one has its field, or any of its words.
    fn add(&mut self, mut missed: Vec<(&Part, f32)>, input: &Input) {
        missed.sort_by(|one, other| other.1.total_cmp(&one.1));
        let mut claims = vec![0.0_f32; input.text().len()];
        for leaf in self.root.leaves().into_iter().filter(|leaf| leaf.finding.is_found()) {
            let bytes = leaf.finding.place.iter().cloned().flatten();
            bytes.for_each(|byte| claims[byte] = claims[byte].max(strength(leaf)));
        }
        for (leaf, chance) in missed {
            let place = leaf.finding.place.clone().unwrap_or_default();
            let mut leaf = leaf.clone();
            leaf.finding.probability = Some(chance);
            if claims[place.clone()].iter().all(|claim| *claim < chance) && self.put(leaf).is_some() {
                claims[place].fill(1.0);
                self.is_edited = true;
            }
        }
    }

    /// A tagger cannot tell which row or which variant a value is in, so it fills only plain fields and plain lists.
    fn put(&mut self, leaf: Part) -> Option<()> {
        let path = leaf.path.clone();
        match &path.segments()[..] {
            [fields @ .., Segment::Index(_)] if leaf.role.need == Need::Item => {
                let list = field(&mut self.root, fields)?;
                if let Data::Null = list.data {
                    list.data = Data::List(Vec::new());
                }
                let Data::List(items) = &mut list.data else { return None };
                let start = |item: &Part| item.finding.place.as_ref().map(|place| place.start);
                let before = items.iter().rposition(|item| start(item) < start(&leaf));
                items.insert(before.map_or(0, |before| before + 1), leaf);
            }
            fields => {
                let held = field(&mut self.root, fields).filter(|held| strength(held) < strength(&leaf))?;
                let mut old = std::mem::replace(held, leaf);
                if old.finding.is_supported() {
                    old.finding.withhold(Reason::Overruled);
                }
                self.left_out.extend(old.is_leaf().then_some(old));
            }
        }
        Some(())
    }
}

/// The chance that a part is right. One that is there and has no confidence is not to be displaced.
fn strength(part: &Part) -> f32 {
    let is_there = part.finding.is_supported() && !part.text().is_empty() || !part.parts().is_empty();
    if is_there { part.finding.probability.unwrap_or(1.0) } else { 0.0 }
}

/// What is at the end of some field names. Only the last may be missing, and is then added as `null`.
fn field<'p>(part: &'p mut Part, names: &[&Segment]) -> Option<&'p mut Part> {
    let [first, rest @ ..] = names else { return Some(part) };
    let is_plain = part.role.variants.is_empty() && part.role.nature != Nature::Judgement;
    let (Segment::Field(name), Data::Object(members), true) = (first, &mut part.data, is_plain) else {
        return None;
    };
    if rest.is_empty() && members.iter().all(|[key, _]| key.text() != name) {
        members.push([Part { data: Data::Text(name.clone()), ..Part::default() }, Part::default()]);
    }
    field(&mut members.iter_mut().find(|[key, _]| key.text() == name)?[1], rest)
}
