//! The values that a column of a grid may give a field.

use super::figures::{Figures, Styles, Value};
use super::grid::Grid;
use crate::candidate::{Candidate, Origin, Reader};
use crate::equality::key;
use crate::trace::Trace;
use llm_core::__private::{Data, Date, Digits, Nature, Temporal, on_one_line, to_iso};
use std::collections::BTreeSet;
use std::ops::Range;

/// How far up an empty cell looks for the value that it repeats.
const MAX_DITTO_ROWS: usize = 200;

/// The cells of a grid, as texts and as figures.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub grid: &'a Grid<'a>,
    pub figures: &'a Figures,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Source {
    pub column: usize,
    pub way: Way,
}

/// How a value follows from a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    AsWritten,
    /// The text goes on in the lines below.
    Wrapped,
    /// An empty cell repeats the one above it.
    Ditto,
    /// The column has debits, which are written without their sign.
    Negated,
}

/// Each value that a cell may be, with the ways of writing under which it is.
pub type Readings = Vec<(Candidate, Styles)>;

/// Reads cells as values of one type.
pub struct CellReader<'a> {
    pub cells: Cells<'a>,
    /// A value that the model gave, which shows the type.
    pub like: &'a Candidate,
    /// The years of the model's dates, for a cell that has none.
    pub years: BTreeSet<u16>,
}

pub fn is_number(value: &Candidate) -> bool {
    value.role.is_decimal || matches!(value.data, Data::Number(_))
}

pub fn is_figure(value: &Candidate) -> bool {
    is_number(value) || matches!(value.role.nature, Nature::Temporal(_))
}

/// A value like another, as the table reader gives it.
pub fn candidate(like: &Candidate, trace: Trace) -> Candidate {
    Candidate { note: Origin { reader: Reader::Table, probability: None, trace }, ..like.clone() }
}

impl CellReader<'_> {
    /// All that could give such a value, the plainest first.
    pub fn sources(&self) -> Vec<Source> {
        let ways = match self.like {
            like if is_number(like) => &[Way::AsWritten, Way::Ditto, Way::Negated][..],
            like if is_figure(like) => &[Way::AsWritten, Way::Ditto],
            _ => &[Way::AsWritten, Way::Wrapped, Way::Ditto],
        };
        ways.iter()
            .flat_map(|&way| (0..self.cells.grid.width).map(move |column| Source { column, way }))
            .collect()
    }

    pub fn agrees(&self, row: usize, source: Source, value: &Candidate) -> bool {
        self.readings(row, source).iter().flatten().any(|(own, _)| key(own) == key(value))
    }

    /// `None` if the source has nothing in the row, and no readings if what it has is not of the type.
    pub fn readings(&self, row: usize, Source { column, way }: Source) -> Option<Readings> {
        let grid = self.cells.grid;
        let reach = if way == Way::Ditto { MAX_DITTO_ROWS } else { 1 };
        let row = (0..=row).rev().take(reach).find(|row| !grid.cell(*row, column).is_empty())?;
        let text = grid.cell(row, column);
        let place = grid.rows[row].cells[column].clone();
        let one = |value| vec![(value, Styles::ANY)];
        Some(match self.like.role.nature {
            _ if is_number(self.like) => self.numbers(row, column, way),
            Nature::Temporal(Temporal::Date) => self.dates(row, column),
            Nature::Temporal(kind) => {
                to_iso(text, kind).map_or(Vec::new(), |iso| one(self.spelled(iso, place)))
            }
            // These marks may be escapes, of CSV or of Markdown.
            _ if text.contains("\"\"") || text.contains("\\|") => Vec::new(),
            _ if way == Way::Wrapped => one(self.wrapped(row, column)),
            _ => one(self.value(on_one_line(text), Trace::Quoted(place))),
        })
    }

    fn wrapped(&self, row: usize, column: usize) -> Candidate {
        let grid = self.cells.grid;
        let below = (row + 1..grid.rows.len()).take_while(|next| grid.may_be_wrapped(*next));
        let rows: Vec<_> =
            [row].into_iter().chain(below).filter(|row| !grid.cell(*row, column).is_empty()).collect();
        let text = Vec::from_iter(rows.iter().map(|row| grid.cell(*row, column))).join(" ");
        let place = grid.rows[row].cells[column].start..grid.rows[rows[rows.len() - 1]].cells[column].end;
        self.value(
            on_one_line(&text),
            if rows.len() > 1 { Trace::Paraphrased(place) } else { Trace::Quoted(place) },
        )
    }

    fn numbers(&self, row: usize, column: usize, way: Way) -> Readings {
        let is_whole = self.like.role.nature == Nature::Number { is_whole: true };
        let readings = self.cells.figures.in_cell(row, column).iter().filter_map(|figure| {
            let Value::Number(number) = &figure.value else { return None };
            let number = if is_whole { Digits::of(number)?.whole()? } else { number.clone() };
            let place = figure.place.clone();
            let value = match way {
                Way::Negated if number.starts_with('-') => return None,
                Way::Negated => {
                    self.value(Digits::of(&format!("-{number}"))?.plain()?, Trace::RestsOn(place))
                }
                _ => self.spelled(number, place),
            };
            Some((value, figure.styles))
        });
        readings.collect()
    }

    fn dates(&self, row: usize, column: usize) -> Readings {
        let mut readings = Vec::new();
        for figure in self.cells.figures.in_cell(row, column) {
            let Value::Date(date) = figure.value else { continue };
            let years = date.year.map_or_else(|| self.years.clone(), |year| [year].into());
            let dates = years.into_iter().filter_map(|year| Date { year: Some(year), ..date }.iso());
            readings.extend(dates.map(|iso| (self.spelled(iso, figure.place.clone()), figure.styles)));
        }
        readings
    }

    /// A figure that stands at a place in some spelling.
    fn spelled(&self, text: String, place: Range<usize>) -> Candidate {
        let trace =
            if self.cells.grid.text[place.clone()] == text { Trace::Quoted } else { Trace::Converted };
        self.value(text, trace(place))
    }

    fn value(&self, text: String, trace: Trace) -> Candidate {
        candidate(&self.like.with_text(text), trace)
    }
}
