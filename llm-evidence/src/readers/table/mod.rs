//! Reads the rows of tables by code.
//!
//! The model is asked as usual, but of a long table it is shown only a sample. Where its items stand says which table
//! is which list, and which column is which field. Code then reads every row like those, and names the others.
//!
//! ```text
//! tables -> grids -> a sample of each -> the model's items -> a record for each list -> an outcome for each row
//! ```

mod field;
mod figures;
mod grid;
mod items;
mod plain;
mod record;
mod rows;
mod sample;
mod totals;

use crate::candidate::{Candidate, Row, Rows};
use crate::document::Table;
use crate::split::hide;
use field::Cells;
use figures::Figures;
use grid::{Grid, Repeats};
use items::Given;
use llm_core::__private::Outline;
use llm_core::Path;
use record::Record;
use rows::{Judge, Outcome};
use sample::Features;
use std::collections::HashMap;

/// A table is shortened only if that hides one byte in this many. If it proves to be no list, the text is read again.
const BYTES_PER_HIDDEN: usize = 8;

/// The tables of one text, and which of their rows a model has been shown.
pub struct Tables<'t> {
    text: &'t str,
    sheets: Vec<Sheet<'t>>,
}

/// One grid, with all that is known of it before any model has read it.
struct Sheet<'t> {
    grid: Grid<'t>,
    figures: Figures,
    features: Features,
    /// Whether the first question leaves some of its rows out.
    is_shortened: bool,
    /// For each row, how many questions have shown it.
    showings: Vec<u8>,
}

/// What the answers so far amount to.
#[derive(Default)]
pub struct TableReading {
    pub lists: Vec<Rows>,
    /// The rows that the model must read, each after the number of its sheet.
    unread: Vec<(usize, usize)>,
    /// The shortened sheets that are no plain list.
    misjudged: Vec<usize>,
}

impl<'t> Tables<'t> {
    /// `tables` are those of the document. If it has none, they are looked for in its text.
    pub fn find(text: &'t str, tables: &[Table], outline: &Outline) -> Option<Self> {
        let repeats = if outline.has_nested_rows { Repeats::Exactly } else { Repeats::InWording };
        let mut grids = match tables {
            _ if !outline.has_rows => return None,
            [] => grid::grids(text, &plain::tables(text), repeats),
            tables => grid::grids(text, tables, repeats),
        };
        grids.retain(|grid| grid.rows.len() > 1);
        // A judgement of the whole text, such as a count, cannot be made from a sample.
        let sheets: Vec<_> = grids.into_iter().map(|grid| Sheet::new(grid, !outline.has_judgement)).collect();
        (!sheets.is_empty()).then_some(Self { text, sheets })
    }

    pub fn is_shortened(&self) -> bool {
        self.sheets.iter().any(|sheet| sheet.is_shortened)
    }

    /// The text for the first question. Each byte that it shows is in its place.
    pub fn first_text(&self) -> String {
        let shortened = self.sheets.iter().filter(|sheet| sheet.is_shortened);
        hide(self.text, shortened.flat_map(|sheet| sheet.hidden(|row| sheet.showings[row] > 0)))
    }

    /// If a shortened table is no plain list, the next [`first_text`](Self::first_text) has all of it.
    pub fn must_start_again(&mut self, reading: &TableReading) -> bool {
        // A row that the model refuses may yet prove to be a total, once the rows above it are read.
        if reading.misjudged.is_empty() || !reading.unread.is_empty() {
            return false;
        }
        for (at, sheet) in self.sheets.iter_mut().enumerate() {
            sheet.start(sheet.is_shortened && !reading.misjudged.contains(&at));
        }
        true
    }

    /// The text with the rows that the model must read, and no others. No row is in more than two questions.
    pub fn next_text(&mut self, reading: &TableReading) -> Option<String> {
        reading.unread.first()?;
        let mut hidden = Vec::new();
        for (at, sheet) in self.sheets.iter_mut().enumerate() {
            let mut is_shown = vec![false; sheet.showings.len()];
            for (_, row) in reading.unread.iter().filter(|(own, _)| *own == at) {
                sheet.showings[*row] += 1;
                is_shown[0] = true;
                is_shown[sample::with_context(&sheet.grid, *row)].fill(true);
            }
            hidden.extend(sheet.hidden(|row| is_shown[row]));
        }
        Some(hide(self.text, hidden))
    }

    /// `answers` are those to the first question and to each later one.
    pub fn read(&self, answers: &[Candidate]) -> TableReading {
        let grids: Vec<_> = self.sheets.iter().map(|sheet| &sheet.grid).collect();
        let given = items::by_grid(&grids, answers);
        let lists: Vec<_> = self.sheets.iter().zip(&given).map(|(sheet, given)| sheet.lists(given)).collect();
        let mut main = HashMap::<&str, &List<'_>>::new();
        for list in lists.iter().flatten() {
            let best = main.entry(&list.pattern).or_insert(list);
            *best = if list.weight() > best.weight() { list } else { best };
        }
        let mut reading = TableReading::default();
        let mut rows = HashMap::<&Path, Vec<Row>>::new();
        for (at, sheet) in self.sheets.iter().enumerate() {
            let mut is_settled = Vec::from_iter(sheet.showings.iter().map(|showings| *showings > 0));
            for list in &lists[at] {
                let main = main[list.pattern.as_str()];
                let judge =
                    Judge::new(sheet.cells(), &sheet.features, &list.record, &list.items, &sheet.showings);
                // A table of taxes or of discounts has amounts too, but not all that the items have.
                let is_other_table = !sheet.is_shortened && list.record.lacks_a_column_of(&main.record);
                for (row, path) in given[at].rows_of(&sheet.grid, &list.pattern) {
                    let outcome = if is_other_table { Outcome::NoItem } else { judge.outcome(row) };
                    is_settled[row] = !matches!(outcome, Outcome::Refused)
                        || sample::is_at_an_end(row, sheet.showings.len());
                    let cells = match outcome {
                        Outcome::Item(cells) => Some(cells),
                        Outcome::ForTheModel if sheet.is_shortened || std::ptr::eq(list, main) => {
                            reading.unread.push((at, row));
                            None
                        }
                        _ => None,
                    };
                    let line = sheet.grid.rows[row].line.clone();
                    rows.entry(path).or_default().push(Row { line, items: given[at].paths_in(row), cells });
                }
            }
            if sheet.is_shortened && is_settled.contains(&false) {
                reading.misjudged.push(at);
            }
        }
        reading.lists = rows.into_iter().map(|(list, rows)| Rows { list: list.clone(), rows }).collect();
        reading.lists.sort_by_key(|list| list.rows[0].line.start);
        reading
    }
}

/// The rows of one grid that go into the lists at one place of the type.
struct List<'a> {
    pattern: String,
    items: Vec<record::Item<'a>>,
    record: Record<'a>,
}

impl List<'_> {
    fn weight(&self) -> (usize, usize) {
        (self.record.columns().count(), self.items.len())
    }
}

impl<'t> Sheet<'t> {
    fn new(grid: Grid<'t>, may_shorten: bool) -> Self {
        let figures = Figures::of(&grid);
        let features = Features::of(&grid, &figures);
        let mut sheet = Self { grid, figures, features, is_shortened: false, showings: Vec::new() };
        sheet.start(may_shorten);
        sheet
    }

    fn start(&mut self, may_shorten: bool) {
        let is_chosen = sample::choose(&self.grid, &self.figures, &self.features);
        let hidden: usize = self
            .grid
            .rows
            .iter()
            .zip(&is_chosen)
            .filter(|(_, is)| !**is)
            .map(|(row, _)| row.line.len())
            .sum();
        self.is_shortened = may_shorten && hidden * BYTES_PER_HIDDEN >= self.grid.text.len();
        self.showings =
            is_chosen.iter().map(|is_chosen| u8::from(*is_chosen || !self.is_shortened)).collect();
    }

    fn cells(&self) -> Cells<'_> {
        Cells { grid: &self.grid, figures: &self.figures }
    }

    /// The lines to leave out of a question.
    fn hidden(&self, is_shown: impl Fn(usize) -> bool) -> Vec<std::ops::Range<usize>> {
        let rows = self.grid.rows.iter().enumerate().filter(|(at, _)| !is_shown(*at));
        rows.map(|(_, row)| &row.line).chain(&self.grid.repeated_lines).cloned().collect()
    }

    fn lists<'a>(&'a self, given: &Given<'a>) -> Vec<List<'a>> {
        let list = |(pattern, items): (String, Vec<record::Item<'a>>)| {
            Some(List { record: Record::learn(self.cells(), &items)?, pattern, items })
        };
        given.by_pattern(&self.grid).into_iter().filter_map(list).collect()
    }
}
