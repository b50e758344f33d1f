//! Runs that stand level with each other.

use super::rules::Rules;
use super::run::{Run, WORD_GAP};

/// A wider gap between runs parts two cells.
const CELL_GAP: f64 = 0.7;
/// How far the text of a list's item, or a box's label, may be from its marker.
const MARKER_GAP: f64 = 4.0;

pub struct Line {
    /// From left to right. There is at least one.
    pub cells: Vec<Run>,
    pub baseline: f64,
    pub size: f64,
}

impl Line {
    /// The distance between two baselines, in ems.
    pub fn gap_to(&self, other: &Self) -> f64 {
        (self.baseline - other.baseline).abs() / self.size.max(other.size)
    }

    /// Whether some of it was drawn before some of another line. Programs draw a table cell by cell, so a line that is
    /// drawn before a higher one is in that one's row.
    pub fn is_drawn_before(&self, other: &Self) -> bool {
        self.cells.iter().map(|cell| cell.order).min() < other.cells.iter().map(|cell| cell.order).max()
    }

    pub fn has_number(&self) -> bool {
        self.cells.iter().any(Run::is_number)
    }

    /// Whether it may be a line of a header: it has no number, and no label with its value.
    pub fn is_labels(&self) -> bool {
        let is_pair = |[label, value]: &[Run; 2]| label.text.ends_with(':') != value.text.ends_with(':');
        !self.has_number() && !self.cells.array_windows().any(is_pair)
    }

    pub fn text(&self) -> String {
        self.cells.iter().map(|cell| cell.text.as_str()).collect::<Vec<_>>().join("  ")
    }
}

/// From the top of the page down.
pub fn lines(mut runs: Vec<Run>, rules: &Rules) -> Vec<Line> {
    runs.sort_by(|one, other| one.baseline.total_cmp(&other.baseline));
    let mut groups: Vec<Vec<Run>> = Vec::new();
    for run in runs {
        match groups.last_mut().filter(|group| is_on_line(group, &run)) {
            Some(group) => group.push(run),
            None => groups.push(vec![run]),
        }
    }
    groups.into_iter().map(|group| line(group, rules)).collect()
}

/// A large title is level with several small lines beside it, which must not fall into one.
fn is_on_line(line: &[Run], run: &Run) -> bool {
    let is_under = |other: &Run| {
        other.start < run.end
            && run.start < other.end
            && run.baseline - other.baseline > run.size.min(other.size) * 0.7
    };
    line[0].is_level_with(run) && !line.iter().rev().take(16).any(is_under)
}

fn line(mut runs: Vec<Run>, rules: &Rules) -> Line {
    runs.sort_by(|one, other| one.start.total_cmp(&other.start));
    let count = runs.len();
    let mut cells = Vec::<Run>::new();
    for run in runs {
        let is_first = cells.len() == 1;
        let joins = |cell: &&mut Run| {
            let gap = cell.gap_to(&run);
            let widest = run.cell_gap.unwrap_or(CELL_GAP);
            let is_marker =
                is_bullet(&cell.text) || (is_first && count == 2 && is_number_of_item(&cell.text));
            let is_sign =
                is_currency_sign(&cell.text) && run.text.starts_with(|first: char| !first.is_alphabetic());
            (gap < widest || (is_marker && gap < MARKER_GAP) || is_sign) && !rules.stand_between(cell, &run)
        };
        match cells.last_mut().filter(joins) {
            Some(cell) => cell.append(separator(cell, &run), &run),
            None => cells.push(run),
        }
    }
    let longest = cells.iter().max_by_key(|cell| cell.text.len()).unwrap_or(&cells[0]);
    Line { baseline: longest.baseline, size: longest.size, cells }
}

fn separator(left: &Run, right: &Run) -> &'static str {
    let is_raised = left.baseline - right.baseline > left.size / 5.0;
    if left.gap_to(right).abs() > WORD_GAP {
        " "
    } else if is_raised && left.text.ends_with(char::is_numeric) {
        "^"
    } else {
        ""
    }
}

fn is_bullet(text: &str) -> bool {
    matches!(text, "•" | "◦" | "▪" | "●" | "○" | "·" | "‣")
}

/// Such as `7.`, `7.2.` or `(a)`.
fn is_number_of_item(text: &str) -> bool {
    text.len() <= 5
        && text.ends_with(['.', ')'])
        && text.chars().filter(|char| char.is_alphabetic()).count() <= 1
}

/// Accountants put the sign at the left edge of a column, and the amount at its right edge.
fn is_currency_sign(text: &str) -> bool {
    text == "$"
}
