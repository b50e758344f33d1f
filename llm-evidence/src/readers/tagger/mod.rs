//! A second reader beside the model. From the samples alone, it learns which words of a text are which field.
//!
//! It knows no language, so it errs elsewhere than the model does. Where the two agree, a value is nearly always right.

mod features;
mod field;
mod lattice;
mod weights;

use crate::candidate::{Candidate, Origin, Reader, Tag, Tags};
use crate::equality::field_key;
use crate::input::Input;
use crate::report::Source;
use crate::trace::Trace;
use field::Field;
use lattice::Mark;
use llm_core::__private::Haystack;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use weights::{Labelled, Weights};

/// Time and memory grow with the number of fields. The rarer ones are left to the model.
const MAX_FIELDS: usize = 32;
/// Samples are taken until their words times the fields come to this, which is a fraction of a second of learning.
const MAX_WORK: usize = 400_000;
/// How many places of one value are learned from, which keeps the work linear.
const MAX_PLACES: usize = 8;

pub struct Tagger {
    /// Each with its path's pattern.
    fields: Vec<(String, Field)>,
    weights: Weights,
}

impl Tagger {
    /// From texts, each with the leaves of its right value.
    pub fn learn(samples: &[(Input, Vec<Candidate>)]) -> Self {
        let fields = readable_fields(samples);
        let mut room = MAX_WORK / fields.len().max(1);
        let fits = |(input, _): &&(Input, _)| {
            room.checked_sub(input.haystack.words().all.len()).map(|left| room = left).is_some()
        };
        let samples = samples.iter().filter(|_| !fields.is_empty()).filter(fits);
        let texts: Vec<Labelled> =
            samples.map(|(input, leaves)| labelled(&input.haystack, leaves, &fields)).collect();
        Self { weights: Weights::learn(fields.len(), &texts), fields }
    }

    pub fn read(&self, input: &Input) -> Tags {
        let fields = self.fields.iter().map(|(pattern, _)| pattern.clone()).collect();
        let mut tags = Tags { fields, by_value: BTreeMap::new() };
        if self.fields.is_empty() {
            return tags;
        }
        let haystack = &input.haystack;
        let lattice = self.weights.lattice(&features::of(haystack));
        for (Mark { field, words }, chance) in lattice.marks(Tags::LEAST_CHANCE) {
            let place = haystack.words().bytes(words.clone());
            let readings = self.fields[field].1.read(haystack, place.clone());
            let is_plain = readings.len() == 1
                && haystack.text()[place.clone()].contains(char::is_alphanumeric)
                && haystack.is_whole(words)
                && input.span(&place).is_some_and(|span| span.source == Source::Text);
            for leaf in readings {
                let tag: &mut Tag = tags.by_value.entry(field_key(&leaf)).or_default();
                tag.chance = (tag.chance + chance).min(1.0);
                if is_plain && tag.candidate.as_ref().is_none_or(|best| Some(chance) > best.note.probability)
                {
                    let trace = Trace::at(&leaf, input, place.clone());
                    let origin = Origin { reader: Reader::Tagger, probability: Some(chance), trace };
                    tag.candidate = Some(Candidate { note: origin, ..leaf });
                }
            }
        }
        tags
    }
}

/// The leaves that can be read and share no words with an earlier one, each with its words.
fn readable<'l>(input: &Haystack, leaves: &'l [Candidate]) -> Vec<(&'l Candidate, Range<usize>)> {
    let mut is_taken = vec![false; input.words().all.len()];
    let with_words = |leaf: &'l Candidate| {
        let words = input
            .words()
            .touching(leaf.note.trace.place().filter(|_| Tags::can_read(leaf, &leaf.note.trace))?.clone());
        let is_free = !words.is_empty() && !is_taken[words.clone()].contains(&true);
        is_free.then(|| is_taken[words.clone()].fill(true)).map(|()| (leaf, words))
    };
    leaves.iter().filter_map(with_words).collect()
}

/// The fields of which at least half the values can be read, the commonest first.
fn readable_fields(samples: &[(Input, Vec<Candidate>)]) -> Vec<(String, Field)> {
    let mut by_pattern = BTreeMap::<String, (usize, Vec<(Candidate, String)>)>::new();
    for (Input { haystack: input, .. }, leaves) in samples {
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

fn labelled(input: &Haystack, leaves: &[Candidate], fields: &[(String, Field)]) -> Labelled {
    let words = input.words();
    let mut starts = HashMap::<&str, Vec<usize>>::new();
    (0..words.all.len()).for_each(|at| starts.entry(words.text(at)).or_default().push(at));
    let places = |(leaf, own): (&Candidate, Range<usize>)| {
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
    Labelled { features: features::of(input), values }
}
