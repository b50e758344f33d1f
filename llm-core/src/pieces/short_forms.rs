//! Words that a text defines to stand for a name, as in `Acme Ltd (the "Seller")` or `北风公司（以下简称“甲方”）`.
//!
//! A piece from the middle of such a text has only the short form, which is then no further item of a list of names.

use super::names::mentions;

/// How far before a short form its bracket opens, and how far before that its name starts.
const NEAR_BYTES: usize = 200;

fn quoted<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = usize> {
    mentions(text, name).filter(move |at| {
        let after = text[at + name.len()..].trim_start_matches([',', '.']);
        text[..*at].ends_with(['"', '“', '‘', '「', '„', '«'])
            && after.starts_with(['"', '”', '’', '」', '“', '»'])
    })
}

fn just_before(text: &str, at: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(NEAR_BYTES))..at]
}

/// The words before the brackets in which the text first has a name in quotes.
pub fn definition<'t>(text: &'t str, name: &'t str) -> Option<&'t str> {
    quoted(text, name).find_map(|at| {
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
pub fn is_stand_in(text: &str, name: &str, all: &[&str]) -> bool {
    let has = |words: &str| mentions(&words.to_lowercase(), &name.to_lowercase()).next().is_some();
    // `Acme` is a name of `Acme Ltd`, and will do unless the list has the longer one.
    let adds_nothing =
        |before| !has(before) || all.iter().any(|other| other.len() > name.len() && has(other));
    // A list that has only such words is a list of them.
    definition(text, name).is_some_and(adds_nothing)
        && all.iter().any(|other| quoted(text, other).next().is_none())
}
