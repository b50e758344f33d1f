//! Makes the rows of a table from its lines. A cell whose words wrap has several lines.
//!
//! Each row has one anchor: the line with its amounts. Two anchors are never joined, so no two amounts fall into one
//! cell. The lines between two anchors belong to the one, to the other or to neither.

use super::columns::Columns;
use super::line::Line;
use super::rules::Rules;
use super::run::Run;
use super::table::WRAP_GAP;
use std::borrow::Cow;

/// A gap that is at most this share of another is plainly smaller.
const TIGHT: f64 = 0.9;

pub fn of(header: &[Line], body: &[Line], columns: &Columns, rules: &Rules) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    if !header.is_empty() {
        rows.push(row(&Vec::from_iter(header.iter().map(|line| Placed::new(line, columns))), columns));
    }
    let body = Body::new(body, columns, rules);
    let joins = body.joins();
    let mut start = 0;
    for end in (1..=joins.len()).filter(|end| joins.get(*end) != Some(&true)) {
        rows.push(row(&body.lines[start..end], columns));
        start = end;
    }
    rows
}

fn row(lines: &[Placed], columns: &Columns) -> Vec<String> {
    let mut texts = vec![String::new(); columns.len()];
    for line in lines {
        let mut before = None;
        for (column, cell) in line.cells() {
            let text = &mut texts[column];
            let is_on_same_line = before.replace(column) == Some(column);
            let is_broken_word =
                text.strip_suffix('-').is_some_and(|rest| rest.ends_with(char::is_alphanumeric));
            let separator = match (is_on_same_line, text.is_empty() || is_broken_word) {
                // Two cells that share a column must not read as one number.
                (true, _) => "  ",
                (false, true) => "",
                (false, false) => " ",
            };
            text.extend([separator, &cell.text]);
        }
    }
    texts
}

/// A line, with the column of each of its cells.
struct Placed<'l> {
    line: &'l Line,
    cells: Cow<'l, [Run]>,
    columns: Vec<usize>,
}

impl<'l> Placed<'l> {
    fn new(line: &'l Line, columns: &Columns) -> Self {
        let cells = columns.cells(line);
        Self { line, columns: cells.iter().map(|cell| columns.place(cell)).collect(), cells }
    }

    fn cells(&self) -> impl Iterator<Item = (usize, &Run)> {
        self.columns.iter().copied().zip(self.cells.iter())
    }

    fn cell(&self, column: usize) -> Option<&Run> {
        self.cells().find(|(other, _)| *other == column).map(|(_, cell)| cell)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Anchor,
    /// It has a row's date or number, and none of its amounts.
    Start,
    /// It may be the rest of some cells.
    Fragment,
    /// It runs across columns.
    Note,
}

struct Body<'l> {
    lines: Vec<Placed<'l>>,
    kinds: Vec<Kind>,
    /// For each line, whether the order of drawing puts it in the row of the line above.
    is_interleaved: Vec<bool>,
    columns: &'l Columns,
    rules: &'l Rules,
}

impl<'l> Body<'l> {
    fn new(lines: &'l [Line], columns: &'l Columns, rules: &'l Rules) -> Self {
        let lines: Vec<Placed> = lines.iter().map(|line| Placed::new(line, columns)).collect();
        let is_numeric = numeric_columns(&lines, columns);
        // Dates and codes before the first words may wrap, which amounts do not.
        let first_words = is_numeric.iter().position(|is_numeric| !is_numeric).unwrap_or(0);
        let first_amount = if is_numeric[first_words..].contains(&true) { first_words } else { 0 };
        let is_amount = |column: usize| column >= first_amount && is_numeric[column];
        let has_amounts = is_numeric.contains(&true);
        let is_interleaved = interleaved(&lines);
        let kind = |(placed, is_interleaved): (&Placed, &bool)| {
            let fit = columns.fit(placed.line);
            let is_full = placed.columns[0] == 0 && placed.cells.len() > 1;
            // A word such as "free" stands for an amount, unless the line goes on with a sentence.
            let is_new = is_full && !placed.cells.iter().any(Run::starts_small);
            let is_stray_number = fit.aligned == 0 && placed.cells[0].is_number();
            if fit.clashing > 0 && fit.aligned <= fit.clashing && !is_interleaved {
                Kind::Note
            } else if placed.cells().any(|(column, cell)| is_amount(column) && (is_new || cell.is_number()))
                || (is_stray_number && placed.cells.len() > 1)
            {
                Kind::Anchor
            } else if is_numeric[0] && placed.cell(0).is_some_and(Run::is_number) {
                Kind::Start
            } else if is_full && (!has_amounts || columns.len() == 2) {
                Kind::Anchor
            } else {
                Kind::Fragment
            }
        };
        let kinds = lines.iter().zip(&is_interleaved).map(kind).collect();
        let mut body = Self { lines, kinds, is_interleaved, columns, rules };
        body.demote_wrapped_rows(has_amounts);
        body.gather_notes();
        body
    }

    /// All cells of a row may wrap at once. The order of drawing shows that they do, and where there are no amounts, so
    /// do ruled lines and small letters.
    fn demote_wrapped_rows(&mut self, has_amounts: bool) {
        let is_ruled = (2..self.lines.len()).any(|at| self.is_ruled_off(at));
        for at in 1..self.lines.len() {
            let cells = &self.lines[at].cells;
            let is_drawn_so = self.is_interleaved[at] && cells.iter().any(Run::starts_small);
            let looks_so =
                !has_amounts && (is_ruled || self.is_interleaved[at] || cells.iter().all(Run::starts_small));
            let is_wrap = (is_drawn_so && !self.lines[at].line.has_number()) || (looks_so && self.wraps(at));
            if self.kinds[at] == Kind::Anchor && is_wrap && self.can_join(at) {
                self.kinds[at] = Kind::Fragment;
            }
        }
    }

    /// The numbers of a note must not pass for the amounts of the columns that it runs across.
    fn gather_notes(&mut self) {
        for (placed, _) in self.lines.iter_mut().zip(&self.kinds).filter(|(_, kind)| **kind == Kind::Note) {
            let first = self.columns.under(&placed.cells[0]).start.min(placed.columns[0]);
            // An amount that is in its place stays there, as that of a total with a long label does.
            let is_total = placed.cells.len() == 2 && placed.cells[1].is_number();
            let count = if is_total { 1 } else { placed.columns.len() };
            placed.columns[..count].fill(first);
        }
    }

    /// For each line, whether it is in the row of the line above it.
    fn joins(&self) -> Vec<bool> {
        let anchors: Vec<usize> =
            (0..self.lines.len()).filter(|at| self.kinds[*at] == Kind::Anchor).collect();
        let widest_between = |[above, below]: &[usize; 2]| {
            (above + 1..=*below).max_by(|one, other| self.gap(*one).total_cmp(&self.gap(*other)))
        };
        let borders: Vec<usize> = anchors.array_windows().filter_map(widest_between).collect();
        let mut gaps: Vec<f64> = borders.iter().map(|at| self.gap(*at)).collect();
        gaps.sort_by(f64::total_cmp);
        let row_gap = gaps.get(gaps.len() / 4).copied().unwrap_or(0.0);

        let is_flush_bottom = self.is_flush_bottom();
        let is_drawn_by_cell = self.is_interleaved.contains(&true);
        let mut joins = vec![false; self.lines.len().min(1)];
        // Whether the row that the line above is in has an anchor.
        let mut is_anchored = self.kinds.first() == Some(&Kind::Anchor);
        for at in 1..self.lines.len() {
            let is_anchor = self.kinds[at] == Kind::Anchor;
            let is_tight = self.gap(at) <= TIGHT * row_gap;
            // A line that is nearer to the anchor under it is the top of that row, whose cells are centred.
            let is_top = is_anchored
                && self.kinds.get(at + 1) != Some(&Kind::Note)
                && at + 1 < self.lines.len()
                && self.gap(at + 1) <= TIGHT * self.gap(at).min(row_gap)
                && borders.binary_search(&at).is_ok();
            let looks_joined = || {
                !is_top
                    && !self.is_section_label(at - 1)
                    && (is_tight || self.reads_on(at, is_anchored, is_flush_bottom))
            };
            // Only a wrap in the first or the last column can leave no trace in the order of drawing.
            let is_known = is_drawn_by_cell && !self.is_at_edge(at - 1) && !self.is_at_edge(at);
            let is_joined = self.can_join(at)
                && !(is_anchored && is_anchor)
                && (self.is_interleaved[at] || (!is_known && looks_joined()));
            joins.push(is_joined);
            is_anchored = is_anchor || (is_anchored && is_joined);
        }
        joins
    }

    /// Whether a line goes on from the one above it, where the gaps between lines say nothing.
    fn reads_on(&self, at: usize, is_anchored: bool, is_flush_bottom: bool) -> bool {
        let line = &self.lines[at];
        let above = &self.lines[at - 1];
        // A line that has only the first column may as well be the label of the next rows.
        let is_label = |line: &Placed| line.columns == [0] || self.columns.len() == 2;
        match self.kinds[at] {
            Kind::Anchor if is_label(above) && self.kinds[at - 1] == Kind::Fragment => {
                line.cell(above.columns[0]).is_none_or(|cell| cell.starts_small() && self.wraps_in(at, 0))
            }
            Kind::Anchor => is_flush_bottom || line.columns[0] > above.columns[0],
            Kind::Fragment if is_anchored && is_flush_bottom => false,
            Kind::Fragment if is_label(line) => self.wraps(at) && !self.is_top_of_next(at),
            Kind::Fragment => true,
            Kind::Start | Kind::Note => false,
        }
    }

    /// Whether a line has only the rest of a cell in the first or the last column.
    fn is_at_edge(&self, at: usize) -> bool {
        let columns = &self.lines[at].columns;
        self.kinds[at] == Kind::Fragment && (*columns == [0] || *columns == [self.columns.len() - 1])
    }

    fn is_section_label(&self, at: usize) -> bool {
        self.lines[at].columns == [0] && self.lines[at].cells[0].text.ends_with(':')
    }

    /// Whether a label goes on in the row under it.
    fn is_top_of_next(&self, at: usize) -> bool {
        !self.lines[at].cells[0].starts_small()
            && self.kinds.get(at + 1) == Some(&Kind::Anchor)
            && self.lines[at + 1].cell(0).is_none_or(Run::starts_small)
    }

    /// Whether amounts stand on the last line of their row, as in many bank statements.
    fn is_flush_bottom(&self) -> bool {
        let pairs = || self.kinds.array_windows().zip(self.lines.array_windows::<2>());
        let has_first = |line: &Placed| line.columns[0] == 0;
        let is_dated_above =
            pairs().any(|(kinds, [_, line])| *kinds == [Kind::Start, Kind::Anchor] && !has_first(line));
        // A cell starts with a capital, and a line that goes on with it often does not.
        let go_on = |wanted: [Kind; 2], column_of: usize| {
            let goes_on = |lines: &[Placed; 2]| {
                lines[1].cell(lines[column_of].columns[0]).is_some_and(Run::starts_small)
            };
            pairs().filter(|(kinds, lines)| **kinds == wanted && goes_on(lines)).count()
        };
        let is_begun_above =
            go_on([Kind::Fragment, Kind::Anchor], 0) > 2 * go_on([Kind::Anchor, Kind::Fragment], 1);
        (is_dated_above || is_begun_above) && self.kinds.last() == Some(&Kind::Anchor)
    }

    fn can_join(&self, at: usize) -> bool {
        let is_note = |at: usize| self.kinds[at] == Kind::Note;
        self.gap(at) <= WRAP_GAP && !is_note(at) && !is_note(at - 1) && !self.is_ruled_off(at)
    }

    fn is_ruled_off(&self, at: usize) -> bool {
        self.rules.lie_over(&self.lines[at].cells[0], self.lines[at - 1].line.baseline)
    }

    fn gap(&self, at: usize) -> f64 {
        self.lines[at].line.gap_to(self.lines[at.saturating_sub(1)].line)
    }

    /// Whether each cell of a line may be what found no room in the line above.
    fn wraps(&self, at: usize) -> bool {
        self.lines[at].columns.iter().all(|column| self.wraps_in(at, *column))
    }

    fn wraps_in(&self, at: usize, column: usize) -> bool {
        let cells = self.lines[at - 1].cell(column).zip(self.lines[at].cell(column));
        cells.is_some_and(|(above, cell)| above.wraps_to(cell, self.columns.end(column)))
    }
}

/// Most programs draw a table cell by cell. So if a lower line has text that was drawn before some of a higher line,
/// the two are in one row.
fn interleaved(lines: &[Placed]) -> Vec<bool> {
    let orders = |at: usize| lines[at].cells.iter().map(|cell| cell.order);
    let mut first_below = vec![usize::MAX; lines.len() + 1];
    for at in (0..lines.len()).rev() {
        first_below[at] = orders(at).fold(first_below[at + 1], usize::min);
    }
    let mut last_above = 0;
    let mut interleaved = Vec::new();
    for (at, first) in first_below[..lines.len()].iter().enumerate() {
        interleaved.push(*first < last_above);
        last_above = orders(at).fold(last_above, usize::max);
    }
    // A table that is drawn column by column, or a form that is filled in later, would be one row.
    let rows = interleaved.iter().filter(|is_interleaved| !**is_interleaved).count();
    let has_amounts = |line: &&Placed| line.cells.iter().filter(|cell| cell.is_number()).count() > 1;
    let has_rows = rows > 1 && rows * 2 >= lines.iter().filter(has_amounts).count();
    if has_rows { interleaved } else { vec![false; lines.len()] }
}

/// For each column, whether most of its cells are numbers. Only lines with many cells count, since those are rows.
fn numeric_columns(lines: &[Placed], columns: &Columns) -> Vec<bool> {
    let most = lines.iter().map(|line| line.cells.len()).max().unwrap_or(0);
    let mut lead = vec![0; columns.len()];
    for line in lines.iter().filter(|line| line.cells.len() * 2 > most) {
        // A dash stands for nothing, in a column of either kind.
        for (column, cell) in line.cells().filter(|(_, cell)| cell.text.contains(char::is_alphanumeric)) {
            lead[column] += if cell.is_number() { 2 } else { -1 };
        }
    }
    lead.into_iter().map(|lead: i32| lead > 0).collect()
}
