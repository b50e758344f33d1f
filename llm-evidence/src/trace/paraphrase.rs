//! Text that has the input's words in another spacing, order or number. No word, digit or sign is changed.

use super::kind::Trace;
use crate::equality::text;
use aho_corasick::AhoCorasick;
use llm_core::__private::{Haystack, Nature, Part, WordKind, Words};
use std::collections::BTreeSet;
use std::ops::Range;

/// A longer text is a sentence, whose words mean something else in another order.
const MAX_NAME_WORDS: usize = 5;
/// With so many digits a text is a code, such as a phone number, and not a range or a fraction.
const MIN_CODE_DIGITS: usize = 7;
/// As in `A+` and `C#`.
pub const GRADE_SIGNS: [char; 4] = ['+', '-', '−', '#'];
/// As in `-$420`.
const MAX_SIGNS: usize = 2;
/// How many places of one spelling are looked at, which keeps the work linear.
const MAX_TRIES: usize = 16;

/// One way in which the input may have a leaf's text.
struct Spelling {
    leaf: usize,
    text: String,
    /// The position of the word that is a plural in one of the two, and a singular in the other.
    inflected: Option<usize>,
}

/// One trace for each leaf.
pub fn find(leaves: &[&Part], input: &Haystack) -> Vec<Trace> {
    let mut traces = vec![Trace::Nowhere; leaves.len()];
    let texts = leaves.iter().enumerate().filter(|(_, leaf)| leaf.role.nature == Nature::Text);
    let mut spellings = Vec::from_iter(texts.flat_map(|(at, leaf)| spellings(at, leaf.text())));
    spellings.retain(|spelling| spelling.text.contains(char::is_alphanumeric));
    if spellings.is_empty() {
        return traces;
    }
    let patterns = spellings.iter().map(|spelling| Letters::of(&Words::of(&spelling.text)).joined);
    let Ok(automaton) = AhoCorasick::new(patterns) else { return traces };
    let letters = Letters::of(input.words());
    let mut places = vec![Vec::new(); spellings.len()];
    for hit in automaton.find_overlapping_iter(&letters.joined) {
        let own = &mut places[hit.pattern().as_usize()];
        if own.len() < MAX_TRIES {
            own.extend(letters.whole_words(hit.range()));
        }
    }
    for (spelling, places) in spellings.iter().zip(places) {
        if traces[spelling.leaf] == Trace::Nowhere {
            traces[spelling.leaf] =
                places.into_iter().find_map(|words| spelling.trace(input, words)).unwrap_or_default();
        }
    }
    traces
}

/// The text itself; each rotation of a name, as `Berg Tom` is; and each of its words in the other number.
fn spellings(leaf: usize, text: &str) -> Vec<Spelling> {
    let mut all = vec![Spelling { leaf, text: text.into(), inflected: None }];
    let words: Vec<&str> = text.split_whitespace().take(MAX_NAME_WORDS + 1).collect();
    if words.len() > MAX_NAME_WORDS || text.contains(char::is_numeric) {
        return all;
    }
    for at in 1..words.len() {
        all.push(Spelling { leaf, text: [&words[at..], &words[..at]].concat().join(" "), inflected: None });
    }
    for at in 0..words.len() {
        for other in in_other_number(words[at]) {
            let text = [&words[..at], &[other.as_str()], &words[at + 1..]].concat().join(" ");
            all.push(Spelling { leaf, text, inflected: Some(at) });
        }
    }
    all
}

/// The regular plurals of a word, and the singulars that it may be a plural of.
fn in_other_number(word: &str) -> Vec<String> {
    const MIN_STEM: usize = 3;
    const ENDINGS: [[&str; 2]; 3] = [["", "s"], ["", "es"], ["y", "ies"]];
    let word = word.to_lowercase();
    let changes = ENDINGS.into_iter().flat_map(|[one, many]| [[one, many], [many, one]]);
    let change = |[from, to]: [&str; 2]| {
        let stem = word.strip_suffix(from).filter(|stem| stem.len() >= MIN_STEM)?;
        stem.ends_with(|last: char| last.is_ascii_alphabetic()).then(|| format!("{stem}{to}"))
    };
    changes.filter_map(change).collect()
}

impl Spelling {
    /// `words` of the input have its letters and digits. What is left to check is the marks.
    fn trace(&self, input: &Haystack, words: Range<usize>) -> Option<Trace> {
        let all = input.words();
        // A sign such as `$` or `+` may stand before the letters or after them.
        let is_mark = |char: &char| !char.is_alphanumeric();
        let leading = self.text.chars().take(MAX_SIGNS).take_while(is_mark).count();
        let trailing = self.text.chars().rev().take(MAX_SIGNS).take_while(is_mark).count();
        let starts = (words.start.saturating_sub(leading)..=words.start).rev();
        let ends = words.end..=(words.end + trailing).min(all.all.len());
        let mut stretches = starts.flat_map(|start| ends.clone().map(move |end| start..end));
        let place = all.bytes(stretches.find(|stretch| {
            says_the_same(&self.text, &input.text()[all.bytes(stretch.clone())])
                && input.is_whole(stretch.clone())
        })?);
        if drops_grade(input.text(), &place) {
            return None;
        }
        let Some(inflected) = self.inflected else { return Some(Trace::Paraphrased(place)) };
        // `Roberts` is another name than `Robert`, but `two Cokes` are counted.
        let word = input.text()[place.clone()].split_whitespace().nth(inflected)?;
        let mut before = input.mentions_in(place.start.saturating_sub(32)..place.start);
        let is_counted =
            before.any(|number| !input.text()[number.span.end..place.start].contains(['\n', ',', '.']));
        (word.starts_with(char::is_lowercase) || is_counted).then_some(Trace::RestsOn(place))
    }
}

/// `A` is not in `A+`, nor `C` in `C#`.
pub fn drops_grade(text: &str, place: &Range<usize>) -> bool {
    const MAX_GRADE_BYTES: usize = 3;
    let after = text[place.end..].strip_prefix(GRADE_SIGNS);
    place.len() <= MAX_GRADE_BYTES
        && text[place.clone()].bytes().all(|byte| byte.is_ascii_uppercase())
        && after.is_some_and(|after| !after.starts_with(|next: char| next.is_ascii_alphanumeric()))
}

fn says_the_same(one: &str, other: &str) -> bool {
    let is_same_code = || {
        let one = Code::of(one)?;
        let other = Code::of(other)?;
        Some(one.key == other.key && (one.gaps.is_subset(&other.gaps) || other.gaps.is_subset(&one.gaps)))
    };
    text::key(one) == text::key(other) || is_same_code() == Some(true)
}

/// A text with many digits, whose groups may be joined: `010-5555 0142` is `01055550142`.
struct Code {
    /// Without the gaps.
    key: String,
    /// Where in the key they were.
    gaps: BTreeSet<usize>,
}

impl Code {
    fn of(text: &str) -> Option<Self> {
        let spaced = text::key(text);
        // One point is a decimal point.
        let is_gap =
            |char: char| char == ' ' || char == '/' || (char == '.' && spaced.matches('.').count() > 1);
        let mut code = Self { key: String::new(), gaps: BTreeSet::new() };
        for group in spaced.split(is_gap) {
            code.gaps.insert(code.key.len());
            code.key.push_str(group);
        }
        (code.key.matches(char::is_numeric).count() >= MIN_CODE_DIGITS).then_some(code)
    }
}

/// The letters and digits of a text, with nothing between them.
struct Letters {
    joined: String,
    /// Where each word starts in them, with its position among the words and marks.
    starts: Vec<(usize, usize)>,
}

impl Letters {
    fn of(words: &Words) -> Self {
        let mut letters = Self { joined: String::new(), starts: Vec::new() };
        for at in (0..words.all.len()).filter(|at| words.all[*at].kind != WordKind::Mark) {
            letters.starts.push((letters.joined.len(), at));
            letters.joined.extend(words.text(at).chars().filter(|char| !char.is_ascii_punctuation()));
        }
        letters
    }

    /// The words that some of the letters make up, unless they start or end inside a word.
    fn whole_words(&self, letters: Range<usize>) -> Option<Range<usize>> {
        let word_at = |offset| self.starts.binary_search_by_key(&offset, |(start, _)| *start).ok();
        let after = if letters.end == self.joined.len() { self.starts.len() } else { word_at(letters.end)? };
        Some(self.starts[word_at(letters.start)?].1..self.starts[after.checked_sub(1)?].1 + 1)
    }
}
