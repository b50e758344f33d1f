//! Fits a schema to what one service takes of its dialect. Replies are read as before.

use crate::schema::Schema;
use llm_core::__private::{Json, Object, schema_json};
use serde_json::Value;

type Member = (std::borrow::Cow<'static, str>, Json);

/// Where a service takes less than its dialect has.
pub struct Fit {
    /// Keywords that the service may refuse, with spaces between. They go into the description.
    pub unsupported_keywords: &'static str,
    /// The most properties and levels of a schema that the service enforces.
    pub strict_limits: (usize, usize),
}

impl Fit {
    /// The schema to send, and whether the service is to enforce it.
    pub fn of(&self, schema: &Schema, strict: bool) -> (Json, bool) {
        let (Json::Object(root), true) =
            (schema_json(schema), strict || !self.unsupported_keywords.is_empty())
        else {
            return (Json::Schema(schema.clone()), strict);
        };
        let mut fitted = root.clone();
        let (properties, levels) = self.fit(&mut fitted, strict.then_some(root));
        let (most_properties, most_levels) = self.strict_limits;
        (fitted.into(), strict && properties <= most_properties && levels <= most_levels)
    }

    /// Fits a schema and those within it. Gives the number of properties, and of levels of objects.
    fn fit(&self, schema: &mut Object, strict_root: Option<&Object>) -> (usize, usize) {
        let is_unsupported =
            |(key, _): &mut Member| self.unsupported_keywords.split(' ').any(|word| word == key);
        let worded = |(key, rule): Member| format!("{key}: {}", value(Some(&rule)));
        let words: Vec<String> = schema.0.extract_if(.., is_unsupported).map(worded).collect();
        if !words.is_empty() {
            let description = value(get(schema, "description"));
            let description = format!("{} ({})", description.as_str().unwrap_or_default(), words.join("; "));
            schema.set("description", description.trim_start());
        }
        if let (Some(Json::List(choices)), Some(root)) = (schema.get_mut("anyOf"), strict_root) {
            reorder_any_of(choices, root);
        }
        let mut properties = members(schema, "properties").len();
        let mut levels = 0;
        for (key, inner) in &mut schema.0 {
            let inner: Vec<&mut Json> = match (&**key, inner) {
                ("properties" | "$defs", Json::Object(all)) => all.0.iter_mut().map(|(_, one)| one).collect(),
                (_, Json::List(all)) => all.iter_mut().collect(),
                (_, one) => vec![one],
            };
            for inner in inner {
                let Json::Object(inner) = inner else { continue };
                let (inner_properties, inner_levels) = self.fit(inner, strict_root);
                properties += inner_properties;
                levels = levels.max(inner_levels);
            }
        }
        (properties, levels + usize::from(get(schema, "properties").is_some()))
    }
}

/// OpenAI refuses objects in `anyOf` that begin alike, so each gets its rarest property first.
fn reorder_any_of(choices: &mut [Json], root: &Object) {
    let objects: Vec<&Object> = choices.iter().map(|choice| resolved(choice, root)).collect();
    let mark = |(name, schema): &Member| match schema {
        Json::Object(schema) => (name.clone(), value(get(schema, "enum"))),
        _ => (name.clone(), Value::Null),
    };
    let marks = |object: &&Object| Vec::from_iter(members(object, "properties").iter().map(mark));
    let all: Vec<_> = objects.iter().map(marks).collect();
    let mut reordered = Vec::new();
    for (index, own) in all.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
        if all.iter().filter(|other| other.first() == own.first()).count() > 1 {
            let holders = |at: &usize| all.iter().filter(|other| other.contains(&own[*at])).count();
            let at = (0..own.len()).min_by_key(holders).unwrap_or(0);
            let mut object = objects[index].clone();
            let mut properties = members(&object, "properties").to_vec();
            properties[..=at].rotate_right(1);
            object.set("required", Value::from_iter(properties.iter().map(|(name, _)| &**name)));
            object.set("properties", Object(properties));
            reordered.push((index, object));
        }
    }
    for (index, object) in reordered {
        choices[index] = object.into();
    }
}

/// A definition that refers to others stays a reference, since copying it might never end.
fn resolved<'a>(choice: &'a Json, root: &'a Object) -> &'a Object {
    static NONE: Object = Object(Vec::new());
    let Json::Object(choice) = choice else { return &NONE };
    let target = value(get(choice, "$ref"));
    let name = target.as_str().and_then(|target| target.strip_prefix("#/$defs/"));
    match members(root, "$defs").iter().find(|(own, _)| name == Some(own)) {
        Some((_, json @ Json::Object(target))) if !value(Some(json)).to_string().contains("$ref") => target,
        _ => choice,
    }
}

fn get<'a>(object: &'a Object, key: &str) -> Option<&'a Json> {
    object.0.iter().find(|(own, _)| own == key).map(|(_, value)| value)
}

fn members<'a>(object: &'a Object, key: &str) -> &'a [Member] {
    if let Some(Json::Object(inner)) = get(object, key) { &inner.0 } else { &[] }
}

fn value(json: Option<&Json>) -> Value {
    serde_json::to_value(json).unwrap_or_default()
}
