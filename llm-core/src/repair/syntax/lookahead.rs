//! Whether what follows a token can continue its container. It looks a bounded way ahead, which
//! keeps the whole parse linear.

use super::Context;
use super::quotes::Quotes;
use crate::notation::{is_blank, plain};
use crate::repair::names;

const WINDOW: usize = 256;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Continues {
    No,
    /// It could, but text could look like this too.
    Maybe,
    Yes,
}

/// The length of the unquoted key that starts `text`, without the blanks after it.
#[inline]
pub fn bare_key_len(text: &str) -> usize {
    let simple =
        text.bytes().take(WINDOW).take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    if text.as_bytes().get(simple) == Some(&b':') {
        return simple;
    }
    let window = window(text);
    let end = window.find(|char: char| !(char.is_alphanumeric() || " _-.$@\\".contains(char)));
    if window.starts_with('.') { 0 } else { window[..end.unwrap_or(window.len())].trim_end().len() }
}

/// The key that starts `text`, and what follows its colon.
#[inline]
pub fn key_at(text: &str) -> Option<(&str, &str)> {
    let (key, end) = match Quotes::at(text) {
        Some(quotes) => {
            let (at, end) = quotes.find_closer(window(text), quotes.opener.len())?;
            (&text[quotes.opener.len()..at], end)
        }
        None => Some(bare_key_len(text)).filter(|len| *len > 0).map(|len| (&text[..len], len))?,
    };
    // A bare key may have lost only its opening quote.
    Some((key, text[end..].trim_start_matches([' ', '\t', '"']).strip_prefix([':', '：', '='])?))
}

#[inline]
pub fn window(text: &str) -> &str {
    &text[..text.floor_char_boundary(WINDOW)]
}

/// `after` is the text after a quote that may end a string.
pub fn continues(after: &str, context: Context<'_>) -> Continues {
    let next = skip_blanks(after);
    let spaced = next.len() < after.len();
    let Some(char) = next.chars().next() else { return Continues::Maybe };
    if let Some(len) = comment_len(window(next)) {
        // `"use "#" or "//" here"` holds no comment.
        let quotes = next[..len].matches('"').count();
        let is_comment = quotes == 0 || (spaced && quotes.is_multiple_of(2));
        return if is_comment { Continues::Yes } else { Continues::No };
    }
    match (context, char) {
        _ if spaced && next.starts_with("```") => Continues::Maybe,
        (Context::Root, _) => Continues::No,
        (_, '}' | ']' | '｝' | '］' | '】') => Continues::Yes,
        (Context::Item, ')' | '.' | '…') => Continues::Maybe,
        (_, ',' | '，' | '、' | ';' | '；') => {
            after_comma(skip_blanks(&next[char.len_utf8()..]), char, context)
        }
        (Context::Item, _) if spaced && Quotes::at(next).is_some() => Continues::Maybe,
        (Context::Member(object), _) if spaced || char == '"' => match key_at(next) {
            Some((key, _)) if names::under_key(names::record_of(object), key).is_some() => Continues::Yes,
            Some(_) if Quotes::at(next).is_some() || after[..after.len() - next.len()].contains('\n') => {
                Continues::Maybe
            }
            _ => Continues::No,
        },
        _ => Continues::No,
    }
}

/// The length of the comment that starts `text`.
pub fn comment_len(text: &str) -> Option<usize> {
    let until =
        |closer: &str, from| text[from..].find(closer).map_or(text.len(), |at| from + at + closer.len());
    match text.as_bytes() {
        [b'/', b'*', ..] => Some(until("*/", 2)),
        [b'<', b'!', b'-', b'-', ..] => Some(until("-->", 4)),
        // `#1` and `#fff` are data.
        [b'/', b'/', ..] | [b'#'] | [b'#', ..=b' ' | b'#' | b'.' | 0x80.., ..] => {
            Some(text.find(['\n', '\r']).unwrap_or(text.len()))
        }
        _ => None,
    }
}

/// The JSON closer that a character stands for.
pub fn closer(char: char) -> Option<u8> {
    match plain(char) {
        '}' => Some(b'}'),
        ']' | '】' => Some(b']'),
        ')' => Some(b')'),
        _ => None,
    }
}

/// For text such as `Row(name=…`: the length of `Row(`, and the first keyword.
pub fn call_at(text: &str) -> Option<(usize, &str)> {
    let name = text.bytes().take(80).take_while(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte));
    let name = name.count();
    let arguments = text[name..].strip_prefix('(')?.trim_start();
    let (keyword, rest) = arguments.split_at(bare_key_len(arguments));
    (!keyword.is_empty() && rest.trim_start().starts_with('=')).then_some((name + 1, keyword))
}

fn after_comma(next: &str, comma: char, context: Context<'_>) -> Continues {
    let is_quoted = Quotes::at(next).is_some();
    let Some(char) = next.chars().next() else { return Continues::Maybe };
    match context {
        _ if closer(char).is_some() || comment_len(window(next)).is_some() => Continues::Yes,
        Context::Member(object) => match key_at(next) {
            Some((key, _)) if is_quoted || names::under_key(names::record_of(object), key).is_some() => {
                Continues::Yes
            }
            Some(_) => Continues::Maybe,
            // A key that is cut off or very long, or something that the grammar will refuse.
            None if is_quoted || !char.is_alphanumeric() || bare_key_len(next) == next.len() => {
                Continues::Maybe
            }
            None => Continues::No,
        },
        _ if is_quoted => Continues::Yes,
        _ if comma == ',' || !char.is_alphabetic() => Continues::Maybe,
        _ => Continues::No,
    }
}

fn skip_blanks(text: &str) -> &str {
    let mut text = text.trim_start_matches(is_blank);
    while let Some(rest) = text.strip_prefix("\\n") {
        text = rest.trim_start_matches(is_blank);
    }
    text
}
