//! Schemas that are refused.

use llm_runtime::ImportErrorKind::{Invalid, Limit, Unsupported};
use llm_runtime::{Dialect, DynamicType, ImportErrorKind};
use serde_json::{Map, Value, json};

fn refusal(schema: &Value) -> Option<ImportErrorKind> {
    DynamicType::from_json_schema(schema).err().map(|error| error.kind)
}

/// Definitions that each refer to the next, and end in a string.
fn chain(length: usize, link: impl Fn(Value) -> Value) -> Value {
    let mut all: Map<_, _> = (0..length)
        .map(|at| (at.to_string(), link(json!({"$ref": format!("#/$defs/{}", at + 1)}))))
        .collect();
    all.insert(length.to_string(), json!({"type": "string"}));
    json!({"$ref": "#/$defs/0", "$defs": all})
}

#[test]
fn a_refusal_names_its_place() {
    let cases = [
        (json!({"contains": {}}), Unsupported, "/contains"),
        (json!({"pattern": r"(a)\1"}), Unsupported, "/pattern"),
        (json!({"$ref": "other.json#/a"}), Unsupported, "/$ref"),
        (json!({"$ref": "#/$defs/missing"}), Invalid, "/$ref"),
        (json!({"type": "text"}), Invalid, "/type"),
        (json!({"minLength": -1}), Invalid, "/minLength"),
        (json!({"x-verbatim": true, "x-inferred": true}), Invalid, "/x-inferred"),
        (json!({"anyOf": [{"type": "string"}, {"$ref": "#/properties/a"}]}), Invalid, ""),
    ];
    for (schema, kind, keyword) in cases {
        let error = DynamicType::from_json_schema(&json!({"properties": {"a": schema}})).unwrap_err();
        assert_eq!((error.kind, error.place), (kind, format!("#/properties/a{keyword}")));
    }
    assert_eq!(refusal(&json!({"$ref": "#"})), Some(Invalid));
    assert_eq!("{".parse::<DynamicType>().unwrap_err().kind, Invalid);
}

#[test]
fn references_that_multiply_are_refused() {
    let links: [fn(Value) -> Value; 4] = [
        |next| json!({"properties": {"a": next, "b": next}}),
        |next| json!({"anyOf": [next, {"items": next}]}),
        |next| json!({"not": {"allOf": [next, next]}}),
        |next| json!({"anyOf": [{"minLength": 1}, {"maxLength": 9}], "allOf": [next]}),
    ];
    for link in links {
        assert_eq!((refusal(&chain(3, link)), refusal(&chain(30, link))), (None, Some(Limit)));
    }
}

#[test]
fn a_schema_past_a_limit_of_size_or_depth_is_refused() {
    let nested = |depth| (0..depth).fold(json!({}), |inner, _| json!({"items": inner}));
    let wide: Map<_, _> = (0..10_000).map(|at| (at.to_string(), json!(true))).collect();
    let large = json!({"description": "a".repeat(3 << 20)});
    for schema in [nested(100), nested(300), json!({"properties": wide}), large, chain(5_000, |next| next)] {
        assert_eq!(refusal(&schema), Some(Limit));
        assert_eq!(schema.to_string().parse::<DynamicType>().unwrap_err().kind, Limit);
    }
}

#[test]
fn the_deepest_schemas_that_import_fit_a_threads_stack() {
    let lists = (0..99).fold(json!({}), |inner, _| json!({"items": inner}));
    for schema in [lists, chain(48, |next| json!({"properties": {"a": next}}))] {
        let ty = DynamicType::from_json_schema(&schema).unwrap();
        for dialect in [Dialect::Standard, Dialect::LocalLite] {
            assert!(ty.schema_for(dialect).unwrap().to_string().len() > ty.type_listing(dialect).len() / 100);
        }
    }
}

#[test]
fn a_union_of_a_thousand_tagged_objects_has_a_lite_form() {
    let variant = |at| json!({"properties": {"kind": {"const": format!("v{at}")}}, "required": ["kind"]});
    let ty =
        DynamicType::from_json_schema(&json!({"oneOf": Value::from_iter((0..1000).map(variant))})).unwrap();
    assert_eq!(Value::from(ty.lite_schema())["properties"]["kind"]["enum"][999], "v999");
}
