//! Matches keys and labels. They match whole, ignoring case and separators.

use crate::notation::{is_blank, is_invisible, plain};
use crate::shape::{Enum, Field, Kind, Shape, Tagging, Variant};
use unicode_normalization::UnicodeNormalization;

/// No name is longer, so a longer text is not worth folding.
const MAX_NAME: usize = 256;

/// Lower case, without decoration around it or separators inside it. Symbols stay, so `C++` is not
/// `C` and `A-` is not `A`; so does whatever stands between two digits, so `1.5` is not `15`.
pub fn fold(text: &str) -> String {
    if text.len() > MAX_NAME {
        return text[..text.floor_char_boundary(MAX_NAME)].into();
    }
    let decoration = |char| is_blank(char) || "*_`\"'“”‘’「」\\".contains(char);
    let text = text
        .trim_start_matches(decoration)
        .trim_end_matches(|char| decoration(char) || ".。!！:：".contains(char));
    let composed = (!text.is_ascii()).then(|| text.nfc().collect::<String>());
    let text = composed.as_deref().unwrap_or(text);
    let mut folded = String::with_capacity(text.len());
    let mut separator = None;
    for char in text.chars().filter(|char| !is_invisible(*char) && *char != '\\').map(plain) {
        if char.is_whitespace() || matches!(char, '_' | '-' | '.') {
            separator = Some(char).filter(|char| !char.is_whitespace()).or(separator).or(Some('_'));
            continue;
        }
        let between_digits = char.is_ascii_digit() && folded.ends_with(|last: char| last.is_ascii_digit());
        let leads = folded.is_empty();
        folded.extend(separator.take().filter(|_| between_digits || leads));
        folded.extend(char.to_lowercase());
    }
    folded.extend(separator);
    folded
}

/// The position of the only item that has `text` among its names, exactly if any does.
fn find<'n, N: Iterator<Item = &'n str>>(
    items: impl Iterator<Item = N> + Clone,
    text: &str,
) -> Option<usize> {
    if let Some(exact) = items.clone().position(|mut names| names.any(|name| name == text)) {
        return Some(exact);
    }
    let folded = Some(fold(text)).filter(|folded| !folded.is_empty() && text.len() <= MAX_NAME)?;
    let mut matches =
        items.enumerate().filter_map(|(at, mut names)| names.any(|name| fold(name) == folded).then_some(at));
    matches.next().filter(|_| matches.next().is_none())
}

pub fn field(fields: &[Field], key: &str) -> Option<usize> {
    find(fields.iter().map(Field::names), key)
}

pub fn variant<'s>(choice: &'s Enum, label: &str) -> Option<&'s Variant> {
    choice.tagged().nth(find(choice.tagged().map(Variant::names), label)?)
}

/// The variant that a label names, if the shape is an enum.
pub fn variant_of<'s>(shape: &'s Shape, label: &str) -> Option<&'s Variant> {
    if let Kind::Enum(choice) = &shape.core().kind { variant(choice, label) } else { None }
}

/// Whether a key is one that holds the arguments of a tool call.
pub fn is_arguments(key: &str) -> bool {
    is_one_of(key, "arguments parameters args params input")
}

pub fn same(text: &str, name: &str) -> bool {
    text == name || fold(text) == fold(name)
}

/// The shape of the value under `key`, if an object of this shape can have that key by name.
pub fn under_key<'s>(shape: &'s Shape, key: &str) -> Option<&'s Shape> {
    search(shape, key, 0)
}

fn search<'s>(shape: &'s Shape, key: &str, depth: usize) -> Option<&'s Shape> {
    // An untagged enum can hold itself with no key between.
    let inside = |part| if depth < 8 { search(part, key, depth + 1) } else { None };
    match &shape.core().kind {
        Kind::Struct(record) => {
            let own = |key| Some(&record.fields[field(&record.fields, key)?].shape);
            let dotted = || {
                key.split_once('.')
                    .filter(|_| depth < 8)
                    .and_then(|(outer, inner)| search(own(outer)?, inner, depth + 1))
            };
            own(key).or_else(|| record.flattened.iter().find_map(inside)).or_else(dotted)
        }
        Kind::Enum(choice) if choice.own_keys().any(|own| same(key, own)) => Some(Shape::any()),
        Kind::Enum(choice) => match variant(choice, key).filter(|_| choice.tagging() == Tagging::External) {
            Some(variant) => Some(variant.payload.as_ref().unwrap_or(Shape::any())),
            None => choice.variants.iter().filter_map(|variant| variant.payload.as_ref()).find_map(inside),
        },
        _ => None,
    }
}

/// The shape of one record of the answer: the shape itself, or that of its items.
pub fn record_of(shape: &Shape) -> &Shape {
    if let Kind::List { item, .. } = &shape.core().kind { item } else { shape }
}

/// Whether a key is in a list of folded words.
pub fn is_one_of(key: &str, words: &str) -> bool {
    let key = fold(key);
    words.split(' ').any(|word| word == key)
}

/// The shape and all that it holds, at any depth.
pub fn parts(shape: &Shape) -> Vec<&Shape> {
    let mut parts = Vec::new();
    let mut waiting = vec![shape];
    let mut seen = std::collections::HashSet::new();
    while let Some(part) = waiting.pop() {
        match &part.kind {
            // By name, since a recursive type that is made at run time has a new definition at each level.
            Kind::Named(named) => waiting.extend(seen.insert(named.id).then(|| named.definition())),
            Kind::Option(inner) => waiting.push(inner),
            Kind::List { item: inner, .. } | Kind::Map { value: inner, .. } => waiting.push(inner),
            Kind::Struct(own) => waiting.extend(own.fields.iter().map(|f| &f.shape).chain(&own.flattened)),
            Kind::Enum(own) => waiting.extend(own.variants.iter().filter_map(|v| v.payload.as_ref())),
            _ => continue,
        }
        parts.extend((!matches!(part.kind, Kind::Named(_) | Kind::Option(_))).then_some(part));
    }
    parts
}

/// The field whose name is exactly `key`, in one record of the answer.
pub fn exact_field<'s>(shape: &'s Shape, key: &str) -> Option<&'s Field> {
    let Kind::Struct(record) = &record_of(shape).core().kind else { return None };
    record.fields.iter().find(|field| field.name == key)
}
