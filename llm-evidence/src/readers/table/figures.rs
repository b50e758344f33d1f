//! Reads the numbers and dates in the cells of a grid. The other cells of a column settle how `1.250` is meant.

use super::grid::Grid;
use llm_core::__private::{Date, Quantity, mentions};
use std::ops::Range;

/// No figure, with its unit, is longer.
const MAX_BYTES: usize = 64;
/// No number or date reaches across this.
const BETWEEN_CELLS: &str = "\n\0\n";

/// Every reading of every cell that is one number or one date, by column and row.
pub struct Figures(Vec<Vec<Vec<Figure>>>);

#[derive(Clone)]
pub struct Figure {
    pub value: Value,
    /// Its bytes in the text, without a unit or a currency.
    pub place: Range<usize>,
    pub styles: Styles,
}

#[derive(Clone, PartialEq)]
pub enum Value {
    /// As JSON spells it.
    Number(String),
    Date(Date),
}

/// The ways of writing under which a reading is right, one in each bit. For a number they are its decimal mark and
/// whether letters scale it, and for a date they are the position of the day.
#[derive(Clone, Copy)]
pub struct Styles(u8);

impl Styles {
    pub const ANY: Self = Self(u8::MAX);
    const POINT: Self = Self(0b0101);
    const COMMA: Self = Self(0b1010);
    const UNSCALED: Self = Self(0b0011);
    const SCALED: Self = Self(0b1100);

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn allows(self, other: Self) -> bool {
        self.and(other).0 != 0
    }

    fn of_number(written: &str, number: &str) -> Self {
        let mark = match (
            written.rfind(['.', ',']).map(|at| written[at..].starts_with('.')),
            number.contains('.'),
        ) {
            (None, _) => Self::ANY,
            (Some(true), true) | (Some(false), false) => Self::POINT,
            _ => Self::COMMA,
        };
        if written.ends_with(char::is_alphabetic) { Self::SCALED } else { mark.and(Self::UNSCALED) }
    }

    fn of_date(written: &str, date: Date) -> Self {
        let groups = written.split(|char: char| !char.is_ascii_digit()).filter(|group| !group.is_empty());
        let days = groups.take(3).enumerate().filter(|(_, group)| group.parse() == Ok(date.day));
        days.map(|(at, _)| 1 << at).reduce(|all, one| all | one).map_or(Self::ANY, Self)
    }
}

impl Figures {
    pub fn of(grid: &Grid<'_>) -> Self {
        let mut columns: Vec<_> = (0..grid.width).map(|column| read_column(grid, column)).collect();
        for column in &mut columns {
            let mark = decimal_mark(column.iter());
            column.iter_mut().for_each(|cell| narrow(cell, mark));
        }
        let mark = decimal_mark(columns.iter().flatten());
        columns.iter_mut().flatten().for_each(|cell| narrow(cell, mark));
        Self(columns)
    }

    pub fn in_cell(&self, row: usize, column: usize) -> &[Figure] {
        &self.0[column][row]
    }

    /// Whether a column has a negative number.
    pub fn has_signs(&self, column: usize) -> bool {
        self.0[column].iter().flat_map(|cell| numbers(cell)).any(|(_, number)| number.starts_with('-'))
    }

    /// The likeliest number in a cell, for comparing and adding up. No value is made of it.
    pub fn size(&self, row: usize, column: usize) -> Option<f64> {
        numbers(self.in_cell(row, column)).next()?.1.parse().ok()
    }
}

fn numbers(cell: &[Figure]) -> impl Iterator<Item = (&Figure, &str)> {
    cell.iter().filter_map(|figure| match &figure.value {
        Value::Number(number) => Some((figure, number.as_str())),
        Value::Date(_) => None,
    })
}

/// A column is read as one text, so that notation settles the order of day and month in it.
fn read_column(grid: &Grid<'_>, column: usize) -> Vec<Vec<Figure>> {
    let mut joined = String::new();
    let mut starts = Vec::new();
    for row in 0..grid.rows.len() {
        starts.push(joined.len());
        let cell = grid.cell(row, column);
        joined.extend([if cell.len() <= MAX_BYTES { cell } else { "" }, BETWEEN_CELLS]);
    }
    let mut cells = vec![Vec::new(); starts.len()];
    for mention in mentions(&joined) {
        let row = starts.partition_point(|start| *start <= mention.span.start) - 1;
        let cell = grid.cell(row, column);
        let own = mention.span.start - starts[row]..mention.span.end - starts[row];
        let (Some(before), Some(after)) = (cell.get(..own.start), cell.get(own.end..)) else { continue };
        if [before, after].iter().any(|rest| rest.contains(|char: char| char.is_ascii_digit())) {
            continue;
        }
        let written = &cell[own.clone()];
        let (styles, value) = match mention.quantity {
            Quantity::Number(digits) if let Some(number) = digits.plain() => {
                (Styles::of_number(written, &number), Value::Number(number))
            }
            Quantity::Date(date) => (Styles::of_date(written, date), Value::Date(date)),
            _ => continue,
        };
        let start = grid.rows[row].cells[column].start;
        cells[row].push(Figure { value, place: start + own.start..start + own.end, styles });
    }
    cells.iter_mut().for_each(keep_negative);
    cells
}

/// In prose `(45.00)` may be an aside. Alone in a cell it is the accountant's minus, as `45.00-` is.
fn keep_negative(cell: &mut Vec<Figure>) {
    let negatives = numbers(cell).filter_map(|(_, number)| number.strip_prefix('-'));
    let positives: Vec<Value> = negatives.map(|number| Value::Number(number.into())).collect();
    cell.retain(|figure| !positives.contains(&figure.value));
}

/// What the cells with only one reading agree on.
fn decimal_mark<'c>(cells: impl Iterator<Item = &'c Vec<Figure>>) -> Styles {
    let certain = cells.filter(|cell| numbers(cell).count() == 1).flat_map(|cell| numbers(cell));
    let unscaled = certain.map(|(figure, _)| figure.styles).filter(|styles| styles.allows(Styles::UNSCALED));
    Styles(unscaled.fold(Styles::ANY, Styles::and).0 | Styles::SCALED.0)
}

fn narrow(cell: &mut Vec<Figure>, mark: Styles) {
    let fits = |figure: &Figure| matches!(figure.value, Value::Date(_)) || mark.allows(figure.styles);
    if numbers(cell).any(|(figure, _)| fits(figure) && figure.styles.allows(Styles::UNSCALED)) {
        cell.retain(fits);
    }
}
