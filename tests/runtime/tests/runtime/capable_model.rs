//! A capable model's right answers are kept and its slips are caught, on the model-labelled cases in `cases/`.

use llm_runtime::model::{Info, Model, ModelError, Output, Reply, Request, Sink};
use llm_runtime::{Client, DynamicType};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Case {
    id: String,
    text: String,
    schema: Value,
    reply: Value,
    /// A JSON pointer to the value in question.
    path: String,
    expect: String,
    quote: Option<String>,
    /// What may take a slip's place.
    right: Option<Value>,
}

/// It gives the same reply however often it is asked, and the same quotation for anything else.
struct Stubborn {
    info: Info,
    reply: Value,
    quote: Option<String>,
}

impl Model for Stubborn {
    fn info(&self) -> &Info {
        &self.info
    }

    async fn complete(&self, request: &Request, _: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        let Output::Schema { schema, .. } = &request.output else { panic!("no schema was sent") };
        let schema = Value::from(schema);
        let keys = schema["properties"].as_object().unwrap();
        let quotations: Value = keys.keys().map(|key| (key.clone(), self.quote.clone())).collect();
        Ok(if keys.contains_key("issuer") { &self.reply } else { &quotations }.to_string().into())
    }
}

fn same(one: &Value, other: &Value) -> bool {
    let bare = |text: &str| text.replace(char::is_whitespace, "");
    match (one, other) {
        (Value::String(one), Value::String(other)) => bare(one) == bare(other),
        _ => one.is_number() && one.as_f64() == other.as_f64(),
    }
}

#[tokio::test]
async fn right_answers_are_kept_and_slips_are_caught() {
    for line in include_str!("../../cases/evidence.jsonl").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let ty: DynamicType = case.schema.to_string().parse().unwrap();
        let model =
            Stubborn { info: Info::new("test", "stubborn"), reply: case.reply.clone(), quote: case.quote };
        let done = Client::new(model).extract_as(&ty, case.text).await.expect(&case.id);
        let said = case.reply.pointer(&case.path).unwrap();
        let given = done.value.pointer(&case.path);
        let is_kept = given.is_some_and(|given| same(given, said));
        let is_met = match case.expect.as_str() {
            "kept" => is_kept && done.attempts.len() == 1,
            "kept_on_quote" => is_kept,
            "kept_or_withheld" => is_kept || given.is_none(),
            _ => given.is_none_or(|given| case.right.is_some_and(|right| same(given, &right))),
        };
        assert!(is_met && done.value["issuer"] == case.reply["issuer"], "{}: {}", case.id, done.value);
    }
}
