//! Signs in the text around a value that the value is not all there.

use super::candidate::Candidate;
use super::prose::{near_end, near_start, outside};
use crate::notation::is_blank;
use crate::repair::ParseErrorKind::Truncated;
use crate::repair::elision::{self, Phrase, phrase};
use crate::repair::syntax::{Hint, classify, key_at, starts_quoted};
use crate::repair::{ParseError, error, names};
use crate::shape::{Kind, Shape};
use crate::tape::{Node, Tag};

/// A number after one of these words names a thing, and counts nothing.
const NAMES: &str =
    "page pages p order invoice receipt table section chapter step ticket no number id line version";
/// A number before one of these words counts something other than items.
const UNITS: &str = "page pages email emails message messages document documents file files field fields \
    column columns day days hour hours week weeks month months year years";

/// The error for a value, if the text around it has more of its data or says that there is more.
pub fn around(shape: &Shape, reply: &str, value: &Candidate) -> Option<ParseError> {
    let Candidate { span, outcome, is_record, keywords, .. } = value;
    let nodes = &outcome.as_ref().ok()?.nodes;
    let before = near_end(&reply[..span.start]);
    let after = near_start(&reply[span.end..]);
    if keywords.before
        && let Some(lead) = announces_part(shape, before, &reply[span.clone()], nodes)
    {
        return Some(ParseError::new(Truncated, "every item written out", error::quote(lead)));
    }
    let ends_item =
        |head: &str| head.trim_end().ends_with(|last: char| "}]\"".contains(last) || last.is_numeric());
    if nodes.first()?.tag == Tag::List && before.trim_end().strip_suffix(',').is_some_and(ends_item) {
        return Some(outside(before));
    }
    let rest = after.trim_start_matches(|char| is_blank(char) || "}]".contains(char)).trim_end();
    let rest = Some(rest).filter(|rest| !matches!(*rest, "" | "```"))?;
    let can_grow = |node: &Node| node.tag == Tag::List || (node.tag == Tag::Object && shape.is_open());
    let item = rest.strip_prefix([',', '，']).map(str::trim_start);
    let says_more = keywords.after && elision::AFTER_ANSWER.is_in(rest) && nodes.iter().any(can_grow);
    if says_more || (*is_record && item == Some("")) {
        return Some(ParseError::new(Truncated, "every item written out", error::quote(rest)));
    }
    let next = item.unwrap_or(rest);
    let is_key = |(key, _)| starts_quoted(next) || names::exact_field(shape, key).is_some();
    let is_member = !next.starts_with('`') && key_at(next).is_some_and(is_key);
    let is_text = rest.len() > 2 && rest.starts_with('"') && rest.ends_with('"');
    let is_item =
        item.is_some() && next.starts_with(|char: char| "\"'[{-".contains(char) || char.is_numeric());
    (is_member || is_item || is_text || classify(rest) != Tag::Word).then(|| outside(rest))
}

/// The sentence before a list, if it offers only a part of the list, as "Here is the first of 40 rows:" does.
fn announces_part<'t>(shape: &Shape, before: &'t str, answer: &str, nodes: &[Node]) -> Option<&'t str> {
    let lead = before.trim_ascii_end();
    let lead = lead.strip_suffix("```json").or(lead.strip_suffix("```")).unwrap_or(lead).trim_ascii_end();
    let lead = &lead[memchr::memrchr2(b'\n', b'>', lead.as_bytes()).map_or(0, |at| at + 1)..];
    let is_table = |pair: &[Node]| pair[0].tag == Tag::List && pair[1].tag == Tag::Object;
    let has_rows = || Hint::guess(shape).is_list() || nodes.windows(2).any(is_table);
    let is_beyond = |count: &str| {
        let longest = nodes.iter().filter(|node| node.tag == Tag::List).map(|list| list.head).max();
        count.replace(',', "").parse().ok() > longest
            && !answer.split(|char: char| !char.is_ascii_digit()).any(|number| number == count)
    };
    let has_map = || names::parts(shape).iter().any(|part| matches!(part.kind, Kind::Map { .. }));
    let is_part = match elision::BEFORE_ANSWER.is_in(lead) {
        true => has_rows() || has_map(),
        false => has_rows() && counts(lead).take(4).any(is_beyond),
    };
    is_part.then_some(lead)
}

/// The numbers that may count items: those with a word after them, but for years, codes and known units.
fn counts(text: &str) -> impl Iterator<Item = &str> {
    static COUNT: Phrase = phrase!(
        r"(?:\A|[ (（，]|[\p{Han}\p{Hiragana}&&[^第]])([0-9]{1,3}(?:,[0-9]{3})*|[3-9][0-9]{3}|[12][0-9]00)"
        r"(?: \p{L}|[\p{Han}&&[^年月日号页天元封]])"
    );
    COUNT.groups(text).filter_map(|count| {
        let previous = text[..count.start].split_whitespace().next_back().unwrap_or_default();
        let next = text[count.end..].split([' ', ',', '-']).find(|word| !word.is_empty()).unwrap_or_default();
        let is_excused =
            names::is_one_of(previous, NAMES) || previous.ends_with('第') || names::is_one_of(next, UNITS);
        (!is_excused).then(|| &text[count])
    })
}
