//! Equal items in different places that are one item all the same.
//!
//! A contract names its parties on every page, and has two of them. A table may have one row twice.

use super::claim::{Claim, Sources, grouped};
use super::items::Item;
use super::short_forms;
use crate::split::Columns;
use llm_core::__private::{Data, Nature, Places};
use llm_core::Path;
use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

/// A longer line is a paragraph.
const MAX_ROW_BYTES: usize = 400;
/// A longer list gathers things from all over the text, and no few passages could confirm it.
const MAX_NAMES: usize = 12;

/// A short list of plain texts.
pub struct NameList<'a> {
    pub path: Path,
    /// The list of each piece that names any.
    pub lists: Vec<Claim<'a>>,
    /// The occurrences of each name.
    pub names: Vec<Vec<Claim<'a>>>,
}

impl<'a> NameList<'a> {
    pub fn of(path: &Path, lists: &[Claim<'a>], items: &[Vec<Claim<'a>>]) -> Option<Self> {
        let stated = items.iter().flatten().copied().filter(|one| one.states_something());
        let names = stated.clone().all(is_name).then(|| grouped(stated, |one| one.key()))?;
        (names.len() <= MAX_NAMES).then(|| Self { path: path.clone(), lists: lists.to_vec(), names })
    }

    /// Whether the pieces disagree on who belongs in it, or call someone by a short form that the text defines elsewhere.
    pub fn is_in_doubt(&self, sources: Sources<'_>) -> bool {
        let names: Vec<&str> = self.names.iter().map(|occurrences| occurrences[0].part.text()).collect();
        let haystack = &sources.input.haystack;
        let mentions = haystack.find_texts(&names);
        let passes_over = |list: &Claim<'_>| {
            let is_listed = |name: &str| {
                list.part.parts().iter().any(|own| own.text().to_lowercase().contains(&name.to_lowercase()))
            };
            names
                .iter()
                .zip(&mentions)
                .any(|(name, places)| !is_listed(name) && count_in(list.piece, places, sources) > 0)
        };
        !self.names.iter().all(|occurrences| line(occurrences[0], sources).is_some_and(is_row))
            && (self.lists.iter().any(passes_over)
                || names.iter().any(|name| short_forms::definition(haystack, name).is_some()))
    }
}

fn is_name(claim: Claim<'_>) -> bool {
    let role = &claim.part.role;
    matches!(claim.part.data, Data::Text(_))
        && role.nature == Nature::Text
        && !role.is_decimal
        && claim.places().next().is_some()
}

/// How many of some places a piece shows.
fn count_in(piece: usize, places: &Places, sources: Sources<'_>) -> usize {
    let count = |stretch: &Range<usize>| {
        let from = &places[places.partition_point(|place| place.start < stretch.start)..];
        from.partition_point(|place| place.end <= stretch.end)
    };
    sources.pieces[piece].stretches().map(count).sum()
}

/// The occurrences of each item, with those of its repeats where it is a name, a judgement or in a set.
pub fn join_repeats<'a>(
    items: Vec<Item<'a>>,
    lists: &[Claim<'a>],
    is_set: bool,
    sources: Sources<'a>,
) -> Vec<Vec<Claim<'a>>> {
    let counts_mentions = LazyCell::new(|| counts_mentions(lists, sources));
    let mut joined = Vec::new();
    for equals in grouped(items.into_iter().enumerate(), |(_, item)| item.occurrences[0].key()) {
        let occurrences: Vec<Claim<'a>> =
            equals.iter().flat_map(|(_, item)| item.occurrences.clone()).collect();
        let is_one = || match occurrences.iter().all(|one| one.places().next().is_none()) {
            // Nothing tells a judgement from its repeat, unless one piece gives both.
            true => {
                HashSet::<usize>::from_iter(occurrences.iter().map(|one| one.piece)).len()
                    == occurrences.len()
            }
            false => {
                let lines: Vec<_> =
                    equals.iter().map(|(_, item)| line(item.occurrences[0], sources)).collect();
                is_name(occurrences[0]) && !are_rows(&lines) && !*counts_mentions
            }
        };
        if equals.len() > 1 && (is_set || is_one()) {
            joined.push((equals[0].0, occurrences));
        } else {
            joined.extend(equals.into_iter().map(|(at, item)| (at, item.occurrences)));
        }
    }
    joined.sort_by_key(|(at, _)| *at);
    joined.into_iter().map(|(_, occurrences)| occurrences).collect()
}

/// Whether the model lists a text each time that it comes: twice somewhere, and nowhere less often than its piece has it.
fn counts_mentions(lists: &[Claim<'_>], sources: Sources<'_>) -> bool {
    let mut listed = Vec::new();
    for list in lists {
        let equals = grouped(list.stated(), |name| list.to(name).key());
        listed.extend(equals.iter().map(|equals| (list.piece, equals[0].text(), equals.len())));
    }
    let mentions =
        sources.input.haystack.find_texts(&Vec::from_iter(listed.iter().map(|(_, name, _)| *name)));
    let misses_none = |(&(piece, _, times), places)| count_in(piece, places, sources) <= times;
    listed.iter().any(|(_, _, times)| *times > 1) && listed.iter().zip(&mentions).all(misses_none)
}

/// The line that a claim's words start in, unless that is too long for a row.
fn line<'a>(claim: Claim<'_>, sources: Sources<'a>) -> Option<&'a str> {
    let text = sources.input.text();
    let at = claim.places().next()?.start;
    let near = text.floor_char_boundary(at.saturating_sub(MAX_ROW_BYTES))
        ..text.ceil_char_boundary(at + MAX_ROW_BYTES);
    let start = text[near.start..at].rfind('\n').map_or(near.start, |end| near.start + end + 1);
    let end = text[at..near.end].find('\n').map_or(near.end, |end| at + end);
    (end - start < MAX_ROW_BYTES).then(|| text[start..end].trim())
}

/// Whether all are rows of a table, bullets, or the same line apart from its numbers.
fn are_rows(lines: &[Option<&str>]) -> bool {
    let wording = |line: &str| line.replace(char::is_numeric, "");
    lines.iter().all(|line| line.is_some_and(is_row))
        || lines.iter().all(|line| line.is_some() && line.map(wording) == lines[0].map(wording))
}

fn is_row(line: &str) -> bool {
    Columns::of(line).is_some() || line.starts_with(['-', '*', '•'])
}
