//! A value that the input does not bear out, and what might be written in its place.

use super::spellings::Spellings;
use llm_core::__private::{Nature, Need};
use std::ops::Range;

/// A model that copies an amount may start with one of these.
const CURRENCY_SIGNS: [&str; 6] = ["$", "€", "£", "¥", "￥", "₹"];

/// A value for which there may be a better one. Rewind to its start when that is settled.
pub struct Doubt {
    pub bytes: Range<usize>,
    /// It is 0 if it would begin a repeat again.
    pub weight: f32,
    /// If it is the first value of an item, where the list would end without that item. That is then another choice.
    pub list_end: Option<usize>,
    pub(super) nature: Nature,
    pub(super) need: Need,
    /// Words that another field has.
    pub(super) taken: Option<Range<usize>>,
    /// The input's own words for it.
    pub(super) spelling: Option<String>,
    /// If only a longer number could be better: this one, with the comma after it.
    pub(super) head: Option<String>,
}

impl Doubt {
    pub(super) fn new(bytes: Range<usize>, weight: f32, nature: Nature, need: Need) -> Self {
        Self { bytes, weight, list_end: None, nature, need, taken: None, spelling: None, head: None }
    }

    /// Whether a value is the doubted one in the input's spelling, or without another field's words.
    /// It is then as likely as both together.
    pub fn is_restated_as(&self, doubted: &[u8], json: &str) -> bool {
        let Some(text) = first_text(json.as_bytes()) else { return false };
        let is_narrowed = self.taken.is_some() && String::from_utf8_lossy(doubted).contains(&text);
        is_narrowed || self.spelling.as_ref().is_some_and(|words| words.eq_ignore_ascii_case(&text))
    }

    /// Whether some bytes in its place may go on to a value of the input, and the JSON of any that they start with.
    pub(super) fn read(&self, written: &[u8], spellings: &Spellings) -> (bool, Option<String>) {
        let is_number = matches!(self.nature, Nature::Number { .. });
        match written {
            [] => (true, None),
            [b'"', rest @ ..] => match first_text(written) {
                Some(text) => {
                    let number = spellings.number(&text).filter(|_| is_number);
                    (false, serde_json::to_string(number.unwrap_or(&text)).ok())
                }
                None => (spellings.may_start(self.nature, &unescaped(rest)), None),
            },
            // A token may be only the start of a sign.
            _ if is_number && CURRENCY_SIGNS.iter().any(|sign| sign.as_bytes().starts_with(written)) => {
                (true, None)
            }
            _ if is_number => {
                let figures = CURRENCY_SIGNS.iter().find_map(|sign| written.strip_prefix(sign.as_bytes()));
                let figures = figures.map_or(written, <[u8]>::trim_ascii_start);
                let json = first_number(figures).and_then(|number| {
                    spellings.number(number).or(number.parse::<serde_json::Number>().ok().map(|_| number))
                });
                (spellings.may_start(self.nature, figures), json.map(String::from))
            }
            _ => (false, None),
        }
    }
}

/// The text that some JSON starts with, if it is whole.
fn first_text(json: &[u8]) -> Option<String> {
    serde_json::Deserializer::from_slice(json).into_iter().next()?.ok()
}

/// What stands before the mark that ends a number. A comma with a digit after it is part of the number.
fn first_number(written: &[u8]) -> Option<&str> {
    let is_end = |at: &usize| match written[*at..] {
        [b',', next, ..] => !next.is_ascii_digit(),
        [mark, ..] => b",]}\n".contains(&mark),
        [] => false,
    };
    str::from_utf8(&written[..(0..written.len()).find(is_end)?]).ok()
}

/// The start of a JSON text, as the input would have it on one line.
pub(super) fn unescaped(json: &[u8]) -> Vec<u8> {
    let mut bytes = json.iter().copied();
    let mut text = Vec::new();
    while let Some(byte) = bytes.next() {
        let escaped = || bytes.next().map(|letter| if b"nrt".contains(&letter) { b' ' } else { letter });
        text.extend(Some(byte).filter(|byte| *byte != b'\\').or_else(escaped));
    }
    text
}
