//! Makes the rows of a table from its lines. A cell whose words wrap has several lines.

use super::columns::Columns;
use super::line::Line;
use super::rules::Rules;
use super::table::WRAP_GAP;

/// A gap that is at most this share of another is plainly smaller.
const TIGHT: f64 = 0.9;

pub fn of(lines: &[Line], columns: &Columns, rules: &Rules) -> Vec<Vec<String>> {
    let mut rows = Vec::<Vec<String>>::new();
    for (line, goes_on) in lines.iter().zip(continuations(lines, columns, rules)) {
        if !goes_on {
            rows.push(vec![String::new(); columns.len()]);
        }
        let Some(row) = rows.last_mut() else { continue };
        let mut before = None;
        for cell in &line.cells {
            let column = columns.place(cell);
            // Two cells that share a column must not read as one number.
            let separator = if before.replace(column) == Some(column) { "  " } else { " " };
            let text = &mut row[column];
            text.extend([if text.is_empty() { "" } else { separator }, &cell.text]);
        }
    }
    rows
}

/// For each line, whether it is in the row of the line above it.
fn continuations(lines: &[Line], columns: &Columns, rules: &Rules) -> Vec<bool> {
    let gap = |at: usize| lines[at].gap_to(&lines[at - 1]);
    let is_fragment: Vec<bool> = lines.iter().map(|line| is_fragment(line, columns)).collect();
    let mut goes_on = vec![false; lines.len()];
    let mut start = 1;
    // Fragments between two whole lines belong to the one or the other, and the widest gap among them says which.
    while start < lines.len() {
        let end = (start..lines.len()).find(|at| !is_fragment[*at]);
        let last = end.unwrap_or(lines.len() - 1);
        let measured = if end.is_some() { start } else { (start - 1).max(1) };
        let widest = (measured..=last).map(gap).fold(0.0, f64::max);
        let is_even = (start..=last).all(|at| gap(at) > TIGHT * widest);
        for at in start..=last {
            let first = &lines[at].cells[0];
            // With even gaps, a line in the first column may as well be the label of the next rows.
            let is_indented = is_fragment[at] && columns.place(first) > 0 && columns.len() > 2;
            goes_on[at] = gap(at) <= WRAP_GAP
                && !rules.lie_over(first, lines[at - 1].baseline)
                && if is_even { is_indented } else { gap(at) <= TIGHT * widest };
        }
        start = last + 1;
    }
    goes_on
}

/// Whether a line can be the rest of some cells. One with a number cannot, so that no two amounts fall into one cell.
fn is_fragment(line: &Line, columns: &Columns) -> bool {
    let is_number =
        |text: &str| text.matches(char::is_numeric).count() > text.matches(char::is_alphabetic).count();
    let is_sparse = line.cells.len() * 2 <= columns.len() && columns.place(&line.cells[0]) > 0;
    (line.cells.len() == 1 || is_sparse)
        && line.cells.iter().all(|cell| columns.under(cell).len() <= 1 && !is_number(&cell.text))
}
