//! A second reader beside the model. From the samples alone, it learns which words of a text are which field.
//!
//! It knows no language, so it errs elsewhere than the model does. Where the two agree, a value is nearly always right.

mod clues;
mod field;
mod lattice;
mod weights;

use super::Sample;
use crate::DynamicType;
use crate::answer::{Answer, Part};
use crate::evidence::{Finding, Input, Source, is_whole};
use field::{Field, key};
use lattice::Mark;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use weights::{Marked, Weights};

/// Time and memory grow with the number of fields. The rarer ones are left to the model.
const MAX_FIELDS: usize = 32;
/// Samples are taken until their words times the fields come to this, which is a fraction of a second of learning.
const MAX_WORK: usize = 400_000;
/// How many places of one value are learned from, which keeps the work linear.
const MAX_PLACES: usize = 8;
/// Less counts as none.
const LEAST_CHANCE: f32 = 1e-3;

pub struct Tagger {
    /// Each with its path's pattern.
    fields: Vec<(String, Field)>,
    weights: Weights,
}

/// What a tagger makes of one input.
pub struct Tags {
    patterns: Vec<String>,
    by_value: BTreeMap<(String, String), Tag>,
}

/// A value that a tagger sees.
struct Tag {
    /// Over all its places.
    chance: f32,
    /// At the likeliest place that can mean nothing else, with the chance of that place.
    leaf: Option<(Part, f32)>,
}

impl Tagger {
    pub fn learn<'s>(ty: &DynamicType, samples: impl Iterator<Item = &'s Sample>) -> Self {
        let samples: Vec<_> = samples.map(|sample| sample.traced(ty)).collect();
        let fields = readable_fields(&samples);
        let mut room = MAX_WORK / fields.len().max(1);
        let fits = |(input, _): &&(Input, _)| {
            room.checked_sub(input.words().all.len()).map(|left| room = left).is_some()
        };
        let samples = samples.iter().filter(|_| !fields.is_empty()).filter(fits);
        let texts: Vec<Marked> = samples.map(|(input, leaves)| marked(input, leaves, &fields)).collect();
        Self { weights: Weights::learn(fields.len(), &texts), fields }
    }

    pub fn read(&self, input: &Input) -> Tags {
        let patterns = self.fields.iter().map(|(pattern, _)| pattern.clone()).collect();
        let mut tags = Tags { patterns, by_value: BTreeMap::new() };
        if self.fields.is_empty() {
            return tags;
        }
        let lattice = self.weights.lattice(&clues::of(input));
        for (Mark { field, words }, chance) in lattice.marks(LEAST_CHANCE) {
            let place = input.words().bytes(words.clone());
            let readings = self.fields[field].1.read(input, place.clone());
            let is_plain = readings.len() == 1
                && is_whole(input, words)
                && input.span(place.clone()).is_some_and(|span| span.source == Source::Text);
            for mut leaf in readings {
                let tag = tags.by_value.entry(key(&leaf)).or_insert(Tag { chance: 0.0, leaf: None });
                tag.chance = (tag.chance + chance).min(1.0);
                if is_plain && tag.leaf.as_ref().is_none_or(|(_, best)| chance > *best) {
                    leaf.finding = Finding::tagged(&leaf, input, place.clone());
                    tag.leaf = Some((leaf, chance));
                }
            }
        }
        tags
    }
}

impl Tags {
    /// The tagger's chance for one of the model's values, if it reads such values.
    pub fn chance(&self, leaf: &Part) -> Option<f32> {
        let key = key(leaf);
        (Field::can_read(leaf) && self.patterns.contains(&key.0))
            .then(|| self.by_value.get(&key).map_or(LEAST_CHANCE / 2.0, |tag| tag.chance))
    }

    /// The values that an answer does not have, each with its chance.
    pub fn beyond(&self, answer: &mut Answer) -> impl Iterator<Item = (&Part, f32)> + use<'_> {
        let given = answer.root.leaves().into_iter().filter(|leaf| leaf.finding.is_supported());
        let given: std::collections::HashSet<_> = given.map(|leaf| key(leaf)).collect();
        let others = self.by_value.iter().filter(move |(key, _)| !given.contains(*key) && !key.1.is_empty());
        others.filter_map(|(_, tag)| Some((&tag.leaf.as_ref()?.0, tag.chance)))
    }
}

/// The leaves that can be read and share no words with an earlier one, each with its words.
fn readable<'l>(input: &Input, leaves: &'l [Part]) -> Vec<(&'l Part, Range<usize>)> {
    let mut is_taken = vec![false; input.words().all.len()];
    let with_words = |leaf: &'l Part| {
        let words = input.words().touching(leaf.finding.place.clone().filter(|_| Field::can_read(leaf))?);
        let is_free = !words.is_empty() && !is_taken[words.clone()].contains(&true);
        is_free.then(|| is_taken[words.clone()].fill(true)).map(|()| (leaf, words))
    };
    leaves.iter().filter_map(with_words).collect()
}

/// The fields of which at least half the values can be read, the commonest first.
fn readable_fields(samples: &[(Input, Vec<Part>)]) -> Vec<(String, Field)> {
    let mut by_pattern = BTreeMap::<String, (usize, Vec<(Part, String)>)>::new();
    for (input, leaves) in samples {
        leaves.iter().for_each(|leaf| by_pattern.entry(leaf.path.pattern()).or_default().0 += 1);
        for (leaf, words) in readable(input, leaves) {
            let words = input.text()[input.words().bytes(words)].into();
            by_pattern.entry(leaf.path.pattern()).or_default().1.push((leaf.clone(), words));
        }
    }
    let mut all: Vec<_> = by_pattern.into_iter().filter(|(_, (all, read))| 2 * read.len() >= *all).collect();
    all.sort_by_key(|(_, (_, read))| std::cmp::Reverse(read.len()));
    let fields = all.into_iter().filter_map(|(pattern, (_, read))| Some((pattern, Field::new(&read)?)));
    fields.take(MAX_FIELDS).collect()
}

fn marked(input: &Input, leaves: &[Part], fields: &[(String, Field)]) -> Marked {
    let words = input.words();
    let mut starts = HashMap::<&str, Vec<usize>>::new();
    (0..words.all.len()).for_each(|at| starts.entry(words.text(at)).or_default().push(at));
    let places = |(leaf, own): (&Part, Range<usize>)| {
        let pattern = leaf.path.pattern();
        let field = fields.iter().position(|(known, _)| *known == pattern)?;
        let spelled = |range: Range<usize>| range.map(|at| words.text(at));
        // The items of a list are told apart by their order, so each keeps the place that it has.
        let repeats = starts[words.text(own.start)].iter().filter(|_| !pattern.contains("[]"));
        let repeats = repeats.map(|start| *start..(start + own.len()).min(words.all.len()));
        let repeats =
            repeats.filter(|other| *other != own && spelled(other.clone()).eq(spelled(own.clone())));
        Some(
            [own.clone()]
                .into_iter()
                .chain(repeats)
                .take(MAX_PLACES)
                .map(|words| Mark { field, words })
                .collect(),
        )
    };
    let values = readable(input, leaves).into_iter().filter_map(places).collect();
    Marked { clues: clues::of(input), values }
}
