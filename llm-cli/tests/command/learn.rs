//! `learn`, and `run` with its lesson.

use crate::desk::{Desk, RUN, TICKET, outcomes, rows};
use serde_json::json;
use std::sync::atomic::Ordering::SeqCst;

pub const LEARN: &[&str] = &["learn", "--schema", TICKET, "--model", "compatible:any", "samples.jsonl"];

/// The mock gets each of these right.
pub fn samples(count: usize) -> String {
    let sample = |at| json!({"text": format!("sample {at}"), "value": {"summary": format!("sample {at}"), "topic": "other", "urgent": false}});
    (0..count).map(|at| sample(at).to_string() + "\r\n\r\n").collect()
}

#[test]
fn a_lesson_is_learned_and_holds_a_run_to_its_schema_and_model() {
    let desk = Desk::new();
    let with_lesson = &["--lesson", "lesson.json", "in.jsonl"][..];
    desk.write("samples.jsonl", format!("\u{feff}{}", samples(12)));
    desk.write("in.jsonl", rows(2));
    desk.call(&[LEARN, &["--out", "lesson.json", "--precision", "0.99"]]).says(2, "Nothing is promised");
    desk.call(&[LEARN, &["--out", "lesson.json", "--precision", "0.95"]])
        .says(0, "Expect a precision of 95%");

    let ended = desk.call(&[RUN, with_lesson]).says(0, "2 done now");
    assert_eq!(outcomes(&ended.out), json!([[1, "row 1"], [2, "row 2"]]));
    assert!(desk.model.last_request.lock().unwrap().to_string().contains("sample 11"));

    let requests = desk.model.requests();
    desk.call(&[&["run", "--schema", TICKET, "--model", "compatible:other"], with_lesson])
        .says(1, "says nothing of compatible:other");
    desk.call(&[&["run", "--fields", "summary", "--model", "compatible:any"], with_lesson])
        .says(1, "another schema");
    assert_eq!(desk.model.requests(), requests);
    desk.call(&[RUN, &["in.jsonl", "--out", "out.jsonl"]]).says(0, "");
    desk.call(&[RUN, with_lesson, &["--out", "out.jsonl"]]).says(1, "new");
}

#[test]
fn bad_samples_are_named_by_their_lines_and_nothing_is_overwritten() {
    let desk = Desk::new();
    let learn = [LEARN, &["--out", "lesson.json"]];
    desk.write(
        "samples.jsonl",
        samples(2) + r#"{"text": "x", "value": {"summary": "x", "topic": "none", "urgent": true}}"#,
    );
    desk.call(&learn).says(1, "samples.jsonl, line 5: ");
    desk.write("samples.jsonl", samples(1) + r#"{"value": {}}"#);
    desk.call(&learn).says(1, "line 3: it has no `text`");
    desk.write("samples.jsonl", samples(2));
    desk.call(&[LEARN, &["--out", "samples.jsonl"]]).says(1, "both input and output");
    desk.call(&[LEARN, &["--out", "no/lesson.json"]]).says(1, "is in no folder");
    assert_eq!((desk.model.requests(), desk.read("samples.jsonl")), (0, samples(2)));
    desk.model.status.store(401, SeqCst);
    desk.call(&learn).says(3, "the model does not answer");
    assert!(!desk.path("lesson.json").exists());
}

#[test]
fn a_sample_that_the_server_refuses_does_not_cost_the_lesson() {
    for (text, is_example) in [("too long", true), ("forbidden", false)] {
        let desk = Desk::new();
        desk.write("samples.jsonl", samples(12).replace("sample 7", text));
        desk.call(&[LEARN, &["--out", "lesson.json"]]).says(0, "");
        let lesson = desk.read("lesson.json");
        assert!(lesson.contains("sample 11"));
        assert_eq!(lesson.contains(text), is_example);
    }
}

#[test]
fn learning_tries_as_many_samples_at_once_as_it_is_told() {
    for concurrency in [2, 11] {
        let desk = Desk::new();
        desk.write("samples.jsonl", samples(14).replace("sample", "slow"));
        let _learn =
            desk.start(&[LEARN, &["--out", "lesson.json", "--concurrency", &concurrency.to_string()]]);
        desk.model.wait_for_requests(concurrency);
        std::thread::sleep(std::time::Duration::from_millis(200));
        assert_eq!(desk.model.requests(), concurrency);
    }
}

#[test]
fn a_teacher_is_paid_once_and_only_a_persons_samples_back_a_promise() {
    let desk = Desk::new();
    let learn = &["learn", "--schema", TICKET, "--model", "compatible:any", "--out", "lesson.json"][..];
    let taught = &["in.jsonl", "--teacher", "compatible:large"][..];
    desk.write("in.jsonl", rows(12) + "{\"id\": 13, \"text\": \"forbidden\"}\n");
    desk.call(&[learn, taught]).says(0, "agrees with the teacher at an F1 of 100%");
    let results = desk.read("lesson.teacher.jsonl");
    assert_eq!(results.matches("compatible:large").count(), 13);
    desk.call(&[learn, taught, &["--precision", "0.9"]])
        .says(2, "12 done before")
        .says(2, "Nothing is promised");

    desk.call(&[&["review", "lesson.teacher.jsonl", "--out", "review.html"]]).says(0, "");
    desk.write("samples.jsonl", samples(8));
    desk.call(&[learn, &["lesson.teacher.jsonl", "samples.jsonl", "--precision", "0.9"]])
        .says(0, "On 8 samples");
    desk.call(&[&["peft", "lesson.json", "--out", "adapter"]]).says(1, "has no adapter");
}

#[test]
fn a_teacher_that_stops_leaves_the_earlier_lesson() {
    let desk = Desk::new();
    desk.write("samples.jsonl", samples(3));
    desk.call(&[LEARN, &["--out", "lesson.json"]]).says(0, "");
    let lesson = desk.read("lesson.json");
    desk.model.status.store(401, SeqCst);
    desk.call(&[LEARN, &["--out", "lesson.json", "--teacher", "compatible:large"]])
        .says(3, "does not answer");
    assert_eq!(desk.read("lesson.json"), lesson);
}
