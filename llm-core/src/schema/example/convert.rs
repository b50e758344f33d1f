//! Does to a value what `lower` does to its shape.

use crate::shape::{Dialect, Enum, Kind, Presence, Shape, Tagging, Variant};
use serde_json::{Map, Value, json};
use std::mem::take;

type Members = Map<String, Value>;

pub fn value(shape: &Shape, dialect: Dialect, value: &mut Value) {
    match (&shape.resolved().kind, &mut *value) {
        (Kind::Any, _) if dialect.closes_objects() => *value = value.to_string().into(),
        (_, Value::Null) => {}
        (Kind::Option(inner), _) => self::value(inner, dialect, value),
        (Kind::Decimal, Value::Number(number)) => *value = number.to_string().into(),
        (Kind::List { item, .. }, Value::Array(items)) => {
            items.iter_mut().for_each(|each| self::value(item, dialect, each))
        }
        (Kind::Tuple(shapes), Value::Array(items)) if dialect != Dialect::Standard => {
            shapes.iter().zip(&mut *items).for_each(|(shape, item)| self::value(shape, dialect, item));
            *value = take(items).into_iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect();
        }
        (Kind::Map { key, value: values }, Value::Object(map)) => {
            *value = entries([key, values], dialect, take(map))
        }
        (Kind::Enum(choice), _) => self::choice(shape, choice, dialect, value),
        (Kind::Struct(_), Value::Object(map)) => *map = members(shape, dialect, map),
        _ => {}
    }
}

fn entries([keys, values]: [&Shape; 2], dialect: Dialect, mut map: Members) -> Value {
    map.values_mut().for_each(|each| value(values, dialect, each));
    if !dialect.closes_objects() {
        return map.into();
    }
    let is_literal = keys.is_literal();
    let typed =
        |key: String| serde_json::from_str(&key).ok().filter(|_| is_literal).unwrap_or(Value::String(key));
    let [key_name, value_name] = Dialect::ENTRY;
    map.into_iter().map(|(key, value)| json!({key_name: typed(key), value_name: value})).collect()
}

/// Takes the members that belong to `shape` out of `left`, and converts them.
fn members(shape: &Shape, dialect: Dialect, left: &mut Members) -> Members {
    let mut rest = |of| match entries(of, dialect, take(left)) {
        Value::Object(map) => map,
        listed => Members::from_iter([(Dialect::REST.into(), listed)]),
    };
    match &shape.resolved().kind {
        Kind::Map { key, value } => rest([key, value]),
        Kind::Any => rest([Shape::text(), Shape::any()]),
        Kind::Option(inner) => members(inner, dialect, left),
        Kind::Struct(record) => {
            let mut own: Members = record
                .fields
                .iter()
                .filter_map(|field| member(&field.name, Some(&field.shape), dialect, left))
                .collect();
            record.flattened_in_turn().for_each(|part| own.extend(members(part, dialect, left)));
            own
        }
        Kind::Enum(choice) => {
            let Some(variant) = variant(choice, &left.clone().into()) else { return Members::new() };
            let payload = variant.payload.as_ref();
            let (tag, data) = match choice.tagging() {
                Tagging::External if !variant.untagged => (None, Some(&*variant.name)),
                Tagging::Internal(tag) if !variant.untagged => (Some(tag), None),
                Tagging::Adjacent(tag, content) if !variant.untagged => (Some(tag), Some(content)),
                _ => (None, None),
            };
            let mut own: Members = tag.and_then(|tag| member(tag, None, dialect, left)).into_iter().collect();
            match data {
                Some(key) => own.extend(member(key, payload, dialect, left)),
                None => own.extend(payload.into_iter().flat_map(|payload| members(payload, dialect, left))),
            }
            own
        }
        _ => Members::new(),
    }
}

fn member(key: &str, shape: Option<&Shape>, dialect: Dialect, left: &mut Members) -> Option<(String, Value)> {
    let (key, mut member) = left.remove_entry(key)?;
    shape.into_iter().for_each(|shape| value(shape, dialect, &mut member));
    Some((key, member))
}

fn choice(shape: &Shape, choice: &Enum, dialect: Dialect, value: &mut Value) {
    let Some(variant) = variant(choice, value) else { return };
    if variant.untagged {
        return variant.payload.iter().for_each(|payload| self::value(payload, dialect, value));
    }
    if let Value::Object(map) = value {
        *map = members(shape, dialect, map);
    }
    if dialect.is_lite() && !choice.is_labels() && !matches!(choice.tagging(), Tagging::Internal(_)) {
        let (tag, content) = choice.one_object_keys();
        let mut object =
            match value.get_mut(choice.own_keys().nth(1).unwrap_or(&variant.name)).map(Value::take) {
                Some(Value::Object(fields)) if variant.is_inline(choice.tagging()) => fields,
                data => data.map(|data| (content.into(), data)).into_iter().collect(),
            };
        object.insert(tag.into(), variant.name.clone().into());
        *value = object.into();
    }
}

fn variant<'s>(choice: &'s Enum, value: &Value) -> Option<&'s Variant> {
    choice.variants.iter().find(|variant| match choice.own_keys().next() {
        _ if variant.untagged => variant.payload.as_ref().is_some_and(|payload| is_like(payload, value)),
        Some(tag) => value[tag] == *variant.name,
        None => *value == *variant.name || value.get(&*variant.name).is_some(),
    })
}

/// Enough to tell untagged variants apart where they would be converted differently.
fn is_like(shape: &Shape, value: &Value) -> bool {
    match (&shape.core().kind, value) {
        (Kind::Struct(record), Value::Object(map)) => record
            .fields
            .iter()
            .all(|field| field.presence != Presence::Required || map.contains_key(&*field.name)),
        (Kind::Tuple(shapes), Value::Array(items)) => {
            shapes.len() == items.len() && shapes.iter().zip(items).all(|(shape, item)| is_like(shape, item))
        }
        (Kind::List { item, .. }, Value::Array(items)) => items.iter().all(|each| is_like(item, each)),
        (Kind::Enum(choice), _) => variant(choice, value).is_some(),
        (Kind::Any, _)
        | (Kind::Map { .. }, Value::Object(_))
        | (Kind::Bool, Value::Bool(_))
        | (Kind::String | Kind::Decimal, Value::String(_)) => true,
        (Kind::Integer { .. } | Kind::Float { .. } | Kind::Decimal, Value::Number(_)) => true,
        _ => false,
    }
}
