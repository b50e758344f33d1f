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
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return text.to_ascii_lowercase();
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
    if text.len() > MAX_NAME || (!text.starts_with(char::is_alphanumeric) && fold(text).is_empty()) {
        return None;
    }
    let mut matches =
        items.enumerate().filter_map(|(at, mut names)| names.any(|name| same(text, name)).then_some(at));
    matches.next().filter(|_| matches.next().is_none())
}

pub fn field(fields: &[Field], key: &str) -> Option<usize> {
    let is_plain = fields.iter().all(|field| field.aliases.is_empty());
    match is_plain {
        true => find(fields.iter().map(|field| std::iter::once(&*field.name)), key),
        false => find(fields.iter().map(Field::names), key),
    }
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

/// Whether two names are equal once they are folded.
pub fn same(text: &str, name: &str) -> bool {
    same_letters(text.as_bytes(), name.as_bytes()).unwrap_or_else(|| text == name || fold(text) == fold(name))
}

/// Settles [`same`] without allocating, as far as both names are ASCII letters with separators between them.
#[inline]
fn same_letters(mut left: &[u8], mut right: &[u8]) -> Option<bool> {
    let mut has_started = false;
    loop {
        match (left, right) {
            ([], []) => return Some(true),
            ([l, ls @ ..], [r, rs @ ..]) if l.is_ascii_alphabetic() && r.is_ascii_alphabetic() => {
                if !l.eq_ignore_ascii_case(r) {
                    return Some(false);
                }
                left = ls;
                right = rs;
                has_started = true;
            }
            ([b'_' | b'-' | b' ', b'A'..=b'Z' | b'a'..=b'z', ..], _) if has_started => left = &left[1..],
            (_, [b'_' | b'-' | b' ', b'A'..=b'Z' | b'a'..=b'z', ..]) if has_started => right = &right[1..],
            ([], [letter, ..]) | ([letter, ..], []) if letter.is_ascii_alphabetic() => return Some(false),
            _ => return None,
        }
    }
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
    words.contains(&key) && words.as_bytes().split(|byte| *byte == b' ').any(|word| word == key.as_bytes())
}

/// The lists, maps, structs and enums among the shape and all that it holds, at any depth.
pub fn parts(shape: &Shape) -> Vec<&Shape> {
    let mut parts = Vec::with_capacity(16);
    add_part(&mut parts, shape);
    let mut next = 0;
    while let Some(&part) = parts.get(next) {
        let mut add = |inner| add_part(&mut parts, inner);
        match &part.kind {
            Kind::Named(named) => add(named.definition()),
            Kind::List { item: inner, .. } | Kind::Map { value: inner, .. } => add(inner),
            Kind::Struct(own) => {
                own.fields.iter().for_each(|field| add(&field.shape));
                own.flattened.iter().for_each(add);
            }
            Kind::Enum(own) => own.variants.iter().flat_map(|variant| &variant.payload).for_each(add),
            _ => {}
        }
        next += 1;
    }
    parts.retain(|part| !matches!(part.kind, Kind::Named(_)));
    parts
}

#[inline]
fn add_part<'s>(parts: &mut Vec<&'s Shape>, shape: &'s Shape) {
    match &shape.kind {
        Kind::Option(inner) => add_part(parts, inner),
        // By name, since a recursive type that is made at run time has a new definition at each level.
        Kind::Named(new) => {
            let is_same = |part: &&Shape| matches!(&part.kind, Kind::Named(old) if old.id == new.id);
            if !parts.iter().any(is_same) {
                parts.push(shape);
            }
        }
        Kind::List { .. } | Kind::Map { .. } | Kind::Struct(_) | Kind::Enum(_) => parts.push(shape),
        _ => {}
    }
}

/// The field whose name is exactly `key`, in one record of the answer.
pub fn exact_field<'s>(shape: &'s Shape, key: &str) -> Option<&'s Field> {
    let Kind::Struct(record) = &record_of(shape).core().kind else { return None };
    record.fields.iter().find(|field| field.name == key)
}
