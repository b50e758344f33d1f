//! Looks phrases up in a text, as whole words and in any case.

use llm_core::__private::Words;
use std::collections::HashMap;
use std::ops::Range;

/// Phrases with their meanings, by their first words.
pub struct Lexicon<T>(HashMap<String, Vec<(Words, T)>>);

impl<T: Copy> Lexicon<T> {
    /// Each row has some phrases with `|` between them, and their meaning.
    pub fn new(rows: &[(&str, T)]) -> Self {
        let mut by_first_word: HashMap<String, Vec<(Words, T)>> = HashMap::new();
        for (phrases, meaning) in rows {
            for phrase in phrases.split('|').map(Words::of) {
                by_first_word.entry(phrase.text(0).into()).or_default().push((phrase, *meaning));
            }
        }
        Self(by_first_word)
    }

    /// The meaning of the longest phrase that starts at a word, and the word after it.
    pub fn at(&self, words: &Words, start: usize) -> Option<(T, usize)> {
        let left = words.all.len().checked_sub(start).filter(|left| *left > 0)?;
        let is_there = |phrase: &Words| {
            phrase.all.len() <= left
                && (1..phrase.all.len()).all(|at| phrase.text(at) == words.text(start + at))
        };
        let there = self.0.get(words.text(start))?.iter().filter(|(phrase, _)| is_there(phrase));
        let (phrase, meaning) = there.max_by_key(|(phrase, _)| phrase.all.len())?;
        Some((*meaning, start + phrase.all.len()))
    }

    /// Each meaning among some words, with the words that have it.
    pub fn find(&self, words: &Words, within: Range<usize>) -> Vec<(T, Range<usize>)> {
        let mut found = Vec::new();
        let mut next = within.start;
        while next < within.end {
            match self.at(words, next) {
                Some((meaning, end)) => {
                    found.push((meaning, next..end));
                    next = end;
                }
                None => next += 1,
            }
        }
        found
    }

    /// Each meaning in a text.
    pub fn meanings(&self, text: &str) -> Vec<T> {
        let words = Words::of(text);
        self.find(&words, 0..words.all.len()).into_iter().map(|(meaning, _)| meaning).collect()
    }
}
