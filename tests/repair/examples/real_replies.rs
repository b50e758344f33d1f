//! Parses a JSON Lines file of raw replies and prints each outcome. A line names one of the types below, as its
//! `type` or as the title of its `schema`.

use llm_runtime::LlmOutput;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

macro_rules! types {
    ($($item:item)*) => {$(#[derive(Serialize, Deserialize, LlmOutput)] #[serde(rename_all = "snake_case")] $item)*};
}

types! {
    struct Person { name: String, age: u32, email: Option<String>, address: Address }
    struct Address { street: String, city: String }
    struct Order { order_id: String, customer: String, items: Vec<Item> }
    struct Item { product: String, quantity: u32, unit_price: f64 }
    struct Ticket { customer: String, category: Category, priority: Priority, wants_refund: bool }
    enum Category { Billing, Bug, Shipping, FeatureRequest }
    enum Priority { Low, Medium, High }

    // The tasks of `weaviate/structured-rag`.
    struct AssessAnswerability { answerable_question: bool }
    struct GenerateAnswer { answer: String }
    struct Confident { #[serde(rename = "Answer")] answer: String, #[serde(rename = "Confidence")] confidence: i64 }
    struct ParaphraseQuestions { paraphrased_questions: Vec<String> }
    struct Ragas { faithfulness_score: f64, answer_relevance_score: f64, context_relevance_score: f64 }
    struct RateContext { context_score: i64 }
}

fn outcome<T: LlmOutput + Serialize>(reply: &str) -> (&'static str, String) {
    match T::parse_repair(reply) {
        Ok(parsed) => (
            if serde_json::from_str::<T>(reply).is_ok() { "clean" } else { "repaired" },
            serde_json::to_string(&parsed.value).unwrap(),
        ),
        Err(error) => (error.kind.as_str(), error.to_string().replace('\n', " ")),
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut counts = BTreeMap::<_, usize>::new();
    for (index, line) in std::fs::read_to_string(std::env::args().nth(1).ok_or("give the file of replies")?)?
        .lines()
        .enumerate()
    {
        let row: Value = serde_json::from_str(line)?;
        let reply = row["reply"].as_str().ok_or("a row has no reply")?;
        let (kind, detail) = match row["type"].as_str().or(row["schema"]["title"].as_str()) {
            Some("Person") => outcome::<Person>(reply),
            Some("Order") => outcome::<Order>(reply),
            Some("Ticket") => outcome::<Ticket>(reply),
            Some("AssessAnswerability") => outcome::<AssessAnswerability>(reply),
            Some("GenerateAnswer") => outcome::<GenerateAnswer>(reply),
            Some("GenerateAnswerWithConfidence") => outcome::<Confident>(reply),
            Some("GenerateAnswersWithConfidence") => outcome::<Vec<Confident>>(reply),
            Some("ParaphraseQuestions") => outcome::<ParaphraseQuestions>(reply),
            Some("RAGAS") => outcome::<Ragas>(reply),
            Some("RateContext") => outcome::<RateContext>(reply),
            other => return Err(format!("line {} names no known type: {other:?}", index + 1).into()),
        };
        println!("{} {kind} {detail}", index + 1);
        *counts.entry(kind).or_default() += 1;
    }
    println!("{counts:?}");
    Ok(())
}
