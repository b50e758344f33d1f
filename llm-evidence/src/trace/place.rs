//! Chooses among the places that a value has in the input.

use llm_core::__private::{Part, Places};
use llm_core::{Path, Segment};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// How many places of one value are looked at, which keeps the work linear.
const MAX_TRIES: usize = 64;

/// A value that occurs once marks where its object is, and the others take a free place near it.
/// With no such anchor, each takes the next free place, so that repeats get successive ones.
pub fn choose(leaves: &[&Part], options: &[Places], text: &str) -> Vec<Option<Range<usize>>> {
    if options.iter().all(|places| places.len() <= 1) {
        return options.iter().map(|places| places.first().cloned()).collect();
    }
    let mut taken = Taken::default();
    let mut anchors = HashMap::new();
    let object = |leaf: &Part| -> Option<Path> {
        leaf.path.ancestors().nth(1).filter(|_| !matches!(leaf.path.last(), Some(Segment::Index(_)))).cloned()
    };
    for (leaf, places) in leaves.iter().zip(options) {
        if let [only] = &places[..] {
            taken.0.insert(only.start, only.end);
            anchors.entry(object(leaf)).or_insert(only.start);
        }
    }
    anchors.remove(&None);
    let mut cursor = 0;
    let choose = |(leaf, places): (&&Part, &Places)| {
        let anchor = anchors.get(&object(leaf)).copied();
        let at = places.partition_point(|place| place.start < anchor.unwrap_or(cursor));
        let is_free = |place: &&Range<usize>| taken.is_free(place);
        let mut later = places[at..].iter().take(MAX_TRIES);
        let mut earlier = places[..at].iter().rev().take(MAX_TRIES);
        let next = later.clone().find(is_free);
        let last = earlier.clone().find(is_free);
        let place = match (anchor, next, last) {
            (Some(anchor), Some(next), Some(last)) => {
                // Rows of a table are lines, and the row before can end nearer than this one does.
                let distance = |between: Range<usize>| {
                    let is_same_line = between.len() < 1_000
                        && text.get(between.clone()).is_some_and(|text| !text.contains('\n'));
                    (!is_same_line, between.len())
                };
                if cursor <= last.start
                    && distance(last.end.min(anchor)..anchor) < distance(anchor..next.start)
                {
                    last
                } else {
                    next
                }
            }
            _ => next.or(last).or_else(|| later.next()).or_else(|| earlier.next())?,
        };
        taken.0.insert(place.start, place.end);
        cursor = place.end;
        Some(place.clone())
    };
    leaves.iter().zip(options).map(choose).collect()
}

/// The ends of the places that values have, by their starts.
#[derive(Default)]
struct Taken(BTreeMap<usize, usize>);

impl Taken {
    fn is_free(&self, place: &Range<usize>) -> bool {
        self.0.range(..place.end).next_back().is_none_or(|(_, end)| *end <= place.start)
    }
}
