//! Which words the earlier items of a list have used, so that later ones move on through the text.

use super::cursor::List;
use crate::input::Input;
use llm_core::__private::{Nature, Need, Quantity};
use std::cmp::Ordering;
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
}

impl Rows {
    pub fn rewind(&mut self, len: usize) {
        self.cells.retain(|cell| cell.bytes.start < len);
        self.items.retain(|(_, bytes)| bytes.end <= len);
    }

    /// The cells of the item that is being written.
    pub fn own(&self, list: List) -> impl Iterator<Item = &Cell> + Clone {
        self.cells.iter().filter(move |cell| cell.list.start == list.start && cell.list.comma == list.comma)
    }

    /// The best of a value's places, if any is its own: one that no earlier item has used, and where the items
    /// stand on lines of their own, one on this item's line.
    pub fn own_place(&self, list: List, places: &[Range<usize>], text: &str) -> Option<Range<usize>> {
        let earlier =
            self.cells.iter().filter(|cell| cell.list.start == list.start && cell.list.comma < list.comma);
        let earlier = Vec::from_iter(earlier);
        let last_comma = earlier.last().map(|cell| cell.list.comma);
        let last_item = subject(earlier.iter().copied().filter(|cell| Some(cell.list.comma) == last_comma));
        let own_line = subject(self.own(list)).map(|subject| line(text, subject));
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
        let equals =
            self.items.iter().filter(|(start, bytes)| *start == list.start && reply[bytes.clone()] == *item);
        let equals = equals.count();
        let has_text = self.own(list).any(Cell::is_text);
        let telling = self.own(list).filter(|cell| cell.is_text() == has_text);
        let Some(cell) = telling.max_by_key(|cell| cell.places).filter(|_| equals > 0) else { return false };
        // An item with a number of its own says how many there are in that.
        let is_counted = self.own(list).all(Cell::is_text);
        let count = cell.place.as_ref().filter(|_| is_counted).map_or(1, |place| count_near(place, input));
        equals >= cell.places.max(1) * count
    }
}

/// The place of an item's first text.
fn subject<'c>(mut cells: impl Iterator<Item = &'c Cell>) -> Option<&'c Range<usize>> {
    cells.find(|cell| cell.is_text())?.place.as_ref()
}

fn line(text: &str, place: &Range<usize>) -> Range<usize> {
    let start = text[..place.start].rfind('\n').map_or(0, |end| end + 1);
    start..text[place.end..].find('\n').map_or(text.len(), |len| place.end + len)
}

/// The largest count beside some words, or 1.
fn count_near(place: &Range<usize>, input: &Input) -> usize {
    let line = line(input.text(), place);
    let before = line.start.max(place.start.saturating_sub(COUNT_REACH_BYTES))..place.start;
    let after = place.end..line.end.min(place.end + COUNT_REACH_BYTES);
    let near = input.haystack.mentions_in(before).chain(input.haystack.mentions_in(after));
    let counts = near.filter_map(|mention| match &mention.quantity {
        Quantity::Number(number) => number.whole()?.parse().ok(),
        _ => None,
    });
    counts.filter(|count| *count <= MAX_COUNT).fold(1, usize::max)
}
