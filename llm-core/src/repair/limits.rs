//! Checks a value against the constraints of its shape.

use crate::notation::Digits;
use crate::shape::{Kind, Limit, Number, Rules, Shape};
use crate::tape::{Node, Tag, Text};
use std::cmp::Ordering;
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Violation<'s> {
    Range,
    Length(usize),
    Pattern(&'s str),
    NotInSource,
}

/// `node` is already of the right type, and a container counts distinct items.
#[inline]
pub fn violations(
    shape: &Shape,
    rules: &Rules,
    node: Node,
    text: &Text<'_>,
    source: Option<&str>,
    mut found: impl FnMut(Violation<'_>),
) {
    let (limits, content) = (&rules.limits, text.of(node));
    let length = |length: usize| {
        limits.min_length.is_none_or(|min| length >= min) && limits.max_length.is_none_or(|max| length <= max)
    };
    match shape.kind {
        Kind::Integer { .. } | Kind::Float { .. } | Kind::Decimal => {
            let within = |limit: Option<Limit>, side| {
                limit.is_none_or(|limit| match compare(&shape.kind, content, limit.value) {
                    Some(Ordering::Equal) => !limit.exclusive,
                    order => order == Some(side),
                })
            };
            if !(within(limits.min, Ordering::Greater) && within(limits.max, Ordering::Less)) {
                found(Violation::Range);
            }
        }
        Kind::String if node.tag == Tag::String => {
            // A character takes one to four bytes, which mostly settles it without counting.
            let surely_fits = length(content.len()) && length(content.len().div_ceil(4));
            if !surely_fits && !length(content.chars().count()) {
                found(Violation::Length(content.chars().count()));
            }
            for (_, pattern) in
                rules.regexes.iter().zip(&limits.patterns).filter(|(regex, _)| !regex.is_match(content))
            {
                found(Violation::Pattern(pattern));
            }
            if limits.verbatim && source.is_some_and(|source| !occurs(content, source)) {
                found(Violation::NotInSource);
            }
        }
        Kind::List { .. } | Kind::Map { .. } if !length(node.head as usize) => {
            found(Violation::Length(node.head as usize))
        }
        _ => {}
    }
}

#[inline]
fn compare(kind: &Kind, number: &str, bound: Number) -> Option<Ordering> {
    match (kind, bound) {
        (Kind::Float { .. }, _) => number.parse::<f64>().ok()?.partial_cmp(&bound.as_f64()),
        (_, Number::Integer(bound)) if let Ok(whole) = number.parse::<i64>() => {
            Some(i128::from(whole).cmp(&bound))
        }
        _ => Some(Digits::of(number)?.compare(&Digits::of(&bound.to_string())?)),
    }
}

#[doc(hidden)]
pub fn occurs(quote: &str, source: &str) -> bool {
    quote.trim().is_empty() || occurrences(quote, source).next().is_some()
}

/// The input's own spelling of `verbatim` text that it holds only in another case, and in only one.
pub fn respelled<'s>(shape: &Shape, quote: &str, source: Option<&'s str>) -> Option<&'s str> {
    let source = source.filter(|source| {
        shape.rules.as_ref().is_some_and(|rules| rules.limits.verbatim) && !occurs(quote, source)
    })?;
    let (quote, lower) = (quote.to_ascii_lowercase(), source.to_ascii_lowercase());
    let mut spellings = occurrences(&quote, &lower).map(|span| &source[span]);
    spellings.next().filter(|first| spellings.all(|other| other == *first))
}

/// Where `quote` is in `source`, however its lines are wrapped, and not as part of a longer word or number.
fn occurrences(quote: &str, source: &str) -> impl Iterator<Item = Range<usize>> {
    let joined = |left: Option<char>, right: Option<char>| {
        left.zip(right).is_some_and(|(left, right)| {
            (left.is_ascii_digit() && right.is_ascii_digit())
                || (left.is_ascii_alphabetic() && right.is_ascii_alphabetic())
        })
    };
    let mut words = quote.split_whitespace();
    let starts = words.next().into_iter().flat_map(|first| source.match_indices(first));
    starts.filter_map(move |(start, first)| {
        let rest = words.clone().try_fold(&source[start + first.len()..], |rest, word| {
            rest.strip_prefix(char::is_whitespace)?.trim_start().strip_prefix(word)
        })?;
        let is_part = joined(source[..start].chars().next_back(), first.chars().next())
            || joined(quote.trim_end().chars().next_back(), rest.chars().next());
        (!is_part).then(|| start..source.len() - rest.len())
    })
}
