//! Keeps the arguments of tool calls as the model wrote them.
//!
//! Where they come as an object, `Value` would round a large integer and hide a repeated key. So
//! their text is put beside them, under a key of our own.

use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::HashMap;

pub const KEY: &str = "\0written";

/// `json` is the text of `value`. The path to the arguments passes through each item of a list.
pub fn keep(value: &mut Value, json: &str, path: &[&str]) {
    match (value, path) {
        (Value::Array(items), _) => {
            let raw: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
            items.iter_mut().zip(raw).for_each(|(item, json)| keep(item, json.get(), path));
        }
        (Value::Object(object), [key, rest @ ..]) => {
            let raw: HashMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
            let (Some(inner), Some(json)) = (object.get_mut(*key), raw.get(*key)) else { return };
            if !rest.is_empty() {
                keep(inner, json.get(), rest);
            } else if inner.is_object() {
                object.insert(KEY.into(), json.get().into());
            }
        }
        _ => {}
    }
}

/// A turn as it goes back to the server, without our key.
pub fn echo(turn: Value) -> Value {
    match turn {
        Value::Object(members) => {
            let own = members.into_iter().filter(|(key, _)| key != KEY);
            own.map(|(key, value)| (key, echo(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(echo).collect(),
        other => other,
    }
}
