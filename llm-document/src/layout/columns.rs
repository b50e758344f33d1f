//! The columns of a table, as stretches of the page's width.

use super::line::Line;
use super::run::Run;
use std::ops::Range;

/// Edges that are this near, in ems, are aligned.
const TOLERANCE: f64 = 0.5;

#[derive(Clone, Copy)]
struct Column {
    start: f64,
    end: f64,
}

impl Column {
    /// How far a cell is from being flush left, flush right or centred in the column, in ems.
    fn misalignment(self, cell: &Run) -> f64 {
        let left = cell.start - self.start;
        let right = cell.end - self.end;
        left.abs().min(right.abs()).min(left.midpoint(right).abs()) / cell.size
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

impl Columns {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The columns that a cell overlaps. If there are none, the range is where a new one would go.
    pub fn under(&self, cell: &Run) -> Range<usize> {
        let first = self.0.partition_point(|column| column.end <= cell.start);
        first..self.0.partition_point(|column| column.start < cell.end).max(first)
    }

    /// The column that a cell belongs to. One that reaches over several is in that with which it is aligned.
    pub fn place(&self, cell: &Run) -> usize {
        let under = self.under(cell);
        let aligned = under.clone().find(|at| self.0[*at].misalignment(cell) < TOLERANCE);
        aligned.unwrap_or(under.start).min(self.len() - 1)
    }

    pub fn fit(&self, line: &Line) -> Fit {
        let mut fit = Fit::default();
        for (at, cell) in line.cells.iter().enumerate() {
            match self.under(cell) {
                under if under.is_empty() => fit.outside += 1,
                _ if self.clashes(line, at) => fit.clashing += 1,
                under => {
                    fit.placed += 1;
                    fit.aligned += usize::from(self.0[under.start].misalignment(cell) < TOLERANCE);
                }
            }
        }
        fit
    }

    fn clashes(&self, line: &Line, at: usize) -> bool {
        let under = self.under(&line.cells[at]);
        let mut neighbours =
            [at.checked_sub(1), Some(at + 1)].into_iter().filter_map(|at| line.cells.get(at?));
        under.len() > 1 || neighbours.any(|other| self.under(other) == under)
    }

    /// Widens the columns to hold a line, and adds those that it lacks. Cells that clash change nothing.
    pub fn add(&mut self, line: &Line) {
        for (at, cell) in line.cells.iter().enumerate() {
            let under = self.under(cell);
            if under.is_empty() {
                self.0.insert(under.start, Column { start: cell.start, end: cell.end });
            } else if !self.clashes(line, at) {
                let column = &mut self.0[under.start];
                column.start = column.start.min(cell.start);
                column.end = column.end.max(cell.end);
            }
        }
    }

    /// A header that is flush left may not reach its numbers, which are flush right. This joins each column that only
    /// `header` uses with a neighbour that it leaves empty.
    pub fn join_to_header(&mut self, header: &Line, body: &[Line]) {
        let used = |lines: &[Line]| {
            let mut used = vec![false; self.len()];
            lines.iter().flat_map(|line| &line.cells).for_each(|cell| used[self.place(cell)] = true);
            used
        };
        let in_header = used(std::slice::from_ref(header));
        let in_body = used(body);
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
}
