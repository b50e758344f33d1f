//! Text that a grammar forced on a model.
//!
//! Where a model is about to write a number and the grammar wants a string, the likeliest token that
//! is allowed is a quote with more punctuation after it. So `6` comes out as `""`, `"?"` or `".65"`.
//! Naming the type in the prompt does not prevent it.

use super::texts;
use crate::shape::Shape;
use crate::{Fault, ParseError};
use serde_json::Value;
use std::cell::LazyCell;
use std::collections::HashSet;

pub fn refuse(shape: &Shape, answer: &mut Value, reply: &str, input: &str) -> Result<(), ParseError> {
    let is_blank = is_blank(answer);
    // Many models write empty text for what is absent, so it takes a second sign.
    let lacks_a_number = LazyCell::new(|| {
        let written: HashSet<&str> = numbers(reply).collect();
        numbers(input).any(|number| !written.contains(number))
    });
    texts::refuse(shape, answer, |text, slot| {
        let is_forced =
            if text.trim().is_empty() { is_blank || *lacks_a_number } else { is_stray(text, input) };
        is_forced.then(|| Fault::forced(slot.path, text))
    })
}

/// Marks that do not open a text, with no word after them. Any input may hold a single one.
fn is_stray(text: &str, input: &str) -> bool {
    let rest = text.trim_start_matches(['.', ',', '?', '!', ':', ';', ')', ']', '}']);
    rest.len() < text.len()
        && !rest.starts_with(char::is_alphabetic)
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
