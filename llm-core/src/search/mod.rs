//! Finds a value in a text, as whole words and whole numbers. `verbatim` needs this much, and evidence builds on it.

mod quantities;
mod quotes;
mod words;

pub use quantities::{Stated, stated_offset};
pub use quotes::Places;
pub use words::{WordKind, Words};

use crate::notation::{self, Mention, Quantity};
use crate::tree::{Nature, Part};
use quantities::Quantities;
use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

/// Joins several texts into one haystack. No word, number or match reaches across it.
pub const SEPARATOR: &str = "\n\0\n";

/// A text to search. It is split into words, and its numbers are read, only when a search needs that.
#[derive(Default)]
pub struct Haystack {
    text: String,
    /// Years that are known besides the text, which a date such as `15 March` may be in.
    known_years: Vec<u16>,
    years: OnceLock<BTreeSet<u16>>,
    full_years: OnceLock<BTreeSet<u16>>,
    words: OnceLock<Words>,
    mentions: OnceLock<Vec<Mention>>,
}

impl Haystack {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Adds another text, and gives its start.
    pub fn push(&mut self, text: &str) -> usize {
        let joined = std::mem::take(&mut self.text) + SEPARATOR + text;
        *self = Self { known_years: std::mem::take(&mut self.known_years), ..Self::new(joined) };
        self.text.len() - text.len()
    }

    /// Takes note of the years that some other text names.
    pub fn know_years(&mut self, mentions: &[Mention]) {
        self.known_years = mentions.iter().filter_map(year).collect();
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where each leaf is: a text as it is spelled, and a number, a date or a time in any spelling.
    pub fn find_leaves<Note>(&self, leaves: &[&Part<Note>]) -> Vec<Places> {
        let is_text = |leaf: &Part<Note>| match leaf.role.nature {
            Nature::Judgement => false,
            Nature::Text => true,
            _ => Stated::of(leaf).is_none(),
        };
        let texts: Vec<&str> =
            leaves.iter().map(|leaf| if is_text(leaf) { leaf.text() } else { "" }).collect();
        let mut found = self.find_texts(&texts);
        let mut quantities = LazyCell::new(|| Quantities::new(self));
        for (leaf, places) in leaves.iter().zip(&mut found) {
            if places.is_empty()
                && leaf.role.nature != Nature::Judgement
                && let Some(wanted) = Stated::of(leaf)
            {
                *places = quantities.find(&wanted);
            }
        }
        found
    }

    pub fn words(&self) -> &Words {
        self.words.get_or_init(|| Words::of(&self.text))
    }

    pub fn mentions(&self) -> &[Mention] {
        self.mentions.get_or_init(|| notation::mentions(&self.text))
    }

    /// The numbers, dates and times that lie wholly inside some bytes.
    pub fn mentions_in(&self, bytes: Range<usize>) -> impl Iterator<Item = &Mention> + Clone {
        let mentions = self.mentions();
        let from = mentions.partition_point(|mention| mention.span.start < bytes.start);
        mentions[from..]
            .iter()
            .take_while(move |mention| mention.span.start < bytes.end)
            .filter(move |mention| mention.span.end <= bytes.end)
    }

    /// The numbers that reach to a position, or across it.
    fn numbers_at(&self, at: usize) -> impl Iterator<Item = &Range<usize>> + Clone {
        // No more readings than this overlap in one place.
        const NEAR: usize = 8;
        let mentions = self.mentions();
        let near =
            mentions[..mentions.partition_point(|mention| mention.span.start <= at)].iter().rev().take(NEAR);
        near.filter(move |mention| matches!(mention.quantity, Quantity::Number(_)) && mention.span.end >= at)
            .map(|mention| &mention.span)
    }

    /// Every year that the text names, or that is known besides.
    pub fn years(&self) -> &BTreeSet<u16> {
        let known = self.known_years.iter().copied();
        self.years.get_or_init(|| self.mentions().iter().filter_map(year).chain(known).collect())
    }

    /// Those of them that are written with four digits. `27` may be 1927 or 2027.
    pub fn full_years(&self) -> &BTreeSet<u16> {
        let is_full = |mention: &&Mention| match mention.quantity {
            Quantity::Date(date) => {
                date.year.is_some_and(|year| self.text[mention.span.clone()].contains(&year.to_string()))
            }
            _ => mention.span.len() == 4 && year(mention).is_some_and(|year| (1900..2100).contains(&year)),
        };
        let known = self.known_years.iter().copied();
        self.full_years
            .get_or_init(|| self.mentions().iter().filter(is_full).filter_map(year).chain(known).collect())
    }

    /// Whether some bytes lie in one of the texts.
    pub fn is_one_text(&self, bytes: &Range<usize>) -> bool {
        !self.text.as_bytes()[bytes.clone()].contains(&0)
    }
}

fn year(mention: &Mention) -> Option<u16> {
    match &mention.quantity {
        Quantity::Date(date) => date.year,
        Quantity::Number(number) => number.whole()?.parse().ok().filter(|year| (1000..3000).contains(year)),
        Quantity::Time(_) => None,
    }
}

/// A text with each run of blanks as one space.
pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
