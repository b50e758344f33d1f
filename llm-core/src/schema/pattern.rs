//! Rewrites a regex with only the syntax that every provider reads.
//!
//! This matters most for llama.cpp, where `\w` drops the grammar and crashes Ollama's runner.

use crate::shape::Limits;
use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};

const MAX_RANGES: usize = 16;
const MAX_REPETITION: u32 = 100;

/// `None` if the pattern cannot be said so, or does not span the whole text as a grammar needs.
pub fn portable(pattern: &str) -> Option<String> {
    let hir = regex_syntax::parse(&Limits::rust_pattern(pattern)).ok()?;
    let HirKind::Concat(parts) = hir.kind() else { return None };
    let body = parts.strip_prefix(&[Hir::look(Look::Start)])?.strip_suffix(&[Hir::look(Look::End)])?;
    let body: String = body.iter().map(write).collect::<Option<_>>()?;
    (!body.is_empty()).then(|| format!("^{body}$"))
}

fn write(hir: &Hir) -> Option<String> {
    match hir.kind() {
        HirKind::Literal(literal) => str::from_utf8(&literal.0).ok()?.chars().map(single).collect(),
        HirKind::Class(Class::Unicode(class)) if class.ranges().len() <= MAX_RANGES => {
            let ranges: Option<String> =
                class.iter().map(|range| self::range(range.start(), range.end())).collect();
            Some(format!("[{}]", ranges?))
        }
        HirKind::Capture(group) => write(&group.sub),
        HirKind::Concat(parts) => parts.iter().map(write).collect(),
        HirKind::Alternation(choices) => {
            Some(format!("({})", choices.iter().map(write).collect::<Option<Vec<_>>>()?.join("|")))
        }
        HirKind::Repetition(repetition) => repeat(repetition),
        _ => None,
    }
}

fn repeat(Repetition { min, max, sub, .. }: &Repetition) -> Option<String> {
    // A grammar recurses without end on a repeat of something that can be empty.
    if max.unwrap_or(*min) > MAX_REPETITION || sub.properties().minimum_len() == Some(0) {
        return None;
    }
    let count = match (min, max) {
        (0, None) => "*".into(),
        (1, None) => "+".into(),
        (0, Some(1)) => "?".into(),
        (min, None) => format!("{{{min},}}"),
        (min, Some(max)) if min == max => format!("{{{min}}}"),
        (min, Some(max)) => format!("{{{min},{max}}}"),
    };
    let text = write(sub)?;
    Some(if matches!(sub.kind(), HirKind::Class(_) | HirKind::Alternation(_)) {
        text + &count
    } else {
        format!("({text}){count}")
    })
}

fn single(char: char) -> Option<String> {
    if char.is_ascii_alphanumeric() || "@_ :,".contains(char) {
        Some(char.into())
    } else {
        Some(format!("[{}]", range(char, char)?))
    }
}

fn range(start: char, end: char) -> Option<String> {
    // A grammar would let the model write these raw, which is not JSON.
    if start < ' ' || end > '\u{ffff}' || ['"', '\\'].iter().any(|char| (start..=end).contains(char)) {
        return None;
    }
    let escaped =
        |char: char| if "-[]^".contains(char) { format!("\\x{:02X}", u32::from(char)) } else { char.into() };
    Some(if start == end { escaped(start) } else { format!("{}-{}", escaped(start), escaped(end)) })
}
