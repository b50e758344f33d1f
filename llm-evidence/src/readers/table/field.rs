//! Learns from a model's values which column a field stands in, and reads that field in any row.

use super::figures::Styles;
use super::product::Product;
use super::source::{CellReader, Cells, Readings, Source, Way, candidate, is_figure, is_number};
use crate::candidate::Candidate;
use crate::equality::key;
use crate::input::own_words;
use crate::trace::Trace;
use llm_core::__private::Need;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// One field of the items of a list.
pub struct Field<'a> {
    reader: CellReader<'a>,
    /// The first of these that has something gives the value, as with a column of debits and one of credits.
    pub sources: Vec<Source>,
    /// Other columns that have the same in each row that the model read. Where one differs, either may be meant.
    rivals: Vec<Source>,
    /// How the model read the cells that can be read in several ways.
    styles: Styles,
    /// The first and the last of its values as text, which for dates is their order in time.
    extent: (&'a str, &'a str),
    /// The label or boolean that it gave for each text of a column.
    labels: HashMap<&'a str, &'a Candidate>,
    /// That of the surest value that it took from these columns, times their share of the cells that it took.
    probability: Option<f32>,
    /// Whether the model gave it for each card that has it, so that to leave it out in the table was a slip.
    is_always_wanted: bool,
}

pub enum Cell {
    Empty,
    Value(Candidate),
    /// It is not of the field's type, or it can be read in several ways.
    Unreadable,
}

/// A row, and what the model gave for the field in it.
pub type Example<'a> = (usize, Option<&'a Candidate>);
type Given<'a> = (usize, &'a Candidate);

fn given<'a>(examples: &[Example<'a>]) -> Vec<Given<'a>> {
    examples.iter().filter_map(|(row, value)| Some((*row, (*value)?))).collect()
}

fn is_called_a_total(value: &Candidate) -> bool {
    let words = own_words(value).to_lowercase();
    let has_any = |all: &[&str]| all.iter().any(|word| words.contains(word));
    is_number(value)
        && has_any(&["total", "金额", "合计", "小计", "总"])
        && !has_any(&["unit", "each", "per ", "quantity", "单价", "数量"])
}

impl<'a> Field<'a> {
    /// `None` if the model gave no value. If no column has most of its values, the field has no sources.
    /// What it read from `cards` counts double.
    pub fn learn(cells: Cells<'a>, examples: &[Example<'a>], cards: &[Example<'a>]) -> Option<Self> {
        let all = [given(cards), given(examples)].concat();
        let found = || {
            all.iter().filter(|(_, value)| value.note.trace.place().is_some()).map(|(_, value)| value.text())
        };
        let years = found().filter_map(|text| text.get(..4)?.parse().ok()).collect();
        let mut field = Self {
            reader: CellReader { cells, like: all.first()?.1, years },
            sources: Vec::new(),
            rivals: Vec::new(),
            styles: Styles::ANY,
            extent: found().min().zip(found().max()).unwrap_or_default(),
            labels: HashMap::new(),
            probability: None,
            is_always_wanted: false,
        };
        match field.like().role.is_label {
            true => field.find_labels(&all),
            false => field.find_sources(examples, &given(cards)),
        }
        let mut on_cards = cards.iter().filter(|(row, _)| field.readings(*row).is_some()).peekable();
        let is_always_wanted = on_cards.peek().is_some() && on_cards.all(|(_, value)| value.is_some());
        field.is_always_wanted = is_always_wanted;
        let mut own_cells = 0.0;
        let mut other_cells = 0.0;
        for (row, value) in all {
            if let Some((_, styles)) =
                field.readings(row).iter().flatten().find(|(own, _)| key(own) == key(value))
            {
                field.styles = field.styles.and(*styles);
                field.probability =
                    field.probability.into_iter().chain(value.note.probability).reduce(f32::max);
                own_cells += 1.0;
            } else if field.is_in_any_column(row, value, Way::AsWritten) {
                other_cells += 1.0;
            }
        }
        field.probability = field.probability.map(|surest| surest * own_cells / (own_cells + other_cells));
        Some(field)
    }

    pub fn like(&self) -> &'a Candidate {
        self.reader.like
    }

    pub fn read(&self, row: usize) -> Cell {
        let Some(mut readings) = self.readings(row) else { return Cell::Empty };
        if readings.len() > 1 {
            readings.retain(|(_, styles)| self.styles.allows(*styles));
        }
        if readings.len() > 1 && !is_number(self.like()) {
            readings.retain(|(date, _)| (self.extent.0..=self.extent.1).contains(&date.text()));
        }
        let Ok([(mut value, _)]) = <[_; 1]>::try_from(readings) else { return Cell::Unreadable };
        let differs = |rival: &Source| {
            self.reader.readings(row, *rival).is_some() && !self.reader.agrees(row, *rival, &value)
        };
        if self.rivals.iter().any(differs) {
            return Cell::Unreadable;
        }
        value.note.probability = self.probability;
        Cell::Value(value)
    }

    pub fn agrees(&self, row: usize, value: &Candidate) -> bool {
        self.readings(row).iter().flatten().any(|(own, _)| key(own) == key(value))
    }

    /// Whether the model meant something else than its column says. To miscopy a cell, or to take the next, is a slip.
    pub fn dissents(&self, (row, value): Example<'_>) -> bool {
        // An optional field may be left out on purpose, as a credit is for a negative amount.
        let is_optional = self.like().role.need != Need::Required && !self.is_always_wanted;
        let Some(value) = value else { return is_optional && self.readings(row).is_some() };
        let grid = self.reader.cells.grid;
        let in_any_column = |way| self.is_in_any_column(row, value, way);
        let is_in = |source: &Source, place: &Range<usize>| {
            grid.rows[row].cells[source.column].contains(&place.start)
        };
        let has_signs = |source: &Source| self.reader.cells.figures.has_signs(source.column);
        let trace = &value.note.trace;
        match trace.place() {
            _ if self.agrees(row, value) => false,
            _ if self.like().role.is_label => true,
            // Code never overrules a reading that the cell allows, as it may allow two for `1.250`.
            Some(place) if trace.is_found() && self.sources.iter().any(|source| is_in(source, place)) => true,
            _ if in_any_column(Way::AsWritten) => false,
            // Where the cells have no signs, another column may say which are debits.
            _ if is_number(value) && in_any_column(Way::Negated) => !self.sources.iter().any(has_signs),
            // If the row has a figure, another is meant only if it was worked out from this row.
            Some(place) if is_figure(value) && matches!(self.read(row), Cell::Value(_)) => {
                !trace.is_found()
                    && grid.row_at(place.start) == Some(row)
                    && matches!(trace, Trace::Derived(_) | Trace::RestsOn(_))
            }
            Some(_) => true,
            None => *trace == Trace::NotSought,
        }
    }

    fn is_in_any_column(&self, row: usize, value: &Candidate, way: Way) -> bool {
        (0..self.reader.cells.grid.width).any(|column| self.reader.agrees(row, Source { column, way }, value))
    }

    fn readings(&self, row: usize) -> Option<Readings> {
        let grid = self.reader.cells.grid;
        let (true, Some(Source { column, .. })) = (self.like().role.is_label, self.sources.first()) else {
            return self.sources.iter().find_map(|source| self.reader.readings(row, *source));
        };
        let text = grid.cell(row, *column);
        let Some(label) = self.labels.get(text) else { return (!text.is_empty()).then(Vec::new) };
        let trace = if text.is_empty() {
            Trace::NotSought
        } else {
            Trace::RestsOn(grid.rows[row].cells[*column].clone())
        };
        Some(vec![(candidate(label, trace), Styles::ANY)])
    }

    /// Takes the column that has most of the model's values, and then those that have the values which it lacks.
    fn find_sources(&mut self, examples: &[Example<'a>], cards: &[Given<'a>]) {
        let reader = &self.reader;
        let mut open = [cards.to_vec(), given(examples)];
        let mut sources = reader.sources();
        if let Some(column) = self.column_of_total(&open.concat()) {
            sources.retain(|source| source.column == column);
        }
        loop {
            let count = |values: &Vec<Given<'_>>, source| {
                values.iter().filter(|(row, value)| reader.agrees(*row, source, value)).count()
            };
            let votes = |source: &Source| {
                let [from_cards, others] = open.each_ref().map(|values| count(values, *source));
                [2 * from_cards + others, from_cards]
            };
            let votes: Vec<_> = sources.iter().map(votes).collect();
            let Some(most) = votes.iter().max().filter(|most| **most > [0, 0]) else { break };
            let mut best =
                sources.iter().zip(&votes).filter(|(_, own)| *own == most).map(|(source, _)| *source);
            let Some(source) = best.next() else { break };
            self.rivals.extend(best.filter(|rival| rival.way == source.way));
            self.sources.push(source);
            open.iter_mut()
                .for_each(|values| values.retain(|(row, _)| reader.readings(*row, source).is_none()));
            // A further column is the field's only if it is never filled for any other purpose.
            let is_own = |source: Source, (row, value): &Example<'_>| {
                reader.readings(*row, source).is_none()
                    || value.is_some_and(|value| reader.agrees(*row, source, value))
            };
            sources.retain(|source| examples.iter().all(|example| is_own(*source, example)));
        }
        let all = [cards.to_vec(), given(examples)].concat();
        let agreeing = all.iter().filter(|(row, value)| self.agrees(*row, value)).count();
        let dissents =
            |(row, value): &&Given<'_>| self.readings(*row).is_some() && self.dissents((*row, Some(value)));
        if agreeing <= all.iter().filter(dissents).count() {
            self.sources.clear();
        }
    }

    /// If the model wavers between a price and the amount that it gives, a field that is called a total has the amount.
    fn column_of_total(&self, given: &[Given<'a>]) -> Option<usize> {
        let Product { column, factors } =
            is_called_a_total(self.like()).then(|| Product::find(self.reader.cells))??;
        let is_only_in = |(row, value): &Given<'a>, wanted: &[usize]| {
            let is_in = |column: &usize| {
                self.reader.agrees(*row, Source { column: *column, way: Way::AsWritten }, value)
            };
            let columns = Vec::from_iter((0..self.reader.cells.grid.width).filter(is_in));
            !columns.is_empty() && columns.iter().all(|column| wanted.contains(column))
        };
        let takes = |wanted: &[usize]| given.iter().any(|value| is_only_in(value, wanted));
        (takes(&[column]) && takes(&factors)).then_some(column)
    }

    /// Takes a column whose cells spell the labels, or stand for them one to one, as `DR` and `CR` may.
    fn find_labels(&mut self, given: &[Given<'a>]) {
        let grid = self.reader.cells.grid;
        let distinct = BTreeSet::from_iter(given.iter().map(|(_, label)| label.text())).len();
        for column in 0..grid.width {
            let cell = |row: usize| grid.cell(row, column);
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
}
