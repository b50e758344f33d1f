//! Gathers text into lines and paragraphs.

use crate::block::Block;
use crate::script::{Script, Scripts};

#[derive(Default)]
pub struct Flow {
    blocks: Vec<Block>,
    paragraph: String,
    scripts: Scripts,
    /// What the next text starts with, such as `- `.
    pub marker: String,
    /// The last rows of boxes that stand side by side. Two or more are a table.
    rows: Vec<Vec<String>>,
}

impl Flow {
    /// Adds text as it is.
    pub fn write(&mut self, text: &str, script: Script) {
        if !text.trim().is_empty() {
            self.end_rows();
            self.paragraph += &std::mem::take(&mut self.marker);
        }
        self.paragraph += self.scripts.separator(text, script);
        // A soft hyphen and a space of no width show nothing.
        self.paragraph
            .extend(text.chars().filter(|char| !matches!(char, '\u{ad}' | '\u{200b}' | '\u{feff}')));
    }

    /// Adds text in which any run of blanks is one space.
    pub fn write_words(&mut self, text: &str, script: Script) {
        for (at, word) in text.split(char::is_whitespace).enumerate() {
            if at > 0 {
                self.space();
            }
            self.write(word, script);
        }
    }

    pub fn space(&mut self) {
        if self.paragraph.ends_with(|last: char| !last.is_whitespace()) {
            self.write(" ", Script::Normal);
        }
    }

    pub fn end_line(&mut self) {
        self.paragraph.truncate(self.paragraph.trim_end_matches([' ', '\t']).len());
        if self.paragraph.ends_with(|last| last != '\n') {
            self.write("\n", Script::Normal);
        }
    }

    pub fn end_paragraph(&mut self) {
        let paragraph = std::mem::take(&mut self.paragraph);
        self.scripts = Scripts::default();
        if !paragraph.trim().is_empty() {
            self.blocks.push(Block::Paragraph(paragraph));
        }
    }

    pub fn extend(&mut self, blocks: Vec<Block>) {
        self.end_rows();
        self.end_paragraph();
        self.blocks.extend(blocks);
    }

    pub fn push_row(&mut self, cells: Vec<String>) {
        if self.rows.last().is_some_and(|above| above.len() != cells.len()) {
            self.end_rows();
        }
        self.end_paragraph();
        self.rows.push(cells);
    }

    fn end_rows(&mut self) {
        let rows = std::mem::take(&mut self.rows);
        match &rows[..] {
            [] => {}
            [cells] => self.blocks.push(Block::Paragraph(cells.join("  ").trim().into())),
            _ => self.blocks.push(Block::Table(rows)),
        }
    }

    pub fn finish(mut self) -> Vec<Block> {
        self.extend(Vec::new());
        self.blocks
    }
}
