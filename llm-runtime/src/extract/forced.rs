//! Text that a grammar forced on a model.
//!
//! Where a model is about to write a number and the grammar wants a string, the likeliest token that
//! is allowed is a quote with more punctuation after it. So `6` comes out as `""`, `"?"` or `".65"`.
//! Naming the type in the prompt does not prevent it.

use crate::{Fault, ParseError};
use llm_core::internal::path_to;
use serde_json::Value;
use std::cell::LazyCell;
use std::collections::HashSet;

/// Looks at the reply as it was written, since repair may read `""` as `None` and `".65"` as a decimal.
pub fn refuse(reply: &str, input: &str) -> Result<(), ParseError> {
    let Ok(answer) = serde_json::from_str(reply) else { return Ok(()) };
    // Many models write empty text for what is absent, so it takes a second sign.
    let lacks_something = LazyCell::new(|| {
        let written: HashSet<&str> = numbers(reply).collect();
        is_blank(&answer) || numbers(input).any(|number| !written.contains(number))
    });
    let is_forced =
        |text: &str| if text.trim().is_empty() { *lacks_something } else { is_stray(text, input) };
    ParseError::unless_empty(faults(&answer, "", &is_forced))
}

fn faults(value: &Value, path: &str, is_forced: &impl Fn(&str) -> bool) -> Vec<Fault> {
    match value {
        Value::String(text) if is_forced(text) => vec![Fault::forced(path, text)],
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(at, item)| faults(item, &format!("{path}[{at}]"), is_forced))
            .collect(),
        Value::Object(members) => {
            members.iter().flat_map(|(key, member)| faults(member, &path_to(path, key), is_forced)).collect()
        }
        _ => Vec::new(),
    }
}

/// Marks that do not open a text, with no word after them, or a template's blank. Any input may hold a single one.
fn is_stray(text: &str, input: &str) -> bool {
    let rest = text.trim_start_matches(['.', ',', '?', '!', ':', ';', ')', ']', '}']);
    ((rest.len() < text.len() && !rest.starts_with(char::is_alphabetic)) || text.starts_with("{{"))
        && (text.len() == 1 || !input.contains(text))
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(members) => members.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_numeric()).filter(|digits| !digits.is_empty())
}
