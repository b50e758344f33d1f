//! Plain text and Markdown, which are kept as they are written.

use crate::encoding::decode;
use crate::error::Result;
use crate::{Document, limits};
use encoding_rs::Encoding;

pub fn read(bytes: &[u8], encoding: Option<&'static Encoding>) -> Result<Document> {
    let document = Document::from(decode(bytes, encoding)?);
    limits::TEXT.check(document.text.len())?;
    #[cfg(feature = "markdown")]
    let document = with_structure(document)?;
    Ok(document)
}

/// Finds the headings and the tables that are written as Markdown.
#[cfg(feature = "markdown")]
fn with_structure(mut document: Document) -> Result<Document> {
    use crate::{Heading, Table};
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
    use std::ops::Range;

    let text = &document.text;
    let trim = |span: Range<usize>, marks: &[char]| {
        let is_blank = |char: char| char.is_whitespace() || marks.contains(&char);
        let rest = text[span.clone()].trim_start_matches(is_blank);
        let start = span.end - rest.len();
        start..start + rest.lines().next().unwrap_or_default().trim_end().len()
    };
    let cells = limits::Quota::new(limits::CELLS);
    let mut row = Vec::new();
    let mut rows = Vec::new();
    for (event, span) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                document.headings.push(Heading { level: level as u8, span: trim(span, &['#']) });
            }
            Event::Start(Tag::TableCell) => {
                cells.spend(1)?;
                row.push(trim(span, &[]));
            }
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => rows.push(std::mem::take(&mut row)),
            Event::End(TagEnd::Table) => document.tables.push(Table { rows: std::mem::take(&mut rows) }),
            _ => {}
        }
    }
    Ok(document)
}
