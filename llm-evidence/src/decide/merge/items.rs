//! Tells which items of the pieces' lists are one item that was seen twice.
//!
//! An item is known by where its values are in the text, so equal rows in different places stay apart.

use super::claim::{Claim, Sources};
use llm_core::__private::Data;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

/// One item of the merged list.
pub struct Item<'a> {
    /// What each piece that saw it says.
    pub occurrences: Vec<Claim<'a>>,
    /// Where it is in the text.
    pub position: usize,
}

/// The items of several lists, in the order of the text.
pub fn of<'a>(lists: &[Claim<'a>], sources: Sources<'a>) -> Vec<Item<'a>> {
    let mut alignment = Alignment { sources, items: Vec::new(), edges: HashMap::new(), last: Vec::new() };
    lists.iter().for_each(|list| alignment.add(*list));
    let mut items = alignment.items;
    items.sort_by_key(|item| item.position);
    items
}

struct Alignment<'a> {
    sources: Sources<'a>,
    items: Vec<Item<'a>>,
    /// The item that has a value of its own start or end at a byte. A cut may have taken off one end of a value.
    edges: HashMap<Edge, usize>,
    /// The items of the last list.
    last: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Edge {
    Start(usize),
    End(usize),
}

fn edges(place: &Range<usize>) -> [Edge; 2] {
    [Edge::Start(place.start), Edge::End(place.end)]
}

impl<'a> Alignment<'a> {
    fn add(&mut self, list: Claim<'a>) {
        let occurrences: Vec<_> = list.part.parts().iter().map(|item| list.to(item)).collect();
        let own_places = own_places(&occurrences);
        let mut known: Vec<Option<usize>> = vec![None; occurrences.len()];
        let mut is_taken = std::collections::HashSet::new();

        let mut pairs: Vec<_> = (0..occurrences.len())
            .flat_map(|at| {
                self.by_place(occurrences[at], &own_places[at])
                    .map(move |(likeness, item)| (Reverse(likeness), at, item))
            })
            .collect();
        pairs.sort_unstable();
        pairs.extend(self.by_value(&occurrences).map(|(at, item)| (Reverse(0), at, item)));
        for (_, at, item) in pairs {
            if known[at].is_none() && is_taken.insert(item) {
                known[at] = Some(item);
            }
        }

        let piece = &self.sources.pieces[list.piece];
        let is_context = |at: &usize| piece.context.iter().any(|line| line.contains(at));
        let mut position = piece.body.start;
        self.last.clear();
        for ((occurrence, places), known) in occurrences.into_iter().zip(own_places).zip(known) {
            // The middle one, since a value may have been found in a heading. With no place, it follows the item before.
            let mut starts: Vec<_> =
                places.iter().map(|place| place.start).filter(|at| !is_context(at)).collect();
            starts.sort_unstable();
            position = starts.get(starts.len() / 2).copied().unwrap_or(position);
            let item = known.unwrap_or_else(|| {
                self.items.push(Item { occurrences: Vec::new(), position });
                self.items.len() - 1
            });
            self.items[item].occurrences.push(occurrence);
            self.edges.extend(places.into_iter().flat_map(edges).map(|edge| (edge, item)));
            self.last.push(item);
        }
    }

    /// Earlier items that rest on the same words, each with how alike the two are.
    fn by_place(
        &self,
        occurrence: Claim<'a>,
        places: &[&Range<usize>],
    ) -> impl Iterator<Item = (usize, usize)> {
        let body = &self.sources.pieces[occurrence.piece].body;
        let mut shared = HashMap::<usize, usize>::new();
        for place in places {
            if let Some(item) = edges(place).iter().find_map(|edge| self.edges.get(edge)) {
                *shared.entry(*item).or_default() += usize::from(body.contains(&place.start));
            }
        }
        shared.into_iter().filter_map(move |(item, in_overlap)| {
            let mut differences = Differences { sources: self.sources, values: 0, places: 0, unseen: 0 };
            differences.count(occurrence, *self.items[item].occurrences.last()?);
            match in_overlap {
                // They share only a heading, a header or a turn of the history, as different items may too.
                0 => (differences.values + differences.places == 0).then_some((0, item)),
                // Two rows may both rest on a currency, say, that stands between them.
                _ if differences.unseen >= in_overlap => None,
                _ => Some((in_overlap.checked_sub(differences.values)?, item)),
            }
        })
    }

    /// Where the text has the same words more than once, two pieces may have found one item in different places.
    /// If the last piece was shown this very item and listed an equal one, they are the same.
    fn by_value(&self, occurrences: &[Claim<'a>]) -> impl Iterator<Item = (usize, usize)> {
        let last =
            self.last.iter().rev().filter_map(|item| Some((*item, *self.items[*item].occurrences.last()?)));
        let mut equals = HashMap::<String, Vec<usize>>::new();
        let mut piece = None;
        for (item, earlier) in last {
            equals.entry(earlier.key()).or_default().push(item);
            piece = Some(&self.sources.pieces[earlier.piece]);
        }
        let was_shown = move |place: &Range<usize>| {
            place.start >= self.sources.text_len() || piece.is_some_and(|piece| piece.shows(place))
        };
        let seen_before = occurrences.iter().enumerate().filter(move |(_, occurrence)| {
            occurrence.places().next().is_some() && occurrence.places().all(was_shown)
        });
        seen_before.flat_map(move |(at, occurrence)| {
            equals.get(&occurrence.key()).cloned().into_iter().flatten().map(move |item| (at, item))
        })
    }
}

/// For each item of one list, the places that no other item of it rests on.
fn own_places<'a>(items: &[Claim<'a>]) -> Vec<Vec<&'a Range<usize>>> {
    let mut owners = HashMap::new();
    for (at, item) in items.iter().enumerate() {
        for place in item.places() {
            owners.entry(place).or_insert(Some(at)).take_if(|owner| *owner != at);
        }
    }
    items.iter().map(|item| item.places().filter(|place| owners[place].is_some()).collect()).collect()
}

/// In how many fields two items differ. Their own lists do not count, since each piece may have a part of those.
struct Differences<'a> {
    sources: Sources<'a>,
    values: usize,
    /// The value is the same, and stands elsewhere.
    places: usize,
    /// Of both kinds, those for which neither piece was shown the other's words.
    unseen: usize,
}

impl Differences<'_> {
    fn count(&mut self, one: Claim<'_>, other: Claim<'_>) {
        match (&one.part.data, one.part.note.place(), other.part.note.place()) {
            _ if one.is_list() || !one.states_something() || !other.states_something() => {}
            (Data::Object(members), ..) => {
                for [key, value] in members {
                    if let Some(others) = other.part.member(key.text()) {
                        self.count(one.to(value), other.to(others));
                    }
                }
            }
            (Data::List(items), ..) => items
                .iter()
                .zip(other.part.parts())
                .for_each(|(own, others)| self.count(one.to(own), other.to(others))),
            (_, Some(own), Some(others)) if own.start < others.end && others.start < own.end => {}
            (_, Some(own), Some(others)) => {
                let pieces = self.sources.pieces;
                self.unseen +=
                    usize::from(!pieces[one.piece].shows(others) && !pieces[other.piece].shows(own));
                *if one.key() == other.key() { &mut self.places } else { &mut self.values } += 1;
            }
            // Two pieces may judge one item differently.
            _ => self.places += usize::from(one.key() != other.key()),
        }
    }
}
