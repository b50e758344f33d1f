//! An order in each of the ways that a model writes it.

use llm_runtime::LlmOutput;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize, LlmOutput)]
pub struct Order {
    #[llm(length(min = 1))]
    customer: String,
    rows: Vec<Row>,
    note: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, LlmOutput)]
struct Row {
    name: String,
    #[llm(range(min = 1))]
    qty: u32,
    price: f64,
    in_stock: bool,
}

pub fn order(rows: u32) -> Order {
    let row = |at: u32| Row {
        name: format!("hex bolt M{at}"),
        qty: at % 90 + 1,
        price: f64::from(at * 37 % 9_000) / 100.0,
        in_stock: at.is_multiple_of(3),
    };
    Order {
        customer: "Example Tools".into(),
        rows: (0..rows).map(row).collect(),
        note: Some("Leave it at the door.".into()),
    }
}

/// The same order clean, fenced, introduced, and with bare keys, single quotes and trailing commas.
pub fn replies(order: &Order) -> [(&'static str, String); 5] {
    let pretty = serde_json::to_string_pretty(order).unwrap();
    let keys = ["customer", "rows", "note", "name", "qty", "price", "in_stock"];
    let bare = keys.iter().fold(pretty.clone(), |text, key| text.replace(&format!("\"{key}\""), key));
    let loose = bare
        .replace('"', "'")
        .replace("\n    }", ",\n    }")
        .replace("\n  ]", ",\n  ]")
        .replace("\n}", ",\n}");
    [
        ("clean, compact", serde_json::to_string(order).unwrap()),
        ("fenced", format!("```json\n{pretty}\n```")),
        (
            "fenced, after a sentence",
            format!("Here is the order that you asked for:\n\n```json\n{pretty}\n```"),
        ),
        ("loose", loose),
        ("clean, indented", pretty),
    ]
}
