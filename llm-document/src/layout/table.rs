//! Finds tables and their columns. It goes by alignment, so a table needs no ruled lines.
//!
//! A line with many cells shows best where the columns are. So a table starts as such a line, wherever in the table that
//! is, and grows down and up over the lines that are aligned with it. Last it takes in its header.

use super::columns::Columns;
use super::line::Line;
use super::run::Run;
use std::cmp::Reverse;
use std::ops::Range;

/// Gaps between baselines, in ems. After a near one any line that roughly fits is a row, and a far one ends a table.
const NEAR: f64 = 2.4;
const FAR: f64 = 6.0;
/// A header may stand further from its first row than the rows do from each other.
const HEADER_GAP: f64 = 3.5;
/// The most that the lines of one cell are apart.
pub const WRAP_GAP: f64 = 1.6;
/// How many lines that are no rows, such as notes on an item, may stand between two rows, and under the header.
const MAX_NOTE_LINES: usize = 16;
const MAX_LINES_UNDER_HEADER: usize = 4;
const MAX_HEADER_LINES: usize = 5;
/// Text that is this much larger is the heading of something else.
const HEADING_SCALE: f64 = 1.15;

pub struct Table {
    pub lines: Range<usize>,
    /// How many of the lines are the header. It is 0 where a header cannot be told from a row.
    pub header_lines: usize,
    pub columns: Columns,
}

/// The tables among some lines, from the top down. `carried` are the columns of the tables on the page before.
pub fn find(lines: &[Line], carried: &[Columns]) -> Vec<Table> {
    let mut seeds: Vec<usize> = (0..lines.len()).filter(|at| lines[*at].cells.len() > 1).collect();
    seeds.sort_by_cached_key(|at| {
        let line = &lines[*at];
        Reverse((line.cells.len() > 2 && line.has_number(), line.cells.len()))
    });
    let mut tables = Vec::<Table>::new();
    for seed in seeds {
        let next = tables.partition_point(|table| table.lines.end <= seed);
        let start = next.checked_sub(1).map_or(0, |above| tables[above].lines.end);
        let end = tables.get(next).map_or(lines.len(), |below| below.lines.start);
        if seed < end
            && let Some(table) = around(lines, start..end, seed, carried)
        {
            tables.insert(next, table);
        }
    }
    tables
}

/// The table that the line `seed` is a row of, among the lines that are still `free`.
fn around(lines: &[Line], free: Range<usize>, seed: usize, carried: &[Columns]) -> Option<Table> {
    let continues = |columns: &&Columns| {
        let fit = columns.fit(&lines[seed]);
        fit.is_row(3) && fit.clashing + fit.outside == 0
    };
    let carried = carried.iter().filter(continues).max_by_key(|columns| columns.len());
    let mut growth = Growth::new(lines, seed, carried.cloned().unwrap_or_default());
    let last = growth.follow(seed + 1..free.end);
    let first = growth.follow((free.start..seed).rev());
    let header = growth.header(free.start, first).unwrap_or(first..first);
    if first == last && header.is_empty() && carried.is_none() {
        return None;
    }
    let start = if header.is_empty() { growth.start_of_first_row(free.start, first) } else { header.start };

    let mut columns = carried.cloned().unwrap_or_default();
    growth.rows.sort_by_key(|row| Reverse(row.cells.len()));
    for line in growth.rows.iter().copied().chain(&lines[header.clone()]) {
        columns.add(line);
    }
    let end = end_of_last_row(&lines[..free.end], last, &columns);
    // Where nothing names the columns, a cell that stands apart in any line has one of its own.
    let is_named = carried.is_some() || !header.is_empty();
    for line in &lines[header.end..end] {
        let fit = columns.fit(line);
        if fit.clashing == 0 && (fit.outside == 0 || (!is_named && line.cells.len() > 1)) {
            columns.add(line);
        }
    }
    let labels = header.start..header.end.max(header.start + 1);
    columns.join_to_header(&lines[labels.clone()], &lines[labels.end..end]);
    if let Some(carried) = carried.filter(|carried| columns.len() < carried.len()) {
        columns = carried.clone();
    }
    Some(Table { lines: start..end, header_lines: header.len(), columns })
}

struct Growth<'l> {
    lines: &'l [Line],
    seed: usize,
    columns: Columns,
    /// The lines that are surely rows.
    rows: Vec<&'l Line>,
    /// Rows have numbers, so a line of words alone is a header or the rest of some cells.
    has_numbers: bool,
}

impl<'l> Growth<'l> {
    fn new(lines: &'l [Line], seed: usize, mut columns: Columns) -> Self {
        let line = &lines[seed];
        columns.add(line);
        let has_numbers = columns.len() > 2 && line.has_number();
        Self { lines, seed, columns, rows: vec![line], has_numbers }
    }

    /// Takes in rows along a `way` that leads from the seed, and gives the furthest.
    fn follow(&mut self, way: impl Iterator<Item = usize>) -> usize {
        let mut furthest = self.seed;
        let mut before = self.seed;
        // Whether each line since the furthest row may be the rest of a cell.
        let mut only_wraps = true;
        for at in way {
            let line = &self.lines[at];
            let gap = line.gap_to(&self.lines[before]);
            let passed = at.abs_diff(furthest) - 1;
            if gap > FAR || passed > MAX_NOTE_LINES || self.is_heading(line) {
                break;
            }
            let fit = self.columns.fit(line);
            let is_near = only_wraps && gap <= NEAR;
            let is_words = self.has_numbers && line.is_labels();
            let is_next = is_near || (passed == 0 && gap <= HEADER_GAP);
            // The further a line is from the last row, the likelier it is to be aligned by chance.
            let needed =
                if is_next || (passed <= 1 && (3..=4).contains(&self.columns.len())) { 2 } else { 3 };
            let is_header = is_words && line.cells.len() > 1 && self.columns.place(&line.cells[0]) == 0;
            if fit.is_row(needed) && !is_words {
                self.columns.add(line);
                self.rows.push(line);
            } else if is_header && (gap > WRAP_GAP || !only_wraps) && !self.goes_on_after(at, before) {
                break;
            } else if !(is_near && !is_words && fit.aligned > 0 && fit.placed > 1 && fit.clashing == 0) {
                only_wraps &= gap <= WRAP_GAP && fit.clashing == 0;
                before = at;
                continue;
            }
            furthest = at;
            before = at;
            only_wraps = true;
        }
        furthest
    }

    /// Whether a line of words is a row that only lacks numbers: it is aligned, and stands right between two rows.
    fn goes_on_after(&self, at: usize, before: usize) -> bool {
        let next = (2 * at).checked_sub(before).and_then(|next| self.lines.get(next));
        self.columns.fit(&self.lines[at]).is_row(2)
            && next.is_some_and(|next| next.has_number() && self.columns.fit(next).is_row(3))
    }

    fn is_heading(&self, line: &Line) -> bool {
        line.cells.len() == 1 && line.size > self.lines[self.seed].size * HEADING_SCALE
    }

    /// Where the cells of the row `first` start, which may be above its amounts, or the rest of a row from
    /// the page before.
    fn start_of_first_row(&self, top: usize, first: usize) -> usize {
        let is_top = |[line, below]: &&[Line; 2]| {
            let [cell] = &line.cells[..] else { return false };
            let goes_on = self.columns.place(cell) > 0 || below.cells[0].starts_small();
            self.has_numbers
                && line.gap_to(below) <= if cell.starts_small() { HEADER_GAP } else { WRAP_GAP }
                && self.columns.fit(line).aligned > 0
                && goes_on
        };
        first - self.lines[top..=first].array_windows().rev().take_while(is_top).count()
    }

    /// The lines of the header, which is above the row `first` and not above the line `top`.
    fn header(&self, top: usize, first: usize) -> Option<Range<usize>> {
        let lines = self.lines;
        let gap_below = |at: usize| lines[at].gap_to(&lines[at + 1]);
        // A label may have a number in it, such as a rate of tax.
        let is_words = |line: &Line| {
            let numbers = line.cells.iter().filter(|cell| cell.is_number()).count();
            line.is_labels() || (numbers == 1 && line.cells.len() > 3)
        };
        let needed = if self.has_numbers { self.columns.len().div_ceil(2) } else { self.columns.len() };
        let is_near = |at: &usize| {
            let line = &lines[*at];
            gap_below(*at) <= HEADER_GAP
                && !self.is_heading(line)
                && (is_words(line) || line.cells.len() <= 2)
        };
        let names_columns = |at: &usize| {
            let fit = self.columns.fit(&lines[*at]);
            let count = fit.placed + fit.outside + fit.clashing;
            is_words(&lines[*at]) && count >= needed.max(2) && fit.clashing <= count / 2
        };
        let reach = if self.has_numbers { MAX_LINES_UNDER_HEADER + MAX_HEADER_LINES } else { 1 };
        let above = (top..first).rev().take(reach).take_while(is_near);
        let main = above.filter(names_columns).min_by_key(|at| Reverse(lines[*at].cells.len()))?;
        if !self.has_numbers {
            return Some(main..first);
        }
        // A line that has only the first column is a title, or the label of the next rows.
        let is_part = |line: &Line| {
            let is_stacked = |label: &Run| line.cells[0].is_aligned(label.start, label.end);
            line.is_labels()
                && !self.is_heading(line)
                && (line.cells.len() > 1 || lines[main].cells[1..].iter().any(is_stacked))
        };
        let is_joined = |at: usize| gap_below(at) <= WRAP_GAP;
        let up = (top..main).rev().take_while(|at| is_joined(*at) && is_part(&lines[*at]));
        let down = (main + 1..first).take_while(|at| is_joined(at - 1) && is_part(&lines[*at]));
        let start = main - up.take(MAX_HEADER_LINES - 1).count();
        let end = main + 1 + down.take(MAX_HEADER_LINES - 1).count();
        // A line that is nearer to the first row than to the header, or is drawn with it, is the top of that row.
        let starts_row = |at: &usize| {
            let is_nearer = at + 1 == first && gap_below(*at) < 0.9 * gap_below(at - 1);
            is_nearer
                || (lines[first].is_drawn_before(&lines[*at]) && !lines[first].is_drawn_before(&lines[main]))
        };
        Some(start..(main + 1..end).find(starts_row).unwrap_or(end))
    }
}

/// Where the cells of the row `last` end, which may wrap.
fn end_of_last_row(lines: &[Line], last: usize, columns: &Columns) -> usize {
    let row_gap = last.checked_sub(1).map_or(0.0, |above| lines[last].gap_to(&lines[above]));
    let is_rest = |[above, line]: &&[Line; 2]| {
        let gap = line.gap_to(above);
        let fit = columns.fit(line);
        let first: &Run = &line.cells[0];
        // A line in the first column is more likely the text that follows the table.
        let is_inside =
            columns.place(first) > 0 || gap < 0.9 * row_gap || above.cells[0].wraps_to(first, columns.end(0));
        let is_aligned =
            fit.aligned > 0 || above.cells.iter().any(|cell| first.is_aligned(cell.start, cell.end));
        gap <= WRAP_GAP
            && (line.is_drawn_before(&lines[last]) || (fit.clashing == 0 && is_aligned && is_inside))
    };
    last + 1 + lines[last..].array_windows().take(MAX_NOTE_LINES).take_while(is_rest).count()
}
