//! A count of one, which people leave unsaid: `a large pizza`, or just `fries`.

use super::kind::Trace;
use crate::vocabulary::counts::{COUNT_WORDS, CountWord};
use llm_core::__private::{Haystack, Nature, Need, Part, Quantity};
use llm_core::{Path, Segment};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// How many words may stand between a count and its thing, as in `a large iced coffee`.
const REACH: usize = 4;

/// Gives a trace to each whole 1 that is not in the input, or whose place another value has.
pub fn add_counts_of_one(leaves: &[&Part], traces: &mut [Trace], input: &Haystack) {
    let is_one = |leaf: &Part| leaf.role.nature == Nature::Number { is_whole: true } && leaf.text() == "1";
    if !leaves.iter().any(|leaf| is_one(leaf)) {
        return;
    }
    let mut things: HashMap<Option<&Path>, Vec<Range<usize>>> = HashMap::new();
    let mut claimed = HashSet::new();
    for (leaf, trace) in leaves.iter().zip(&*traces) {
        if leaf.role.nature == Nature::Text {
            things.entry(object(leaf)).or_default().extend(trace.place().cloned());
        }
        claimed.extend(trace.place().filter(|_| !is_one(leaf)).map(|place| place.start));
    }
    for (leaf, trace) in leaves.iter().zip(traces).filter(|(leaf, _)| is_one(leaf) && !leaf.role.is_verbatim)
    {
        let things = things.get(&object(leaf)).map_or(&[][..], Vec::as_slice);
        let is_row = matches!(object(leaf).and_then(Path::last), Some(Segment::Index(_)));
        let has_own_place = trace.place().is_some_and(|place| claimed.insert(place.start));
        let article = || things.iter().find_map(|thing| article_before(input, thing));
        // A row is one of its thing, unless the text counts it. An optional count is for what the text says.
        let row = || {
            let is_uncounted = things.iter().all(|thing| !is_counted(input, thing, &claimed));
            things.first().filter(|_| leaf.role.need == Need::Required && is_uncounted).cloned()
        };
        if !has_own_place
            && is_row
            && let Some(place) = article().or_else(row)
        {
            *trace = Trace::RestsOn(place);
        }
    }
}

fn object(leaf: &Part) -> Option<&Path> {
    leaf.path.ancestors().nth(1)
}

/// The words from an article to its thing.
fn article_before(input: &Haystack, thing: &Range<usize>) -> Option<Range<usize>> {
    let words = input.words();
    let first = words.touching(thing.clone()).start;
    let (meaning, article) = COUNT_WORDS.find(words, first.saturating_sub(REACH)..first + 1).pop()?;
    let place = words.all[article.start].bytes.start..thing.end;
    let has_number = input.mentions_in(place.start..thing.start).next().is_some();
    (meaning == CountWord::Article && !has_number).then_some(place)
}

/// Whether a number that no other value has stands just before a thing or just after it, on its line.
fn is_counted(input: &Haystack, thing: &Range<usize>, claimed: &HashSet<usize>) -> bool {
    let words = input.words();
    let own = words.touching(thing.clone());
    let near = words.bytes(own.start.saturating_sub(REACH)..(own.end + 2).min(words.all.len()));
    input.mentions_in(near).any(|mention| {
        let between = mention.span.end.min(thing.end)..mention.span.start.max(thing.start);
        let Some(text) = input.text().get(between.clone()) else { return false };
        let gap = COUNT_WORDS.find(words, words.touching(between));
        let is_apart = text.contains('\n') || gap.iter().any(|(meaning, _)| *meaning == CountWord::Separator);
        matches!(mention.quantity, Quantity::Number(_)) && !is_apart && !claimed.contains(&mention.span.start)
    })
}
