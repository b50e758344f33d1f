//! The columns of a table, as stretches of the page's width.

use super::line::Line;
use super::run::Run;
use std::borrow::Cow;
use std::ops::Range;

/// Edges that are this near, in ems, are flush. Words of a sentence seldom are by chance.
const FLUSH: f64 = 0.15;

#[derive(Clone, Copy)]
struct Column {
    start: f64,
    end: f64,
}

impl Column {
    fn aligns(self, cell: &Run) -> bool {
        cell.is_aligned(self.start, self.end)
    }

    fn is_flush_with(self, cell: &Run) -> bool {
        (cell.start - self.start).abs().min((cell.end - self.end).abs()) < FLUSH * cell.size
    }
}

/// From left to right. No two overlap.
#[derive(Clone, Default)]
pub struct Columns(Vec<Column>);

/// How the cells of a line lie in the columns.
#[derive(Default)]
pub struct Fit {
    /// Cells that have one column to themselves.
    pub placed: usize,
    /// Those of them that are also aligned in it.
    pub aligned: usize,
    /// Cells that reach over several columns, or share one.
    pub clashing: usize,
    /// Cells that are in no column.
    pub outside: usize,
}

impl Fit {
    /// Whether most cells, and at least `needed`, are aligned. One of many may clash, as a long name does.
    pub fn is_row(&self, needed: usize) -> bool {
        self.aligned >= needed
            && self.aligned * 2 > self.placed + self.clashing + self.outside
            && self.clashing <= self.aligned / 3
    }
}

impl Columns {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Where the text of a column ends at most.
    pub fn end(&self, column: usize) -> f64 {
        self.0[column].end
    }

    /// The columns that a cell overlaps. If there are none, the range is where a new one would go.
    pub fn under(&self, cell: &Run) -> Range<usize> {
        let first = self.0.partition_point(|column| column.end <= cell.start);
        first..self.0.partition_point(|column| column.start < cell.end).max(first)
    }

    /// The column that a cell belongs to. One that reaches over several is in that with which it is aligned, and one
    /// between two is in the nearer.
    pub fn place(&self, cell: &Run) -> usize {
        let under = self.under(cell);
        if let Some(left) = under.start.checked_sub(1).filter(|_| under.is_empty()) {
            let is_nearer = |right: &Column| right.start - cell.end < cell.start - self.0[left].end;
            return left + usize::from(self.0.get(left + 1).is_some_and(is_nearer));
        }
        under.clone().find(|at| self.0[*at].aligns(cell)).unwrap_or(under.start)
    }

    /// The cells of a line. One is taken apart if it is really several that stand close.
    pub fn cells<'l>(&self, line: &'l Line) -> Cow<'l, [Run]> {
        if line.cells.iter().all(|cell| cell.seams.is_empty() || self.under(cell).len() < 2) {
            return Cow::Borrowed(&line.cells);
        }
        line.cells.iter().flat_map(|cell| self.split(cell).unwrap_or_else(|| vec![cell.clone()])).collect()
    }

    /// Gives a part for each column that a cell overlaps, if each is flush there.
    fn split(&self, cell: &Run) -> Option<Vec<Run>> {
        let mut parts = Vec::<Run>::new();
        for piece in cell.pieces() {
            match parts.last_mut().filter(|part| self.place(part) == self.place(&piece)) {
                Some(part) => part.append(" ", &piece),
                None => parts.push(piece),
            }
        }
        let is_flush =
            |part: &Run| self.under(part).len() == 1 && self.0[self.place(part)].is_flush_with(part);
        parts.iter().all(is_flush).then_some(parts)
    }

    pub fn fit(&self, line: &Line) -> Fit {
        let mut fit = Fit::default();
        let cells = self.cells(line);
        for (at, cell) in cells.iter().enumerate() {
            match self.under(cell) {
                under if under.is_empty() => fit.outside += 1,
                _ if self.clashes(&cells, at) => fit.clashing += 1,
                under => {
                    fit.placed += 1;
                    fit.aligned += usize::from(self.0[under.start].aligns(cell));
                }
            }
        }
        fit
    }

    fn clashes(&self, cells: &[Run], at: usize) -> bool {
        let under = self.under(&cells[at]);
        let mut neighbours = [at.checked_sub(1), Some(at + 1)].into_iter().filter_map(|at| cells.get(at?));
        under.len() > 1 || neighbours.any(|other| self.under(other) == under)
    }

    /// Widens the columns to hold a line, and adds those that it lacks. Cells that clash change nothing.
    pub fn add(&mut self, line: &Line) {
        let cells = self.cells(line);
        for (at, cell) in cells.iter().enumerate() {
            let under = self.under(cell);
            if under.is_empty() {
                self.0.insert(under.start, Column { start: cell.start, end: cell.end });
            } else if !self.clashes(&cells, at) {
                let column = &mut self.0[under.start];
                column.start = column.start.min(cell.start);
                column.end = column.end.max(cell.end);
            }
        }
    }

    /// A header that is flush left may not reach its numbers, which are flush right. This joins each column that only
    /// `header` uses with a neighbour that it leaves empty.
    pub fn join_to_header(&mut self, header: &[Line], body: &[Line]) {
        let in_header = self.used(header);
        let in_body = self.used(body);
        let is_label = |at: usize| in_header.get(at) == Some(&true) && !in_body[at];
        let lacks_label = |at: usize| in_header.get(at) == Some(&false) && in_body[at];
        let mut joined = Vec::new();
        let mut at = 0;
        while let Some(&column) = self.0.get(at) {
            let is_pair = (is_label(at) && lacks_label(at + 1)) || (lacks_label(at) && is_label(at + 1));
            at += usize::from(is_pair);
            joined.push(Column { start: column.start, end: self.0[at].end });
            at += 1;
        }
        self.0 = joined;
    }

    /// For each column, whether a cell of these lines is in it.
    fn used(&self, lines: &[Line]) -> Vec<bool> {
        let mut used = vec![false; self.len()];
        for line in lines {
            for cell in self.cells(line).iter() {
                used[self.place(cell)] = true;
            }
        }
        used
    }
}
