//! Writes rows as cards: a line for each cell, after its header, with numbers as JSON has them.
//!
//! A small model that loses its way among the columns of a table, or at a decimal comma, reads these.

use super::figures::{Figure, Value};
use super::product::Product;
use super::sheet::Sheet;
use std::collections::HashSet;
use std::ops::Range;

/// How many rows are enough to show the columns.
const TELLING_ROWS: usize = 3;
/// More rows are shown as a table, which is shorter.
const MAX_CARDS: usize = 12;

/// The lines of some rows, each after the number of its sheet, and their cards. `None` without a header.
pub fn write(sheets: &[Sheet<'_>], rows: &[(usize, usize)]) -> Option<(Vec<Range<usize>>, String)> {
    if rows.len() > MAX_CARDS || !rows.iter().all(|(sheet, _)| sheets[*sheet].has_header()) {
        return None;
    }
    let lines = rows.iter().map(|(sheet, row)| sheets[*sheet].grid.rows[*row].line.clone());
    let cards: Vec<String> = rows.iter().map(|(sheet, row)| card(&sheets[*sheet], *row)).collect();
    Some((lines.collect(), cards.join("\n\n")))
}

/// Those of some rows that have the most different cells, since a value that two cells have shows neither column.
pub fn telling(sheet: &Sheet<'_>, mut rows: Vec<usize>) -> Vec<usize> {
    let different = |row: usize| {
        let cells = (0..sheet.grid.width).filter(|column| !sheet.grid.cell(row, *column).is_empty());
        HashSet::<String>::from_iter(cells.map(|column| cell(sheet, row, column))).len()
    };
    rows.retain(|row| *row > 0 && sheet.has_header());
    rows.sort_by_cached_key(|row| std::cmp::Reverse(different(*row)));
    // A note or a total would only be taken for an item.
    let most = rows.first().map_or(0, |row| different(*row));
    rows.retain(|row| different(*row) + 1 >= most);
    rows.truncate(TELLING_ROWS);
    rows.sort_unstable();
    rows
}

fn card(sheet: &Sheet<'_>, row: usize) -> String {
    let filled = (0..sheet.grid.width).filter(|column| !sheet.grid.cell(row, *column).is_empty());
    let product = Product::find(sheet.cells()).map(|product| product.column);
    let line = |column| match sheet.grid.cell(0, column) {
        "" => cell(sheet, row, column),
        // A small model takes the first price for the amount, unless it knows the header's word.
        header if Some(column) == product => format!("{header} (total): {}", cell(sheet, row, column)),
        header => format!("{header}: {}", cell(sheet, row, column)),
    };
    filled.map(line).collect::<Vec<_>>().join("\n")
}

fn cell(sheet: &Sheet<'_>, row: usize, column: usize) -> String {
    let text = sheet.grid.cell(row, column);
    let start = sheet.grid.rows[row].cells[column].start;
    let [Figure { value: Value::Number(number), place, .. }] = sheet.figures.in_cell(row, column) else {
        return text.into();
    };
    let before = &text[..place.start - start];
    let after = &text[place.end - start..];
    // A code, or a number among words, stays as it is.
    if before.contains(char::is_alphabetic) || !sheet.grid.text[place.clone()].contains(['.', ',']) {
        return text.into();
    }
    let number =
        if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number };
    format!("{number}{}", after.replace([')', '-'], ""))
}
