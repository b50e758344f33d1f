//! A walk over the free texts of an answer.

use crate::shape::Shape;
use llm_core::internal as repair;
use llm_core::internal::Kind;
use serde_json::Value;

/// What the type says of one text in an answer.
#[derive(Clone, Copy, Default)]
pub struct Slot<'a> {
    pub path: &'a str,
    pub description: Option<&'a str>,
    pub is_optional: bool,
}

/// Puts `null` for each text that is not to be kept.
pub fn retain(shape: &Shape, answer: &mut Value, mut keep: impl FnMut(&str, Slot<'_>) -> bool) {
    walk(shape, answer, Slot::default(), &mut keep);
}

fn walk(shape: &Shape, value: &mut Value, slot: Slot<'_>, keep: &mut impl FnMut(&str, Slot<'_>) -> bool) {
    let (core, path) = (shape.core(), slot.path);
    let description = slot.description.or(shape.description.as_deref()).or(core.description.as_deref());
    match (&core.kind, &mut *value) {
        (Kind::String, Value::String(text)) => {
            let is_optional = matches!(shape.resolved().kind, Kind::Option(_));
            if !keep(text, Slot { path, description, is_optional }) {
                *value = Value::Null;
            }
        }
        (Kind::List { item, .. }, Value::Array(items)) => {
            for (index, value) in items.iter_mut().enumerate() {
                let path = &format!("{path}[{index}]");
                walk(item, value, Slot { path, description, ..slot }, keep);
            }
        }
        (_, Value::Object(members)) => {
            for (key, value) in members {
                let path = &repair::path_to(path, key);
                walk(repair::member(core, key), value, Slot { path, ..Slot::default() }, keep);
            }
        }
        _ => {}
    }
}
