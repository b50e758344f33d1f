//! Stands in for the struct that a user would derive, since a set's schema is known only at run time.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::sync::OnceLock;

pub static SCHEMA: OnceLock<Value> = OnceLock::new();

#[derive(Serialize, Deserialize)]
pub struct Record(Map<String, Value>);

impl schemars::JsonSchema for Record {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Record".into()
    }

    /// schemars lets an `Option` be `null`.
    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let mut schema = SCHEMA.wait().clone();
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        for (name, field) in schema["properties"].as_object_mut().into_iter().flatten() {
            if !required.contains(&json!(name)) {
                field["type"] = json!([field["type"], "null"]);
            }
        }
        schema.try_into().expect("a set's schema is an object")
    }
}

/// rstructor leaves an `Option` out of `required`, as the sets do, and its client lets it be `null`.
impl rstructor::SchemaType for Record {
    fn schema() -> rstructor::Schema {
        rstructor::Schema::new(SCHEMA.wait().clone())
    }
}

impl rstructor::Instructor for Record {}
