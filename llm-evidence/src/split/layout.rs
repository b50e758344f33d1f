//! The lines that a piece needs from before its start: the headings that it is under, and its table's header.

use std::ops::Range;

/// A table goes on after this many other lines, such as a page's footer.
const MAX_INTERRUPTION: usize = 3;

/// Reads a text from its start, and knows what holds at the place that it has reached.
pub struct Layout<'t> {
    text: &'t str,
    /// The start of the next line.
    at: usize,
    /// Markdown's, each with its level.
    headings: Vec<(usize, Range<usize>)>,
    table: Option<Table>,
}

struct Table {
    header: Range<usize>,
    /// If it has none, `header` is its first row, which no later piece needs.
    has_header: bool,
    columns: Columns,
    /// How many lines it has, its header included.
    lines: usize,
    /// How many lines with text have come since its last row, or `None` if no line has.
    interruption: Option<usize>,
}

/// What parts the cells of a line, and how often.
#[derive(Clone, Copy, PartialEq)]
pub struct Columns(&'static str, usize);

impl Columns {
    pub fn mark(self) -> &'static str {
        self.0
    }

    pub fn of(line: &str) -> Option<Self> {
        let line = line.trim();
        // Prose has commas too, but with a space after them, and two spaces, but after a full stop.
        let count = |mark: &str| {
            let is_cell = |cell: &&str| !cell.is_empty() && !cell.ends_with('.');
            match mark {
                "," | ";" => line.split(mark).skip(1).filter(|cell| !cell.starts_with(' ')).count(),
                "  " => line.split(mark).filter(is_cell).count().saturating_sub(1),
                _ => line.matches(mark).count(),
            }
        };
        ["|", "\t", ";", "  ", ","].into_iter().map(|mark| Self(mark, count(mark))).find(|found| found.1 > 0)
    }
}

/// The level of a Markdown heading.
pub fn heading(line: &str) -> Option<usize> {
    let level = line.bytes().take(7).take_while(|byte| *byte == b'#').count();
    ((1..=6).contains(&level) && line[level..].starts_with(' ')).then_some(level)
}

/// Whether a line only underlines a header.
pub fn is_rule(line: &str) -> bool {
    line.contains("--") && line.chars().all(|char| char.is_whitespace() || "-|:+=".contains(char))
}

/// Whether a table's first line is a row, like the second. A header may have years, but seldom other figures.
fn are_rows([first, second]: [&str; 2], Columns(mark, _): Columns) -> bool {
    let cells = |line| str::split(line, mark).map(str::trim).filter(|cell| !cell.is_empty());
    let is_figure = |cell: &str| cell.contains(char::is_numeric) && !cell.starts_with(char::is_alphabetic);
    let has_year =
        |cell: &str| cell.len() <= 7 && (cell.starts_with("19") || cell.starts_with("20")) && cell.len() >= 4;
    let is_alike = cells(first).map(is_figure).eq(cells(second).map(is_figure));
    first == second || (is_alike && cells(first).any(|cell| is_figure(cell) && !has_year(cell)))
}

impl<'t> Layout<'t> {
    pub fn new(text: &'t str) -> Self {
        let at = text.len() - text.trim_start_matches('\u{feff}').len();
        Self { text, at, headings: Vec::new(), table: None }
    }

    /// Whole lines before `start`, in order. Each call must have a later `start` than the last.
    pub fn context(&mut self, start: usize) -> Vec<Range<usize>> {
        while self.at < start {
            let line = self.at..self.at + self.line_at(self.at).len();
            self.at = line.end;
            self.read(line);
        }
        let table = self.table.as_ref().filter(|table| table.lines > 1 || table.interruption.is_none());
        let mut lines: Vec<_> = self.headings.iter().map(|(_, line)| line.clone()).collect();
        lines.extend(table.filter(|table| table.has_header).map(|table| table.header.clone()));
        lines.retain(|line| line.end <= start);
        lines
    }

    fn line_at(&self, start: usize) -> &'t str {
        self.text[start..].split_inclusive('\n').next().unwrap_or_default()
    }

    fn read(&mut self, bytes: Range<usize>) {
        let line = &self.text[bytes.clone()];
        if let Some(level) = heading(line) {
            self.headings.retain(|(outer, _)| *outer < level);
            self.headings.push((level, bytes));
            self.table = None;
            return;
        }
        let columns = Columns::of(line);
        let goes_on = |table: &Table| match (columns, table.interruption) {
            _ if is_rule(line) => true,
            (Some(_), _) if table.lines == 1 && is_rule(self.line_at(bytes.end)) => false,
            (Some(own), None) => own.0 == table.columns.0,
            // After a gap, a line that is underlined or has no digit is the header of another table.
            (Some(own), Some(_)) => {
                own == table.columns && line.contains(char::is_numeric) && !is_rule(self.line_at(bytes.end))
            }
            (None, _) => false,
        };
        let goes_on = self.table.as_ref().is_some_and(goes_on);
        match (&mut self.table, columns) {
            (Some(table), _) if goes_on => {
                if is_rule(line) && table.header.end == bytes.start {
                    table.header.end = bytes.end;
                }
                table.lines += 1;
                table.interruption = None;
            }
            (_, Some(columns)) => {
                let has_header = !are_rows([line, self.line_at(bytes.end)], columns);
                self.table = Some(Table { header: bytes, has_header, columns, lines: 1, interruption: None })
            }
            (Some(table), None) => {
                *table.interruption.get_or_insert(0) += usize::from(!line.trim().is_empty());
                self.table.take_if(|table| table.interruption > Some(MAX_INTERRUPTION));
            }
            (None, None) => {}
        }
    }
}
