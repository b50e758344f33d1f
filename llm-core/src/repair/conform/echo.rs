use super::Member;
use crate::repair::names;
use crate::shape::Shape;
use crate::tape::{Tag, Text, Value};

/// Whether an object is a JSON Schema that the model echoed.
pub fn is_schema(shape: &Shape, object: Value<'_>, text: &Text<'_>) -> bool {
    let is_type = |value: Value<'_>| {
        value.tag() == Tag::List
            || matches!(
                text.of(value.node),
                "object" | "array" | "string" | "integer" | "number" | "boolean" | "null"
            )
    };
    let is_subschema = |value: Value<'_>| {
        value.tag() == Tag::Object
            && value.members().any(|(key, value)| match text.of(key) {
                "type" => is_type(value),
                key => matches!(key, "$ref" | "anyOf" | "oneOf" | "allOf" | "enum"),
            })
    };
    let describes = |(key, inner): Member<'_>| {
        let is_keyword = || names::under_key(names::record_of(shape), text.of(key)).is_none();
        match text.of(key) {
            "properties" | "$defs" => {
                inner.tag() == Tag::Object
                    && inner.members().any(|(_, value)| is_subschema(value))
                    && is_keyword()
            }
            "items" => is_subschema(inner) && is_subschema(object) && is_keyword(),
            _ => false,
        }
    };
    object.tag() == Tag::Object && !shape.is_open() && object.members().any(describes)
}
