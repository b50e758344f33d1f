//! A value as a spreadsheet's cell.

use crate::results;
use serde_json::Value;
use serde_json::value::RawValue;

/// What a schema says of the texts in a column.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Type {
    #[default]
    Text,
    /// A number that JSON has in quotes, so that no digit is lost.
    Decimal,
    Date,
    Time,
    DateTime,
}

pub enum Cell {
    Empty,
    Text(String),
    /// As JSON spells it.
    Number(String),
    Boolean(bool),
    /// A date or a time in ISO 8601.
    Temporal(String, Type),
}

impl Cell {
    pub fn of(value: &Value, ty: Type) -> Self {
        match value {
            Value::Null => Self::Empty,
            Value::Bool(boolean) => Self::Boolean(*boolean),
            Value::Number(number) => Self::Number(number.to_string()),
            Value::String(text) => match ty {
                Type::Decimal if is_decimal(text) => Self::Number(text.clone()),
                Type::Date | Type::Time | Type::DateTime => Self::Temporal(text.clone(), ty),
                Type::Text | Type::Decimal => Self::Text(text.clone()),
            },
            Value::Array(items)
                if let Some(items) = items.iter().map(list_item).collect::<Option<Vec<_>>>() =>
            {
                Self::Text(items.join("; "))
            }
            other => Self::Text(other.to_string()),
        }
    }

    pub fn of_id(id: Option<&RawValue>) -> Self {
        match id {
            None => Self::Empty,
            Some(id) if id.get().parse::<f64>().is_ok() => Self::Number(id.get().into()),
            Some(id) => Self::Text(results::id_text(id)),
        }
    }

    pub fn count(count: usize) -> Self {
        Self::Number(count.to_string())
    }
}

/// A text such as `007` or `1e5` is a code, and no number.
fn is_decimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit() || b"-.".contains(&byte))
        && text.parse::<serde_json::Number>().is_ok()
}

/// `None` if a list with this item could not be read back once it is joined. Such a list is written as JSON.
fn list_item(item: &Value) -> Option<String> {
    match item {
        Value::String(text) => Some(text.clone()).filter(|text| !text.contains(';')),
        Value::Number(_) | Value::Bool(_) => Some(item.to_string()),
        _ => None,
    }
}
