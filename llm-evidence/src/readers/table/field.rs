//! Learns from a model's items which column a field stands in, and reads that field in any row.

use super::figures::{Figures, Styles, Value};
use super::grid::Grid;
use crate::candidate::{Candidate, Origin, Reader};
use crate::equality::key;
use crate::trace::Trace;
use llm_core::__private::{Data, Date, Digits, Nature, Need, Temporal, on_one_line, to_iso};
use std::collections::{BTreeSet, HashMap};

/// How far up an empty cell looks for the value that it repeats.
const MAX_DITTO_ROWS: usize = 200;

/// The cells of a grid, as texts and as figures.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub grid: &'a Grid<'a>,
    pub figures: &'a Figures,
}

/// One field of the items of a list.
pub struct Field<'a> {
    cells: Cells<'a>,
    /// A value that the model gave for it, which shows its type.
    like: &'a Candidate,
    /// The first of these that has something gives the value, as with a column of debits and one of credits.
    pub sources: Vec<Source>,
    /// How the model read the cells that can be read in several ways.
    styles: Styles,
    /// The years of its dates, for a cell that has none.
    years: BTreeSet<u16>,
    /// The first and the last of its values as text, which for dates is their order in time.
    extent: (&'a str, &'a str),
    /// The label or boolean that it gave for each text of a column.
    labels: HashMap<&'a str, &'a Candidate>,
    /// That of the surest value that it took from these columns.
    probability: Option<f32>,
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

pub enum Cell {
    Empty,
    Value(Candidate),
    /// It is not of the field's type, or it can be read in several ways.
    Unreadable,
}

/// A row, and what the model gave for the field in it.
pub type Example<'a> = (usize, Option<&'a Candidate>);

pub fn is_number(value: &Candidate) -> bool {
    value.role.is_decimal || matches!(value.data, Data::Number(_))
}

impl<'a> Field<'a> {
    /// `None` if the model gave no value. If no column has most of its values, the field has no sources.
    pub fn learn(cells: Cells<'a>, examples: &[Example<'a>]) -> Option<Self> {
        let given = || examples.iter().filter_map(|(_, value)| *value);
        let found = || given().filter(|value| value.note.trace.place().is_some()).map(Candidate::text);
        let mut field = Self {
            cells,
            like: given().next()?,
            sources: Vec::new(),
            styles: Styles::ANY,
            years: found().filter_map(|text| text.get(..4)?.parse().ok()).collect(),
            extent: found().min().zip(found().max()).unwrap_or_default(),
            labels: HashMap::new(),
            probability: None,
        };
        match field.like.role.is_label {
            true => field.find_labels(examples),
            false => field.find_sources(examples),
        }
        for (row, value) in examples.iter().filter_map(|(row, value)| Some((*row, (*value)?))) {
            let readings = field.sources.iter().find_map(|source| field.readings(row, *source));
            if let Some((_, styles)) = readings.iter().flatten().find(|(own, _)| key(own) == key(value)) {
                field.styles = field.styles.and(*styles);
                field.probability =
                    field.probability.into_iter().chain(value.note.probability).reduce(f32::max);
            }
        }
        Some(field)
    }

    pub fn is_number(&self) -> bool {
        is_number(self.like)
    }

    /// Whether it must be `null` where it has no value, and cannot be left out.
    pub fn is_nullable(&self) -> bool {
        self.like.role.need == Need::Nullable
    }

    pub fn is_figure(&self) -> bool {
        self.is_number() || matches!(self.like.role.nature, Nature::Temporal(_))
    }

    pub fn read(&self, row: usize) -> Cell {
        let mut filled = self.sources.iter().filter_map(|source| self.readings(row, *source));
        let Some(mut readings) = filled.next() else { return Cell::Empty };
        if readings.len() > 1 {
            readings.retain(|(_, styles)| self.styles.allows(*styles));
        }
        if readings.len() > 1 && !self.is_number() {
            readings.retain(|(date, _)| (self.extent.0..=self.extent.1).contains(&date.text()));
        }
        match (readings.pop(), readings.is_empty()) {
            (Some((value, _)), true) => Cell::Value(value),
            _ => Cell::Unreadable,
        }
    }

    /// Whether the model meant something else than its column says. To miscopy a cell, or to take the next, is a slip.
    pub fn dissents(&self, (row, value): Example<'_>) -> bool {
        let Some(value) = value else { return !matches!(self.read(row), Cell::Empty) };
        let agrees = |source: &Source| self.agrees(row, *source, value);
        let in_any_column = |way| (0..self.cells.grid.width).any(|column| agrees(&Source { column, way }));
        match &value.note.trace {
            _ if self.sources.iter().any(agrees) => false,
            _ if self.like.role.is_label => true,
            _ if in_any_column(Way::AsWritten) => false,
            _ if self.is_number() && in_any_column(Way::Negated) => true,
            // A number that is found elsewhere is there by chance, unless the row has none.
            trace if self.is_figure() && trace.is_found() => !matches!(self.read(row), Cell::Value(_)),
            trace => trace.place().is_some() || *trace == Trace::NotSought,
        }
    }

    /// Takes the column that has most of the model's values, and then those that have the values which it lacks.
    fn find_sources(&mut self, examples: &[Example<'a>]) {
        let ways: &[Way] = match self.is_figure() {
            true => &[Way::AsWritten, Way::Ditto, Way::Negated],
            false => &[Way::AsWritten, Way::Wrapped, Way::Ditto],
        };
        let columns = 0..self.cells.grid.width;
        let all: Vec<_> =
            ways.iter().flat_map(|&way| columns.clone().map(move |column| Source { column, way })).collect();
        let mut open: Vec<(usize, &Candidate)> =
            examples.iter().filter_map(|(row, value)| Some((*row, (*value)?))).collect();
        loop {
            let votes =
                |source: Source| open.iter().filter(|(row, value)| self.agrees(*row, source, value)).count();
            // A further column is the field's only if it is never filled for any other purpose.
            let is_free = |source: &&Source| {
                let is_own = |(row, value): &Example<'_>| {
                    self.readings(*row, **source).is_none()
                        || value.is_some_and(|value| self.agrees(*row, **source, value))
                };
                self.sources.is_empty() || examples.iter().all(is_own)
            };
            // Of equals, the plainest way and then the first column win.
            let best = all
                .iter()
                .filter(is_free)
                .rev()
                .map(|source| (votes(*source), *source))
                .max_by_key(|best| best.0);
            let Some((1.., source)) = best else { break };
            self.sources.push(source);
            open.retain(|(row, _)| self.readings(*row, source).is_none());
        }
        let agrees = |(row, value): &&Example<'_>| {
            value.is_some_and(|value| self.sources.iter().any(|source| self.agrees(*row, *source, value)))
        };
        let dissent =
            examples.iter().filter(|example| example.1.is_some() && self.dissents(**example)).count();
        if examples.iter().filter(agrees).count() <= dissent {
            self.sources.clear();
        }
    }

    /// Takes a column whose cells spell the labels, or stand for them one to one, as `DR` and `CR` may.
    fn find_labels(&mut self, examples: &[Example<'a>]) {
        let given: Vec<_> = examples.iter().filter_map(|(row, value)| Some((*row, (*value)?))).collect();
        let distinct = BTreeSet::from_iter(given.iter().map(|(_, label)| label.text())).len();
        for column in 0..self.cells.grid.width {
            let cell = |row: usize| self.cells.grid.cell(row, column);
            let labels: HashMap<_, _> = given.iter().map(|(row, label)| (cell(*row), *label)).collect();
            let spells =
                given.iter().all(|(row, label)| cell(*row).to_lowercase() == label.text().to_lowercase());
            let stands_for = given.iter().all(|(row, label)| labels[cell(*row)].text() == label.text())
                && labels.len() == distinct
                && (2..=given.len() / 3).contains(&distinct);
            if spells || stands_for {
                self.sources = vec![Source { column, way: Way::AsWritten }];
                self.labels = labels;
                return;
            }
        }
    }

    fn agrees(&self, row: usize, source: Source, value: &Candidate) -> bool {
        self.readings(row, source).iter().flatten().any(|(own, _)| key(own) == key(value))
    }

    /// Each value of the field's type that a source may have in a row. `None` if it has nothing there.
    fn readings(&self, row: usize, Source { column, way }: Source) -> Option<Vec<(Candidate, Styles)>> {
        let grid = self.cells.grid;
        let reach = if way == Way::Ditto { MAX_DITTO_ROWS } else { 1 };
        if let Some(label) = self.labels.get(grid.cell(row, column)) {
            let place = Some(grid.rows[row].cells[column].clone()).filter(|place| !place.is_empty());
            let trace = place.map_or(Trace::NotSought, Trace::RestsOn);
            return Some(vec![(Candidate { note: self.origin(trace), ..(*label).clone() }, Styles::ANY)]);
        }
        let row = (0..=row).rev().take(reach).find(|row| !grid.cell(*row, column).is_empty())?;
        let text = grid.cell(row, column);
        let place = grid.rows[row].cells[column].clone();
        let one = |text: String, trace| vec![(self.candidate(text, trace), Styles::ANY)];
        Some(match self.like.role.nature {
            _ if self.like.role.is_label => Vec::new(),
            _ if self.is_number() => self.numbers(row, column, way),
            Nature::Temporal(_) if way == Way::Negated => Vec::new(),
            Nature::Temporal(Temporal::Date) => self.dates(row, column),
            Nature::Temporal(kind) => {
                to_iso(text, kind).map_or(Vec::new(), |iso| one(iso, Trace::Converted(place)))
            }
            _ if way == Way::Wrapped => {
                let below = (row + 1..grid.rows.len()).take_while(|next| grid.may_be_wrapped(*next));
                let lines: Vec<_> = below.filter(|next| !grid.cell(*next, column).is_empty()).collect();
                let whole =
                    lines.iter().fold(text.to_owned(), |whole, next| whole + " " + grid.cell(*next, column));
                let trace = match lines.last() {
                    Some(last) => Trace::Paraphrased(place.start..grid.rows[*last].cells[column].end),
                    None => Trace::Quoted(place),
                };
                one(on_one_line(&whole), trace)
            }
            // These marks may be escapes, of CSV or of Markdown.
            _ if text.contains("\"\"") || text.contains("\\|") => Vec::new(),
            _ => one(on_one_line(text), Trace::Quoted(place)),
        })
    }

    fn numbers(&self, row: usize, column: usize, way: Way) -> Vec<(Candidate, Styles)> {
        let is_whole = self.like.role.nature == Nature::Number { is_whole: true };
        let readings = self.cells.figures.in_cell(row, column).iter().filter_map(|figure| {
            let Value::Number(number) = &figure.value else { return None };
            let number = if is_whole { Digits::of(number)?.whole()? } else { number.clone() };
            let place = figure.place.clone();
            let value = match way {
                Way::Negated if number.starts_with('-') => return None,
                Way::Negated => {
                    self.candidate(Digits::of(&format!("-{number}"))?.plain()?, Trace::RestsOn(place))
                }
                _ if self.cells.grid.text[place.clone()] == number => {
                    self.candidate(number, Trace::Quoted(place))
                }
                _ => self.candidate(number, Trace::Converted(place)),
            };
            Some((value, figure.styles))
        });
        readings.collect()
    }

    fn dates(&self, row: usize, column: usize) -> Vec<(Candidate, Styles)> {
        let mut readings = Vec::new();
        for figure in self.cells.figures.in_cell(row, column) {
            let Value::Date(date) = figure.value else { continue };
            let years = date.year.map_or_else(|| self.years.clone(), |year| [year].into());
            for iso in years.into_iter().filter_map(|year| Date { year: Some(year), ..date }.iso()) {
                let place = figure.place.clone();
                let trace =
                    if self.cells.grid.text[place.clone()] == iso { Trace::Quoted } else { Trace::Converted };
                readings.push((self.candidate(iso, trace(place)), figure.styles));
            }
        }
        readings
    }

    fn candidate(&self, text: String, trace: Trace) -> Candidate {
        Candidate { note: self.origin(trace), ..self.like.with_text(text) }
    }

    fn origin(&self, trace: Trace) -> Origin {
        Origin { reader: Reader::Table, probability: self.probability, trace }
    }
}
