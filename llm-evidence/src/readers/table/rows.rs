//! Says of each row of a grid whether it is an item, is none, or must go to the model.

use super::record::{Item, Record};
use super::sample::Feature;
use super::sheet::Sheet;
use super::source::{is_figure, is_number};
use super::totals::{self, Total};
use crate::candidate::Candidate;
use std::collections::{HashMap, HashSet};

pub enum Outcome {
    /// What code reads in it. For a row that the model did not give, that is the whole item.
    Item(Candidate),
    /// A header, a note or a total.
    NoItem,
    /// It looks like an item, and yet the model does not want it.
    Refused,
    ForTheModel,
}

/// What the model made of the rows that it was shown.
pub struct Judge<'a> {
    sheet: &'a Sheet<'a>,
    record: &'a Record<'a>,
    /// A row that the model has passed over this often is no item.
    max_showings: u8,
    items: HashMap<usize, &'a Candidate>,
    totals: Vec<Total>,
    /// Those of the rows that it read just as code does.
    trusted: HashSet<Feature>,
    /// The wordings of the rows that it passed over.
    passed_over: HashSet<String>,
}

impl<'a> Judge<'a> {
    pub fn new(sheet: &'a Sheet<'a>, record: &'a Record<'a>, items: &[Item<'a>], max_showings: u8) -> Self {
        let items: HashMap<_, _> = items.iter().copied().collect();
        let totals = totals::find(sheet.cells(), record, |row| items.contains_key(&row));
        let trusted = HashSet::new();
        let mut judge =
            Self { sheet, record, max_showings, items, totals, trusted, passed_over: HashSet::new() };
        for row in (0..sheet.showings.len()).filter(|row| sheet.showings[*row] > 0) {
            match judge.outcome(row) {
                Outcome::Item(_) if record.dissents((row, judge.items[&row])) => {}
                Outcome::Item(_) => judge.trusted.extend(sheet.features_of(row)),
                Outcome::NoItem | Outcome::Refused => drop(judge.passed_over.insert(sheet.grid.wording(row))),
                Outcome::ForTheModel => {}
            }
        }
        judge
    }

    pub fn outcome(&self, row: usize) -> Outcome {
        match self.items.get(&row) {
            Some(item) => self.given(row, item),
            None if self.is_header(row) => Outcome::NoItem,
            None if self.sheet.showings[row] > 0 => self.passed(row),
            None => self.unseen(row),
        }
    }

    fn given(&self, row: usize, item: &'a Candidate) -> Outcome {
        let cells = self.record.cells_beside((row, item));
        // The model made an item of a note, with numbers from elsewhere.
        let is_note = !self.has_figures(row) && item.leaves().into_iter().any(is_number);
        match self.totals[row] {
            Total::Yes | Total::Below => Outcome::NoItem,
            _ if is_note => Outcome::NoItem,
            _ => Outcome::Item(cells),
        }
    }

    /// A model may have stopped early, so it is asked once more about a row that looks like an item.
    fn passed(&self, row: usize) -> Outcome {
        match self.sheet.showings[row] {
            _ if self.totals[row] != Total::No || !self.record.is_full(row) => Outcome::NoItem,
            showings if showings >= self.max_showings => Outcome::Refused,
            _ => Outcome::ForTheModel,
        }
    }

    fn unseen(&self, row: usize) -> Outcome {
        let grid = &self.sheet.grid;
        let features = self.sheet.features_of(row);
        let is_like_an_item = self.trusted.contains(&Feature::Filled(grid.filled(row)));
        let was_passed_over = self.passed_over.contains(&grid.wording(row));
        let is_set_apart = was_passed_over || self.totals[row] != Total::No;
        if !is_like_an_item && (is_set_apart || (!self.has_figures(row) && grid.may_be_wrapped(row))) {
            return Outcome::NoItem;
        }
        let is_known = !is_set_apart && features.iter().all(|feature| self.trusted.contains(feature));
        is_known.then(|| self.record.read(row)).flatten().map_or(Outcome::ForTheModel, Outcome::Item)
    }

    /// Whether it is the first row, or repeats that, and is not of the columns' types.
    fn is_header(&self, row: usize) -> bool {
        let grid = &self.sheet.grid;
        let has_only_texts = !self.record.columns().any(|field| is_figure(field.like()));
        !self.items.contains_key(&0)
            && (has_only_texts || !self.record.is_full(0))
            && grid.texts(row) == grid.texts(0)
    }

    /// Whether a column of numbers or dates has one in this row. A record with no such column needs none.
    fn has_figures(&self, row: usize) -> bool {
        let Sheet { grid, figures, .. } = self.sheet;
        let fields = self.record.columns().filter(|field| is_figure(field.like()));
        let mut columns = fields.flat_map(|field| &field.sources).map(|source| source.column).peekable();
        let has_figure = |column| {
            grid.cell(row, column).contains(char::is_numeric) || !figures.in_cell(row, column).is_empty()
        };
        columns.peek().is_none() || columns.any(has_figure)
    }
}
