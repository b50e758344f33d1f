//! Matches keys and labels. They match whole, ignoring case and separators.

use crate::shape::{Enum, Field, Kind, Shape, Variant};

/// No name is longer, so a longer text is not worth folding.
const MAX_NAME: usize = 256;

pub fn is_invisible(char: char) -> bool {
    matches!(char, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

pub fn is_blank(char: char) -> bool {
    char.is_whitespace() || is_invisible(char)
}

/// The ASCII twin of a full-width character.
pub fn narrow(char: char) -> char {
    match char {
        '！'..='～' => char::from_u32(u32::from(char) - 0xfee0).unwrap_or(char),
        _ => char,
    }
}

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
    let (mut folded, mut separator) = (String::with_capacity(text.len()), None);
    for char in text.chars().filter(|char| !is_invisible(*char) && *char != '\\').map(narrow) {
        if char.is_whitespace() || matches!(char, '_' | '-' | '.' | '‐' | '‑' | '–') {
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
            let own = field(&record.fields, key).map(|at| &record.fields[at].shape);
            let dotted = || {
                key.split_once('.').and_then(|(outer, inner)| {
                    search(&record.fields[field(&record.fields, outer)?].shape, inner, depth + 1)
                })
            };
            own.or_else(|| record.flattened.iter().find_map(inside))
                .or_else(|| if depth < 8 { dotted() } else { None })
        }
        Kind::Enum(choice) => {
            choice.own_keys().any(|own| same(key, own)).then_some(Shape::any()).or_else(|| {
                let external =
                    variant(choice, key).filter(|_| choice.tagging() == crate::shape::Tagging::External);
                let payload = external.map(|variant| variant.payload.as_ref().unwrap_or(Shape::any()));
                payload.or_else(|| {
                    choice.variants.iter().filter_map(|variant| variant.payload.as_ref()).find_map(inside)
                })
            })
        }
        _ => None,
    }
}

/// The shape of one record of the answer: the shape itself, or that of its items.
pub fn record_of(shape: &Shape) -> &Shape {
    match &shape.core().kind {
        Kind::List { item, .. } => item,
        _ => shape,
    }
}
