//! A wide set of types, and a seeded source of their values.

pub mod types;

use serde_json::{Map, Value, json};

/// Runs a generic function on every test type.
#[macro_export]
macro_rules! for_each_type {
    ($function:ident $arguments:tt $(.$await:tt)?) => {
        $crate::for_each_type!(@all $function $arguments [$(.$await)?]
            Scalars, Constrained, Renamed, Defaults, Collections, Pointers, Pair, Email, Unit, Page<Point>, Tree, Folder, Expression,
            External, Internal, Adjacent, Untagged, Mixed, Colour, Flattened, OpenMap, FlatChoice, Strict, Converted, Twins, Deep, Foreign,
            Lifted, FreeForm, Vec<Point>, Option<Colour>, (u8, String), std::collections::BTreeMap<String, Vec<Point>>
        )
    };
    (@all $function:ident $arguments:tt $suffix:tt $($ty:ty),*) => {{
        use $crate::types::*;
        $($crate::for_each_type!(@one $function $arguments $suffix $ty);)*
    }};
    (@one $function:ident $arguments:tt [$($suffix:tt)*] $ty:ty) => { $function::<$ty> $arguments $($suffix)* };
}

const TEXTS: &[&str] = &[
    "",
    "a",
    "AB-12",
    "a@b.cn",
    "李雷",
    "７７",
    "two words",
    "x\"y\\z\n",
    "null",
    "{\"a\": 1}",
    "12",
    "14:30:00",
    "2030-01-31T14:30:00",
    "1.50",
    "-0.001",
];

/// A value that mostly follows a standard schema's structure, with no regard for its constraints.
pub fn sample(schema: &Value, root: &Value, random: &mut fastrand::Rng, depth: usize) -> Value {
    let inner = |schema: &Value, random: &mut fastrand::Rng| sample(schema, root, random, depth + 1);
    let pick = |options: &Value, random: &mut fastrand::Rng| {
        options.as_array().and_then(|all| random.choice(all).cloned())
    };
    if let Some(reference) = schema["$ref"].as_str() {
        return inner(root.pointer(&reference[1..]).unwrap(), random);
    }
    if let Some(choices) = schema["anyOf"].as_array() {
        return inner(&choices[if depth > 8 { 0 } else { random.usize(..choices.len()) }], random);
    }
    if let Some(label) = pick(&schema["enum"], random) {
        return label;
    }
    let count = if depth > 6 {
        0
    } else {
        schema["minItems"].as_u64().filter(|_| random.u8(..8) > 0).unwrap_or(random.u64(..4))
    };
    match pick(&schema["type"], random).unwrap_or(schema["type"].clone()).as_str() {
        Some("null") => Value::Null,
        Some("boolean") => random.bool().into(),
        Some("integer") => {
            let edges = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
                .map(|key| schema[key].as_i64());
            random
                .choice(edges)
                .flatten()
                .map_or(random.i64(1..5), |edge| {
                    edge.saturating_add(random.i64(-1..=1) * i64::from(random.bool()))
                })
                .into()
        }
        Some("number") => random.choice([0.0, 0.25, 0.5, 1.0, 1.5, -2.0]).into(),
        Some("string") => match schema["format"].as_str() {
            Some("date") => "2030-01-31".into(),
            Some("date-time") => "2030-01-31T14:30:00Z".into(),
            Some("uuid") => "67e55044-10b1-426f-9247-bb680e5fe0c8".into(),
            Some("uri") => "https://example.com/a".into(),
            Some("ipv4") => "192.0.2.1".into(),
            _ => pick(&schema["examples"], random).unwrap_or(random.choice(TEXTS).copied().into()),
        },
        Some("array") => match schema["prefixItems"].as_array() {
            Some(items) => items.iter().map(|item| inner(item, random)).collect(),
            None => {
                let mut items: Vec<Value> = Vec::new();
                for item in (0..count).map(|_| inner(&schema["items"], random)) {
                    items.extend((schema["uniqueItems"] != true || !items.contains(&item)).then_some(item));
                }
                items.into()
            }
        },
        Some("object") => {
            let mut object = Map::new();
            for (key, property) in schema["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, property)| property["not"] != json!({}))
            {
                if schema["required"].as_array().unwrap().contains(&key.as_str().into())
                    || (depth < 6 && random.bool())
                {
                    object.insert(key.clone(), inner(property, random));
                }
            }
            for index in (0..count).filter(|_| {
                schema["additionalProperties"].is_object() || schema["additionalProperties"] == true
            }) {
                let key = pick(&schema["propertyNames"]["enum"], random)
                    .map_or(index.to_string(), |key| key.as_str().unwrap().into());
                object.insert(key, inner(&schema["additionalProperties"], random));
            }
            object.into()
        }
        _ => random
            .choice([
                json!(null),
                json!(1),
                json!("1"),
                json!("text"),
                json!([true]),
                json!({"a": {"b": "c"}}),
            ])
            .unwrap(),
    }
}

/// Removes a key or an item somewhere, or puts a value of another type in its place.
pub fn damage(value: &mut Value, random: &mut fastrand::Rng) {
    match value {
        Value::Object(object) if !object.is_empty() && random.u8(..5) > 0 => {
            let key = random.choice(object.keys().cloned()).unwrap();
            if random.u8(..3) == 0 { drop(object.remove(&key)) } else { damage(&mut object[&key], random) }
        }
        Value::Array(items) if !items.is_empty() && random.u8(..5) > 0 => {
            let at = random.usize(..items.len());
            if random.u8(..3) == 0 { drop(items.remove(at)) } else { damage(&mut items[at], random) }
        }
        _ => {
            *value = random
                .choice([
                    json!(null),
                    json!(true),
                    json!(-1),
                    json!(2.5),
                    json!("other text"),
                    json!([]),
                    json!({}),
                ])
                .unwrap()
        }
    }
}
