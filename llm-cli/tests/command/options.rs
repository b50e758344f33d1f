//! The options of the model.

use crate::desk::{Desk, RUN, TICKET, records, rows};
use axum::{Json, Router};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

/// Only the model `strong` gives an answer. It keeps each request.
fn serve() -> (String, Arc<Mutex<Vec<Value>>>) {
    let requests = Arc::<Mutex<Vec<Value>>>::default();
    let heard = requests.clone();
    let answer = async move |Json(body): Json<Value>| {
        let ticket = json!({"summary": "row 1", "topic": "other", "urgent": false});
        let content = if body["model"] == "strong" { ticket.to_string() } else { "No idea.".into() };
        heard.lock().unwrap().push(body);
        Json(json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}))
    };
    (test_support::serve(Router::new().fallback(answer)), requests)
}

#[test]
fn a_stronger_model_takes_what_fails_and_both_get_the_settings() {
    let desk = Desk::new();
    let (url, requests) = serve();
    desk.write("in.jsonl", rows(1));
    let arguments: &[&[&str]] = &[
        &["run", "--schema", TICKET, "in.jsonl", "--out", "out.jsonl"],
        &["--model", "compatible:weak", "--escalate", "compatible:strong"],
        &["--reasoning", "low", "--temperature", "0.5"],
    ];
    // The second run resumes, though the value is from the stronger model.
    for _ in 0..2 {
        assert!(desk.command(arguments).env("LLM_BASE_URL", &url).output().unwrap().status.success());
    }
    assert_eq!(records(&desk.read("out.jsonl"))[0]["model"], "compatible:strong");
    let requests = requests.lock().unwrap();
    assert_eq!(requests[0]["model"], "weak");
    assert_eq!(requests.iter().filter(|request| request["model"] == "strong").count(), 1);
    assert!(
        requests.iter().all(|request| request["temperature"] == 0.5 && request["reasoning_effort"] == "low")
    );
    desk.call(&[RUN, &["--temperature", "20"]]).says(1, "from 0 to 2");
}
