//! Replies with their right outcome. The labels are model-labelled.

use llm_runtime::ParseOptions;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Case {
    id: String,
    r#type: String,
    reply: String,
    expect: Expect,
    #[serde(default)]
    value: Value,
    kind: Option<String>,
    path: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Expect {
    Value,
    ValueOrError,
    Error,
}

/// `-40` and `-40.0` are the same price.
fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) if left.is_f64() || right.is_f64() => {
            left.as_f64() == right.as_f64()
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(l, r)| same(l, r))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, l)| right.get(key).is_some_and(|r| same(l, r)))
        }
        _ => left == right,
    }
}

fn failure(case: &Case) -> Option<String> {
    match repair_tests::parse(&case.r#type, &case.reply, &ParseOptions::default()) {
        Ok(parsed) if case.expect != Expect::Error && same(&parsed.value, &case.value) => None,
        Ok(parsed) => Some(format!("WRONG VALUE {}", parsed.value)),
        Err(error) => {
            let is_right = case.expect != Expect::Value
                && case.kind.as_ref().is_none_or(|kind| kind == error.kind.as_str())
                && case.path.as_ref().is_none_or(|path| error.faults.iter().any(|fault| fault.path == *path));
            (!is_right).then(|| error.to_string())
        }
    }
}

fn run(cases: &str) {
    let cases: Vec<Case> = cases.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let failures: Vec<_> = cases
        .iter()
        .filter_map(|case| Some(format!("{} {:?}\n    {}", case.id, case.reply, failure(case)?)))
        .collect();
    assert!(!cases.is_empty());
    assert!(failures.is_empty(), "{} of {} fail:\n{}", failures.len(), cases.len(), failures.join("\n"));
}

#[test]
fn kinds_of_fault() {
    run(include_str!("../../cases/kinds.jsonl"));
}

#[test]
fn their_siblings() {
    run(include_str!("../../cases/siblings.jsonl"));
}

#[test]
fn more_kinds_of_fault() {
    run(include_str!("../../cases/more-kinds.jsonl"));
}

#[test]
fn their_siblings_in_other_languages_and_shapes() {
    run(include_str!("../../cases/more-siblings.jsonl"));
}
