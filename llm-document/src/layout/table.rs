//! Finds where a table ends, and its columns. It goes by alignment, so a table needs no ruled lines.

use super::columns::Columns;
use super::line::Line;

/// Gaps between baselines, in ems. After a near one any line that roughly fits is a row, and a far one ends a table.
const NEAR: f64 = 2.4;
const FAR: f64 = 6.0;
/// A header may stand further from its first row than the rows do from each other.
const HEADER_GAP: f64 = 3.5;
/// The most that the lines of one cell are apart.
pub const WRAP_GAP: f64 = 1.6;
/// How many lines that are no rows, such as notes on an item, may stand between two rows.
const MAX_NOTE_LINES: usize = 12;
/// Text that is this much larger is the heading of something else.
const HEADING_SCALE: f64 = 1.15;

pub struct Table<'l> {
    pub lines: &'l [Line],
    pub columns: Columns,
}

/// The table that starts with the first line, if one does. `carried` are the columns of the page before.
pub fn at_start<'l>(lines: &'l [Line], carried: Option<&Columns>) -> Option<Table<'l>> {
    let first = lines.first().filter(|line| line.cells.len() > 1)?;
    let carried = carried.filter(|columns| is_aligned(columns, first, 3));
    let mut columns = carried.cloned().unwrap_or_default();
    columns.add(first);
    let mut rows = vec![first];
    let mut end = 1;
    // Whether each line since the last row may be the rest of a cell.
    let mut only_wraps = true;
    for (at, [above, line]) in (1..).zip(lines.array_windows()) {
        let gap = line.gap_to(above);
        let is_heading = line.cells.len() == 1 && line.size > rows[rows.len() - 1].size * HEADING_SCALE;
        if gap > FAR || is_heading || at - end > MAX_NOTE_LINES {
            break;
        }
        let fit = columns.fit(line);
        let is_near = only_wraps && gap <= if rows.len() == 1 { HEADER_GAP } else { NEAR };
        // A line with many more cells than a list of labels and values is the header of the next table.
        let is_wider = columns.len() == 2 && line.cells.len() > 3;
        let fits_roughly = fit.placed > 0 && fit.clashing <= fit.placed && !is_wider;
        let needed = if at - end <= 1 || only_wraps { 2 } else { 3 };
        if line.cells.len() > 1 && (is_near && fits_roughly || is_aligned(&columns, line, needed)) {
            columns.add(line);
            rows.push(line);
            end = at + 1;
            only_wraps = true;
        } else if is_near && is_wider {
            break;
        } else {
            only_wraps &= gap <= WRAP_GAP && fit.clashing == 0;
            // After the last row, a line in the first column is more likely the text that follows the table.
            let is_tight = at > 1 && gap < 0.9 * lines[end - 1].gap_to(&lines[end.saturating_sub(2)]);
            if only_wraps
                && at == end
                && fit.outside == 0
                && (columns.under(&line.cells[0]).start > 0 || is_tight)
            {
                end = at + 1;
            }
        }
    }
    if rows.len() < 2 && carried.is_none() {
        return None;
    }
    let lines = &lines[..end];
    Some(Table { lines, columns: settle(rows, lines, carried) })
}

/// Whether each cell of a line has a column to itself, and most of them, but at least `needed`, are aligned in it.
fn is_aligned(columns: &Columns, line: &Line, needed: usize) -> bool {
    let fit = columns.fit(line);
    fit.placed == line.cells.len() && fit.aligned >= needed && fit.aligned * 2 > fit.placed
}

/// The rows with the most cells say best where the columns are, so they come first.
fn settle(mut rows: Vec<&Line>, lines: &[Line], carried: Option<&Columns>) -> Columns {
    let carried = carried.filter(|columns| rows.iter().all(|row| row.cells.len() <= columns.len()));
    let mut columns = carried.cloned().unwrap_or_default();
    rows.sort_by_key(|row| std::cmp::Reverse(row.cells.len()));
    rows.iter().for_each(|row| columns.add(row));
    if carried.is_none() {
        columns.join_to_header(&lines[0], &lines[1..]);
    }
    columns
}
