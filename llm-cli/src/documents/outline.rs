//! Writes paragraphs, headings, lists and tables as Markdown. Nothing is escaped, so values can be quoted from it.

use anyhow::{Result, ensure};

const MAX_TABLE_DEPTH: usize = 64;
/// A table with a longer cell only lays the page out.
const MAX_CELL_BYTES: usize = 1_000;
const MAX_SPAN: usize = 64;

#[derive(Default)]
pub struct Outline {
    text: String,
    /// The open tables, the innermost last.
    tables: Vec<Table>,
    /// What the next text starts with, such as `- `.
    marker: String,
    /// The text is a superscript.
    pub is_raised: bool,
}

#[derive(Default)]
struct Table {
    cells: Vec<String>,
    /// How many more columns the last cell covers.
    covered: usize,
    /// For each column, how many more rows a cell from above covers.
    covered_from_above: Vec<usize>,
    rows: String,
    has_header: bool,
}

impl Outline {
    fn out(&mut self) -> &mut String {
        match self.tables.last_mut() {
            Some(Table { cells, rows, .. }) => cells.last_mut().unwrap_or(rows),
            None => &mut self.text,
        }
    }

    /// Adds text as it is.
    pub fn write(&mut self, text: &str) {
        let marker = if text.trim().is_empty() { String::new() } else { std::mem::take(&mut self.marker) };
        // A footnote's mark or a power must not become one more digit of a number.
        let is_power =
            self.is_raised && text.starts_with(char::is_numeric) && self.out().ends_with(char::is_numeric);
        self.out().extend([&marker[..], if is_power { "^" } else { "" }, text]);
    }

    /// Adds text in which any run of blanks is one space.
    pub fn write_words(&mut self, text: &str) {
        for (at, word) in text.split(char::is_whitespace).enumerate() {
            if at > 0 && self.out().ends_with(|last: char| !last.is_whitespace()) {
                self.out().push(' ');
            }
            self.write(word);
        }
    }

    pub fn end_line(&mut self) {
        end_with(self.out(), "\n");
    }

    pub fn end_paragraph(&mut self) {
        end_with(self.out(), "\n\n");
    }

    /// Starts the next text with a marker. An empty one takes back a marker that no text has followed.
    pub fn mark(&mut self, marker: impl Into<String>) {
        self.marker = marker.into();
    }

    pub fn start_heading(&mut self, level: usize) {
        self.end_paragraph();
        self.mark("#".repeat(level.clamp(1, 6)) + " ");
    }

    pub fn start_table(&mut self) -> Result<()> {
        ensure!(
            self.tables.len() < MAX_TABLE_DEPTH,
            "its tables are nested more than {MAX_TABLE_DEPTH} deep"
        );
        self.tables.push(Table::default());
        Ok(())
    }

    pub fn start_cell(&mut self) {
        let Some(table) = self.tables.last_mut() else { return self.write_words(" ") };
        table.cells.extend((0..std::mem::take(&mut table.covered)).map(|_| String::new()));
        while table.covered_from_above.get(table.cells.len()).is_some_and(|rows| *rows > 0) {
            table.cells.push(String::new());
        }
        table.cells.push(String::new());
    }

    /// Widens the present cell, so that the later ones stay in their columns.
    pub fn span(&mut self, columns: usize, rows: usize) {
        let Some(table) = self.tables.last_mut().filter(|table| !table.cells.is_empty()) else { return };
        table.covered = columns.clamp(1, MAX_SPAN) - 1;
        let own = table.cells.len() - 1..table.cells.len() + table.covered;
        if rows > 1 && own.end <= MAX_SPAN {
            table.covered_from_above.resize(MAX_SPAN, 0);
            table.covered_from_above[own].fill(rows);
        }
    }

    pub fn end_row(&mut self) {
        let Some(table) = self.tables.last_mut().filter(|table| !table.cells.is_empty()) else { return };
        let mut cells = std::mem::take(&mut table.cells);
        cells.extend((0..std::mem::take(&mut table.covered)).map(|_| String::new()));
        table.covered_from_above.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
        if cells.len() == 1 || cells.iter().any(|cell| cell.len() > MAX_CELL_BYTES || cell.contains("\n|")) {
            for cell in cells {
                end_with(&mut table.rows, "\n\n");
                table.rows += cell.trim();
                end_with(&mut table.rows, "\n\n");
            }
        } else if cells.iter().any(|cell| !cell.trim().is_empty()) {
            let on_one_line = |cell: &String| cell.split_whitespace().collect::<Vec<_>>().join(" ");
            end_with(&mut table.rows, if table.has_header { "\n" } else { "\n\n" });
            table.rows += &format!("| {} |\n", cells.iter().map(on_one_line).collect::<Vec<_>>().join(" | "));
            if !std::mem::replace(&mut table.has_header, true) {
                table.rows += &format!("|{}\n", "---|".repeat(cells.len()));
            }
        }
    }

    pub fn end_table(&mut self) {
        self.end_row();
        let Some(table) = self.tables.pop() else { return };
        self.end_paragraph();
        self.out().push_str(&table.rows);
        self.end_paragraph();
    }

    pub fn finish(mut self) -> String {
        while !self.tables.is_empty() {
            self.end_table();
        }
        self.text.trim().into()
    }
}

/// Makes a text end in at least these line breaks, unless it is empty.
fn end_with(text: &mut String, breaks: &str) {
    text.truncate(text.trim_end_matches([' ', '\t']).len());
    while !text.is_empty() && !text.ends_with(breaks) {
        text.push('\n');
    }
}
