//! A document as plain data. The crate `llm-document` makes one of a file.

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A text, with the places of its pages, headings and tables. Every place is in bytes of [`text`](Self::text).
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Document {
    /// What a model is sent. Headings and tables are written in it as Markdown, with nothing escaped.
    pub text: String,
    /// Where each page starts. It is empty if the format has no pages.
    pub page_starts: Vec<usize>,
    /// The headings, in order.
    pub headings: Vec<Heading>,
    /// The tables, in order. One that runs over pages is a table on each, with the same columns.
    pub tables: Vec<Table>,
}

/// A heading of a [`Document`].
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Heading {
    /// From 1, the highest, to 6.
    pub level: u8,
    /// Its words, without the `#` before them.
    pub span: Range<usize>,
}

/// A table of a [`Document`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Table {
    /// The span of each cell, row by row. A header is a row like any other.
    ///
    /// All rows are equally long, and an empty cell has an empty span. A merged cell is in the first place that it
    /// covers, and the other places are empty.
    pub rows: Vec<Vec<Range<usize>>>,
}

impl Document {
    /// The page that a byte of the text is on, counted from 1. It is `None` if the format has no pages.
    pub fn page_of(&self, byte: usize) -> Option<usize> {
        page_of(&self.page_starts, byte)
    }

    /// The text of each cell of one of this document's tables, row by row.
    pub fn cells(&self, table: &Table) -> Vec<Vec<&str>> {
        let text = |span: &Range<usize>| self.text.get(span.clone()).unwrap_or_default();
        table.rows.iter().map(|row| row.iter().map(text).collect()).collect()
    }
}

pub(crate) fn page_of(page_starts: &[usize], byte: usize) -> Option<usize> {
    Some(page_starts.partition_point(|start| *start <= byte)).filter(|page| *page > 0)
}

/// Whatever gives a text gives a document with no pages. That is why a document does not convert to a `String`.
impl<Text: Into<String>> From<Text> for Document {
    fn from(text: Text) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl From<&Document> for Document {
    fn from(document: &Document) -> Self {
        document.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::Document;

    #[test]
    fn a_byte_is_on_the_last_page_that_starts_at_or_before_it() {
        let with_empty_page = Document { page_starts: vec![0, 4, 4], ..Document::from("one two") };
        assert_eq!([0, 3, 4].map(|byte| with_empty_page.page_of(byte)), [Some(1), Some(1), Some(3)]);
        assert_eq!(Document::from("no pages").page_of(0), None);
    }
}
