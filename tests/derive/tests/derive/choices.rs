//! Labels that are given at run time.

use llm_runtime::{DynamicType, LlmOutput};
use serde::Deserialize;

#[derive(Debug, Deserialize, LlmOutput)]
#[expect(dead_code, reason = "only the shape is used")]
struct Order {
    #[llm(length(max = 5))]
    category: String,
    count: u8,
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
