//! Writes a value in the form of a dialect, for the examples in a prompt.

mod convert;

use super::form::{Document, Form, Object, Type};
use crate::json::{self, Json};
use crate::shape::{Dialect, Shape};
use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Value, json};
use std::io::{self, Write};

/// `value` is as serde writes it. One that does not match its shape is shown as it is.
pub fn write(shape: &Shape, document: &Document, mut value: Value) -> String {
    let dialect = document.dialect;
    convert::value(shape, dialect, &mut value);
    if let Some(key) = dialect.root_key(shape) {
        value = json!({key: value});
    }
    let json = arrange(document, &document.root, &value).unwrap_or(value.into());
    let mut text = Vec::new();
    let _ = json.serialize(&mut serde_json::Serializer::with_formatter(&mut text, Spaced));
    String::from_utf8(text).unwrap_or_default()
}

/// One line with a space after each comma and colon, as models write it and as `llm-local` makes them.
struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        out.write_all(if is_first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.begin_array_value(out, is_first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}

/// Gives a value the keys of its form, in their order. `None` if it is not of that form.
fn arrange(document: &Document, form: &Form, value: &Value) -> Option<Json> {
    let fits = match (&form.ty, value) {
        (_, Value::Null) if form.nullable => true,
        (Type::Ref(index), _) => {
            return arrange(document, document.definitions[*index].form.as_ref()?, value);
        }
        (Type::Union(forms), _) => return forms.iter().find_map(|form| arrange(document, form, value)),
        (Type::List { item, .. }, Value::Array(items)) => {
            return items.iter().map(|each| arrange(document, item, each)).collect();
        }
        (Type::Object(object), Value::Object(_)) => return members(document, object, value),
        (Type::Labels(labels), _) => labels.iter().any(|label| *value == *label.text),
        (Type::Any, _)
        | (Type::Null, Value::Null)
        | (Type::Bool, Value::Bool(_))
        | (Type::Tuple(_), Value::Array(_)) => true,
        (Type::Integer { .. } | Type::Float, Value::Number(_))
        | (Type::String | Type::Decimal, Value::String(_)) => true,
        _ => false,
    };
    fits.then(|| value.clone().into())
}

fn members(document: &Document, object: &Object, value: &Value) -> Option<Json> {
    let mut written = json::Object::default();
    for property in &object.properties {
        let nested = || property.name.split(Dialect::JOINER).try_fold(value, |outer, key| outer.get(key));
        let given = value.get(&property.name).or_else(nested);
        match arrange(document, &property.form, given.unwrap_or(&Value::Null)) {
            Some(member) if given.is_some() || property.required => {
                written.0.push((property.name.clone().into(), member))
            }
            _ if property.required || given.is_some_and(|given| !given.is_null()) => return None,
            _ => {}
        }
    }
    let is_named = |key: &str| {
        object.properties.iter().any(|property| {
            property
                .name
                .strip_prefix(key)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(Dialect::JOINER))
        })
    };
    for (key, other) in value.as_object()?.iter().filter(|(key, _)| !is_named(key)) {
        written.0.push((key.clone().into(), arrange(document, &object.rest.as_ref()?[1], other)?));
    }
    Some(written.into())
}
