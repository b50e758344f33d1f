//! Types from JSON Schemas.

use crate::{Tested, name};
use derive_tests::{damage, for_each_type, sample};
use llm_runtime::schema::{Diff, Impact};
use llm_runtime::{Dialect, DynamicType, ParseOptions, RepairKind, RepairLevel};
use serde_json::{Value, json};

fn import(schema: Value) -> DynamicType {
    DynamicType::from_json_schema(&schema).unwrap()
}

fn exactly(ty: &DynamicType, value: &Value) -> Option<Value> {
    let exact = ParseOptions { level: RepairLevel::None, ..ParseOptions::default() };
    ty.parse_repair_with(&value.to_string(), &exact).ok().map(|parsed| parsed.value)
}

fn agrees_with_its_own_schema<T: Tested>() {
    let imported = DynamicType::from_json_schema(&T::json_schema()).unwrap();
    let schema = Value::from(T::json_schema());
    let exact = ParseOptions { level: RepairLevel::None, ..ParseOptions::default() };
    let mut random = fastrand::Rng::with_seed(2);
    let mut counts = [0, 0];
    for round in 0..400 {
        let mut value = sample(&schema, &schema, &mut random, 0);
        if round % 2 == 1 {
            damage(&mut value, &mut random);
        }
        let derived = T::parse_repair_with(&value.to_string(), &exact).ok().map(|parsed| parsed.value);
        counts[usize::from(derived.is_some())] += 1;
        let ours = exactly(&imported, &value).map(|value| serde_json::from_value::<T>(value).unwrap());
        assert_eq!(ours, derived, "{}: {value}", name::<T>());
    }
    assert!(counts.iter().all(|count| *count > 0), "{} has cases of only one kind", name::<T>());
}

#[test]
fn a_types_own_schema_accepts_and_refuses_the_same_values() {
    for_each_type!(agrees_with_its_own_schema());
}

/// The fixtures are what Pydantic 2.13 and Zod 4 write for the same order.
#[test]
fn what_pydantic_and_zod_write_is_repaired_like_a_derived_type() {
    for text in [
        include_str!("../../fixtures/schemas/pydantic.json"),
        include_str!("../../fixtures/schemas/zod.json"),
    ] {
        let order: DynamicType = format!("\u{feff}{text}").parse().unwrap();
        let reply = "{placed: '2028-02-29', total: 19.99, payment: {kind: 'Cash'}, rows: [{count: '2', parts: [{unit: 'KG', count: 1}]}]}";
        let parsed = order.parse_repair(reply).unwrap();
        let rows = json!([{"unit": "box", "count": 2, "parts": [{"unit": "kg", "count": 1, "parts": []}]}]);
        let payment = json!({"kind": "cash", "change": 0});
        assert_eq!(
            parsed.value,
            json!({"placed": "2028-02-29", "total": 19.99, "payment": payment, "rows": rows, "note": null})
        );
        assert!(parsed.repairs.iter().any(|repair| repair.kind == RepairKind::Default));
        for (right, wrong) in [("2028", "2027"), ("count: 1", "count: 0"), ("'Cash'", "'card', last4: '12'")]
        {
            assert!(order.parse_repair(&reply.replace(right, wrong)).is_err(), "{wrong}");
        }

        let lite = ParseOptions { dialect: Dialect::Lite, ..ParseOptions::default() };
        let reply = r#"{"placed": "2028-02-29", "total": 1, "payment.kind": "cash", "rows": []}"#;
        assert_eq!(order.parse_repair_with(reply, &lite).unwrap().value["payment"], payment);
        let listing = order.type_listing(Dialect::Lite);
        let places =
            ["placed", "total", "payment.kind", "rows", "note"].map(|key| listing.find(key).unwrap());
        assert!(places.is_sorted() && listing.len() < 1000, "{listing}");
        assert_eq!(order.name(), Some("Order"));
        assert!(order.schema_for(Dialect::OpenAi).is_ok());
    }
}

#[test]
fn constraints_are_enforced_and_survive_being_written_again() {
    let number = json!({"type": "number"});
    let cases = [
        (json!({"multipleOf": 0.01}), json!([19.99, 3]), json!([0.015])),
        (
            json!({"enum": [1, "a", null, [2]]}),
            json!([1, "a", null, [2]]),
            json!([2, true, [1], {"a": null}]),
        ),
        (
            json!({"type": "integer", "minimum": 1, "exclusiveMinimum": true, "maximum": 2.5}),
            json!([2]),
            json!([1, 3]),
        ),
        (json!({"type": "integer", "format": "uint8"}), json!([255]), json!([256, -1])),
        (json!({"maximum": 1u64 << 53}), json!([1u64 << 53]), json!([(1u64 << 53) + 1])),
        (json!({"type": "integer"}), json!([u64::MAX, i64::MIN]), json!([1e20])),
        (json!({"oneOf": [{"type": "integer"}, {"minimum": 2}]}), json!([1, 2.5]), json!([3, 1.5])),
        (json!({"type": "array", "uniqueItems": true}), json!([[1, 2]]), json!([[1, 1.0]])),
        (
            json!({"items": [number], "additionalItems": {"type": "string"}}),
            json!([[1, "a"], []]),
            json!([[1, 2]]),
        ),
        (json!({"type": "string", "nullable": true}), json!(["a", null]), json!([1])),
        (json!({"pattern": r"^(?!\.)(?=.*\d)[\w.]+$"}), json!(["a1"]), json!([".1", "ab", "a 1"])),
        (json!({"pattern": r"^\<[a&&[]$"}), json!(["<&", "<["]), json!(["a"])),
        (json!({"format": "email"}), json!(["a.b@c.cn"]), json!(["a@", "a b@c"])),
        (
            json!({"format": "date-time"}),
            json!(["2030-01-31T14:30:00Z"]),
            json!(["2030-02-31T14:30:00Z", "2030-01-31"]),
        ),
        (json!({"format": "time"}), json!(["14:30:00", "14:30:00Z"]), json!(["25:00:00"])),
        (json!({"not": {"const": 0}, "type": ["integer", "null"]}), json!([1, null]), json!([0])),
        (
            json!({"properties": {"a": number, "b": number}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}),
            json!([{"a": 1}, {"b": 1}]),
            json!([{}, {"a": 1, "b": 1}]),
        ),
        (
            json!({"allOf": [{"properties": {"a": {"minimum": 1}}}, {"properties": {"a": {"maximum": 2}}, "required": ["b"]}]}),
            json!([{"a": 1, "b": []}]),
            json!([{"a": 1}, {"a": 0, "b": 1}, {"a": 3, "b": 1}]),
        ),
        (
            json!({"properties": {"a": {"default": 1}}, "dependentRequired": {"a": ["b"]}}),
            json!([{}]),
            json!([{"a": 1}]),
        ),
        (json!({"dependencies": {"a": ["b"]}}), json!([{"a": 1, "b": 1}, {}]), json!([{"a": 1}])),
        (
            json!({"patternProperties": {"^x": number}, "additionalProperties": false}),
            json!([{"x1": 1}]),
            json!([{"y": 1}, {"x": "a"}]),
        ),
        (
            json!({"$ref": "#/definitions/a%20b", "definitions": {"a b": {"properties": {"next": {"$ref": "#"}}}}}),
            json!([{"next": {"next": {}}}]),
            json!([{"next": {"next": 1}}, {"next": null}]),
        ),
    ];
    for (schema, valid, invalid) in cases {
        let ty = import(schema.clone());
        for ty in [DynamicType::from_json_schema(&ty.json_schema()).unwrap(), ty] {
            for value in valid.as_array().unwrap() {
                assert_eq!(exactly(&ty, value).as_ref(), Some(value), "{schema}");
            }
            for value in invalid.as_array().unwrap() {
                assert_eq!(exactly(&ty, value), None, "{schema}");
            }
        }
    }
    assert!(import(json!({"multipleOf": 5})).type_listing(Dialect::Local).contains("a multiple of 5"));
}

#[test]
fn null_for_an_optional_property_leaves_it_out_or_gives_its_default() {
    let ty = import(json!({"properties": {
        "absent": {"type": "integer"},
        "nullable": {"type": ["integer", "null"]},
        "filled": {"type": "integer", "default": 7},
        "bad_default": {"type": "string", "default": null},
    }}));
    let reply = json!({"absent": null, "nullable": null, "filled": null, "bad_default": null});
    let expected = json!({"nullable": null, "filled": 7});
    assert_eq!(ty.parse_repair(&reply.to_string()).unwrap().value, expected);
    assert_eq!(exactly(&ty, &reply), None);
    let asked =
        ParseOptions { dialect: Dialect::OpenAi, level: RepairLevel::None, ..ParseOptions::default() };
    assert_eq!(ty.parse_repair_with(&reply.to_string(), &asked).unwrap().value, expected);
    assert_eq!(ty.parse_repair(r#"{"absent": "N/A", "filled": 2.0}"#).unwrap().value, json!({"filled": 2}));
}

#[tokio::test]
async fn the_client_withholds_what_the_input_lacks_and_keeps_defaults() {
    let ty = import(json!({"required": ["name"], "properties": {
        "name": {"type": "string"},
        "city": {"type": "string"},
        "age": {"type": "integer"},
        "plan": {"type": "string", "default": "basic"},
    }}));
    let reply = r#"{"name": "Tom", "city": "Oslo", "age": null, "plan": null}"#;
    let client = llm_runtime::Client::new(llm_runtime::model::Scripted::new([reply, "{}"]));
    let done = client.extract_as(&ty, "Tom called.").await.unwrap();
    assert_eq!(done.value, json!({"name": "Tom", "plan": "basic"}));
}

#[test]
fn required_stands_in_for_the_order_that_a_value_has_lost() {
    let ty = import(json!({"properties": {"reason": {}, "answer": {}}, "required": ["reason", "answer"]}));
    let listing = ty.type_listing(Dialect::Standard);
    assert!(listing.find("reason").unwrap() < listing.find("answer").unwrap());
}

#[test]
fn a_named_wrapper_is_opened_and_a_sample_value_is_no_schema() {
    let ty = import(json!({"name": "Count", "strict": true, "schema": {"type": "integer"}}));
    assert_eq!((ty.name(), exactly(&ty, &json!("a"))), (Some("Count"), None));
    assert!(DynamicType::from_json_schema(&json!({"name": "string", "age": "integer"})).is_err());
}

#[test]
fn imported_types_have_versions() {
    let snapshot = |version, unit| {
        import(json!({"title": "Price", "x-version": version, "multipleOf": unit})).snapshot().unwrap()
    };
    let old = snapshot("1.0.0", 5);
    let new = snapshot("1.1.0", 10);
    assert_eq!(Diff::between(&old, &new).impact(), Some(Impact::Breaking));
    let folder = tempfile::tempdir().unwrap();
    old.save(&folder).unwrap();
    DynamicType::from_json_schema(&old.schema).unwrap().check_snapshot(&folder).unwrap();
    assert!(DynamicType::from_json_schema(&new.schema).unwrap().check_snapshot(&folder).is_err());
}

#[test]
fn zods_duration_loads_and_is_enforced_while_another_look_around_is_refused() {
    let zod =
        r"^P(?:(\d+W)|(?!.*W)(?=\d|T\d)(\d+Y)?(\d+M)?(\d+D)?(T(?=\d)(\d+H)?(\d+M)?(\d+([.,]\d+)?S)?)?)$";
    let load = |pattern: &str| {
        json!({"type": "string", "format": "duration", "pattern": pattern}).to_string().parse::<DynamicType>()
    };
    let duration = load(zod).unwrap();
    let allows = |text: &str| duration.parse_repair(&json!(text).to_string()).is_ok();
    for text in ["P2W", "P1Y", "P3M4D", "PT5M", "P1DT2H30M", "PT1H0.5S"] {
        assert!(allows(text), "{text}");
    }
    // The format alone would allow weeks beside days.
    for text in ["P", "PT", "P1DT", "P1W2D", "P1H", "two days"] {
        assert!(!allows(text), "{text}");
    }
    assert!(load(r"^P(?!1Y)\d+Y$").is_err());
}
