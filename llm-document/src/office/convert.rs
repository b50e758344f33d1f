//! From anydoc's model to blocks. Its own Markdown escapes characters, and does not say where a cell is.

use crate::block::{self, Block, Row, check_box, one_line, plain_text};
use crate::error::Result;
use crate::limits::Quota;
use crate::script::{Script, Scripts};
use crate::symbols;
use anydoc::model::{self, CellSlot, Inline};
use std::collections::HashMap;

pub struct Converter<'q> {
    cells: &'q Quota,
    /// The blocks of each inner file, by the text of the paragraph that stands for it.
    pub inner_files: HashMap<String, Vec<Block>>,
    /// The file was rewritten so, as [`marks`](super::marks) explains.
    pub italic_is_raised: bool,
    /// The number of each note that the text has referred to, by its id.
    note_numbers: HashMap<String, usize>,
}

impl<'q> Converter<'q> {
    pub fn new(cells: &'q Quota) -> Self {
        Self { cells, inner_files: HashMap::new(), italic_is_raised: false, note_numbers: HashMap::new() }
    }

    pub fn document(mut self, document: model::Document) -> Result<Vec<Block>> {
        let mut blocks = self.blocks(document.blocks)?;
        for note in document.notes {
            // A note whose mark is deleted or hidden is not shown.
            if let Some(&number) = self.note_numbers.get(&note.id) {
                let words = one_line(&plain_text(&self.blocks(note.blocks)?));
                blocks.push(Block::Paragraph(format!("[^{number}]: {words}")));
            }
        }
        Ok(blocks)
    }

    /// The text of each cell, with its line breaks.
    pub fn texts(&mut self, table: model::Table) -> Result<Vec<Vec<String>>> {
        let texts = |row: &Row| row.iter().map(|cell| plain_text(cell).trim().into()).collect();
        Ok(self.rows(table)?.iter().map(texts).collect())
    }

    fn blocks(&mut self, source: Vec<model::Block>) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        for block in source {
            match block {
                model::Block::Heading { level, content, .. } => {
                    blocks.push(Block::Heading(level, self.text(&content)))
                }
                model::Block::Paragraph(content) => {
                    let text = self.text(&content);
                    match self.inner_files.remove(&text) {
                        Some(inner) => blocks.extend(inner),
                        None if text.trim().is_empty() => {}
                        None => blocks.push(Block::Paragraph(text)),
                    }
                }
                model::Block::List(list) => blocks.extend(self.list(list)?),
                model::Block::Table(table) => blocks.extend(block::table(self.rows(table)?, self.cells)?),
                model::Block::BlockQuote(quoted) => blocks.extend(self.blocks(quoted)?),
                model::Block::CodeBlock { text, .. } | model::Block::Math(text) => {
                    blocks.push(Block::Paragraph(text))
                }
                model::Block::Rule => {}
            }
        }
        Ok(blocks)
    }

    fn rows(&mut self, table: model::Table) -> Result<Vec<Row>> {
        let mut cell = |slot| match slot {
            CellSlot::Origin(cell) => self.blocks(cell.blocks),
            CellSlot::Covered { .. } => Ok(Vec::new()),
        };
        table.grid.into_iter().map(|row| row.into_iter().map(&mut cell).collect()).collect()
    }

    /// Items that follow each other are the lines of one paragraph.
    fn list(&mut self, list: model::List) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        for (at, item) in (0..).zip(list.items) {
            let mut content = self.blocks(item.blocks)?;
            if let Some(Block::Paragraph(first)) = content.first_mut() {
                let label =
                    item.marker_label.unwrap_or_else(|| list.marker.label(list.start.saturating_add(at)));
                *first = format!("{label} {first}");
            }
            for block in content {
                match (blocks.last_mut(), block) {
                    (Some(Block::Paragraph(lines)), Block::Paragraph(line)) => lines.extend(["\n", &line]),
                    (_, block) => blocks.push(block),
                }
            }
        }
        Ok(blocks)
    }

    fn text(&mut self, content: &[Inline]) -> String {
        let mut line = String::new();
        let mut scripts = Scripts::default();
        for inline in content {
            match inline {
                Inline::Text { text, style } if !style.strike => {
                    let script =
                        if style.italic && self.italic_is_raised { Script::Super } else { Script::Normal };
                    line += scripts.separator(text, script);
                    line.extend(text.chars().map(symbols::of_unknown_font));
                    continue;
                }
                Inline::Text { text, .. } if text.contains(char::is_whitespace) => line += " ",
                Inline::Link { content, .. } => line += &self.text(content),
                Inline::NoteRef(id) => {
                    let next = self.note_numbers.len() + 1;
                    line += &format!("[^{}]", self.note_numbers.entry(id.clone()).or_insert(next));
                }
                Inline::LineBreak => line += "\n",
                Inline::Math(latex) => line += latex,
                Inline::Checkbox(is_checked) => line += check_box(*is_checked),
                Inline::Text { .. } | Inline::Image { .. } | Inline::Anchor(_) => continue,
            }
            scripts = Scripts::default();
        }
        line
    }
}
