//! Finds the tables of a plain text: Markdown, separated values, and columns that are lined up with spaces.

use crate::document::Table;
use crate::split::{Columns, is_rule};
use std::ops::Range;

/// Fewer lines that look alike are no table, unless a rule underlines the first.
const MIN_LINES: usize = 3;
/// A table goes on after this many lines that are no rows, such as the rest of a cell.
const MAX_OTHER_LINES: usize = 3;
/// A wider table is left to the model, since the work on a row grows with the square of its cells.
pub const MAX_WIDTH: usize = 128;

type Cells = Vec<Range<usize>>;

pub fn tables(text: &str) -> Vec<Table> {
    let lines = lines(text);
    let mut tables = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        let Some(columns) = Columns::of(&text[lines[at].clone()]) else {
            at += 1;
            continue;
        };
        let length = length(text, &lines[at..], columns.mark());
        tables.extend(table(text, &lines[at..at + length], columns.mark()));
        at += length;
    }
    tables
}

/// The bytes of each line, without its end.
pub fn lines(text: &str) -> Vec<Range<usize>> {
    let mut start = text.len() - text.trim_start_matches('\u{feff}').len();
    let bytes = |line: &str| {
        let own = start..start + line.trim_end_matches(['\r', '\n']).len();
        start += line.len();
        own
    };
    text[text.len() - text.trim_start_matches('\u{feff}').len()..].split_inclusive('\n').map(bytes).collect()
}

/// How many lines belong to the table that starts with the first.
fn length(text: &str, lines: &[Range<usize>], mark: &str) -> usize {
    let line = |at: usize| lines.get(at).map_or("", |bytes| &text[bytes.clone()]);
    let mut length = 1;
    for at in 1..lines.len() {
        let is_next_header = mark == "|" && !is_rule(line(at)) && is_rule(line(at + 1)) && at > length;
        if line(at).trim().is_empty()
            || line(at).starts_with('#')
            || is_next_header
            || at - length > MAX_OTHER_LINES
        {
            break;
        }
        let is_wrapped = mark == "  " && line(at).starts_with(mark) && at == length;
        if line(at).trim().contains(mark) || is_rule(line(at)) || is_wrapped {
            length = at + 1;
        }
    }
    length
}

fn table(text: &str, lines: &[Range<usize>], mark: &str) -> Option<Table> {
    let is_ruled = |line: &&Range<usize>| is_rule(&text[(*line).clone()]);
    let rows: Vec<_> = lines.iter().filter(|line| !is_ruled(line)).collect();
    let cells: Vec<Cells> = rows.iter().map(|line| cells(text, line, mark)).collect();
    let width = width(&cells, mark)?;
    let needed = if lines.iter().any(|line| is_ruled(&line)) { 2 } else { MIN_LINES };
    if !(2..=MAX_WIDTH).contains(&width) || rows.len() < needed {
        return None;
    }
    let mut full = cells.iter().position(|row| row.len() == width)?;
    let mut table = Table::default();
    for (at, (&line, own)) in rows.iter().zip(&cells).enumerate() {
        let row = match mark {
            _ if own.len() == width => {
                full = at;
                Some(own.clone())
            }
            "  " => lined_up(text, (line, own), (rows[full], &cells[full])),
            _ => None,
        };
        // A line that cannot be taken apart is one cell, as a merged one is.
        let mut row = row.unwrap_or_else(|| vec![trimmed(text, line.clone())]);
        row.resize(width, line.end..line.end);
        table.rows.push(row);
    }
    Some(table)
}

/// Spaces show no empty cell, so there the fullest line counts. Elsewhere most lines must agree.
fn width(rows: &[Cells], mark: &str) -> Option<usize> {
    let mut widths: Vec<usize> = rows.iter().map(Vec::len).collect();
    widths.sort_unstable();
    let median = *widths.get(widths.len() / 2)?;
    match mark {
        "  " if median > 1 => Some(median.max(rows[0].len())),
        _ => (widths.iter().filter(|width| **width == median).count() * 2 > widths.len()).then_some(median),
    }
}

fn cells(text: &str, line: &Range<usize>, mark: &str) -> Cells {
    let line = if matches!(mark, "|" | "  ") { trimmed(text, line.clone()) } else { line.clone() };
    let own = &text[line.clone()];
    let has_quotes = matches!(mark, "," | ";" | "\t");
    let mut cells = Vec::new();
    let mut start = 0;
    for (at, _) in own.match_indices(mark) {
        let cell = own[start..at].trim();
        let is_open = has_quotes && cell.starts_with('"') && (cell.len() == 1 || !cell.ends_with('"'));
        let is_escaped = mark == "|" && own[..at].ends_with('\\');
        if !is_open && !is_escaped {
            cells.push(start..at);
            start = at + mark.len();
        }
    }
    cells.push(start..own.len());
    if mark == "|" {
        cells.retain(|cell| cell.end > 0 && cell.start < own.len());
    }
    let place = |cell: Range<usize>| {
        let cell = trimmed(text, line.start + cell.start..line.start + cell.end);
        let inner = text[cell.clone()].strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        if has_quotes && inner.is_some() { cell.start + 1..cell.end - 1 } else { cell }
    };
    cells.into_iter().map(place).filter(|cell| mark != "  " || !cell.is_empty()).collect()
}

/// Puts each cell of a line under the one cell of a full line that it overlaps.
fn lined_up(text: &str, own: (&Range<usize>, &Cells), full: (&Range<usize>, &Cells)) -> Option<Cells> {
    let extents = |(line, cells): (&Range<usize>, &Cells)| {
        let mut byte = line.start;
        let mut chars = 0;
        let mut reach = |to: usize| {
            chars += text[std::mem::replace(&mut byte, to)..to].chars().count();
            chars
        };
        Vec::from_iter(cells.iter().map(|cell| reach(cell.start)..reach(cell.end)))
    };
    let columns = extents(full);
    let mut row = vec![own.0.end..own.0.end; columns.len()];
    for (cell, extent) in own.1.iter().zip(extents(own)) {
        let first = columns.partition_point(|column| column.end <= extent.start);
        let end = columns.partition_point(|column| column.start < extent.end);
        *row.get_mut(first).filter(|place| end == first + 1 && Range::is_empty(place))? = cell.clone();
    }
    Some(row)
}

fn trimmed(text: &str, bytes: Range<usize>) -> Range<usize> {
    let own = text[bytes.clone()].trim_start();
    let start = bytes.end - own.len();
    start..start + own.trim_end().len()
}
