//! Finds the row that each of a model's items stands in, and the list that each section of a grid belongs to.

use super::grid::Grid;
use super::record::{Item, is_record};
use crate::candidate::Candidate;
use crate::equality::key;
use llm_core::__private::{Data, Nature};
use llm_core::{Path, Segment};
use std::collections::{BTreeMap, HashSet};

/// The items that stand in one grid. It has none if its rows are not one item each, of one list.
#[derive(Default)]
pub struct Given<'a> {
    /// By row, each with the number of its answer.
    items: BTreeMap<usize, Vec<(usize, &'a Candidate)>>,
    /// By section, the list of the first answer that has its rows.
    lists: BTreeMap<usize, &'a Path>,
    is_mixed: bool,
}

pub fn by_grid<'a>(grids: &[&Grid<'_>], answers: &'a [Candidate]) -> Vec<Given<'a>> {
    let mut by_start = BTreeMap::new();
    for (at, grid) in grids.iter().enumerate() {
        by_start.extend(grid.rows.iter().map(|row| (row.line.start, at)));
    }
    let row_at = |byte: usize| {
        let (_, at) = by_start.range(..=byte).next_back()?;
        Some((*at, grids[*at].row_at(byte)?))
    };
    let mut all: Vec<Given<'a>> = grids.iter().map(|_| Given::default()).collect();
    for (answer, root) in answers.iter().enumerate() {
        for (list, item) in items(root) {
            let Some((at, row)) = row_of(item, row_at) else { continue };
            all[at].add(answer, list, item, (row, grids[at].rows[row].section));
        }
    }
    all.into_iter().map(|given| if given.is_plain() { given } else { Given::default() }).collect()
}

/// The records that are items of a list and hold no such list themselves, each after the path of its list.
fn items(part: &Candidate) -> Vec<(&Path, &Candidate)> {
    let is_list = matches!((&part.data, part.role.nature), (Data::List(_), Nature::List { .. }));
    let mut all = Vec::new();
    for inner in part.parts() {
        let deeper = items(inner);
        all.extend((is_list && deeper.is_empty() && is_record(inner)).then_some((&part.path, inner)));
        all.extend(deeper);
    }
    all
}

/// Where most of an item's values are. A text counts double, since a number is more often found by chance.
fn row_of(item: &Candidate, row_at: impl Fn(usize) -> Option<(usize, usize)>) -> Option<(usize, usize)> {
    let mut weights = BTreeMap::<_, usize>::new();
    for leaf in item.leaves() {
        let Some(place) = leaf.note.trace.place() else { continue };
        *weights.entry(row_at(place.start)).or_default() += 1 + usize::from(leaf.role.nature == Nature::Text);
    }
    weights.into_iter().rev().max_by_key(|(row, weight)| (*weight, row.is_some()))?.0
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

    fn is_plain(&self) -> bool {
        let has_several = |items: &&Vec<(usize, &Candidate)>| {
            HashSet::<String>::from_iter(items.iter().map(|(_, item)| key(item))).len() > 1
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

    /// The first item of each row, by the pattern of its list.
    pub fn by_pattern(&self, grid: &Grid<'_>) -> BTreeMap<String, Vec<Item<'a>>> {
        let lists = self.lists_by_section(grid);
        let mut all = BTreeMap::<String, Vec<Item<'a>>>::new();
        for (row, items) in &self.items {
            if let Some(list) = lists[grid.rows[*row].section] {
                all.entry(list.pattern()).or_default().push((*row, items[0].1));
            }
        }
        all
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
