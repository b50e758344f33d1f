//! Finds the rows that add up the rows above them. Arithmetic knows a subtotal in any language.

use super::record::Record;
use super::source::{Cells, Way, is_number};
use llm_core::__private::{Mention, Quantity, mentions};

/// Less than half a cent.
const TOLERANCE: f64 = 0.004;
/// Rows below a total may look like items. If they are no more than this and the model wants none, they are not.
const MAX_FOOT_ROWS: usize = 8;
/// How many rows between two totals may have a sum by chance.
const MAX_OPEN_RUNS: usize = 3;
/// How far below a table its sum may stand.
const MAX_FOOT_BYTES: usize = 4_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Total {
    No,
    /// It has the sum of the rows above, but looks like them, so that may be chance.
    Perhaps,
    /// It has their sum, and lacks a cell that they all have.
    Yes,
    /// It comes after the last total, as a tax or an amount due does.
    Below,
}

/// What some rows add up to.
#[derive(Clone)]
struct Run {
    sums: Vec<f64>,
    rows: usize,
    /// The cells that all of them have.
    filled: Vec<bool>,
}

/// One for each row. `is_item` says whether the model took a row as an item.
pub fn find(cells: Cells<'_>, record: &Record<'_>, is_item: impl Fn(usize) -> bool) -> Vec<Total> {
    let grid = cells.grid;
    let sources = || record.columns().flat_map(|field| &field.sources);
    let numbers = record.columns().filter(|field| is_number(field.like()));
    let columns: Vec<usize> = numbers.flat_map(|field| &field.sources).map(|source| source.column).collect();
    let filled = |row: usize| {
        let mut filled = grid.filled(row);
        sources().filter(|source| source.way == Way::Ditto).for_each(|source| filled[source.column] = true);
        filled
    };
    let sizes = |row: usize| Vec::from_iter(columns.iter().map(|column| cells.figures.size(row, *column)));
    let with_numbers: Vec<usize> =
        (0..grid.rows.len()).filter(|row| sizes(*row).iter().any(Option::is_some)).collect();
    let first_filled =
        with_numbers.iter().find(|row| is_item(**row)).map(|row| filled(*row)).unwrap_or_default();
    let count = |filled: &[bool]| filled.iter().filter(|is_filled| **is_filled).count();
    let last_full = with_numbers.iter().copied().rfind(|row| count(&filled(*row)) >= count(&first_filled));

    let empty = Run { sums: vec![0.0; columns.len()], rows: 0, filled: vec![true; grid.width] };
    // From the start of the grid and of the section, without any total.
    let mut outer = [empty.clone(), empty.clone()];
    // From each of the last rows that may be a total, with the later ones, since they may as well be items.
    let mut inner = Vec::<Run>::new();
    let mut totals = vec![Total::No; grid.rows.len()];
    let mut section = 0;
    let mut is_below = false;
    for row in with_numbers {
        if std::mem::replace(&mut section, grid.rows[row].section) != section || inner.is_empty() {
            outer[1] = empty.clone();
            inner = vec![empty.clone()];
        }
        let sizes = sizes(row);
        let filled = filled(row);
        let mut rest = row..grid.rows.len();
        let is_at_foot = Some(row) > last_full || (rest.len() <= MAX_FOOT_ROWS && !rest.any(&is_item));
        let least_rows = if is_at_foot { 1 } else { 2 };
        let summed = inner.iter().chain(&outer).find(|run| run.rows >= least_rows && run.has_sums(&sizes));
        totals[row] = match summed {
            _ if is_below => Total::Below,
            Some(run) if run.filled.iter().zip(&filled).any(|(all, own)| *all && !own) => Total::Yes,
            Some(_) => Total::Perhaps,
            None => Total::No,
        };
        inner.iter_mut().for_each(|run| run.add(&sizes, &filled));
        if totals[row] == Total::No || (totals[row] == Total::Perhaps && is_item(row)) {
            outer.iter_mut().for_each(|run| run.add(&sizes, &filled));
        } else {
            inner.drain(..inner.len().saturating_sub(MAX_OPEN_RUNS));
            inner.push(empty.clone());
            is_below = is_at_foot;
        }
    }
    totals
}

/// Whether the text after some rows states what their numbers in a column add up to.
pub fn is_sum_stated(Cells { grid, figures }: Cells<'_>, rows: &[usize]) -> bool {
    let sum_of = |column| rows.iter().filter_map(|row| figures.size(*row, column)).sum::<f64>();
    let sums = Vec::from_iter((0..grid.width).map(sum_of));
    let Some(start) = rows.last().map(|row| grid.rows[*row].line.end) else { return false };
    let text = &grid.text[start..grid.text.floor_char_boundary(start + MAX_FOOT_BYTES)];
    let is_sum = |mention: &Mention| {
        let Quantity::Number(number) = &mention.quantity else { return false };
        let size = number.plain().and_then(|plain| plain.parse::<f64>().ok());
        // A number of one or two digits is often there by chance.
        mention.span.len() > 2
            && size.is_some_and(|size| size != 0.0 && sums.iter().any(|sum| (size - sum).abs() < TOLERANCE))
    };
    mentions(text).iter().any(is_sum)
}

impl Run {
    fn has_sums(&self, sizes: &[Option<f64>]) -> bool {
        let mut stated = sizes.iter().zip(&self.sums).filter_map(|(size, sum)| Some(((*size)?, sum)));
        sizes.iter().flatten().any(|size| *size != 0.0)
            && stated.all(|(size, sum)| (size - sum).abs() < TOLERANCE)
    }

    fn add(&mut self, sizes: &[Option<f64>], filled: &[bool]) {
        self.rows += 1;
        self.sums.iter_mut().zip(sizes).for_each(|(sum, size)| *sum += size.unwrap_or(0.0));
        self.filled.iter_mut().zip(filled).for_each(|(all, own)| *all &= own);
    }
}
