//! Which words the earlier items of a list have used, so that later ones move on through the text.

use super::cursor::List;
use crate::input::{Input, line_around};
use crate::item::item_of;
use llm_core::__private::{Nature, Need, Quantity};
use llm_core::Path;
use serde_json::{Map, Value};
use std::cmp::Ordering;
use std::collections::HashMap;
use std::ops::Range;

/// A count that asks for equal rows stands this near to their words, as in `3 large cokes`.
const COUNT_REACH_BYTES: usize = 24;
const MAX_COUNT: usize = 100;

/// A value in a list that is looked for in the input.
#[derive(Clone)]
pub struct Cell {
    /// In the reply.
    pub bytes: Range<usize>,
    pub list: List,
    pub nature: Nature,
    pub need: Need,
    /// Where the input has it for this item, and in how many places in all.
    pub place: Option<Range<usize>>,
    pub places: usize,
}

impl Cell {
    fn is_text(&self) -> bool {
        self.nature == Nature::Text
    }

    fn overlaps(&self, place: &Range<usize>) -> bool {
        self.place.as_ref().is_some_and(|own| overlap(own, place))
    }
}

pub fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// Those of one reply, in its order.
#[derive(Default)]
pub struct Rows {
    pub cells: Vec<Cell>,
    /// Each whole item with the start of its list, and its bytes in the reply.
    pub items: Vec<(usize, Range<usize>)>,
    /// Where a required field is `null`.
    pub lacking: Vec<usize>,
    /// For the start of each list with cells, the start of the first at the same place of the type.
    /// The lines of a second order go on through the text as those of the first do.
    firsts: HashMap<usize, usize>,
    by_pattern: HashMap<String, usize>,
}

impl Rows {
    pub fn rewind(&mut self, len: usize) {
        self.cells.retain(|cell| cell.bytes.start < len);
        self.items.retain(|(_, bytes)| bytes.end <= len);
        self.lacking.retain(|start| *start < len);
        self.firsts.retain(|start, _| *start < len);
        self.by_pattern.retain(|_, start| *start < len);
    }

    /// Learns which list of the type this is, from the path of a value in it.
    pub fn name_list(&mut self, list: List, value: &Path) {
        let pattern = item_of(value).map(Path::pattern).unwrap_or_default();
        self.firsts.insert(list.start, *self.by_pattern.entry(pattern).or_insert(list.start));
    }

    fn are_alike(&self, one: List, other: List) -> bool {
        let first = |list: List| self.firsts.get(&list.start).copied().unwrap_or(list.start);
        first(one) == first(other)
    }

    /// The cells of the item that is being written.
    pub fn own(&self, list: List) -> impl Iterator<Item = &Cell> + Clone {
        self.cells.iter().filter(move |cell| cell.list.start == list.start && cell.list.comma == list.comma)
    }

    /// The best of a value's places, if any is its own: one that no earlier item has used, and where the items
    /// stand on lines of their own, one on this item's line.
    pub fn own_place(&self, list: List, places: &[Range<usize>], text: &str) -> Option<Range<usize>> {
        let item = |list: List| (list.start, list.comma);
        let is_earlier = |cell: &&Cell| item(cell.list) < item(list) && self.are_alike(cell.list, list);
        let earlier = Vec::from_iter(self.cells.iter().filter(is_earlier));
        let last = earlier.last().map(|cell| item(cell.list));
        let last_item = subject(earlier.iter().copied().filter(|cell| Some(item(cell.list)) == last));
        let own_line = subject(self.own(list)).map(|subject| line_around(text, subject, usize::MAX));
        let own_line = own_line
            .filter(|own| own.len() < text.len() && last_item.is_none_or(|last| !own.contains(&last.start)));
        let is_own = |place: &&Range<usize>| {
            own_line.as_ref().is_none_or(|own| own.contains(&place.start))
                && !earlier.iter().any(|cell| cell.overlaps(place))
        };
        let is_behind = |place: &Range<usize>| last_item.is_some_and(|last| place.start < last.start);
        let is_shared = |place: &Range<usize>| self.own(list).any(|cell| cell.overlaps(place));
        places.iter().filter(is_own).min_by_key(|place| (is_behind(place), is_shared(place))).cloned()
    }

    /// If a new cell has words of another in its item: the one that should give them up, and those words.
    /// That is the wider one, or else one that may be left out.
    pub fn contest(&self, new: &Cell) -> Option<(Cell, Range<usize>)> {
        let place = new.place.clone()?;
        let other = self.own(new.list).find(|cell| cell.overlaps(&place))?;
        let others_place = other.place.clone()?;
        match place.len().cmp(&others_place.len()) {
            Ordering::Less => Some((other.clone(), place)),
            Ordering::Greater => Some((new.clone(), others_place)),
            Ordering::Equal => {
                Some(([new, other].into_iter().find(|cell| cell.need != Need::Required)?.clone(), place))
            }
        }
    }

    /// Whether the item that has just ended is there more often than the input gives reason for.
    pub fn is_repeat(&self, list: List, bytes: &Range<usize>, reply: &[u8], input: &Input) -> bool {
        let item = &reply[bytes.clone()];
        let equal = || self.items.iter().filter(|(_, bytes)| reply[bytes.clone()] == *item);
        // A model that has nothing for a list may fill it with the same hollow row as the list before.
        if self.lacking.last().is_some_and(|null| bytes.contains(null))
            && equal().any(|(own, _)| *own != list.start)
        {
            return true;
        }
        // Two guests may order the same, and two days have the same hours, but then they have different names.
        if self.has_mostly_used_rows(bytes) {
            let mut earlier = self.items.iter().filter(|(own, _)| *own == list.start);
            let own = without_lists(item);
            return earlier.any(|(_, bytes)| without_lists(&reply[bytes.clone()]) == own);
        }
        let equals = equal().filter(|(own, _)| *own == list.start).count();
        if equals == 0 {
            return false;
        }
        let has_text = self.own(list).any(Cell::is_text);
        let telling = self.own(list).filter(|cell| cell.is_text() == has_text);
        // Equal rows may share a value that stands once above them, so the commonest value counts. But once other
        // rows have come between, a value that none of those has is the row's own.
        let previous = self.items.iter().rfind(|(own, _)| *own == list.start);
        let is_next = previous.is_some_and(|(_, bytes)| reply[bytes.clone()] == *item);
        let is_its_own = |cell: &&Cell| {
            let is_same = |other: &&Cell| {
                other.list.start == list.start && reply[other.bytes.clone()] == reply[cell.bytes.clone()]
            };
            !is_next && self.cells.iter().filter(is_same).count() == equals + 1
        };
        let its_own = telling.clone().filter(is_its_own).min_by_key(|cell| cell.places);
        let Some(cell) = its_own.or(telling.max_by_key(|cell| cell.places)) else {
            let has_rows = self.cells.last().is_some_and(|cell| bytes.contains(&cell.list.start));
            return !has_rows && serde_json::from_slice(item).is_ok_and(|item| is_empty(&item));
        };
        // An item with a number of its own says how many there are in that.
        let is_counted = self.own(list).all(Cell::is_text);
        let count = cell.place.as_ref().filter(|_| is_counted).map_or(1, |place| count_near(place, input));
        equals >= cell.places.max(1) * count
    }

    /// Whether an item has lists, whose rows are mostly those of earlier items.
    fn has_mostly_used_rows(&self, bytes: &Range<usize>) -> bool {
        let is_used = |cell: &&Cell| {
            let mut earlier = self.cells.iter().take_while(|other| other.bytes.start < bytes.start);
            let place = cell.place.as_ref();
            place.is_none_or(|place| {
                earlier.any(|other| self.are_alike(other.list, cell.list) && other.overlaps(place))
            })
        };
        let inner = self.cells.iter().filter(|cell| bytes.contains(&cell.list.start) && cell.place.is_some());
        // A value that the input has in many places says little about which row this is.
        let rarest = inner.clone().map(|cell| cell.places).min();
        let telling = inner.filter(|cell| Some(cell.places) == rarest);
        telling.clone().filter(is_used).count() * 2 > telling.count()
    }
}

fn without_lists(item: &[u8]) -> Map<String, Value> {
    let mut members: Map<_, _> = serde_json::from_slice(item).unwrap_or_default();
    members.retain(|_, value| !value.is_array());
    members
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_empty),
        Value::Object(members) => members.values().all(is_empty),
        _ => value.is_null(),
    }
}

/// The place of an item's first text.
fn subject<'c>(mut cells: impl Iterator<Item = &'c Cell>) -> Option<&'c Range<usize>> {
    cells.find(|cell| cell.is_text())?.place.as_ref()
}

/// The largest count beside some words, or 1.
fn count_near(place: &Range<usize>, input: &Input) -> usize {
    let line = line_around(input.text(), place, COUNT_REACH_BYTES);
    let near = input
        .haystack
        .mentions_in(line.start..place.start)
        .chain(input.haystack.mentions_in(place.end..line.end));
    let counts = near.filter_map(|mention| match &mention.quantity {
        Quantity::Number(number) => number.whole()?.parse().ok(),
        _ => None,
    });
    counts.filter(|count| *count <= MAX_COUNT).fold(1, usize::max)
}
