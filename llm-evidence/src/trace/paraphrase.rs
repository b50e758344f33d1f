//! Text that is mostly the words of one passage of the input.

use llm_core::__private::{Haystack, WordKind, Words, mentions};
use std::collections::HashMap;
use std::ops::Range;

/// Shorter text, such as a name, is another value with any word changed.
const MIN_WORDS: usize = 5;
const MIN_BYTES: usize = 24;
/// The share of a longer text's letters that must be in the passage, in percent.
const MIN_SHARE: usize = 75;
/// How many times its own length a longer text may gather its words from, on each side.
const REACH: usize = 2;
/// How many passages are tried, which keeps the work linear.
const TRIES: usize = 8;

/// The input's words, without its marks.
pub struct Passages<'i> {
    input: &'i Haystack,
    /// Each with its position among words and marks.
    words: Vec<(usize, &'i str)>,
    positions: HashMap<&'i str, Vec<usize>>,
}

impl<'i> Passages<'i> {
    pub fn new(input: &'i Haystack) -> Self {
        let words: Vec<_> = input.words().without_marks().collect();
        let mut positions: HashMap<&str, Vec<usize>> = HashMap::new();
        words.iter().enumerate().for_each(|(at, (_, word))| positions.entry(word).or_default().push(at));
        Self { input, words, positions }
    }

    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let value = Words::of(text);
        let mut wanted: HashMap<&str, usize> = HashMap::new();
        value.without_marks().for_each(|(_, word)| *wanted.entry(word).or_default() += 1);
        let count = wanted.values().sum::<usize>();
        let bytes = wanted.iter().map(|(word, times)| word.len() * times).sum::<usize>();
        let is_short = count < MIN_WORDS || bytes < MIN_BYTES;
        // A mark before a short value changes it, as in `.5` or `-5`.
        if is_short && value.all.first()?.kind == WordKind::Mark {
            return None;
        }
        let rarest = value
            .without_marks()
            .filter_map(|(_, word)| self.positions.get(word))
            .min_by_key(|positions| positions.len())?;
        rarest.iter().take(TRIES).find_map(|&anchor| {
            let windows: Vec<Range<usize>> = match is_short {
                true => {
                    (anchor.saturating_sub(count - 1)..=anchor).map(|start| start..start + count).collect()
                }
                false => std::iter::once(anchor.saturating_sub(REACH * count)..anchor + REACH * count + 1)
                    .collect(),
            };
            let least = if is_short { bytes } else { (bytes * MIN_SHARE).div_ceil(100) };
            windows
                .into_iter()
                .filter_map(|window| self.passage(window, anchor, wanted.clone(), least))
                .find(|passage| self.has_numbers(passage, text))
        })
    }

    /// The part of a window that has at least `least` bytes of the wanted words, those near the anchor first.
    fn passage(
        &self,
        window: Range<usize>,
        anchor: usize,
        mut wanted: HashMap<&str, usize>,
        least: usize,
    ) -> Option<Range<usize>> {
        let mut window: Vec<usize> = (window.start..window.end.min(self.words.len())).collect();
        window.sort_by_key(|at| at.abs_diff(anchor));
        let mut first = anchor;
        let mut last = anchor;
        let mut found = 0;
        for at in window {
            let word = self.words[at].1;
            if let Some(left @ 1..) = wanted.get_mut(word) {
                *left -= 1;
                first = first.min(at);
                last = last.max(at);
                found = found + word.len();
            }
        }
        let within = self.words[first].0..self.words[last].0 + 1;
        let lacks_digits = wanted.iter().any(|(word, left)| *left > 0 && word.starts_with(char::is_numeric));
        (found >= least && !lacks_digits && self.input.is_whole(within.clone()))
            .then(|| self.input.words().bytes(within))
    }

    /// Whether each number in a text is in the passage too, sign and all.
    fn has_numbers(&self, passage: &Range<usize>, text: &str) -> bool {
        let stated: std::collections::HashSet<_> =
            self.input.mentions_in(passage.clone()).map(|mention| &mention.quantity).collect();
        let own = mentions(text);
        own.chunk_by(|left, right| left.span == right.span).all(|readings| {
            !text[readings[0].span.clone()].contains(char::is_numeric)
                || readings.iter().any(|reading| stated.contains(&reading.quantity))
        })
    }
}
