//! What a tagger can tell about a word: its spelling, its shape, and those of its neighbours.

use llm_core::__private::{Haystack, Quantity, Words};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Each is a hash of one fact, such as that the word before is `total`.
pub type Features = [u64; 13];

/// The features of each word of a text.
pub fn of(input: &Haystack) -> Vec<Features> {
    let text = input.text();
    let words = input.words();
    let count = words.all.len();
    let quantities = quantities(input);
    let word = |at: usize| (at < count).then(|| words.text(at));
    let shapes: Vec<_> = (0..count).map(|at| shape(text, words, at)).collect();
    let features = |at: usize| {
        let own = words.text(at);
        let near = |step| at.wrapping_add_signed(step);
        let start = own.char_indices().nth(3).map_or(own, |(end, _)| &own[..end]);
        let end = own.char_indices().nth_back(1).map_or(own, |(start, _)| &own[start..]);
        [
            hash(()),
            hash(("word", own)),
            hash(("start", start)),
            hash(("end", end)),
            hash(("look", shapes[at])),
            hash(("quantity", quantities[at])),
            hash(("quantities around", quantities.get(near(-1)), quantities[at], quantities.get(near(1)))),
            hash(("word before", word(near(-1)))),
            hash(("word after", word(near(1)))),
            hash(("second word before", word(near(-2)))),
            hash(("second word after", word(near(2)))),
            hash(("look before", shapes.get(near(-1)))),
            hash(("look after", shapes.get(near(1)))),
        ]
    };
    (0..count).map(features).collect()
}

/// For each word, whether it is part of a number, of a date and of a time.
fn quantities(input: &Haystack) -> Vec<[bool; 3]> {
    let mut all = vec![[false; 3]; input.words().all.len()];
    for mention in input.mentions() {
        let kind = match mention.quantity {
            Quantity::Number(_) => 0,
            Quantity::Date(_) => 1,
            Quantity::Time(_) => 2,
        };
        input.words().touching(mention.span.clone()).for_each(|at| all[at][kind] = true);
    }
    all
}

#[derive(Clone, Copy, Hash)]
enum WordShape {
    /// One, two or more.
    Digits(usize),
    Fraction,
    Capitals,
    Capitalised,
    Letters,
    Mark(Option<char>),
}

/// With whether the word opens a line.
fn shape(text: &str, words: &Words, at: usize) -> (WordShape, bool) {
    let bytes = words.all[at].bytes.clone();
    let blanks = text.get(words.all[at.saturating_sub(1)].bytes.end..bytes.start).unwrap_or_default();
    let word = &text[bytes];
    let shape = match word.chars().next() {
        _ if word.chars().all(char::is_numeric) => WordShape::Digits(word.chars().count().min(3)),
        Some(first) if first.is_numeric() => WordShape::Fraction,
        _ if word.chars().skip(1).any(char::is_uppercase) && !word.contains(char::is_lowercase) => {
            WordShape::Capitals
        }
        Some(first) if first.is_uppercase() => WordShape::Capitalised,
        Some(first) if first.is_alphabetic() => WordShape::Letters,
        mark => WordShape::Mark(mark),
    };
    (shape, blanks.contains('\n'))
}

fn hash(fact: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    fact.hash(&mut hasher);
    hasher.finish()
}
