//! What a caller learns: repairs, faults, and the cap on repair.

use llm_runtime::{LlmOutput, ParseErrorKind, ParseOptions, RepairLevel};
use repair_tests::types::*;

#[test]
fn each_repair_has_a_kind_a_path_and_its_text() {
    let reply = "<think>hm</think>Here:\n```json\n{Rows: [{\"name\": 'bolt', \"qty\": \"1,200\",}], \"why\": 1 // ok\n}\n```";
    let repairs: Vec<String> =
        Order::parse_repair(reply).unwrap().repairs.iter().map(|repair| repair.to_string()).collect();
    let expected = [
        "reasoning: <think>hm</think> -> (nothing)",
        "prose: Here:\\n```json -> (nothing)",
        "fence: ```json -> (nothing)",
        "fence: ``` -> (nothing)",
        r#"unquoted at rows: Rows -> "Rows""#,
        r#"quotes at rows[0].name: 'bolt' -> "bolt""#,
        "comma at rows[0]: , -> (nothing)",
        "comment: // ok -> (nothing)",
        r#"key at rows: "Rows" -> "rows""#,
        r#"number at rows[0].qty: "1,200" -> 1200"#,
        "extra_key at why: 1 -> (nothing)",
    ];
    assert_eq!(repairs, expected);
}

#[test]
fn every_repair_of_a_long_reply_is_kept() {
    let parsed = Ints::parse_repair(&format!("[{}]", vec!["\"7\""; 70_000].join(","))).unwrap();
    assert_eq!(
        (parsed.repairs.len(), parsed.repairs.iter().last().unwrap().path.as_str()),
        (70_000, "[69999]")
    );
}

#[test]
fn a_level_caps_repair() {
    let passes = |reply| {
        [RepairLevel::None, RepairLevel::Syntax, RepairLevel::Everything].map(|level| {
            Loose::parse_repair_with(reply, &ParseOptions { level, ..ParseOptions::default() }).is_ok()
        })
    };
    assert_eq!(passes(" {\"due_date\": \"x\"}\n"), [true, true, true]);
    assert_eq!(passes("Sure: {due_date: None,}"), [false, true, true]);
    assert_eq!(passes(r#"{"due_date": 5}"#), [false, false, true]);
    let error = Count::parse_repair_with(
        r#"{"n": "5"}"#,
        &ParseOptions { level: RepairLevel::Syntax, ..ParseOptions::default() },
    )
    .unwrap_err();
    assert_eq!(error.to_string(), r#"the reply is invalid: n: expected 5, found "5" (number)"#);
}

#[test]
fn an_error_lists_every_fault_within_a_bound() {
    let error = Profile::parse_repair(r#"{"name": "", "age": 300, "email": "x", "address": {"city": "a"}}"#)
        .unwrap_err();
    let expected = r#"the reply is invalid:
- name: expected 1 to 50 characters, found 0
- age: expected an integer (0 to 150), found 300
- email: expected a string matching ^[\w.-]+@[\w.-]+\.\w+$, found "x"
- address.street: expected a string, found no such key"#;
    assert_eq!(error.to_string(), expected);

    let error =
        Ints::parse_repair(&format!("[{}]", vec![format!("\"{}\"", "x".repeat(5_000)); 100].join(",")))
            .unwrap_err();
    assert_eq!((error.kind, error.faults.len(), error.unlisted), (ParseErrorKind::Invalid, 20, 80));
    assert!(error.to_string().len() < 3_000 && error.to_string().ends_with("- and 80 more"));
}
