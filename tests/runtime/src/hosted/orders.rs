//! A task for the hosted mock, and a model that solves it.

use llm_runtime::LlmOutput;
use llm_runtime::lesson::Lesson;
use serde_json::json;

#[derive(Debug, serde::Deserialize, LlmOutput)]
pub struct Order {
    #[llm(range(min = 1))]
    pub number: u32,
}

pub fn order(number: u32) -> String {
    let place = ["the depot", "the harbour office", "a shop in the old town"][number as usize % 3];
    format!(
        "Order {number} is to go to {place}. {}",
        "Please pack it with care, and ring before you come. ".repeat(4)
    )
}

/// Order 13 first gets an invalid answer, and so a re-ask.
pub fn answer(text: &str) -> String {
    let number = match text.split(' ').nth(1).and_then(|word| word.parse().ok()) {
        Some(13) => 0,
        Some(number) => number,
        None => 13,
    };
    json!({"number": number}).to_string()
}

/// As `learn` would choose from 40 samples: 20 fixed examples, and room for the three nearest.
pub fn lesson() -> Lesson {
    let example = |number| json!({"text": order(number), "value": {"number": number}});
    let lesson = json!({
        "format": 2,
        "model": "any:model",
        "hint": "",
        "schema": Order::json_schema(),
        "examples": Vec::from_iter((100..140).map(example)),
        "fixed_examples": 20,
        "nearest_tokens": 400,
    });
    lesson.to_string().parse().unwrap()
}
