//! Checks a value against the constraints of its shape.

use crate::notation::Digits;
use crate::shape::{Kind, Limit, Number, Rules, Shape};
use crate::tape::{Node, Tag, Text};
use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub enum Violation<'s> {
    Range,
    Length(usize),
    Pattern(&'s str),
}

/// `node` is already of the right type, and a container counts distinct items.
#[inline]
pub fn violations(
    shape: &Shape,
    rules: &Rules,
    node: Node,
    text: &Text<'_>,
    mut found: impl FnMut(Violation<'_>),
) {
    let limits = &rules.limits;
    let content = text.of(node);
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
        }
        Kind::List { .. } | Kind::Map { .. } if !length(node.head as usize) => {
            found(Violation::Length(node.head as usize))
        }
        _ => {}
    }
}

/// Whether an integer is within whole bounds. `None` if a bound has a fraction.
#[inline]
pub fn is_in_range(rules: &Rules, whole: i128) -> Option<bool> {
    let within = |limit: Option<Limit>, side| match limit {
        None => Some(true),
        Some(Limit { value: Number::Integer(bound), exclusive }) => {
            Some(whole.cmp(&bound) == side || (whole == bound && !exclusive))
        }
        Some(_) => None,
    };
    Some(within(rules.limits.min, Ordering::Greater)? && within(rules.limits.max, Ordering::Less)?)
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
