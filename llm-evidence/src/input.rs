//! The texts that values must come from.

use crate::document::page_of;
use crate::report::{Source, Span};
use llm_core::__private::{Haystack, mentions};
use std::ops::Range;

/// All that the user gave a model to read. A place is a range of bytes in its [`text`](Self::text).
pub struct Input {
    pub(crate) haystack: Haystack,
    starts: Vec<(usize, Source)>,
    /// An image or a PDF may hold what the text does not.
    pub has_media: bool,
    /// Where each page of the call's own text starts.
    pub page_starts: Vec<usize>,
}

impl Input {
    /// One text.
    pub fn new(text: &str) -> Self {
        Self {
            haystack: Haystack::new(text),
            starts: vec![(0, Source::Text)],
            has_media: false,
            page_starts: Vec::new(),
        }
    }

    /// Adds another source.
    pub fn add(&mut self, source: Source, text: &str) {
        let start = match source {
            Source::Tool(_) => self.haystack.push(&without_escapes(text)),
            _ => self.haystack.push(text),
        };
        self.starts.push((start, source));
    }

    /// Takes note of what the caller told the model beside the input.
    pub fn hint(&mut self, hint: &str) {
        self.haystack.know_years(&mentions(hint));
    }

    /// All the sources, one after another.
    pub fn text(&self) -> &str {
        self.haystack.text()
    }

    pub(crate) fn span(&self, place: &Range<usize>) -> Option<Span> {
        let earlier = &self.starts[..self.starts.partition_point(|(start, _)| *start <= place.start)];
        let (start, source) = *earlier.last()?;
        let page = page_of(&self.page_starts, place.start).filter(|_| source == Source::Text);
        Some(Span { source, bytes: place.start - start..place.end - start, page })
    }
}

/// A tool's result is JSON. Its escapes become blanks of the same length, so that positions hold.
fn without_escapes(json: &str) -> String {
    let escapes =
        [(r"\\", " \u{1}"), (r"\n", "  "), (r"\r", "  "), (r"\t", "  "), ("\\\"", " \""), (" \u{1}", r" \")];
    escapes.iter().fold(json.to_owned(), |text, (escape, plain)| text.replace(escape, plain))
}
