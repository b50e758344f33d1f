//! The text that values must come from, made ready for searching.

use super::words::Words;
use super::{Source, Span};
use crate::notation::{self, Mention, Quantity};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

/// No word, number or match reaches across it.
const BETWEEN_SOURCES: &str = "\n\0\n";

/// All that the user gave a model to read.
#[derive(Default)]
pub struct Input {
    /// The sources, one after another. Positions in this module are positions in it.
    pub(super) text: String,
    starts: Vec<(usize, Source)>,
    /// An image or a PDF may hold what the text does not.
    pub has_media: bool,
    /// Years that the caller's hint names, from which a date such as "tomorrow" can be worked out.
    hinted_years: Vec<u16>,
    years: OnceLock<BTreeSet<u16>>,
    words: OnceLock<Words>,
    mentions: OnceLock<Vec<Mention>>,
}

impl Input {
    /// One text.
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), starts: vec![(0, Source::Text)], ..Self::default() }
    }

    /// Adds another source.
    pub fn add(&mut self, source: Source, text: &str) {
        self.text += BETWEEN_SOURCES;
        self.starts.push((self.text.len(), source));
        match source {
            // A result is JSON. Its escapes become blanks of the same length, so that positions hold.
            Source::Tool(_) => {
                let escapes = [
                    (r"\\", " \u{1}"),
                    (r"\n", "  "),
                    (r"\r", "  "),
                    (r"\t", "  "),
                    ("\\\"", " \""),
                    (" \u{1}", r" \"),
                ];
                self.text += &escapes
                    .iter()
                    .fold(text.to_owned(), |text, (escape, plain)| text.replace(escape, plain));
            }
            _ => self.text += text,
        }
        (self.years, self.words, self.mentions) = Default::default();
    }

    /// Takes note of what the caller told the model beside the input.
    pub fn hint(&mut self, hint: &str) {
        self.hinted_years = notation::mentions(hint).iter().filter_map(year).collect();
    }

    /// All the sources.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn words(&self) -> &Words {
        self.words.get_or_init(|| Words::of(&self.text))
    }

    pub(crate) fn mentions(&self) -> &[Mention] {
        self.mentions.get_or_init(|| notation::mentions(&self.text))
    }

    /// The numbers, dates and times that lie wholly inside some bytes.
    pub(crate) fn mentions_in(&self, bytes: Range<usize>) -> impl Iterator<Item = &Mention> + Clone {
        let mentions = self.mentions();
        let from = mentions.partition_point(|mention| mention.span.start < bytes.start);
        mentions[from..]
            .iter()
            .take_while(move |mention| mention.span.start < bytes.end)
            .filter(move |mention| mention.span.end <= bytes.end)
    }

    /// The numbers that reach to a position, or across it.
    pub(super) fn numbers_at(&self, at: usize) -> impl Iterator<Item = &Range<usize>> + Clone {
        // No more readings than this overlap in one place.
        const NEAR: usize = 8;
        let mentions = self.mentions();
        let near =
            mentions[..mentions.partition_point(|mention| mention.span.start <= at)].iter().rev().take(NEAR);
        near.filter(move |mention| matches!(mention.quantity, Quantity::Number(_)) && mention.span.end >= at)
            .map(|mention| &mention.span)
    }

    /// Every year that the input or the hint names.
    pub(super) fn years(&self) -> &BTreeSet<u16> {
        let hinted = self.hinted_years.iter().copied();
        self.years.get_or_init(|| self.mentions().iter().filter_map(year).chain(hinted).collect())
    }

    pub(crate) fn span(&self, bytes: Range<usize>) -> Option<Span> {
        let (start, source) =
            *self.starts[..self.starts.partition_point(|(start, _)| *start <= bytes.start)].last()?;
        Some(Span { source, bytes: bytes.start - start..bytes.end - start })
    }

    /// Whether some bytes lie in one source.
    pub(super) fn is_one_source(&self, bytes: &Range<usize>) -> bool {
        self.starts
            .get(self.starts.partition_point(|(start, _)| *start <= bytes.start))
            .is_none_or(|(next, _)| bytes.end + BETWEEN_SOURCES.len() <= *next)
    }
}

fn year(mention: &Mention) -> Option<u16> {
    match &mention.quantity {
        Quantity::Date(date) => date.year,
        Quantity::Number(number) => number.whole()?.parse().ok().filter(|year| (1000..3000).contains(year)),
        Quantity::Time(_) => None,
    }
}
