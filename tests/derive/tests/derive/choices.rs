//! Labels that are given at run time.

use llm_runtime::{Dialect, DynamicType, LlmOutput};
use serde::Deserialize;
use serde_json::json;

#[derive(Debug, Deserialize, LlmOutput)]
#[expect(dead_code, reason = "only the shape is used")]
struct Order {
    #[llm(length(max = 5))]
    category: String,
    count: u8,
    rows: Vec<Row>,
    spare: Option<Row>,
}

#[derive(Debug, Deserialize, LlmOutput)]
#[expect(dead_code, reason = "only the shape is used")]
struct Row {
    unit: Option<Unit>,
}

#[derive(Debug, Deserialize, LlmOutput)]
#[expect(dead_code, reason = "only the shape is used")]
struct Unit(String);

#[test]
fn only_the_field_at_the_path_takes_the_labels() {
    let order = DynamicType::of::<Order>().with_choices("rows[].unit", ["kg", "箱", "kg"]).unwrap();
    let reply =
        |unit| json!({"category": "a", "count": 1, "rows": [{"unit": unit}], "spare": {"unit": "ton"}});
    assert_eq!(order.parse_repair(&reply("KG").to_string()).unwrap().value, reply("kg"));
    assert_eq!(order.parse_repair(&reply("ton").to_string()).unwrap_err().faults[0].path, "rows[0].unit");
    assert_eq!(order.type_listing(Dialect::Standard).matches(r#""kg" or "箱" or null"#).count(), 1);
    assert!(Order::parse_repair(&reply("ton").to_string()).is_ok());
}

#[test]
fn a_field_takes_thousands_of_labels() {
    let labels = (0..50_000).map(|number| format!("L{number}"));
    let tags = DynamicType::of::<Vec<String>>().with_choices("[]", labels).unwrap();
    assert_eq!(tags.parse_repair(r#"["L49999", "l7"]"#).unwrap().value, json!(["L49999", "L7"]));
    assert!(tags.lite_schema().to_string().contains("L49999"));
    assert!(tags.schema_for(Dialect::OpenAi).is_err());
}

#[test]
fn a_field_that_cannot_take_the_labels_is_an_error() {
    let reason = |path, labels: &[&str]| {
        DynamicType::of::<Order>().with_choices(path, labels.iter().copied()).unwrap_err().reason
    };
    assert!(reason("categor", &["a"]).contains("no such field"));
    assert!(reason("count", &["a"]).contains("not free text"));
    assert!(reason("category", &[]).contains("empty"));
    assert!(reason("category", &["too long"]).contains("length"));
    assert_eq!(DynamicType::of::<Order>().with_choices("category", ["a"]).unwrap().name(), Some("Order"));
}
