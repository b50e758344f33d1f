//! What a schema cannot show.

use derive_tests::types::*;
use llm_runtime::{LlmOutput, ParseErrorKind, ParseOptions, RepairKind};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn faults<T: LlmOutput + std::fmt::Debug>(reply: &str) -> Vec<String> {
    T::parse_repair(reply).unwrap_err().faults.iter().map(ToString::to_string).collect()
}

#[test]
fn properties_keep_their_order_and_reused_types_are_defined_once() {
    let text = Scalars::json_schema().to_string();
    assert!(["small", "large", "single", "double"].map(|key| text.find(key).unwrap()).is_sorted());
    let twins = Value::from(Twins::json_schema());
    assert_eq!(
        (&twins["properties"]["second"]["$ref"], &twins["properties"]["fourth"]["$ref"]),
        (&json!("#/$defs/Point"), &json!("#/$defs/Point2"))
    );
    assert_eq!(twins["$defs"]["Point2"]["required"], json!(["label"]));
}

#[test]
fn aliases_are_read_and_unknown_keys_refused_where_the_type_says_so() {
    let parsed = Renamed::parse_repair(r#"{"firstName": "a", "surname": "b", "a \"b\"": true}"#).unwrap();
    assert_eq!((parsed.value.last_name.as_str(), parsed.repairs.len()), ("b", 0));
    assert!(
        Renamed::parse_repair(r#"{"firstName": "a", "surname": "b", "姓": "c", "a \"b\"": true}"#).is_err()
    );
    assert_eq!(Strict::parse_repair(r#"{"id": 1, "x": 2}"#).unwrap_err().faults[0].path, "x");
}

#[test]
fn a_bad_flattened_option_is_a_fault_and_not_none() {
    assert_eq!(
        faults::<Flattened>(r#"{"id": 1, "x": 1, "y": 1, "width": 2}"#),
        ["height: expected an integer, found no such key"]
    );
}

#[test]
fn numbers_keep_every_digit() {
    let price = rust_decimal::Decimal::parse_repair("12345678901234567890.10").unwrap();
    assert_eq!((price.value.to_string().as_str(), price.repairs.len()), ("12345678901234567890.10", 0));
    assert!(rust_decimal::Decimal::parse_repair("0.12345678901234567890123456789012").is_err());
    assert_eq!(u128::parse_repair(&u128::MAX.to_string()).unwrap().value, u128::MAX);
    assert!(f32::parse_repair("1e39").is_err());
}

#[test]
fn dates_lose_nothing() {
    assert!(jiff::civil::Date::parse_repair(r#""2030-01-31T23:00:00""#).is_err());
    assert!(chrono::NaiveDate::parse_repair(r#""03-02-27""#).is_err());
    assert_eq!(faults::<Vec<chrono::NaiveDate>>(r#"["2030-02-30", "2030-01-01", "soon"]"#).len(), 2);
}

#[test]
fn a_set_counts_distinct_items() {
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Tags(#[llm(length(min = 2))] BTreeSet<String>);
    let parsed = Tags::parse_repair(r#"["a", "b", "a"]"#).unwrap();
    assert_eq!(
        (parsed.value.0.len(), parsed.repairs.iter().next().unwrap().kind),
        (2, RepairKind::Duplicate)
    );
    assert!(Tags::parse_repair(r#"["a", "a"]"#).is_err());
}

#[derive(Debug, Deserialize, LlmOutput)]
#[llm(validate = ordered)]
struct Span {
    start: u8,
    end: u8,
    #[serde(default)]
    #[llm(validate = lower_case)]
    label: String,
}

fn ordered(span: &Span) -> Result<(), String> {
    if span.start <= span.end { Ok(()) } else { Err(format!("{} comes after {}", span.start, span.end)) }
}

fn lower_case(text: &str) -> Result<(), &'static str> {
    if text == text.to_lowercase() { Ok(()) } else { Err("use lower case") }
}

#[test]
fn validators_run_at_any_depth_and_their_messages_reach_the_faults() {
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Flat {
        #[serde(flatten)]
        _span: Span,
    }
    let found = faults::<Vec<Option<Span>>>(
        r#"[{"start": 2, "end": 1}, null, {"start": 1, "end": 2, "label": "A"}]"#,
    );
    assert!(found[0].starts_with("[0]: ") && found[0].ends_with("2 comes after 1"), "{found:?}");
    assert_eq!(found[1], r#"[2].label: expected a valid value, found "A": use lower case"#);
    assert!(faults::<Flat>(r#"{"start": 2, "end": 1}"#)[0].ends_with("2 comes after 1"));
    assert_eq!(Span::parse_repair(r#"{"start": 1, "end": 2, "label": "a"}"#).unwrap().value.label, "a");
}

#[test]
fn try_from_is_checked_with_a_path() {
    #[derive(Debug, Deserialize, LlmOutput)]
    #[serde(try_from = "u8")]
    struct Even;
    impl TryFrom<u8> for Even {
        type Error = &'static str;
        fn try_from(number: u8) -> Result<Self, Self::Error> {
            if number.is_multiple_of(2) { Ok(Self) } else { Err("it is odd") }
        }
    }
    assert_eq!(
        faults::<Vec<Even>>("[2, 3, 5]"),
        [
            "[1]: expected a valid value, found 3: it is odd",
            "[2]: expected a valid value, found 5: it is odd"
        ]
    );
}

#[test]
fn verbatim_text_must_occur_whole_in_the_source() {
    #[derive(Debug, Deserialize, LlmOutput)]
    struct Quote(#[llm(verbatim)] Option<String>);
    let options = ParseOptions {
        source: Some("Send it to 10115 Berlin,\n  Germany。地址是杭州市"),
        ..ParseOptions::default()
    };
    let read = |text: &str| {
        Quote::parse_repair_with(&json!(text).to_string(), &options).map(|parsed| parsed.value.0).ok()
    };
    for text in ["10115", "Berlin, Germany", "杭州"] {
        assert_eq!(read(text), Some(Some(text.into())));
    }
    assert_eq!(
        ["90210", "1011", "Berl", "berlin"].map(read),
        [None, None, None, Some(Some("Berlin".into()))]
    );
    assert_eq!(["N/A", ""].map(read), [Some(None), Some(None)]);
}

#[test]
fn an_untagged_value_that_serde_would_misread_is_an_error() {
    #[derive(Debug, PartialEq, Deserialize, LlmOutput)]
    #[serde(untagged)]
    enum Shadowed {
        Small(#[llm(range(max = 5))] u8),
        Large(i64),
        Id(uuid::Uuid),
        Name(String),
        Short { a: u8 },
        Long { a: u8, b: u8 },
    }
    assert_eq!(Shadowed::parse_repair("300").unwrap().value, Shadowed::Large(300));
    assert_eq!(Shadowed::parse_repair(r#""Li""#).unwrap().value, Shadowed::Name("Li".into()));
    for reply in ["9", r#"{"a": 1, "b": 2}"#] {
        assert_eq!(Shadowed::parse_repair(reply).unwrap_err().kind, ParseErrorKind::Ambiguous, "{reply}");
    }
    assert_eq!(
        Untagged::parse_repair("{X: '1', y: 2}").unwrap().value,
        Untagged::Point(Point { x: 1, y: 2 })
    );
}

#[test]
fn generic_parameters_need_only_the_bounds_that_their_use_does() {
    trait Has {
        type Item;
    }
    struct Marker;
    impl Has for Marker {
        type Item = u8;
    }
    #[derive(Deserialize, LlmOutput)]
    struct Generic<'a, T: Has, U, const N: usize> {
        item: T::Item,
        _text: std::borrow::Cow<'a, str>,
        #[serde(skip)]
        _unused: std::marker::PhantomData<U>,
    }
    assert_eq!(
        Generic::<Marker, Unsupported, 1>::parse_repair(r#"{"item": 4, "_text": ""}"#).unwrap().value.item,
        4
    );
}

#[test]
fn opt_in_checks_pass_on_types_that_meet_them() {
    /// A tree.
    #[derive(Deserialize, LlmOutput)]
    #[llm(require_docs, target(openai, gemini, local))]
    struct Recursive {
        /// Its subtrees.
        _children: Vec<Option<Box<Self>>>,
    }
    #[derive(Deserialize, LlmOutput)]
    #[llm(max_depth = 3, max_size = 16384, target(openai, anthropic, gemini, local))]
    struct Shallow(Vec<Page2<Page2<Colour>>>);
    assert!(Recursive::schema_for(llm_runtime::Dialect::Gemini).is_ok());
    assert!(Shallow::parse_repair("[]").unwrap().value.0.is_empty());
}

#[test]
fn a_type_that_holds_only_itself_takes_at_most_null() {
    // The derive does not compile on these.
    macro_rules! by_hand {
        ($($name:ident $inner:ty;)*) => {$(
            #[derive(Debug, PartialEq, Deserialize)]
            struct $name($inner);

            impl LlmOutput for $name {
                fn shape() -> llm_runtime::shape::Shape {
                    llm_runtime::shape::Shape::named::<Self>(stringify!($name), <$inner>::shape)
                }
            }
        )*};
    }
    by_hand!(Nat Option<Box<Nat>>; Ping Box<Pong>; Pong Box<Ping>;);

    assert_eq!(Nat::parse_repair("null").unwrap().value, Nat(None));
    for reply in ["1", "[null]", "{}"] {
        assert!(Vec::<Nat>::parse_repair(&format!("[null, {reply}, 2]")).is_err());
    }
    assert!(Ping::parse_repair("null").unwrap_err().to_string().contains("nothing but itself"));
    assert!(Nat::lite_schema().to_string().contains("null"));
}

#[test]
fn verbatim_holds_for_all_inside_and_the_innermost_wins() {
    #[derive(Deserialize, LlmOutput)]
    #[llm(verbatim)]
    #[expect(dead_code, reason = "only the shape is used")]
    struct Receipt {
        shops: Vec<String>,
        day: chrono::NaiveDate,
        total: rust_decimal::Decimal,
        #[llm(inferred)]
        mood: String,
    }
    let listing = r#"{
  "shops": [string], // Each: (copied exactly from the input)
  "day": string, // (a date as YYYY-MM-DD)
  "total": string, // (a decimal number)
  "mood": string
}"#;
    assert_eq!(Receipt::type_listing(llm_runtime::Dialect::Local), listing);
    let schema = serde_json::Value::from(Receipt::json_schema());
    assert_eq!([&schema["x-verbatim"], &schema["properties"]["mood"]["x-inferred"]], [true, true]);
    let imported = llm_runtime::DynamicType::from_json_schema(&Receipt::json_schema()).unwrap();
    assert_eq!(imported.type_listing(llm_runtime::Dialect::Local), listing);
    let fault = chrono::NaiveDate::parse_repair(r#""03-02-27""#).unwrap_err().to_string();
    assert!(fault.contains("YYYY-MM-DD") && !fault.contains("[0-9]"), "{fault}");
}

#[test]
fn a_listing_has_an_object_once_if_it_stands_in_many_places() {
    let listing = |fields: usize| {
        let entry = serde_json::json!({"type": "object", "properties": {"value": {"type": "number", "description": "As reported. ".repeat(9)}}});
        let properties: serde_json::Value = (0..fields).map(|at| (format!("f{at}"), entry.clone())).collect();
        let schema = serde_json::json!({"type": "object", "properties": properties});
        llm_runtime::DynamicType::from_json_schema(&schema).unwrap().type_listing(llm_runtime::Dialect::Local)
    };
    assert_eq!(listing(3).matches(r#""value""#).count(), 3);
    let many = listing(30);
    assert!(
        many.matches(r#""value""#).count() == 1
            && many.contains(r#""f29": Object1"#)
            && many.contains("Object1 = {"),
        "{many}"
    );
}
