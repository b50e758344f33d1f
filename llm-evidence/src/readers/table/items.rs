//! Finds the row that each of a model's items stands in, and the list that each section of a grid belongs to.

use super::grid::Grid;
use super::record::{Examples, Item, is_record};
use super::sheet::Sheet;
use super::source::is_number;
use crate::candidate::Candidate;
use crate::equality::key;
use crate::policy::Policy;
use llm_core::__private::{Data, Nature};
use llm_core::{Path, Segment};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

/// How many rows are compared with one item, which keeps the work linear.
const MAX_SEARCHED_ROWS: usize = 200;

/// A model's answer to one question about a text with tables.
pub struct TableAnswer {
    pub root: Candidate,
    /// The reply began to repeat itself, so that a row which it lacks was not passed over.
    pub broke_off: bool,
    pub is_from_cards: bool,
}

/// The items that stand in one grid. It has none if its rows are not one item each, of one list.
#[derive(Default)]
pub struct Given<'a> {
    /// By row, each with the number of its answer.
    items: BTreeMap<usize, Vec<(usize, &'a Candidate)>>,
    /// By section, the list of the first answer that has its rows.
    lists: BTreeMap<usize, &'a Path>,
    cards: Vec<Item<'a>>,
    is_mixed: bool,
}

pub fn by_grid<'a>(sheets: &[Sheet<'_>], answers: &'a [TableAnswer], policy: &Policy) -> Vec<Given<'a>> {
    let grids: Vec<&Grid<'_>> = sheets.iter().map(|sheet| &sheet.grid).collect();
    let mut by_start = BTreeMap::new();
    for (at, grid) in grids.iter().enumerate() {
        by_start.extend(grid.rows.iter().map(|row| (row.line.start, at)));
    }
    let row_at = |byte: usize| {
        let (_, at) = by_start.range(..=byte).next_back()?;
        Some((*at, grids[*at].row_at(byte)?))
    };
    let mut all: Vec<Given<'a>> = grids.iter().map(|_| Given::default()).collect();
    for (answer, TableAnswer { root, is_from_cards, .. }) in answers.iter().enumerate() {
        for (number, (list, item)) in items(root).into_iter().enumerate() {
            let (weight, placed) = row_of(item, row_at);
            let Some((at, row)) = row_with_more(item, weight, sheets).or(placed) else { continue };
            // The first item shows the table. A later one that the model doubted would only blur the columns,
            // unless it names another row of a table that has items.
            let subject = item.leaves().into_iter().find(|leaf| leaf.role.nature == Nature::Text);
            let is_next_row = row > 0 && !all[at].items.is_empty() && !all[at].items.contains_key(&row);
            if let Some(subject) =
                subject.filter(|leaf| number > 0 && !is_from_cards && is_doubted(leaf, policy))
                && !(is_next_row && grids[at].texts(row).contains(&subject.text()))
            {
                continue;
            }
            // A small model makes further items of a card's headers, which the text of the question lacks.
            let is_header =
                |leaf: &&Candidate| leaf.role.nature == Nature::Text && leaf.note.trace.is_lacking();
            if *is_from_cards
                && item.leaves().iter().any(is_header)
                && all[at].cards.iter().any(|(own, _)| *own == row)
            {
                continue;
            }
            if *is_from_cards && all[at].lists.is_empty() {
                all[at].lists.insert(grids[at].rows[row].section, list);
            }
            all[at].cards.extend(is_from_cards.then_some((row, item)));
            all[at].add(answer, list, item, (row, grids[at].rows[row].section));
        }
    }
    all.into_iter().map(|given| if given.is_plain(policy) { given } else { Given::default() }).collect()
}

/// The records that are items of a list and hold no such list themselves, each after the path of its list.
pub fn items(part: &Candidate) -> Vec<(&Path, &Candidate)> {
    let is_list = matches!((&part.data, part.role.nature), (Data::List(_), Nature::List { .. }));
    let mut all = Vec::new();
    for inner in part.parts() {
        let deeper = items(inner);
        all.extend((is_list && deeper.is_empty() && is_record(inner)).then_some((&part.path, inner)));
        all.extend(deeper);
    }
    all
}

pub fn is_doubted(leaf: &Candidate, policy: &Policy) -> bool {
    leaf.note.probability.is_some_and(|own| own < policy.thresholds.doubtful)
}

/// A text counts double, since a number is more often found by chance.
fn weight(leaf: &Candidate) -> usize {
    1 + usize::from(leaf.role.nature == Nature::Text)
}

/// Where most of an item's values were found, after the weight of those.
fn row_of(
    item: &Candidate,
    row_at: impl Fn(usize) -> Option<(usize, usize)>,
) -> (usize, Option<(usize, usize)>) {
    // Each with whether it has a text, since two numbers may be in a row by chance.
    let mut weights = BTreeMap::<_, (usize, bool)>::new();
    for leaf in item.leaves() {
        let Some(place) = leaf.note.trace.place() else { continue };
        let (sum, has_text) = weights.entry(row_at(place.start)).or_default();
        *sum += weight(leaf);
        *has_text |= leaf.role.nature == Nature::Text;
    }
    let best = weights.into_iter().rev().max_by_key(|(row, weight)| (*weight, row.is_some()));
    best.map_or((0, None), |(row, (weight, _))| (weight, row))
}

/// The first row whose cells are more of an item's values. Each may have been found elsewhere, as in a note.
fn row_with_more(item: &Candidate, than: usize, sheets: &[Sheet<'_>]) -> Option<(usize, usize)> {
    let leaves = item.leaves();
    let most: usize = leaves.iter().map(|leaf| weight(leaf)).sum();
    let weight_in = |sheet: &Sheet<'_>, row: usize| -> usize {
        let is_in = |leaf: &Candidate, column: usize| match is_number(leaf) {
            true => sheet.figures.size(row, column).is_some_and(|size| leaf.text().parse() == Ok(size)),
            false => !leaf.text().is_empty() && sheet.grid.cell(row, column) == leaf.text(),
        };
        leaves
            .iter()
            .filter(|leaf| (0..sheet.grid.width).any(|column| is_in(leaf, column)))
            .map(|leaf| weight(leaf))
            .sum()
    };
    let short = sheets.iter().enumerate().filter(|(_, sheet)| !sheet.is_shortened && than < most);
    let rows = short
        .flat_map(|(at, sheet)| (0..sheet.grid.rows.len()).map(move |row| (at, row)))
        .take(MAX_SEARCHED_ROWS);
    let best = rows.map(|(at, row)| (weight_in(&sheets[at], row), Reverse((at, row)))).max();
    best.filter(|(weight, _)| *weight > than.max(1)).map(|(_, Reverse(row))| row)
}

impl<'a> Given<'a> {
    fn add(&mut self, answer: usize, list: &'a Path, item: &'a Candidate, (row, section): (usize, usize)) {
        if answer == 0 {
            self.is_mixed |= *self.lists.entry(section).or_insert(list) != list;
        }
        let items = self.items.entry(row).or_default();
        // A later question may show a row again, for the sake of the next one.
        if items.first().is_none_or(|(first, _)| *first == answer) {
            items.push((answer, item));
        }
    }

    fn is_plain(&self, policy: &Policy) -> bool {
        let has_several = |items: &&Vec<(usize, &Candidate)>| {
            // A model that slips gives a row twice too, but then not with values from the row each time, or not surely.
            let is_found = |item: &Candidate| item.leaves().iter().all(|leaf| !leaf.note.trace.is_lacking());
            let is_meant = |at: usize, item: &Candidate| {
                at == 0 || !item.leaves().iter().any(|leaf| is_doubted(leaf, policy))
            };
            let found = items
                .iter()
                .enumerate()
                .filter(|(at, (answer, item))| *answer == 0 && is_found(item) && is_meant(*at, item));
            HashSet::<String>::from_iter(found.map(|(_, (_, item))| key(item))).len() > 1
        };
        !self.is_mixed && self.items.values().filter(has_several).count() * 2 <= self.items.len()
    }

    /// If the model filled just one list, and that is in no other, a section with no item of its own belongs to it too.
    fn lists_by_section(&self, grid: &Grid<'_>) -> Vec<Option<&'a Path>> {
        let first = self.lists.values().next().copied();
        let is_inside_a_list =
            |list: &Path| list.segments().iter().any(|segment| !matches!(segment, Segment::Field(_)));
        let only =
            first.filter(|first| self.lists.values().all(|list| list == first) && !is_inside_a_list(first));
        let sections = 0..=grid.rows.last().map_or(0, |row| row.section);
        sections.map(|section| self.lists.get(&section).copied().or(only)).collect()
    }

    /// The examples for each list, by its pattern.
    pub fn by_pattern(&self, grid: &Grid<'_>) -> BTreeMap<String, Examples<'a>> {
        let lists = self.lists_by_section(grid);
        let pattern = |row: usize| lists[grid.rows[row].section].map(Path::pattern);
        let mut all = BTreeMap::<String, Examples<'a>>::new();
        for (row, items) in &self.items {
            pattern(*row)
                .into_iter()
                .for_each(|pattern| all.entry(pattern).or_default().items.push((*row, items[0].1)));
        }
        for card in &self.cards {
            pattern(card.0).into_iter().for_each(|pattern| all.entry(pattern).or_default().cards.push(*card));
        }
        all
    }

    /// Whether a row has any of these items of the first answer.
    pub fn has_any(&self, row: usize, paths: &HashSet<&Path>) -> bool {
        self.paths_in(row).iter().any(|(answer, path)| *answer == 0 && paths.contains(path))
    }

    /// The rows that belong to the lists with a pattern, each with its list.
    pub fn rows_of(&self, grid: &Grid<'_>, pattern: &str) -> Vec<(usize, &'a Path)> {
        let mut lists = self.lists_by_section(grid);
        lists.iter_mut().for_each(|list| *list = list.filter(|list| list.pattern() == pattern));
        grid.rows.iter().enumerate().filter_map(|(at, row)| Some((at, lists[row.section]?))).collect()
    }

    /// The items in a row, each as the number of its answer and its path there.
    pub fn paths_in(&self, row: usize) -> Vec<(usize, Path)> {
        self.items
            .get(&row)
            .into_iter()
            .flatten()
            .map(|(answer, item)| (*answer, item.path.clone()))
            .collect()
    }
}
