//! Looks for the values of an answer in the input, the plainest way first.

use super::cut_number::CutNumbers;
use super::kind::Trace;
use super::near_miss::NearMisses;
use super::{implied, paraphrase, place, quotation, restated};
use crate::input::Input;
use llm_core::__private::{Nature, Need, Part, other_spelling, says_nothing};
use std::cell::LazyCell;
use std::ops::Range;

/// One trace for each leaf.
pub fn trace(leaves: &[&Part], input: &Input) -> Vec<Trace> {
    let mut traces = as_they_are(leaves, input);
    if traces.contains(&Trace::Nowhere) {
        try_on_the_rest(leaves, &mut traces, |rest| restated::find(rest, input));
        try_on_the_rest(leaves, &mut traces, |rest| paraphrase::find(rest, &input.haystack));
    }
    implied::add_counts_of_one(leaves, &mut traces, &input.haystack);

    let near_misses = LazyCell::new(|| NearMisses::new(&input.haystack));
    let cut_numbers = LazyCell::new(|| CutNumbers::new(&input.haystack));
    let near_miss = |leaf: &Part| match leaf.role.nature {
        Nature::Text => near_misses.find(leaf.text()),
        // A model makes up small counts far more often than it cuts a large one.
        Nature::Number { is_whole: true } if leaf.role.need != Need::Required => None,
        Nature::Number { .. } => cut_numbers.find(leaf.text()),
        _ => None,
    };
    for (leaf, trace) in leaves.iter().zip(&mut traces).filter(|(_, trace)| **trace == Trace::Nowhere) {
        if input.has_media {
            *trace = Trace::Unsearchable;
        } else if let Some(place) = near_miss(leaf) {
            *trace = Trace::NearMiss(place);
        } else if !quotation::could_bear_on(leaf, input) {
            *trace = Trace::Unquotable;
        }
    }
    traces
}

fn as_they_are(leaves: &[&Part], input: &Input) -> Vec<Trace> {
    let mut places = input.haystack.find_leaves(leaves);
    for (leaf, places) in leaves.iter().zip(&mut places) {
        if other_spelling(leaf, &input.haystack, places).is_some() {
            *places = Default::default();
        } else if leaf.role.nature == Nature::Text
            && places.first().is_some_and(|place| paraphrase::drops_grade(input.text(), place))
        {
            *places = places
                .iter()
                .filter(|place| !paraphrase::drops_grade(input.text(), place))
                .cloned()
                .collect();
        }
    }
    let trace = |(leaf, place): (&&Part, Option<Range<usize>>)| match (place, leaf.role.nature) {
        (Some(place), _) => Trace::at(leaf, input, place),
        (None, Nature::Judgement) => Trace::NotSought,
        (None, Nature::Text) if leaf.text().trim().is_empty() => Trace::Blank,
        (None, Nature::Text) if is_blank(leaf.text()) && !input.has_media => Trace::Blank,
        _ => Trace::Nowhere,
    };
    leaves.iter().zip(place::choose(leaves, &places, input.text())).map(trace).collect()
}

/// Told to write `null` for what the text does not state, a model may write those words.
fn is_blank(text: &str) -> bool {
    says_nothing(text) || ["not stated", "not given"].iter().any(|words| words.eq_ignore_ascii_case(text))
}

/// `find` is given the leaves that have no trace so far, and gives a trace for each.
fn try_on_the_rest(leaves: &[&Part], traces: &mut [Trace], find: impl FnOnce(&[&Part]) -> Vec<Trace>) {
    let untraced = leaves.iter().zip(traces).filter(|(_, trace)| **trace == Trace::Nowhere);
    let (rest, traces): (Vec<&Part>, Vec<&mut Trace>) = untraced.map(|(leaf, trace)| (*leaf, trace)).unzip();
    traces.into_iter().zip(find(&rest)).for_each(|(trace, found)| *trace = found);
}
