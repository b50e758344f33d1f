//! Joins the tables that have the same columns, as the pages of a statement do, into one grid.

use super::plain;
use crate::document::Table;
use llm_core::__private::says_nothing;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// If more than one row in this many has only its first cell, those are notes or wrapped text, and not labels.
const ROWS_PER_LABEL: usize = 4;
/// So are more than this, unless the type has a list of lists.
const MAX_LABELS: usize = 40;
/// Tables with fewer columns are often as wide by chance.
const MIN_TELLING_WIDTH: usize = 4;

/// The rows of one or more tables, in the order of the text.
pub struct Grid<'t> {
    pub text: &'t str,
    pub width: usize,
    pub rows: Vec<Row>,
    /// The lines between its tables that come again and again, such as a page's footer. The first of each is left out.
    pub repeated_lines: Vec<Range<usize>>,
}

pub struct Row {
    /// The whole line.
    pub line: Range<usize>,
    pub cells: Vec<Range<usize>>,
    /// Rows are in one section if no heading, label or other new text stands between them. Sections count from 0.
    pub section: usize,
}

/// What makes one line a repeat of another.
#[derive(Clone, Copy)]
pub enum Repeats {
    /// `Page 2` repeats `Page 1`.
    InWording,
    /// `Order 2` may start another list than `Order 1`.
    Exactly,
}

pub fn grids<'t>(text: &'t str, tables: &[Table], repeats: Repeats) -> Vec<Grid<'t>> {
    let lines = plain::lines(text);
    let mut grids = Vec::<Grid<'t>>::new();
    let mut by_header = HashMap::new();
    let mut by_outline = HashMap::new();
    let mut end = 0;
    let mut last = None;
    for table in tables {
        let Some(part) = Grid::of(text, table, &lines).filter(|part| part.rows[0].line.start >= end) else {
            continue;
        };
        end = part.rows[part.rows.len() - 1].line.end;
        let header = part.texts(0);
        // A table that goes on without its header starts with a row like those before, or comes next and is as wide.
        let next =
            last.filter(|last: &usize| grids[*last].width == part.width && part.width >= MIN_TELLING_WIDTH);
        let has_figure = header.iter().any(|cell| is_figure(cell));
        let like = by_outline.get(&part.outline(0)).copied().or(next).filter(|_| has_figure);
        let at = by_header.get(&header).copied().or(like).unwrap_or(grids.len());
        last = Some(at);
        by_header.insert(header, at);
        by_outline.extend((1..part.rows.len()).map(|row| (part.outline(row), at)));
        match grids.get_mut(at) {
            Some(grid) => grid.rows.extend(part.rows),
            None => grids.push(part),
        }
    }
    grids.iter_mut().for_each(|grid| grid.find_sections(&lines, repeats));
    grids
}

/// Whether a cell is mostly a number, and not just a year, which a header may be.
fn is_figure(cell: &str) -> bool {
    let is_year = cell.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    !is_year && cell.matches(char::is_numeric).count() > cell.matches(char::is_alphabetic).count()
}

/// A text without its digits and their separators.
pub fn wording(text: &str) -> String {
    text.chars()
        .filter(|char| !char.is_numeric() && !char.is_whitespace() && !".,'".contains(*char))
        .collect()
}

impl<'t> Grid<'t> {
    /// `None` unless each row has a line of its own, and its cells are places in the text.
    fn of(text: &'t str, table: &Table, lines: &[Range<usize>]) -> Option<Self> {
        let width = Some(table.rows.first()?.len()).filter(|width| *width <= plain::MAX_WIDTH)?;
        let mut rows = Vec::<Row>::new();
        for cells in &table.rows {
            let filled = || cells.iter().filter(|cell| !cell.is_empty());
            let (Some(first), Some(last)) = (filled().next(), filled().next_back()) else { continue };
            let line_at = |byte| lines.get(lines.partition_point(|line| line.end < byte));
            let line = line_at(first.start)?.start..line_at(last.end)?.end;
            let is_next = rows.last().is_none_or(|above| above.line.end < line.start);
            let is_inside =
                |cell: &Range<usize>| text.get(cell.clone()).is_some() && line.contains(&cell.start);
            (is_next && cells.len() == width && filled().all(is_inside)).then_some(())?;
            rows.push(Row { line, cells: cells.clone(), section: 0 });
        }
        (!rows.is_empty()).then_some(Self { text, width, rows, repeated_lines: Vec::new() })
    }

    /// The text of a cell. A dash or `N/A` is none.
    pub fn cell(&self, row: usize, column: usize) -> &'t str {
        let text = self.text.get(self.rows[row].cells[column].clone()).unwrap_or_default();
        if says_nothing(text) && !text.chars().all(char::is_alphabetic) { "" } else { text }
    }

    pub fn texts(&self, row: usize) -> Vec<&'t str> {
        (0..self.width).map(|column| self.cell(row, column)).collect()
    }

    /// Which cells of a row have something in them.
    pub fn filled(&self, row: usize) -> Vec<bool> {
        self.texts(row).iter().map(|cell| !cell.is_empty()).collect()
    }

    pub fn wording(&self, row: usize) -> String {
        wording(&self.text[self.rows[row].line.clone()])
    }

    /// The row that a byte of the text is in.
    pub fn row_at(&self, byte: usize) -> Option<usize> {
        let row = self.rows.partition_point(|row| row.line.end <= byte);
        self.rows.get(row)?.line.contains(&byte).then_some(row)
    }

    /// Whether a row may be the rest of some cells of the row above: it has few cells, and no figure.
    pub fn may_be_wrapped(&self, row: usize) -> bool {
        let cells: Vec<&str> = self.texts(row).into_iter().filter(|cell| !cell.is_empty()).collect();
        let follows = row > 0 && self.rows[row - 1].section == self.rows[row].section;
        follows
            && cells.len() * 2 <= self.width
            && cells.iter().all(|cell| cell.contains(char::is_alphabetic))
    }

    /// For each cell that is not empty, whether it has a digit.
    fn outline(&self, row: usize) -> Vec<Option<bool>> {
        let has_digit = |cell: &&str| (!cell.is_empty()).then(|| cell.contains(char::is_numeric));
        self.texts(row).iter().map(has_digit).collect()
    }

    fn find_sections(&mut self, lines: &[Range<usize>], repeats: Repeats) {
        let text = self.text;
        let key = |line: &Range<usize>| match repeats {
            Repeats::InWording => wording(&text[line.clone()]),
            Repeats::Exactly => text[line.clone()].to_owned(),
        };
        let gaps: Vec<_> = (0..self.rows.len()).map(|row| self.gap_above(row, lines)).collect();
        let mut counts = HashMap::<String, usize>::new();
        for line in gaps.iter().flatten().copied().flatten() {
            *counts.entry(key(line)).or_default() += 1;
        }
        // A line that comes only now and then may be a row that was not seen as one.
        let has_words = |line: &Range<usize>| text[line.clone()].contains(char::is_alphanumeric);
        let breaks = gaps.iter().filter(|gap| gap.is_none_or(|gap| gap.iter().any(has_words))).count();
        let is_label = |row: usize| self.filled(row).iter().skip(1).all(|is_filled| !is_filled);
        let labels: HashSet<usize> = (0..self.rows.len()).filter(|row| is_label(*row)).collect();
        let has_labels = labels.len() * ROWS_PER_LABEL <= self.rows.len()
            && (labels.len() <= MAX_LABELS || matches!(repeats, Repeats::Exactly));
        let mut seen = HashSet::new();
        let mut section = 0;
        for (at, (row, gap)) in self.rows.iter_mut().zip(gaps).enumerate() {
            let mut is_new = gap.is_none() || (has_labels && labels.contains(&at));
            for line in gap.unwrap_or_default() {
                let is_repeated = !has_words(line) || counts[&key(line)] >= (breaks / 2).max(2);
                is_new |= !is_repeated;
                if is_repeated && !seen.insert(key(line)) {
                    self.repeated_lines.push(line.clone());
                }
            }
            section += usize::from(is_new);
            row.section = section;
        }
    }

    /// The lines between a row and the one above, or `None` if they are more than the end and the start of a page.
    fn gap_above<'l>(&self, row: usize, lines: &'l [Range<usize>]) -> Option<&'l [Range<usize>]> {
        const MAX_LINES: usize = 64;
        let Some(above) = row.checked_sub(1) else { return Some(&[]) };
        let start = lines.partition_point(|line| line.start <= self.rows[above].line.end);
        let end = lines.partition_point(|line| line.start < self.rows[row].line.start);
        lines.get(start..end).filter(|gap| gap.len() <= MAX_LINES)
    }
}
