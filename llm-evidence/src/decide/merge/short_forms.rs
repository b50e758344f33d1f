//! Words that a text defines to stand for a name, as in `Acme Ltd (the "Seller")` or `北风公司（以下简称“甲方”）`.
//!
//! A piece from the middle of such a text has only the short form, which is then no further item of a list of names.

use llm_core::__private::Haystack;
use std::ops::Range;

/// How far before a short form its bracket opens, and how far before that its name starts.
const NEAR_BYTES: usize = 200;

/// Where a text has a name in quotes.
fn quoted(haystack: &Haystack, name: &str) -> Vec<usize> {
    let text = haystack.text();
    let is_quoted = |place: &&Range<usize>| {
        let after = text[place.end..].trim_start_matches([',', '.']);
        text[..place.start].ends_with(['"', '“', '‘', '「', '„', '«'])
            && after.starts_with(['"', '”', '’', '」', '“', '»'])
    };
    haystack.find_texts(&[name])[0].iter().filter(is_quoted).map(|place| place.start).collect()
}

fn just_before(text: &str, at: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(NEAR_BYTES))..at]
}

/// The words before the brackets in which the text first has a name in quotes.
pub fn definition<'t>(haystack: &'t Haystack, name: &str) -> Option<&'t str> {
    let text = haystack.text();
    quoted(haystack, name).into_iter().find_map(|at| {
        let before = just_before(text, at);
        let mut depth = 0;
        let (bracket, _) = before.char_indices().rfind(|(_, char)| {
            depth += i32::from(")）".contains(*char)) - i32::from("(（".contains(*char));
            depth < 0
        })?;
        Some(just_before(text, at - before.len() + bracket))
    })
}

/// Whether one of a list's names only stands for a name, and is none itself.
pub fn is_stand_in(text: &Haystack, name: &str, all: &[&str]) -> bool {
    let has = |words: &str| !Haystack::new(words).find_texts(&[name])[0].is_empty();
    // `Acme` is a name of `Acme Ltd`, and will do unless the list has the longer one.
    let adds_nothing =
        |before| !has(before) || all.iter().any(|other| other.len() > name.len() && has(other));
    // A list that has only such words is a list of them.
    definition(text, name).is_some_and(adds_nothing) && all.iter().any(|other| quoted(text, other).is_empty())
}
