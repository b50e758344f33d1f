//! Texts on which a real small model invents or bends values. Each must give the right value, an absence or an error.

use chrono::NaiveDate;
use llm_runtime::model::Provider;
use llm_runtime::{Cause, Client, LlmOutput};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A person described in free text.
#[derive(Deserialize, Serialize, LlmOutput)]
struct Profile {
    /// Full name.
    name: String,
    #[llm(range(min = 0, max = 150))]
    age: u8,
    #[serde(default)]
    tags: Vec<String>,
}

/// An invoice.
#[derive(Deserialize, Serialize, LlmOutput)]
struct Invoice {
    vendor: String,
    date: NaiveDate,
    total: f64,
}

/// An invoice.
#[derive(Deserialize, Serialize, LlmOutput)]
struct Bill {
    #[llm(verbatim)]
    order_number: Option<String>,
    lines: Vec<Line>,
}

#[derive(Deserialize, Serialize, LlmOutput)]
struct Line {
    item: String,
    amount: f64,
}

/// Checks the value, or what is kept of it beside a field that is not stated. `right` is by JSON Pointer.
async fn check<T: LlmOutput + Serialize + Send>(text: &str, right: Value) {
    let model =
        Provider::new("ollama:granite").unwrap().base_url(&test_support::server("TEST_OLLAMA_URL")).unwrap();
    let value = match Client::new(model).extract::<T>(text).await.map_err(|error| error.cause) {
        Ok(done) => json!(done.value),
        Err(Cause::NotStated(lack)) => lack.rest,
        Err(cause) => panic!("{text}: {cause}"),
    };
    println!("{text:?} -> {value}");
    for (pointer, right) in right.as_object().unwrap() {
        let given = value.pointer(pointer).unwrap_or(&Value::Null);
        assert!(given.is_null() || given == right, "{text}: {value}");
    }
}

#[tokio::test]
#[ignore = "needs Ollama with Granite"]
async fn no_value_is_quietly_wrong() {
    check::<Profile>("Tom Berg lives in Oslo.", json!({"/name": "Tom Berg", "/age": null})).await;
    let text = "Acme Supplies Inc.\nDate: 03/14/2025\n2 desks\nTOTAL DUE $1,368.82";
    check::<Invoice>(text, json!({"/date": "2025-03-14", "/total": 1368.82})).await;
    let text = "Müller GmbH\nRechnung vom 04.02.2025\nGesamtbetrag 1.300,55 €";
    check::<Invoice>(text, json!({"/date": "2025-02-04", "/total": 1300.55})).await;
    let text = "Rechnung\nSchrauben 1.047,00\nMuttern 253,55";
    check::<Bill>(text, json!({"/lines/0/amount": 1047.0, "/lines/1/amount": 253.55})).await;
    let text = "Memo to all staff: the kitchen is closed for cleaning. Please use the one upstairs.";
    check::<Option<Invoice>>(text, json!({"": null})).await;
}
