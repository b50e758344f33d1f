//! Chooses among the places that a value has in the input.

use crate::item::item_of;
use llm_core::__private::{Part, Places};
use llm_core::{Path, Segment};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

/// How many places of one value are looked at, which keeps the work linear.
const MAX_TRIES: usize = 64;

/// A value that occurs once marks where its object is, and the others take a free place near it.
/// With no such anchor, each takes the next free place, so that repeats get successive ones.
pub fn choose(leaves: &[&Part], options: &[Places], text: &str) -> Vec<Option<Range<usize>>> {
    if options.iter().all(|places| places.len() <= 1) {
        return options.iter().map(|places| places.first().cloned()).collect();
    }
    let mut chooser = Chooser::new(leaves, options, text);
    let all: Vec<_> = leaves.iter().copied().zip(options).collect();
    let mut chosen = Vec::new();
    for run in all.chunk_by(|(one, _), (next, _)| row(one) == row(next)) {
        match row(run[0].0) {
            Some(_) => chosen.extend(chooser.in_row(run)),
            None => chosen.extend(run.iter().map(|(leaf, places)| chooser.alone(leaf, places))),
        }
    }
    chosen
}

/// The object that a leaf is a field of.
fn object(leaf: &Part) -> Option<&Path> {
    leaf.path.ancestors().nth(1).filter(|_| !matches!(leaf.path.last(), Some(Segment::Index(_))))
}

/// The innermost item of a list that a leaf is a field of.
fn row(leaf: &Part) -> Option<&Path> {
    item_of(object(leaf)?)
}

struct Chooser<'a> {
    text: &'a str,
    /// The ends of the places that values have, by their starts.
    taken: BTreeMap<usize, usize>,
    anchors: HashMap<&'a Path, usize>,
    /// How many rows have each value, by its first place.
    rows_with: HashMap<&'a Range<usize>, usize>,
    /// The end of the last value, or of the last row.
    cursor: usize,
}

/// Where a row or an object is.
#[derive(Clone, Copy)]
enum Anchor {
    /// One of its values is here.
    Within(usize),
    /// Its last value is here.
    Last(usize),
}

impl<'a> Chooser<'a> {
    fn new(leaves: &[&'a Part], options: &'a [Places], text: &'a str) -> Self {
        let mut chooser = Self {
            text,
            taken: BTreeMap::new(),
            anchors: HashMap::new(),
            rows_with: HashMap::new(),
            cursor: 0,
        };
        let mut counted = HashSet::new();
        for (leaf, places) in leaves.iter().zip(options) {
            if let [only] = &places[..] {
                chooser.taken.insert(only.start, only.end);
                object(leaf).map(|object| chooser.anchors.entry(object).or_insert(only.start));
            }
            if let (Some(row), Some(first)) = (row(leaf), places.first()) {
                *chooser.rows_with.entry(first).or_default() += usize::from(counted.insert((row, first)));
            }
        }
        chooser
    }

    fn alone(&mut self, leaf: &Part, places: &Places) -> Option<Range<usize>> {
        let anchor = object(leaf).and_then(|object| self.anchors.get(object)).copied();
        let place = self.take(places, anchor.map(Anchor::Within))?;
        self.cursor = place.end;
        Some(place)
    }

    /// A row's fields may stand in any order. If none occurs once, the row is the first stretch that has them all.
    fn in_row(&mut self, row: &[(&Part, &'a Places)]) -> Vec<Option<Range<usize>>> {
        // A value that has fewer places than rows, such as a currency in the header, does not show where a row is.
        let is_own =
            |places: &&Places| places.first().is_some_and(|first| self.rows_with[first] <= places.len());
        let own = || row.iter().map(|(_, places)| *places).filter(is_own);
        let only = own().find(|places| places.len() == 1).map(|places| places[0].start);
        let last = own().filter_map(|places| Some(self.free_around(places, self.cursor).1?.start)).max();
        let anchor = only.map(Anchor::Within).or(last.map(Anchor::Last));
        let start = only.or(last).unwrap_or(self.cursor);
        self.cursor = if start < self.cursor { 0 } else { self.cursor };
        let chosen: Vec<_> = row.iter().map(|(_, places)| self.take(places, anchor)).collect();
        // What stands on a later line may belong to many rows.
        let ends = chosen
            .iter()
            .flatten()
            .filter(|place| place.start <= start || self.is_one_line(start..place.start));
        self.cursor = ends.map(|place| place.end).max().unwrap_or(self.cursor);
        chosen
    }

    fn take(&mut self, places: &Places, anchor: Option<Anchor>) -> Option<Range<usize>> {
        let at = anchor.map_or(self.cursor, |(Anchor::Within(at) | Anchor::Last(at))| at);
        let place = match (anchor, self.free_around(places, at)) {
            (Some(anchor), (Some(last), Some(next))) if self.cursor <= last.start && next.start > at => {
                // Rows of a table are lines, and the row before can end nearer than this one does.
                let distance = |between: Range<usize>| {
                    let length = if let Anchor::Within(_) = anchor { between.len() } else { 0 };
                    (!self.is_one_line(between), length)
                };
                if distance(last.end.min(at)..at) <= distance(at..next.start) { last } else { next }
            }
            (_, (last, next)) => {
                let (earlier, later) = places.split_at(places.partition_point(|place| place.start < at));
                next.or(last).or(later.first()).or(earlier.last())?
            }
        };
        let is_on_line = |place: &Range<usize>| self.is_one_line(place.start.min(at)..place.start.max(at));
        // The `cup` of a row may be inside its own `½ cup`, and is then not that of the next row.
        if anchor.is_some() && !is_on_line(place) {
            let from = places.partition_point(|place| place.start < at).saturating_sub(1);
            if let Some(inner) =
                places[from..].iter().take(2).find(|one| is_on_line(one) && self.is_inside_another(one))
            {
                return Some(inner.clone());
            }
        }
        let end = self.taken.entry(place.start).or_default();
        *end = place.end.max(*end);
        Some(place.clone())
    }

    fn is_inside_another(&self, place: &Range<usize>) -> bool {
        let around = self.taken.range(..=place.start).next_back();
        around.is_some_and(|(start, end)| place.end <= *end && end - start > place.len())
    }

    /// The last free place before a byte, and the first from it on.
    fn free_around<'p>(
        &self,
        places: &'p Places,
        at: usize,
    ) -> (Option<&'p Range<usize>>, Option<&'p Range<usize>>) {
        let is_free = |place: &&Range<usize>| {
            self.taken.range(..place.end).next_back().is_none_or(|(_, end)| *end <= place.start)
        };
        let (earlier, later) = places.split_at(places.partition_point(|place| place.start < at));
        (earlier.iter().rev().take(MAX_TRIES).find(is_free), later.iter().take(MAX_TRIES).find(is_free))
    }

    fn is_one_line(&self, bytes: Range<usize>) -> bool {
        bytes.len() < 1_000 && self.text.get(bytes).is_some_and(|text| !text.contains('\n'))
    }
}
