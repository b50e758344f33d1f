//! The words of faults and repairs.

use crate::repair::error::{clip, quote};
use crate::repair::limits::Violation;
use crate::repair::repairs::Excerpt;
use crate::shape::{Enum, Kind, Limits, Shape, Tagging, Temporal};
use crate::tape::{Tag, Text, Value};
use std::borrow::Cow;

const MAX_NAMES: usize = 30;

pub fn expected(shape: &Shape) -> String {
    let shape = shape.resolved();
    match &shape.kind {
        _ if shape.is_never() => "no such key".into(),
        Kind::Any | Kind::Named(_) => "a JSON value".into(),
        Kind::Null => "null".into(),
        Kind::Bool => "true or false".into(),
        Kind::Integer { .. } => "an integer".into(),
        Kind::Float { .. } | Kind::Decimal => "a number".into(),
        Kind::String => shape.temporal().map_or("a string", Temporal::layout).into(),
        Kind::Option(_) => format!("{} or null", expected(shape.core())),
        Kind::List { .. } => "a list".into(),
        Kind::Tuple(items) => format!("a list of {} items", items.len()),
        Kind::Map { .. } => "an object".into(),
        Kind::Struct(record) if record.fields.is_empty() => "an object".into(),
        Kind::Struct(record) => {
            format!("an object with {}", names(record.fields.iter().map(|field| &*field.name)))
        }
        Kind::Enum(choice) => match choice.tagging() {
            _ if choice.is_labels() => labels(choice),
            Tagging::Internal(tag) | Tagging::Adjacent(tag, _) => {
                format!("an object whose {} is {}", quote(tag), labels(choice))
            }
            Tagging::External => format!("{}, as the only key of an object if it has data", labels(choice)),
            Tagging::Untagged => {
                let is_nested = |payload: &&Shape| matches!(payload.core().kind, Kind::Enum(_));
                let payloads = choice.variants.iter().filter_map(|variant| variant.payload.as_ref());
                let kinds = payloads
                    .map(|payload| if is_nested(&payload) { "a variant".into() } else { expected(payload) });
                kinds.collect::<Vec<_>>().join(", or ")
            }
        },
    }
}

pub fn labels(choice: &Enum) -> String {
    format!("one of {}", names(choice.tagged().map(|variant| &*variant.name)))
}

fn names<'n>(names: impl Iterator<Item = &'n str>) -> String {
    let shown = |(at, name)| if at < MAX_NAMES { quote(name) } else { "…".into() };
    names.take(MAX_NAMES + 1).enumerate().map(shown).collect::<Vec<_>>().join(", ")
}

/// What a validator wants.
pub fn valid(shape: &Shape) -> String {
    let format = shape.rules.as_ref().and_then(|rules| rules.limits.format);
    // An instant has an example only if it needs the name of a zone, which the layout does not show.
    if let Some(temporal) =
        shape.temporal().filter(|kind| *kind != Temporal::Instant || shape.examples.is_empty())
    {
        return temporal.layout().into();
    }
    let example = shape.examples.first().map(|example| format!(" such as {example}"));
    format!("a valid {}{}", format.unwrap_or("value"), example.unwrap_or_default())
}

pub fn violation(shape: &Shape, limits: &Limits, violation: Violation<'_>, text: &str) -> (String, String) {
    match violation {
        Violation::Range => (
            format!("{} ({})", expected(shape), limits.range_in_words().unwrap_or_default()),
            clip(text, 60).into(),
        ),
        Violation::Length(length) => {
            (limits.length_in_words(shape.unit()).unwrap_or_default(), length.to_string())
        }
        Violation::Pattern(pattern) => (format!("a string matching {pattern}"), quote(text)),
    }
}

pub fn found(value: Value<'_>, text: &Text<'_>) -> String {
    match value.tag() {
        Tag::String | Tag::Key => quote(text.of(value.node)),
        Tag::Number | Tag::Word => clip(text.of(value.node), 60).into(),
        Tag::List => format!("a list of {}", value.count()),
        Tag::Object if value.count() == 0 => "an empty object".into(),
        Tag::Object => {
            let keys: Vec<String> = value.members().take(5).map(|(key, _)| quote(text.of(key))).collect();
            let more = if value.count() > keys.len() { ", …" } else { "" };
            format!("an object with {}{more}", keys.join(", "))
        }
        _ => sketch(value, text).into(),
    }
}

/// A value as JSON, without what is nested in it.
pub fn sketch<'t>(value: Value<'_>, text: &'t Text<'_>) -> Cow<'t, str> {
    let content = text.of(value.node);
    match value.tag() {
        Tag::Null => "null".into(),
        Tag::True => "true".into(),
        Tag::False => "false".into(),
        Tag::Number | Tag::Word => content.into(),
        Tag::String | Tag::Key => serde_json::Value::from(clip(content, 120)).to_string().into(),
        Tag::List => "[…]".into(),
        Tag::Object if value.count() == 0 => "{}".into(),
        Tag::Object => format!("{{{}: …}}", quote(text.of(Value::first(value.children).node))).into(),
    }
}

/// Likewise for the record of a repair. Only a container takes work, and is written to `outline`.
#[inline]
pub fn excerpt<'t>(value: Value<'_>, text: &'t Text<'_>, outline: &'t mut String) -> Excerpt<'t> {
    match value.tag() {
        Tag::String | Tag::Key => Excerpt::Quoted(text.of(value.node)),
        _ => match sketch(value, text) {
            Cow::Borrowed(plain) => Excerpt::Plain(plain),
            Cow::Owned(written) => {
                *outline = written;
                Excerpt::Plain(outline)
            }
        },
    }
}
