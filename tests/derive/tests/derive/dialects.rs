use crate::{Tested, name};
use derive_tests::types::*;
use derive_tests::{for_each_type, sample};
use llm_runtime::model::{Info, Message, Output, Request, Scripted};
use llm_runtime::{Client, Dialect, LlmOutput, ParseOptions, RepairLevel};
use serde::Deserialize;
use serde_json::Value;

const LOWERED: [Dialect; 6] =
    [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini, Dialect::Local, Dialect::Lite, Dialect::LocalLite];

/// A value in a dialect's form, as the client writes it for a few-shot example, and the schema that it sends.
async fn written<T: Tested>(value: &T, dialect: Dialect) -> (String, Value) {
    let mut info = Info::new("any", "any");
    info.dialect = dialect;
    let model = Scripted::new([""; 0]).posing_as(info);
    let _ = Client::new(model.clone()).extract::<T>("").example("input", value).await;
    let Request { messages, output: Output::Schema { schema, .. }, .. } = model.requests().remove(0) else {
        panic!("no schema was sent")
    };
    let Message::Assistant { text, .. } = &messages[messages.len() - 2] else {
        panic!("the example's answer comes before the text")
    };
    (text.clone(), schema.into())
}

async fn round_trips<T: Tested>() {
    let standard = Value::from(T::json_schema());
    for (dialect, schema) in
        LOWERED.into_iter().filter_map(|dialect| Some((dialect, Value::from(T::schema_for(dialect).ok()?))))
    {
        jsonschema::draft202012::meta::validate(&schema).unwrap();
        let mut judge = None;
        let mut random = fastrand::Rng::with_seed(2);
        let values = (0..2000)
            .map(|_| sample(&standard, &standard, &mut random, 0))
            .filter(|value| jsonschema::is_valid(&standard, value));
        let values: Vec<T> = values.take(25).map(|value| serde_json::from_value(value).unwrap()).collect();
        assert!(values.len() >= 10, "{}", name::<T>());
        for value in values {
            let (reply, schema) = written(&value, dialect).await;
            let judge = judge.get_or_insert_with(|| jsonschema::validator_for(&schema).unwrap());
            let context = format!("{} as {dialect:?}: {reply}", name::<T>());
            assert!(judge.is_valid(&serde_json::from_str(&reply).unwrap()), "{context}\n{schema}");
            let as_asked = ParseOptions { dialect, level: RepairLevel::None, ..ParseOptions::default() };
            assert_eq!(
                T::parse_repair_with(&reply, &as_asked)
                    .unwrap_or_else(|error| panic!("{context}\n{error}"))
                    .value,
                value,
                "{context}"
            );
            if dialect == Dialect::Lite {
                assert_eq!(
                    T::parse_repair(&reply).unwrap_or_else(|error| panic!("{context}\n{error}")).value,
                    value,
                    "{context}"
                );
            }
        }
    }
}

#[tokio::test]
async fn a_value_in_each_form_validates_and_reads_back_equal() {
    for_each_type!(round_trips().await);
}

fn nodes(schema: &Value) -> Vec<&Value> {
    let named = ["properties", "$defs"]
        .into_iter()
        .filter_map(|key| schema[key].as_object())
        .flat_map(|all| all.values());
    let others = schema["anyOf"]
        .as_array()
        .into_iter()
        .flatten()
        .chain(["items", "additionalProperties"].map(|key| &schema[key]));
    [schema]
        .into_iter()
        .chain(named.chain(others).filter(|inner| inner.is_object()).flat_map(nodes))
        .collect()
}

fn keeps_to_the_subset<T: Tested>() {
    const BASE: &str = "type description properties required additionalProperties items enum";
    let subsets = [
        (
            Dialect::OpenAi,
            "anyOf $ref $defs minimum maximum exclusiveMinimum exclusiveMaximum pattern format minItems maxItems",
        ),
        (Dialect::Anthropic, "anyOf pattern format minItems"),
        (Dialect::Gemini, "anyOf $ref $defs minimum maximum format minItems maxItems"),
        (
            Dialect::Local,
            "anyOf $ref $defs minimum maximum pattern format minItems maxItems minLength maxLength",
        ),
        (Dialect::Lite, ""),
        (Dialect::LocalLite, ""),
    ];
    for (dialect, keywords) in subsets {
        let Ok(schema) = T::schema_for(dialect).map(Value::from) else { continue };
        let context = format!("{} as {dialect:?}: {schema}", name::<T>());
        assert!(
            schema["type"] == "object" || matches!(dialect, Dialect::Lite | Dialect::LocalLite),
            "{context}"
        );
        for node in nodes(&schema) {
            let keys = node.as_object().unwrap().keys();
            assert!(
                keys.clone()
                    .all(|key| BASE.split(' ').chain(keywords.split(' ')).any(|allowed| allowed == key)),
                "{context}"
            );
            assert!(node.get("$ref").is_none() || keys.len() == 1, "{context}");
            assert!(
                !node["pattern"].as_str().is_some_and(
                    |pattern| pattern.replace("\\x", "").contains('\\') || !pattern.starts_with('^')
                ),
                "{context}"
            );
            if matches!(dialect, Dialect::OpenAi | Dialect::Anthropic) {
                assert!(["type", "anyOf", "$ref"].iter().any(|key| node.get(key).is_some()), "{context}");
                assert!(node["type"] != "object" || node["additionalProperties"] == false, "{context}");
            }
            if matches!(dialect, Dialect::Local | Dialect::LocalLite) {
                assert!(["type", "anyOf", "$ref"].iter().any(|key| node.get(key).is_some()), "{context}");
            }
            if let (Dialect::OpenAi, Some(properties)) = (dialect, node["properties"].as_object()) {
                assert_eq!(node["required"].as_array().unwrap().len(), properties.len(), "{context}");
            }
        }
    }
}

#[test]
fn each_dialect_uses_only_its_providers_keywords() {
    for_each_type!(keeps_to_the_subset());
}

#[test]
fn the_lite_form_is_three_levels_deep_where_lists_allow() {
    fn depth(schema: &Value) -> usize {
        let inner = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|all| all.values())
            .chain(schema.get("items"));
        inner.map(|inner| depth(inner) + 1).max().unwrap_or(0)
    }
    assert_eq!(
        (depth(&Deep::schema_for(Dialect::Local).unwrap().into()), depth(&Deep::lite_schema().into())),
        (5, 3)
    );
}

/// llama.cpp would move an optional key behind the required ones, where a model skips it.
fn keeps_its_order<T: Tested>() {
    for dialect in [Dialect::Local, Dialect::LocalLite] {
        #[derive(Deserialize)]
        struct Node {
            #[serde(default)]
            properties: indexmap::IndexMap<String, serde::de::IgnoredAny>,
            #[serde(default)]
            required: Vec<String>,
        }
        let root: Node = serde_json::from_str(&T::schema_for(dialect).unwrap().to_string()).unwrap();
        assert!(root.properties.keys().take(root.required.len()).eq(&root.required), "{}", name::<T>());
    }
}

#[test]
fn under_a_grammar_required_keys_come_first_already() {
    for_each_type!(keeps_its_order());
}

#[test]
fn an_optional_object_whose_paths_are_all_null_is_absent() {
    let reply = r#"{"label": "a", "inner.x": 1, "inner.y": 2, "other.x": null, "other.y": null}"#;
    let parsed = Page2::<Point>::parse_repair(reply).unwrap();
    assert_eq!(parsed.value.other, None);
    assert!(parsed.repairs.iter().any(|repair| repair.path == "other"));
    let half = Page2::<Point>::parse_repair(&reply.replace(r#"y": null"#, r#"y": 3"#)).unwrap_err();
    assert_eq!(half.faults[0].path, "other.x");
}

#[test]
fn a_reply_to_the_lite_form_meets_the_full_constraints() {
    let error = Internal::parse_repair(r#"{"kind": "refund", "amount": -1}"#).unwrap_err();
    assert_eq!(error.faults[0].path, "amount");
}

#[test]
fn what_cannot_be_lowered_is_an_error_that_names_the_field() {
    let error = Folder::schema_for(Dialect::Anthropic).unwrap_err();
    assert_eq!(error.path, "Folder.entries[].Folder");
    assert!(Expression::schema_for(Dialect::Gemini).is_err() && Tree::schema_for(Dialect::Gemini).is_ok());

    type Five<T> = Page2<Page2<Page2<Page2<Page2<T>>>>>;
    assert!(Five::<Five<u8>>::schema_for(Dialect::OpenAi).unwrap_err().path.ends_with(".inner.other"));

    #[derive(Deserialize, LlmOutput)]
    struct Ten<T> {
        _all: (T, T, T, T, T, T, T, T, T, T),
    }
    #[derive(Deserialize, LlmOutput)]
    struct Four {
        _a: Option<u8>,
        _b: Option<u8>,
        _c: Option<u8>,
        _d: Option<u8>,
    }
    assert!(Ten::<Four>::schema_for(Dialect::Anthropic).is_ok(), "24 optional and 16 nullable");
    assert!(<(Ten<Four>, Option<u8>)>::schema_for(Dialect::Anthropic).is_err());
}

/// An order.
#[derive(Deserialize, LlmOutput)]
#[expect(dead_code)]
struct Order {
    /// Who ordered.
    #[llm(pattern = r"^[\w.-]+@[\w.-]+\.\w+$", length(max = 80))]
    email: String,
    #[llm(range(min = 1, max = 99))]
    quantity: u32,
    colour: Option<Colour>,
    /// Where to deliver.
    to: Point,
    from: Option<Point>,
    #[serde(default)]
    #[llm(length(max = 3), items(verbatim))]
    notes: Vec<String>,
    stock: std::collections::BTreeMap<String, f64>,
    action: External,
}

#[test]
fn snapshots() {
    for dialect in [Dialect::Standard].into_iter().chain(LOWERED) {
        let order = Order::schema_for(dialect).unwrap();
        let tree =
            Tree::schema_for(dialect).map_or_else(|error| error.to_string(), |schema| format!("{schema:#}"));
        insta::assert_snapshot!(format!("{dialect:?}"), format!("{order:#}\n\n{tree}"));
    }
    insta::assert_snapshot!(
        "listing",
        [
            Order::type_listing(Dialect::Local),
            Order::type_listing(Dialect::Lite),
            Tree::type_listing(Dialect::Local)
        ]
        .join("\n\n")
    );
}
