//! Splits a text into runs of digits, words and single marks, and walks over them.

use super::vocabulary::{Meaning, is_opener, meaning};
use super::{is_blank, plain};
use std::ops::Range;
use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A run of digits.
    Figures,
    Word(Meaning),
    /// Punctuation, or one character of a script that puts no spaces between words.
    Mark(char),
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    /// How many digits it has, up to 255.
    width: u8,
    /// Whether a line break stands between it and the token before.
    starts_line: bool,
    pub start: usize,
    pub end: usize,
}

impl Token {
    #[inline]
    pub fn may_start_mention(&self) -> bool {
        match self.kind {
            Kind::Figures => true,
            Kind::Word(meaning) => meaning != Meaning::Other,
            Kind::Mark(char) => is_opener(char),
        }
    }

    pub fn is_month(&self) -> bool {
        matches!(self.kind, Kind::Word(Meaning::Month(_)))
    }
}

/// The value of an ASCII, full-width, Arabic, Persian or Devanagari digit.
pub fn digit(char: char) -> Option<u8> {
    let zero = match char {
        '0'..='9' => '0',
        '０'..='９' => '０',
        '٠'..='٩' => '٠',
        '۰'..='۹' => '۰',
        '०'..='९' => '०',
        _ => return None,
    };
    Some((char as u32 - zero as u32) as u8)
}

/// Thai, and everything from the CJK blocks on, run into the numbers beside them.
fn is_letter(char: char) -> bool {
    match char {
        '\0'..='\x7f' => char.is_ascii_alphabetic(),
        'º' | 'ª' | '\u{e00}'..='\u{eff}' => false,
        '\u{2e80}'.. => plain(char).is_ascii_alphabetic() || matches!(char, 'ﬀ'..='ﬆ'),
        _ => char.is_alphabetic() || is_combining_mark(char),
    }
}

fn word_length(text: &str) -> usize {
    // Most words are ASCII, which needs no decoding.
    let ascii = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    text[ascii..].find(|char| !is_letter(char)).map_or(text.len(), |more| ascii + more)
}

pub fn split(text: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len() / 3);
    let mut start = 0;
    let mut starts_line = false;
    while let Some(char) = text[start..].chars().next() {
        let rest = &text[start..];
        if char == ' ' {
            start += 1;
            continue;
        }
        let (kind, length) = if digit(char).is_some() {
            (Kind::Figures, rest.find(|char| digit(char).is_none()).unwrap_or(rest.len()))
        } else if is_letter(char) {
            let length = word_length(rest);
            (Kind::Word(meaning(&rest[..length])), length)
        } else if is_blank(char) {
            starts_line |= char == '\n';
            start += char.len_utf8();
            continue;
        } else {
            (Kind::Mark(plain(char)), char.len_utf8())
        };
        let width = if kind == Kind::Figures { rest[..length].chars().take(255).count() as u8 } else { 0 };
        tokens.push(Token { kind, width, starts_line, start, end: start + length });
        start += length;
        starts_line = false;
    }
    tokens
}

/// A place before a token. A method that reads something gives the place after it.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    source: &'t str,
    tokens: &'t [Token],
    pub at: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(source: &'t str, tokens: &'t [Token], at: usize) -> Self {
        Self { source, tokens, at }
    }

    pub fn kind(self) -> Option<Kind> {
        self.tokens.get(self.at).map(|token| token.kind)
    }

    pub fn text(self) -> &'t str {
        self.tokens.get(self.at).map_or("", |token| &self.source[token.start..token.end])
    }

    pub fn next(self) -> Self {
        Self { at: self.at + 1, ..self }
    }

    pub fn back(self) -> Option<Self> {
        Some(Self { at: self.at.checked_sub(1)?, ..self })
    }

    /// The blanks before the token.
    pub fn gap(self) -> Option<&'t str> {
        Some(&self.source[self.tokens.get(self.at.checked_sub(1)?)?.end..self.tokens.get(self.at)?.start])
    }

    pub fn starts_line(self) -> bool {
        self.tokens.get(self.at).is_some_and(|token| token.starts_line)
    }

    /// This place, if its token touches the one before.
    pub fn joined(self) -> Option<Self> {
        (self.tokens.get(self.at.checked_sub(1)?)?.end == self.tokens.get(self.at)?.start).then_some(self)
    }

    /// The token before, if it touches this one.
    pub fn joined_back(self) -> Option<Self> {
        self.joined()?.back()
    }

    pub fn span_to(self, end: Self) -> Range<usize> {
        self.tokens[self.at].start..self.tokens[end.at - 1].end
    }

    pub fn char(self) -> Option<char> {
        if let Kind::Mark(char) = self.kind()? { Some(char) } else { None }
    }

    pub fn meaning(self) -> Option<Meaning> {
        if let Kind::Word(meaning) = self.kind()? { Some(meaning) } else { None }
    }

    pub fn is_figures(self) -> bool {
        self.kind() == Some(Kind::Figures)
    }

    pub fn is_alphanumeric(self) -> bool {
        matches!(self.kind(), Some(Kind::Figures | Kind::Word(_)))
    }

    /// Any one of these marks.
    #[inline]
    pub fn mark(self, marks: &str) -> Option<Self> {
        let char = self.char()?;
        let is_one =
            if char.is_ascii() { marks.bytes().any(|mark| mark == char as u8) } else { marks.contains(char) };
        is_one.then(|| self.next())
    }

    pub fn skip_mark(self, marks: &str) -> Self {
        self.mark(marks).unwrap_or(self)
    }

    /// All of these marks, in order.
    pub fn phrase(self, marks: &str) -> Option<Self> {
        marks.chars().try_fold(self, |place, mark| (place.char()? == mark).then(|| place.next()))
    }

    /// Any one of these words, in any case.
    #[inline]
    pub fn word(self, words: &[&str]) -> Option<Self> {
        self.meaning()?;
        let text = self.text();
        let is_one = if text.as_bytes().first().is_some_and(u8::is_ascii) {
            words.iter().any(|word| text.eq_ignore_ascii_case(word))
        } else {
            words
                .iter()
                .any(|word| text.chars().map(|char| plain(char).to_ascii_lowercase()).eq(word.chars()))
        };
        is_one.then(|| self.next())
    }

    pub fn skip_word(self, words: &[&str]) -> Self {
        self.word(words).unwrap_or(self)
    }

    /// Passes over a short aside in brackets, such as a weekday.
    pub fn skip_aside(self) -> Self {
        const MAX_TOKENS: usize = 6;
        let inside = std::iter::successors(self.mark("("), |place| Some(place.next()));
        inside.take(MAX_TOKENS).find_map(|place| place.mark(")")).unwrap_or(self)
    }

    pub fn has_leading_zero(self) -> bool {
        self.text().chars().next().and_then(digit) == Some(0)
    }

    /// How many digits the token has.
    pub fn width(self) -> usize {
        self.tokens.get(self.at).map_or(0, |token| token.width.into())
    }

    /// A run of `least` to `most` digits, at most nine.
    #[inline]
    pub fn figures(self, least: usize, most: usize) -> Option<(u32, Self)> {
        let value =
            || self.text().chars().filter_map(digit).fold(0, |value, digit| value * 10 + u32::from(digit));
        (least..=most).contains(&self.width()).then(|| (value(), self.next()))
    }

    /// The digits after one of these marks, if the mark touches both them and the token before.
    pub fn linked(self, marks: &str) -> Option<Self> {
        self.joined()?.mark(marks)?.joined().filter(|place| place.is_figures())
    }

    /// Whether one of these marks links the token to digits before it.
    pub fn is_linked_back(self, marks: &str) -> bool {
        let mark = self.joined_back().filter(|mark| mark.mark(marks).is_some());
        mark.and_then(Self::joined_back).is_some_and(Self::is_figures)
    }
}
