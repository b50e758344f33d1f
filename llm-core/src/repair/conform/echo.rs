use super::Member;
use crate::repair::names;
use crate::shape::Shape;
use crate::tape::{Tag, Text, Value};

/// Whether an object is a JSON Schema that the model echoed.
pub fn is_schema(shape: &Shape, object: Value<'_>, text: &Text<'_>) -> bool {
    const TYPES: [&str; 7] = ["object", "array", "string", "integer", "number", "boolean", "null"];
    let is_subschema = |value: Value<'_>| {
        value.tag() == Tag::Object
            && value.members().any(|(key, value)| match text.of(key) {
                "type" => value.tag() == Tag::List || TYPES.contains(&text.of(value.node)),
                key => matches!(key, "$ref" | "anyOf" | "oneOf" | "allOf" | "enum"),
            })
    };
    let describes = |(key, inner): Member<'_>| {
        let has_schemas = match text.of(key) {
            "properties" | "$defs" => inner.tag() == Tag::Object && inner.items().any(is_subschema),
            key => key == "items" && is_subschema(inner) && is_subschema(object),
        };
        has_schemas && names::under_key(names::record_of(shape), text.of(key)).is_none()
    };
    object.tag() == Tag::Object && !shape.is_open() && object.members().any(describes)
}
