//! Texts that have run on past their end, and swallowed what should follow them.

use super::Search;
use crate::repair::syntax::{key_at, parameter_at, starts_quoted};
use crate::repair::{ParseError, ParseErrorKind, error};
use crate::tape::{Node, Tag};
use std::ops::Range;

const OPENERS: [char; 4] = ['“', '„', '「', '『'];
const CLOSERS: [char; 3] = ['”', '」', '』'];
/// Quotes that open a quotation, or close the one that is open.
const TWO_WAY: [char; 5] = ['"', '＂', '“', '«', '»'];

impl Search<'_, '_> {
    /// Refuses a value with such a text.
    pub(super) fn check_leaks(&self, span: &Range<usize>, nodes: &[Node]) -> Result<(), ParseError> {
        let bytes = self.reply[span.clone()].as_bytes();
        // A straight quote inside a string is `'`, or is escaped. Any other that may end a text has one of these bytes.
        let has_signs = memchr::memchr3(b'<', b'\'', b'\\', bytes).is_some()
            || memchr::memchr3(0x80, 0x82, 0xbb, bytes).is_some();
        if !has_signs || self.shape.is_open() {
            return Ok(());
        }
        let is_text = |node: &&Node| node.tag == Tag::String || (node.tag == Tag::Key && !node.fits);
        let mut texts = nodes.iter().filter(is_text).map(|node| self.text.of(*node));
        let leak = texts.find_map(|text| {
            text.bytes().any(|byte| matches!(byte, b'<' | b'\'' | b'"' | 0x80 | 0x82 | 0xbb)).then_some(())?;
            self.markup(text).or_else(|| self.next_member(text)).or_else(|| next_string(text))
        });
        leak.map_or(Ok(()), |leak| {
            Err(ParseError::new(ParseErrorKind::Ambiguous, "only text", error::quote(leak)))
        })
    }

    /// The markup of a call, or a token of the model.
    fn markup<'t>(&self, text: &'t str) -> Option<&'t str> {
        let (before, markup) = text.split_at(text.find('<')?);
        let (tag, after) = markup.split_once('>')?;
        let is_token = tag.starts_with("<|") && tag.ends_with('|') && (after.is_empty() || before.is_empty());
        let is_slot = |name| matches!(name, "parameter" | "arg_value") || self.is_field(name);
        let ends_text = after.trim_start().chars().next().is_none_or(|next| next == '<');
        let slot = tag.strip_prefix("</").filter(|_| ends_text).or(parameter_at(markup).map(|(key, ..)| key));
        (is_token || slot.is_some_and(is_slot)).then_some(markup)
    }

    /// A field's key after a quote that should have ended the text, as in `Login fails', 'note': 'since`.
    fn next_member<'t>(&self, text: &'t str) -> Option<&'t str> {
        let mut is_quoting = false;
        // After a brace, a key may be part of JSON that the text quotes.
        let mut chars = text.char_indices().take_while(|(_, char)| *char != '{');
        chars.find_map(|(at, char)| {
            let (before, rest) = text.split_at(at);
            let is_double = TWO_WAY.contains(&char) || CLOSERS.contains(&char);
            let ends_text = matches!(char, '\'' | '’') || (is_double && !is_quoting);
            is_quoting = match char {
                _ if TWO_WAY.contains(&char) => !is_quoting,
                _ => OPENERS.contains(&char) || (is_quoting && !is_double),
            };
            let gap = rest[char.len_utf8()..].strip_prefix(is_between_members).filter(|_| ends_text)?;
            let after = gap.trim_start_matches(is_between_members);
            let (key, value) = key_at(after).filter(|_| starts_quoted(after))?;
            let follows_words =
                before.ends_with(|last: char| last.is_alphanumeric() || ".!?)。！？）".contains(last));
            (follows_words && !value.trim_start().is_empty() && self.is_field(key)).then_some(rest)
        })
    }
}

fn is_between_members(char: char) -> bool {
    char.is_whitespace() || matches!(char, ',' | '，' | ']' | '}' | '{')
}

/// The end of a text whose first quote closes and whose last quote opens, as in `red”, “blue`.
fn next_string(text: &str) -> Option<&str> {
    let is_quote = |char| OPENERS.contains(&char) || CLOSERS.contains(&char);
    let (before, rest) = text.split_at(text.find(is_quote)?);
    let is_parted = rest.strip_prefix(CLOSERS)?.trim_start().starts_with([',', '，', '、', ':', '：']);
    let last = rest[rest.rfind(is_quote)?..].strip_prefix(OPENERS)?;
    let has_words = |text: &str| text.contains(char::is_alphanumeric);
    (is_parted && has_words(before) && has_words(last)).then_some(rest)
}
