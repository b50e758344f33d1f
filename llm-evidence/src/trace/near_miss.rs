//! A text that is a few edits from some words of the input is a miscopy of them.

use llm_core::__private::{Haystack, WordKind, Words};
use std::collections::HashMap;
use std::ops::Range;

/// A miscopy has one edit in so many letters, or in so many words.
const LETTERS_PER_EDIT: usize = 5;
const WORDS_PER_EDIT: usize = 4;
/// With fewer bytes, too many other words are one edit away.
const MIN_BYTES: usize = 5;
/// How many words a stretch may start or end away from where the text would.
const SLACK: usize = 2;
/// These keep the work linear: the places that are tried, and the lengths that are compared letter by letter and at all.
const MAX_ANCHORS: usize = 8;
const MAX_LETTERS: usize = 100;
const MAX_WORDS: usize = 300;

/// Some words of the input, to look for near misses in.
pub struct NearMisses<'i> {
    input: &'i Haystack,
    within: Range<usize>,
    positions: HashMap<&'i str, Vec<usize>>,
}

/// How far a text is from a stretch. Of two that need as many edits, the nearer starts and ends as the text does,
/// or else is of its length.
type Distance = [usize; 3];

impl<'i> NearMisses<'i> {
    pub fn new(input: &'i Haystack) -> Self {
        Self::within(input, 0..input.words().all.len())
    }

    pub fn within(input: &'i Haystack, within: Range<usize>) -> Self {
        let words = input.words();
        let mut positions: HashMap<&str, Vec<usize>> = HashMap::new();
        for at in within.clone().filter(|at| words.all[*at].kind != WordKind::Mark) {
            positions.entry(words.text(at)).or_default().push(at);
        }
        Self { input, within, positions }
    }

    /// The stretch that a text is a near miss of, if one is nearer than all that say something else.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let all = self.nearest(text);
        let first = all.first()?;
        let says = |stretch: &Range<usize>| texts(self.input.words(), stretch.clone());
        let place = self.input.words().bytes(first.clone());
        // Where no space shows the end of a word, `宁波市` would become `宁波北`, out of `宁波北仑区`.
        let words = self.input.words();
        let is_syllable =
            |at: Option<usize>| words.all.get(at?).filter(|word| word.kind == WordKind::Syllable);
        let is_cut = |before: Option<usize>, after: usize| {
            is_syllable(before)
                .zip(is_syllable(Some(after)))
                .is_some_and(|(one, next)| one.bytes.end == next.bytes.start)
        };
        let own = Words::of(text);
        let has_start =
            own.text(0) == words.text(first.start) || !is_cut(first.start.checked_sub(1), first.start);
        let has_end = own.text(own.all.len() - 1) == words.text(first.end - 1)
            || !is_cut(Some(first.end - 1), first.end);
        (has_start && has_end && all.iter().all(|other| says(other) == says(first))).then_some(place)
    }

    /// The stretches that a text is the nearest miss of.
    pub fn nearest(&self, text: &str) -> Vec<Range<usize>> {
        let own = Words::of(text);
        let own = texts(&own, 0..own.all.len());
        let is_short =
            own.concat().len() < MIN_BYTES && !text.contains(|char: char| char.is_numeric() || char == ' ');
        if is_short || own.len() > MAX_WORDS {
            return Vec::new();
        }
        let mut stretches =
            Vec::from_iter(self.starts(&own).into_iter().flat_map(|start| self.around(start, own.len())));
        stretches.sort_by_key(|stretch| (stretch.start, stretch.end));
        stretches.dedup();
        let measure = |stretch: Range<usize>| {
            let distance = distance(&own, &texts(self.input.words(), stretch.clone()), 2)?;
            self.input.is_whole(stretch.clone()).then_some((distance, stretch))
        };
        let near = Vec::from_iter(stretches.into_iter().filter_map(measure));
        let least = near.iter().map(|(distance, _)| *distance).min();
        near.into_iter()
            .filter(|(distance, _)| Some(*distance) == least)
            .map(|(_, stretch)| stretch)
            .collect()
    }

    /// Where the text would start, by its rarest words. A short input is tried at every word.
    fn starts(&self, own: &[&str]) -> Vec<usize> {
        const SHORT: usize = 64;
        let mut known = Vec::from_iter(
            own.iter().enumerate().filter_map(|(at, word)| Some((at, self.positions.get(word)?))),
        );
        if known.is_empty() && self.within.len() <= SHORT {
            return self.within.clone().collect();
        }
        known.sort_by_key(|(_, positions)| positions.len());
        let starts = known
            .iter()
            .take(2)
            .flat_map(|(at, positions)| positions.iter().map(|position| position.saturating_sub(*at)));
        starts.take(MAX_ANCHORS).collect()
    }

    fn around(&self, start: usize, len: usize) -> impl Iterator<Item = Range<usize>> {
        let near =
            |at: usize| at.saturating_sub(SLACK).max(self.within.start)..=(at + SLACK).min(self.within.end);
        near(start)
            .flat_map(move |from| near(start + len).map(move |to| from..to))
            .filter(|stretch| !stretch.is_empty())
    }
}

/// Whether a text is a near miss of all of some words.
pub fn is_near(text: &str, input: &Haystack, within: Range<usize>) -> bool {
    let own = Words::of(text);
    own.all.len().max(within.len()) <= 10 * MAX_WORDS
        && distance(&texts(&own, 0..own.all.len()), &texts(input.words(), within), 1).is_some()
}

fn texts(words: &Words, within: Range<usize>) -> Vec<&str> {
    within.map(|at| words.text(at)).collect()
}

/// `None` if they are too far apart. With a whole word changed, they must still have `min_shared` in common.
fn distance(own: &[&str], other: &[&str], min_shared: usize) -> Option<Distance> {
    let [own_letters, other_letters] = [own, other].map(<[&str]>::concat);
    let [own_len, other_len] = [&own_letters, &other_letters].map(|letters| letters.chars().count());
    let longer = own_len.max(other_len);
    let difference = own_len.abs_diff(other_len);
    let words = own.len().max(other.len());
    let word_edits = strsim::generic_levenshtein(&own.to_vec(), &other.to_vec());
    let has_few_word_edits =
        word_edits <= (words / WORDS_PER_EDIT).max(1) && words - word_edits >= min_shared;
    let other_ends = usize::from(own.first() != other.first()) + usize::from(own.last() != other.last());
    let most_edits = (longer / LETTERS_PER_EDIT).max(1);
    if longer > MAX_LETTERS || (difference > most_edits.max(words) && !has_few_word_edits) {
        return has_few_word_edits.then_some([word_edits * LETTERS_PER_EDIT, other_ends, difference]);
    }
    let edits = strsim::osa_distance(&own_letters, &other_letters);
    // One letter is not a miscopy of another.
    let is_near = (edits <= most_edits && edits < longer) || has_few_word_edits || is_misspelt(own, other);
    is_near.then_some([edits.min(word_edits * LETTERS_PER_EDIT / 2), other_ends, difference])
}

/// `John Meier` for `Jon Meyer`: each word has at most one edit.
fn is_misspelt(own: &[&str], other: &[&str]) -> bool {
    const MIN_LETTERS: usize = 4;
    let is_near = |(own, other): (&&str, &&str)| {
        own == other
            || (own.chars().count().max(other.chars().count()) >= MIN_LETTERS
                && strsim::osa_distance(own, other) == 1)
    };
    own.len() == other.len() && own.iter().zip(other).all(is_near)
}
