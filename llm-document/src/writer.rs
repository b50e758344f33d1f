//! Writes blocks as Markdown, and notes where each is. Nothing is escaped, so that values can be quoted from it.

use crate::block::{Block, one_line};
use crate::error::Result;
use crate::{Document, Heading, Table, limits};
use std::ops::Range;

pub fn write(blocks: Vec<Block>) -> Result<Document> {
    let mut document = Document::default();
    for block in blocks {
        let text = &mut document.text;
        match block {
            Block::Page => document.page_starts.push(text.len()),
            Block::Heading(_, words) | Block::Paragraph(words) if words.trim().is_empty() => {}
            Block::Heading(level, words) => {
                let level = level.clamp(1, 6);
                text.extend([&"#".repeat(level.into()), " "]);
                document.headings.push(Heading { level, span: push(text, &one_line(&words)) });
                text.push_str("\n\n");
            }
            Block::Paragraph(words) => text.extend([words.trim_start_matches('\n').trim_end(), "\n\n"]),
            Block::Table(rows) => document.tables.push(write_table(text, &rows)),
        }
        limits::TEXT.check(document.text.len())?;
    }
    let end = document.text.trim_end().len();
    document.text.truncate(end);
    for start in &mut document.page_starts {
        *start = end.min(*start);
    }
    Ok(document)
}

fn write_table(text: &mut String, rows: &[Vec<String>]) -> Table {
    let mut table = Table::default();
    for row in rows {
        let mut spans = Vec::new();
        for cell in row {
            text.push_str("| ");
            spans.push(push(text, cell));
            text.push(' ');
        }
        text.push_str("|\n");
        if table.rows.is_empty() {
            text.extend(["|", &"---|".repeat(row.len()), "\n"]);
        }
        table.rows.push(spans);
    }
    text.push('\n');
    table
}

fn push(text: &mut String, words: &str) -> Range<usize> {
    text.push_str(words);
    text.len() - words.len()..text.len()
}
