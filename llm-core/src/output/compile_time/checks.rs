//! One function a rule. Each gives the error message, or nothing.

pub use super::formulas::{one_list, plain_operand, row_operand, takes_equals};

use super::message::{Diagnostic, Message};
use super::{Class, Facts, Number};
use crate::shape::Dialect;
use std::ops::Bound::{self, Excluded, Included};

const fn unless(holds: bool, message: &str) -> Diagnostic {
    if holds { None } else { Some(Message::new(message)) }
}

pub const fn takes_range(class: Class) -> Diagnostic {
    let fits = matches!(class, Class::Unknown | Class::Integer(..) | Class::Float(_));
    unless(
        fits,
        "`range` needs a number: use `length` for text or a list, or `items(range(..))` for a list's items",
    )
}

pub const fn takes_length(class: Class) -> Diagnostic {
    let fits = matches!(class, Class::Unknown | Class::Text | Class::List | Class::Map);
    unless(fits, "`length` needs text, a list or a map: use `range` for a number")
}

pub const fn takes_pattern(class: Class) -> Diagnostic {
    let fits = matches!(class, Class::Unknown | Class::Text);
    unless(fits, "`pattern` needs text: use `items(pattern = ..)` for a list's items")
}

pub const fn takes_items(class: Class) -> Diagnostic {
    unless(
        matches!(class, Class::Unknown | Class::List),
        "`items` needs a list: put the constraint on the field itself",
    )
}

pub const fn takes_verbatim(class: Class, item: Class) -> Diagnostic {
    unless(
        !matches!(
            (class, item),
            (Class::Bool | Class::Labels, _) | (Class::List, Class::Bool | Class::Labels)
        ),
        "`verbatim` needs text, numbers or dates: a boolean or a label is always the model's judgement",
    )
}

pub const fn in_partial(has_partial: bool, class: Class, item: Class) -> Diagnostic {
    const fn has_fields(class: Class) -> bool {
        matches!(class, Class::Record(keys, parts) if !keys.is_empty() || !parts.is_empty())
    }
    unless(
        has_partial || !(has_fields(class) || has_fields(item)),
        "this type is inside a partial one: add `#[llm(partial)]` to it, or `#[llm(as = Type)]` to the field to have it only when it is whole",
    )
}

pub const fn holds(class: Class, bound: Number) -> Diagnostic {
    match (class, bound) {
        (Class::Integer(min, max), Number::Integer(whole))
            if whole < min || (whole > 0 && whole as u128 > max) =>
        {
            let message = Message::new("this bound is outside the type's range: write one from ");
            Some(
                message
                    .and(if min < 0 { "-" } else { "" })
                    .number(min.unsigned_abs())
                    .and(" to ")
                    .number(max),
            )
        }
        (Class::Integer(..), Number::Float(_)) => Some(Message::new("this bound must be a whole number")),
        (Class::Float(max), _) => unless(
            bound.as_f64().abs() <= max,
            "this bound is outside the type's range: write a finite one that the type can hold",
        ),
        _ => None,
    }
}

pub const fn ordered(bounds: (Bound<Number>, Bound<Number>)) -> Diagnostic {
    let (Included(min) | Excluded(min), Included(max) | Excluded(max)) = bounds else { return None };
    let (below, equal) = match (min, max) {
        (Number::Integer(min), Number::Integer(max)) => (min < max, min == max),
        _ => (min.as_f64() < max.as_f64(), min.as_f64() == max.as_f64()),
    };
    if equal {
        return unless(
            matches!(bounds, (Included(_), Included(_))),
            "no value lies between these bounds: use `min` and `max`",
        );
    }
    unless(below, "the minimum is above the maximum: swap them")
}

/// Whether the keys of `part` can stand beside those of `others`.
pub const fn merges(part: Class, others: Class) -> Diagnostic {
    if let Some(key) = part.shared_key(others) {
        return Some(
            Message::new("the name `")
                .and(key)
                .and("` is already taken: give one of the two another `rename`"),
        );
    }
    let is_object =
        matches!(part, Class::Unknown | Class::Map | Class::Record(..) | Class::Open | Class::Labels);
    unless(
        is_object,
        "this type has no keys to put beside the others: use a struct or a map, or give it a field of its own",
    )
}

const fn visible(facts: Facts) -> Diagnostic {
    let Some(at) = facts.opaque else { return None };
    let advice = "` holds a type that implements `LlmOutput` by hand, which cannot be checked here: describe it with `#[llm(as = Type)]`";
    Some(Message::new("`").and(at).and(advice))
}

const fn finite(facts: Facts, consequence: &str) -> Diagnostic {
    let Some(at) = facts.recursive else { return visible(facts) };
    Some(Message::new("`").and(at).and("` is recursive (or over 16 types deep), ").and(consequence))
}

const fn at_most(count: usize, max: usize, what: &str, advice: &str) -> Diagnostic {
    if count <= max {
        return None;
    }
    let message = Message::new("this type has ").number(count as u128).and(what);
    Some(message.and(", and the limit is ").number(max as u128).and(": ").and(advice))
}

const fn first(mut verdicts: &[Diagnostic]) -> Diagnostic {
    while let [None, rest @ ..] = verdicts {
        verdicts = rest;
    }
    if let [verdict, ..] = verdicts { *verdict } else { None }
}

const SPLIT: &str = "split it into several calls";

pub const fn max_depth(facts: Facts, max: usize) -> Diagnostic {
    first(&[
        finite(facts, "so it has no greatest depth: remove the recursion or `max_depth`"),
        at_most(facts.depth, max, " levels of objects", "flatten a nested type, or raise `max_depth`"),
    ])
}

pub const fn max_size(facts: Facts, max: usize) -> Diagnostic {
    let with_header = facts.size.saturating_add(96);
    first(&[
        finite(facts, "so its size cannot be bounded: remove the recursion or `max_size`"),
        at_most(
            with_header,
            max,
            " bytes of schema at most",
            "shorten descriptions, split it, or raise `max_size`",
        ),
    ])
}

pub const fn require_docs(facts: Facts) -> Diagnostic {
    let Some(at) = facts.undocumented else { return None };
    Some(Message::new("`").and(at).and("` has no description: add a doc comment"))
}

pub const fn openai(facts: Facts) -> Diagnostic {
    if facts.recursive.is_some() {
        // OpenAI counts a recursive type once, and these totals do not.
        return visible(facts);
    }
    first(&[
        visible(facts),
        at_most(facts.depth, Dialect::OPENAI_DEPTH, " levels of objects for OpenAI", "flatten a nested type"),
        at_most(facts.properties, Dialect::OPENAI_PROPERTIES, " properties for OpenAI", SPLIT),
        at_most(
            facts.labels,
            Dialect::OPENAI_LABELS,
            " enum values for OpenAI",
            "use text and `validate` instead",
        ),
    ])
}

pub const fn anthropic(facts: Facts) -> Diagnostic {
    let either = facts.optional.saturating_add(facts.unions);
    let max = Dialect::ANTHROPIC_OPTIONAL + Dialect::ANTHROPIC_UNIONS;
    first(&[
        finite(facts, "which Anthropic cannot express: use a flat list whose items name their parent"),
        at_most(facts.unions, Dialect::ANTHROPIC_UNIONS, " unions for Anthropic", SPLIT),
        at_most(either, max, " optional fields and unions for Anthropic", SPLIT),
    ])
}

pub const fn gemini(facts: Facts) -> Diagnostic {
    match facts.without_field {
        Some(Facts::CYCLE..) => {
            finite(facts, "which Gemini can express only through a named field: put the inner value in one")
        }
        _ => visible(facts),
    }
}

/// Grammars express every shape.
pub const fn local(facts: Facts) -> Diagnostic {
    visible(facts)
}
