//! Chooses the rows of a long table that a model is shown: some of each kind, so that its answer says how to read all.

use super::figures::Figures;
use super::grid::{Grid, wording};
use std::collections::HashSet;

/// A table with no more rows is shown whole.
pub const SHORT: usize = 24;
/// A column with no more wordings than this sorts the rows into kinds, as a status, a sign or a unit does.
const MAX_WORDINGS: usize = 6;
/// How many rows are shown because they are of a new kind, or have the least or the greatest number of a column.
const MAX_SPECIAL: usize = 24;
/// How many rows around a chosen one may be needed to understand it.
const MAX_CONTEXT: usize = 4;
/// How many rows are the start of a table, with its header, and how many are its end.
const END_ROWS: usize = 2;

/// Something that may change how a row is to be read. Code reads only rows whose like the model has read.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Feature {
    /// Which cells have something in them.
    Filled(Vec<bool>),
    /// For each cell, the first with the same number. Where two are equal, a value may have come from either.
    Equalities(Vec<usize>),
    /// A column, and its text apart from digits.
    Wording(usize, String),
}

/// Knows which columns sort the rows into kinds.
pub struct Features {
    has_few_wordings: Vec<bool>,
    has_numbers: Vec<bool>,
}

impl Features {
    pub fn of(grid: &Grid<'_>, figures: &Figures) -> Self {
        let rows = || 1..grid.rows.len();
        let has_few_wordings = |column| {
            let mut all = HashSet::new();
            // The header may come again on each page.
            rows().map(|row| grid.cell(row, column)).filter(|cell| *cell != grid.cell(0, column)).all(
                |cell| {
                    all.insert(wording(cell));
                    all.len() <= MAX_WORDINGS
                },
            )
        };
        let has_numbers = |column| {
            let filled = rows().filter(|row| !grid.cell(*row, column).is_empty()).count();
            let is_number = |row: &usize| {
                let has_few_letters = grid.cell(*row, column).matches(char::is_alphabetic).count() <= 4;
                has_few_letters && figures.size(*row, column).is_some()
            };
            rows().filter(is_number).count() * 2 > filled
        };
        Self {
            has_few_wordings: (0..grid.width).map(has_few_wordings).collect(),
            has_numbers: (0..grid.width).map(has_numbers).collect(),
        }
    }

    pub fn of_row(&self, grid: &Grid<'_>, figures: &Figures, row: usize) -> Vec<Feature> {
        let sizes: Vec<_> = self.number_columns().map(|column| figures.size(row, column)).collect();
        let first_equal =
            |at: usize| sizes.iter().position(|size| size.is_some() && *size == sizes[at]).unwrap_or(at);
        let mut features = vec![
            Feature::Filled(grid.filled(row)),
            Feature::Equalities((0..sizes.len()).map(first_equal).collect()),
        ];
        let telling =
            (0..grid.width).filter(|column| self.has_few_wordings[*column] || self.has_numbers[*column]);
        features.extend(telling.map(|column| Feature::Wording(column, wording(grid.cell(row, column)))));
        features
    }

    fn number_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.has_numbers.len()).filter(|column| self.has_numbers[*column])
    }
}

/// An opening or a closing balance looks like an item. That a model refuses it says nothing of the rows between.
pub fn is_at_an_end(row: usize, count: usize) -> bool {
    row < END_ROWS || row + END_ROWS >= count
}

/// For each row, whether it is in the sample.
pub fn choose(grid: &Grid<'_>, figures: &Figures, features: &Features) -> Vec<bool> {
    let count = grid.rows.len();
    if count <= SHORT {
        return vec![true; count];
    }
    let mut chosen = Vec::from_iter((0..=END_ROWS).chain([count / 2]).chain(count - END_ROWS - 1..count));
    // The first rows of a section show which list it belongs to, if any. The very first may be a header or a label.
    let starts = (1..count).filter(|row| grid.rows[*row].section != grid.rows[row - 1].section);
    chosen.extend(starts.flat_map(|row| row..(row + 2).min(count)));

    // A list may take only some rows, such as the large amounts. Then one of these is left out of it.
    let mut special = Vec::new();
    for column in features.number_columns() {
        let sizes = || (END_ROWS..count - END_ROWS).filter_map(|row| Some((figures.size(row, column)?, row)));
        let order = |one: &(f64, usize), other: &(f64, usize)| one.0.total_cmp(&other.0);
        special.extend(sizes().min_by(order).into_iter().chain(sizes().max_by(order)).map(|(_, row)| row));
    }
    special.truncate(MAX_SPECIAL / 3);
    let features_of = |row: usize| features.of_row(grid, figures, row);
    let mut seen: HashSet<Feature> = chosen
        .iter()
        .chain(&special)
        .filter(|row| !is_at_an_end(**row, count))
        .flat_map(|row| features_of(*row))
        .collect();
    let is_of_new_kind = |row: &usize| {
        let known = seen.len();
        seen.extend(features_of(*row));
        seen.len() > known
    };
    special.extend(
        (END_ROWS..count - END_ROWS)
            .filter(is_of_new_kind)
            .take(MAX_SPECIAL - special.len())
            .collect::<Vec<_>>(),
    );

    let mut is_chosen = vec![false; count];
    for row in chosen.into_iter().chain(special) {
        is_chosen[with_context(grid, row)].fill(true);
    }
    is_chosen
}

/// A row with the lines that its cells wrap onto. One whose first cell is empty may take that from a row above.
pub fn with_context(grid: &Grid<'_>, row: usize) -> std::ops::Range<usize> {
    let stands_alone = |row: &usize| !grid.cell(*row, 0).is_empty() && !grid.may_be_wrapped(*row);
    let start = (0..=row).rev().take(2 * MAX_CONTEXT).find(stands_alone).unwrap_or(row);
    let wrapped = (row + 1..grid.rows.len()).take(MAX_CONTEXT).take_while(|next| grid.may_be_wrapped(*next));
    start..row + 1 + wrapped.count()
}
