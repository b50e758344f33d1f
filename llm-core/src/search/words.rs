//! Splits text into words and marks, in a form in which case, Unicode form, quote style and line
//! wrapping do not count.

use crate::notation::is_invisible;
use std::ops::Range;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Stands on both sides of each word in the folded text, so that a search finds only whole words.
const GAP: char = '\u{1}';

/// A text as a run of words and marks.
pub struct Words {
    pub folded: String,
    pub all: Vec<Word>,
}

#[derive(Clone)]
pub struct Word {
    /// In the text as it was given.
    pub bytes: Range<usize>,
    /// Where the gap before it is in the folded text.
    gap: usize,
    pub kind: WordKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WordKind {
    Letters,
    Digits,
    /// One character of a script that puts no spaces between words, or joins particles to them.
    Syllable,
    Mark,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let folded = String::with_capacity(text.len() * 3 / 2 + 2);
        let all = Vec::with_capacity(text.len() / 3);
        let mut words = Self { folded, all };
        words.folded.push(GAP);
        let mut end = 0;
        let next = |at: usize| text[at..].chars().next();
        while let Some(first) = next(end) {
            let start = end;
            end += first.len_utf8();
            let Some(kind) = kind(first) else { continue };
            if kind == WordKind::Letters {
                end += text.as_bytes()[end..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
            }
            while let Some(char) =
                next(end).filter(|&char| continues(kind, char, &text[end + char.len_utf8()..]))
            {
                end += char.len_utf8();
            }
            words.push(text, start..end, kind);
        }
        words
    }

    fn push(&mut self, text: &str, bytes: Range<usize>, kind: WordKind) {
        let word = &text[bytes.clone()];
        let gap = self.folded.len() - 1;
        if word.is_ascii() && kind != WordKind::Mark {
            self.folded.push_str(word);
            self.folded[gap..].make_ascii_lowercase();
        } else if word.is_ascii() {
            self.folded.extend(word.chars().map(plain));
        } else if word == "…" {
            // It is three marks when it is typed.
            return (0..3).for_each(|_| self.push_mark('.', bytes.clone()));
        } else {
            // Through upper case, `ß` meets `SS`.
            let cased = word.chars().map(plain).filter(|char| !is_invisible(*char)).nfkd();
            self.folded.extend(cased.flat_map(char::to_uppercase).flat_map(char::to_lowercase).map(plain));
        }
        self.folded.push(GAP);
        self.all.push(Word { bytes, gap, kind });
    }

    fn push_mark(&mut self, mark: char, bytes: Range<usize>) {
        self.all.push(Word { bytes, gap: self.folded.len() - 1, kind: WordKind::Mark });
        self.folded.extend([mark, GAP]);
    }

    /// One word, folded.
    pub fn text(&self, at: usize) -> &str {
        let end = self.all.get(at + 1).map_or(self.folded.len() - 1, |next| next.gap);
        &self.folded[self.all[at].gap + 1..end]
    }

    /// The folded words with their positions, without the marks.
    pub fn without_marks(&self) -> impl Iterator<Item = (usize, &str)> {
        (0..self.all.len()).filter(|at| self.all[*at].kind != WordKind::Mark).map(|at| (at, self.text(at)))
    }

    /// The words that a stretch of the folded text holds, from gap to gap.
    pub fn within(&self, folded: Range<usize>) -> Range<usize> {
        let at = |gap: usize| self.all.partition_point(|word| word.gap < gap);
        at(folded.start)..at(folded.end - 1)
    }

    /// The words that have any of some bytes of the text as it was given.
    pub fn touching(&self, bytes: Range<usize>) -> Range<usize> {
        self.all.partition_point(|word| word.bytes.end <= bytes.start)
            ..self.all.partition_point(|word| word.bytes.start < bytes.end)
    }

    /// Where some words are in the text as it was given.
    pub fn bytes(&self, words: Range<usize>) -> Range<usize> {
        self.all[words.start].bytes.start..self.all[words.end - 1].bytes.end
    }

    /// The place before a word, if letters and digits meet there with nothing between, as in `A4`.
    pub fn joint_before(&self, at: usize) -> Option<usize> {
        let before = self.all.get(at.checked_sub(1)?)?;
        let word = self.all.get(at)?;
        let is_spelled = |word: &Word| matches!(word.kind, WordKind::Letters | WordKind::Digits);
        (is_spelled(before) && is_spelled(word) && before.bytes.end == word.bytes.start)
            .then_some(word.bytes.start)
    }
}

fn kind(char: char) -> Option<WordKind> {
    match char {
        'a'..='z' | 'A'..='Z' => Some(WordKind::Letters),
        '0'..='9' => Some(WordKind::Digits),
        ' ' => None,
        '!'..='~' => Some(WordKind::Mark),
        _ if char.is_whitespace() || char == GAP || is_invisible(char) => None,
        _ if !char.is_alphanumeric() || char == 'ʼ' => Some(WordKind::Mark),
        // Thai and Lao, Tibetan and Myanmar, Khmer; Chinese, Japanese and Korean.
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => Some(WordKind::Syllable),
        '\u{1100}'..='\u{11ff}'
        | '\u{2e80}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7ff}'
        | '\u{f900}'..='\u{faff}' => Some(WordKind::Syllable),
        '\u{ff66}'..='\u{ffdc}' | '\u{20000}'.. => Some(WordKind::Syllable),
        _ if char.is_numeric() => Some(WordKind::Digits),
        _ => Some(WordKind::Letters),
    }
}

/// Whether `char` belongs to the word before it.
fn continues(word: WordKind, char: char, after: &str) -> bool {
    let next_is = |wanted| after.chars().next().and_then(kind) == Some(wanted);
    match (word, char) {
        // Accents, and the vowels and finals of a Korean syllable, can be characters of their own.
        (_, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}') => true,
        _ if !char.is_ascii() && is_combining_mark(char) => true,
        // A comma may also part the cells of a row, so whether it is inside a number is left to the reader of numbers.
        (WordKind::Digits, '.' | '\'' | '’' | '．') => next_is(WordKind::Digits),
        // `maria.lopez` is one word, but a sentence may follow a full stop with no space.
        (WordKind::Letters, '.') => after.starts_with(|next: char| next.is_ascii_lowercase()),
        (WordKind::Letters, '_') => next_is(word),
        (WordKind::Letters | WordKind::Digits, _) => {
            kind(char) == Some(word) || (is_invisible(char) && next_is(word))
        }
        _ => false,
    }
}

/// One character for all styles of quote, and one for all dashes.
fn plain(char: char) -> char {
    match char {
        '"' | '`' | '´' | 'ʼ' | '‘'..='‟' | '«' | '»' | '‹' | '›' | '′' | '″' | '「'..='』' => {
            '\''
        }
        '‐'..='―' | '−' => '-',
        'ς' => 'σ',
        char => char,
    }
}
