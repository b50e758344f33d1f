//! Reads the rows of tables by code.
//!
//! The model is asked as usual, but of a long table it is shown only a sample. Where its items stand says which table
//! is which list, and which column is which field. Code then reads every row like those, and names the others.
//!
//! ```text
//! tables -> grids -> a sample of each -> the model's items -> a record for each list -> an outcome for each row
//! ```
//!
//! A small model shows the columns far better by reading a row than by choosing among their headers.

mod cards;
mod field;
mod figures;
mod grid;
mod items;
mod plain;
mod product;
mod reading;
mod record;
mod rows;
mod sample;
mod sheet;
mod source;
mod totals;

pub use items::TableAnswer;

use crate::document::Table;
use crate::policy::Policy;
use crate::split::hide;
use grid::Repeats;
use llm_core::__private::Outline;
use reading::TableReading;
use sheet::Sheet;

/// The tables of one text, and which of their rows a model has been shown.
pub struct Tables<'t> {
    text: &'t str,
    sheets: Vec<Sheet<'t>>,
    /// Whether rows are put to the model as cards, since it did not read the table well.
    uses_cards: bool,
    wants_amounts: bool,
}

/// A question about some rows.
pub struct RowQuestion {
    /// The text without the other rows. Values are looked for in it.
    pub text: String,
    /// What the model is shown in place of that, if anything.
    pub cards: Option<String>,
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
        sheets.iter().any(Sheet::may_be_a_list).then_some(Self {
            text,
            sheets,
            uses_cards: false,
            wants_amounts: outline.has_amounts_in_lists,
        })
    }

    pub fn is_shortened(&self) -> bool {
        self.sheets.iter().any(|sheet| sheet.is_shortened)
    }

    /// The text for the first question. Each byte that it shows is in its place.
    pub fn first_text(&self) -> String {
        let shortened = self.sheets.iter().filter(|sheet| sheet.is_shortened);
        hide(self.text, shortened.flat_map(|sheet| sheet.hidden(|row| sheet.is_sampled[row])))
    }

    /// `answers` are those to the first question and to each later one.
    pub fn read(&self, answers: &[TableAnswer], policy: &Policy) -> TableReading {
        reading::read(&self.sheets, answers, self.wants_amounts, policy)
    }

    /// If a shortened table is no plain list, the next [`first_text`](Self::first_text) has all of it.
    pub fn must_start_again(&mut self, reading: &TableReading) -> bool {
        // A row that the model refuses may yet prove to be a total, once the rows above it are read.
        if reading.misjudged.is_empty() || self.has_question(reading) {
            return false;
        }
        for (at, sheet) in self.sheets.iter_mut().enumerate() {
            sheet.start(sheet.is_shortened && !reading.misjudged.contains(&at));
        }
        self.uses_cards = false;
        true
    }

    fn has_question(&self, reading: &TableReading) -> bool {
        !reading.unread.is_empty() || (!self.uses_cards && !reading.telling.is_empty())
    }

    /// Questions come to an end, since columns are asked about once, and a row only a few times.
    pub fn next_question(&mut self, reading: &TableReading) -> Option<RowQuestion> {
        self.has_question(reading).then_some(())?;
        let mut rows = reading.unread.clone();
        if !self.uses_cards && !reading.telling.is_empty() {
            self.uses_cards = true;
            // Which rows are unread depends on the columns, so those come first.
            rows.clone_from(&reading.telling);
        } else {
            rows.iter().for_each(|(sheet, row)| self.sheets[*sheet].showings[*row] += 1);
        }
        if self.uses_cards
            && let Some((lines, cards)) = cards::write(&self.sheets, &rows)
        {
            let others = plain::lines(self.text).into_iter().filter(|line| !lines.contains(line));
            return Some(RowQuestion { text: hide(self.text, others), cards: Some(cards) });
        }
        let hidden = self.sheets.iter().enumerate().flat_map(|(at, sheet)| {
            sheet.hidden_but(rows.iter().filter(|(own, _)| *own == at).map(|(_, row)| *row))
        });
        Some(RowQuestion { text: hide(self.text, hidden), cards: None })
    }
}
