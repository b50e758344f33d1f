//! Equal items in different places that are one item all the same.
//!
//! A contract names its parties on every page, and has two of them. A table may have one row twice.

use super::claim::{Claim, Sources, grouped};
use super::items::Item;
use super::layout::Columns;
use crate::answer::Nature;

/// A longer line is a paragraph.
const MAX_ROW_BYTES: usize = 400;

/// The sightings of each item, with those of its repeats where it is a name, a judgement or in a set.
pub fn join_repeats<'a>(items: Vec<Item<'a>>, list: Claim<'a>, sources: Sources<'a>) -> Vec<Vec<Claim<'a>>> {
    let is_set = matches!(list.part.role.nature, Nature::List { is_set: true, .. });
    let mut joined = Vec::new();
    for equals in grouped(items.into_iter().enumerate(), |(_, item)| item.sightings[0].meaning()) {
        let sightings: Vec<Claim<'a>> = equals.iter().flat_map(|(_, item)| item.sightings.clone()).collect();
        if equals.len() > 1 && (is_set || is_one(&equals, &sightings, sources)) {
            joined.push((equals[0].0, sightings));
        } else {
            joined.extend(equals.into_iter().map(|(at, item)| (at, item.sightings)));
        }
    }
    joined.sort_by_key(|(at, _)| *at);
    joined.into_iter().map(|(_, sightings)| sightings).collect()
}

fn is_one(equals: &[(usize, Item<'_>)], sightings: &[Claim<'_>], sources: Sources<'_>) -> bool {
    // A model that lists it twice for one piece is counting each time that it comes.
    let mut pieces = std::collections::HashSet::new();
    let is_counted =
        !sightings.iter().filter(|one| one.states_something()).all(|one| pieces.insert(one.piece));
    let first = sightings[0];
    let lines: Vec<_> = equals.iter().map(|(_, item)| line(item.sightings[0], sources)).collect();
    let is_name = first.part.is_leaf() && first.part.role.nature == Nature::Text && !are_rows(&lines);
    !is_counted && (is_name || sightings.iter().all(|one| one.places().next().is_none()))
}

/// The line that a claim's words start in, unless that is too long for a row.
fn line<'a>(claim: Claim<'_>, sources: Sources<'a>) -> Option<&'a str> {
    let (text, at) = (sources.input.text(), claim.places().next()?.start);
    let near = text.floor_char_boundary(at.saturating_sub(MAX_ROW_BYTES))
        ..text.ceil_char_boundary(at + MAX_ROW_BYTES);
    let start = text[near.start..at].rfind('\n').map_or(near.start, |end| near.start + end + 1);
    let end = text[at..near.end].find('\n').map_or(near.end, |end| at + end);
    (end - start < MAX_ROW_BYTES).then(|| text[start..end].trim())
}

/// Whether all are rows of a table, bullets, or the same line apart from its numbers.
fn are_rows(lines: &[Option<&str>]) -> bool {
    let wording = |line: &str| line.replace(char::is_numeric, "");
    let is_row = |line: &str| Columns::of(line).is_some() || line.starts_with(['-', '*', '•']);
    lines.iter().all(|line| line.is_some_and(is_row))
        || lines.iter().all(|line| line.is_some() && line.map(wording) == lines[0].map(wording))
}
