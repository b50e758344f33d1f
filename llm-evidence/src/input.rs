//! The texts that values must come from.

use crate::document::page_of;
use crate::report::{Source, Span};
use crate::vocabulary::counts::{COUNT_WORDS, CountWord};
use crate::vocabulary::currency::Currencies;
use llm_core::__private::{Date, Haystack, Mention, Part, Quantity, mentions};
use llm_core::Segment;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::OnceLock;

/// All that the user gave a model to read. A place is a range of bytes in its [`text`](Self::text).
pub struct Input {
    pub(crate) haystack: Haystack,
    starts: Vec<(usize, Source)>,
    /// An image or a PDF may hold what the text does not.
    pub has_media: bool,
    /// Where each page of the call's own text starts.
    pub page_starts: Vec<usize>,
    hint: String,
    indexes: Indexes,
}

/// Each is built when a search first needs it.
#[derive(Default)]
struct Indexes {
    currencies: OnceLock<Currencies>,
    quantities: OnceLock<HashSet<Quantity>>,
    dates: OnceLock<BTreeSet<Date>>,
    has_word_for_one: OnceLock<bool>,
}

impl Input {
    /// One text.
    pub fn new(text: &str) -> Self {
        Self {
            haystack: Haystack::new(text),
            starts: vec![(0, Source::Text)],
            has_media: false,
            hint: String::new(),
            indexes: Indexes::default(),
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
        self.indexes = Indexes::default();
    }

    /// Takes note of what the caller told the model beside the input.
    pub fn hint(&mut self, hint: &str) {
        self.haystack.know_years(&mentions(hint));
        self.hint = hint.into();
    }

    /// All the sources, one after another.
    pub fn text(&self) -> &str {
        self.haystack.text()
    }

    pub(crate) fn currencies(&self) -> &Currencies {
        self.indexes.currencies.get_or_init(|| Currencies::of(&self.haystack))
    }

    pub(crate) fn states(&self, quantity: &Quantity) -> bool {
        let all = || self.haystack.mentions().iter().map(|mention| mention.quantity.clone()).collect();
        self.indexes.quantities.get_or_init(all).contains(quantity)
    }

    pub(crate) fn has_word_for_one(&self) -> bool {
        let words = self.haystack.words();
        let is_one =
            |at| matches!(COUNT_WORDS.at(words, at), Some((CountWord::Article | CountWord::Means(1), _)));
        *self.indexes.has_word_for_one.get_or_init(|| (0..words.all.len()).any(is_one))
    }

    /// Every date with a year that the input or the hint states.
    pub(crate) fn dates(&self) -> &BTreeSet<Date> {
        let date = |mention: &Mention| match mention.quantity {
            Quantity::Date(date) => date.year.and(Some(date)),
            _ => None,
        };
        let all = || self.haystack.mentions().iter().chain(&mentions(&self.hint)).filter_map(date).collect();
        self.indexes.dates.get_or_init(all)
    }

    /// All that the model was told about a leaf's field, where its unit or its scale may be named.
    pub(crate) fn field_words<Note>(&self, leaf: &Part<Note>) -> String {
        [&own_words(leaf)[..], &self.hint].join("\n")
    }

    pub(crate) fn span(&self, place: &Range<usize>) -> Option<Span> {
        let earlier = &self.starts[..self.starts.partition_point(|(start, _)| *start <= place.start)];
        let (start, source) = *earlier.last()?;
        let page = page_of(&self.page_starts, place.start).filter(|_| source == Source::Text);
        Some(Span { source, bytes: place.start - start..place.end - start, page })
    }
}

/// The name and the description of a leaf's field.
pub(crate) fn own_words<Note>(leaf: &Part<Note>) -> String {
    let mut names = leaf.path.ancestors().filter_map(|path| match path.last()? {
        Segment::Field(name) | Segment::Key(name) => Some(as_words(name)),
        Segment::Index(_) => None,
    });
    [&names.next().unwrap_or_default(), leaf.role.description.as_deref().unwrap_or_default()].join("\n")
}

/// The line that a place is on, as far as that is within some bytes of it.
pub(crate) fn line_around(text: &str, place: &Range<usize>, reach: usize) -> Range<usize> {
    let from = text.ceil_char_boundary(place.start.saturating_sub(reach));
    let to = text.floor_char_boundary(place.end.saturating_add(reach));
    let start = text[from..place.start].rfind('\n').map_or(from, |at| from + at + 1);
    start..text[place.end..to].find('\n').map_or(to, |at| place.end + at)
}

/// `weight_kg` and `weightKg` are two words.
fn as_words(name: &str) -> String {
    let mut words = String::new();
    for char in name.chars() {
        if char.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(if char == '_' { ' ' } else { char });
    }
    words
}

/// A tool's result is JSON. Its escapes become blanks of the same length, so that positions hold.
fn without_escapes(json: &str) -> String {
    let escapes =
        [(r"\\", " \u{1}"), (r"\n", "  "), (r"\r", "  "), (r"\t", "  "), ("\\\"", " \""), (" \u{1}", r" \")];
    escapes.iter().fold(json.to_owned(), |text, (escape, plain)| text.replace(escape, plain))
}
