//! Batches, cross-checks and regression runs.

use crate::last_text;
use futures_util::{StreamExt, stream};
use llm_runtime::model::{Reply, Scripted, Usage};
use llm_runtime::regression::{self, Outcome, Report, Sample};
use llm_runtime::{Client, CrossCheck, LlmOutput, batch, cross_check};
use runtime_tests::Person;
use rust_decimal::Decimal;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;
use tokio::time::Instant;

/// A model that replies with its input, in a second.
fn parrot() -> Client {
    let usage = Usage::new(10, 5);
    let echo = move |request: &_| Ok(Reply { usage, ..last_text(request).into() });
    Client::new(Scripted::from_fn(echo).delay(Duration::from_secs(1))).re_asks(0)
}

#[tokio::test(start_paused = true)]
async fn a_batch_is_bounded_and_outlives_failures() {
    let limited = parrot().rate_limit(2.try_into().unwrap(), Duration::from_secs(1));
    for (client, seconds) in [(parrot(), 30), (limited, 150)] {
        let started = Instant::now();
        let calls = stream::iter(0..300_u32).map(|number| (number, client.extract::<u8>(number.to_string())));
        let results: Vec<_> = batch(calls, 10).collect().await;
        assert!(
            results.len() == 300
                && results.iter().all(|(number, result)| result.as_ref().ok().map(|done| done.value)
                    == u8::try_from(*number).ok())
        );
        assert_eq!(started.elapsed().as_secs(), seconds);
    }
}

#[derive(Debug, serde::Deserialize, serde::Serialize, LlmOutput)]
struct Team {
    people: Vec<Person>,
    tags: HashSet<String>,
}

#[tokio::test(start_paused = true)]
async fn a_cross_check_gives_the_paths_that_differ() {
    let team = |name, age| {
        parrot().extract::<Team>(json!({"people": [{"name": "a", "age": 1}, {"name": name, "age": age}], "tags": ["a", "b", "c", "d", "e"]}).to_string())
    };
    assert!(matches!(
        cross_check(team("b", 2), team("c", 2), &["people[].name"]).await,
        CrossCheck::Agreed(_)
    ));
    let CrossCheck::Differ { extractions, mut paths } = cross_check(team("b", 2), team("c", 3), &[]).await
    else {
        panic!()
    };
    // Their order is that of serde_json's maps, which one of its features changes.
    paths.sort();
    assert_eq!(
        (paths, extractions.map(|done| done.value.people[1].age)),
        (vec!["people[1].age".into(), "people[1].name".into()], [2, 3])
    );
    assert!(matches!(cross_check(team("b", 2), team("", 2), &[]).await, CrossCheck::Failed([Ok(_), Err(_)])));
}

#[tokio::test(start_paused = true)]
async fn a_regression_run_scores_each_field_and_can_fail_a_build() {
    let expected = json!({"name": "a", "age": 1, "email": null});
    let inputs = [
        r#"{"name": "a", "age": "1"}"#,
        r#"{"name": "a", "age": 2, "email": "a@b.c"}"#,
        r#"{"name": "a", "age": 200}"#,
    ];
    let samples = inputs.map(|input| Sample { input: input.into(), expected: Some(expected.clone()) });
    let unscored = Sample { input: inputs[0].into(), expected: None };
    let report =
        regression::run(samples.into_iter().chain([unscored]), 2, |input| parrot().extract::<Person>(input))
            .await;
    assert_eq!(report.to_string(), include_str!("../../fixtures/report.md"));
    assert!(
        report.check(None).is_err()
            && report.check(Some(0.25)).is_ok()
            && Report::default().check(None).is_err()
    );
}

#[derive(Debug, serde::Deserialize, serde::Serialize, LlmOutput)]
struct Ledger {
    total: Option<Decimal>,
    #[llm(inferred)]
    guess: Option<Decimal>,
    code: Option<String>,
    #[serde(default)]
    prices: HashSet<Decimal>,
    #[serde(default)]
    staff: BTreeMap<String, Vec<Person>>,
}

async fn differences(first: Value, second: Value, ignore: &[&str]) -> Vec<String> {
    let [first, second] = [first, second].map(|value| parrot().extract::<Ledger>(value.to_string()));
    match cross_check(first, second, ignore).await {
        CrossCheck::Agreed(_) => Vec::new(),
        CrossCheck::Differ { paths, .. } => paths,
        failed => panic!("{failed:?}"),
    }
}

#[tokio::test(start_paused = true)]
async fn numbers_compare_by_value_and_sets_in_any_order() {
    let first = json!({"total": "12.50", "guess": "3.0", "code": "1.0", "prices": ["1.0", "2", "3"]});
    let second = json!({"total": "12.5", "guess": "3", "code": "1", "prices": ["3.00", "1", "2"]});
    assert_eq!(differences(first, second, &[]).await, ["code"]);
    let [first, second] = ["9007199254740993", "9007199254740992"].map(|total| json!({"total": total}));
    assert_eq!(differences(first, second, &[]).await, ["total"]);
    let [first, second] = [json!(["1", "2", "3"]), json!(["2", "3"])].map(|set| json!({"prices": set}));
    assert_eq!(differences(first, second, &[]).await, ["prices[2]"]);
}

#[tokio::test(start_paused = true)]
async fn a_path_to_ignore_may_go_through_a_map() {
    let staff = |name| json!({"staff": {"east": [{"name": name, "age": 1}]}});
    for name in ["staff", "staff.east", "staff.east[].name", "staff.east[0].name", "staff.*[].name"] {
        assert!(differences(staff("x"), staff("y"), &[name]).await.is_empty(), "{name}");
    }
    for name in ["sta", "staff.eas", "staff.eastern", "staff.east[1]", "staff.*[].age", "staff.*[].name.x"] {
        assert_eq!(differences(staff("x"), staff("y"), &[name]).await, ["staff.east[0].name"], "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_report_scores_what_is_expected_and_holds_no_key_of_a_reply() {
    let person = |age| json!({"name": "x", "age": age});
    let samples = [
        (json!({"total": "12.50", "code": "unscored"}), json!({"total": 12.5})),
        (json!({"staff": {"secret": [person(200)]}}), json!({"total": null})),
        (json!({"staff": {"secret": [person(1), person(2)]}}), json!({"staff": {"secret": [{"age": 1}]}})),
        (json!({"staff": {"secret": [person(3)]}}), json!({"staff": {}})),
    ]
    .map(|(input, expected)| Sample { input: input.to_string(), expected: Some(expected) });
    let report = regression::run(samples, 4, |input| parrot().extract::<Ledger>(input)).await;
    let age = report.fields["staff.*[].age"];
    assert_eq!((report.wholly_right, age.faults, age.right, age.invented), (1, 1, 1, 2), "{report}");
    let all = format!("{report}{}", serde_json::to_string(&report).unwrap());
    assert!(!all.contains("secret") && !all.contains("code"), "{all}");
}

#[test]
fn a_check_holds_accuracy_to_a_floor() {
    let report = |right| {
        let mut report = Report::default();
        for sample in 0..50 {
            let value = Some(json!({"name": "x", "age": if sample < right { 1.0 } else { 2.0 }}));
            report.add(Some(&json!({"name": "x", "age": 1})), &Outcome { value, ..Outcome::default() });
        }
        assert_eq!(report.fields["age"].right, right);
        report
    };
    assert!(report(0).check(None).unwrap_err().to_string().starts_with("0 of 50"));
    assert!(report(0).check(Some(1.0)).is_err() && report(1).check(None).is_ok());
    assert!(report(45).min_accuracy(0.9).check(None).is_ok());
    assert!(report(44).min_accuracy(0.9).check(None).is_err());
}

#[test]
fn a_report_pairs_rows_and_a_list_in_another_order_is_not_wholly_right() {
    let row = |part, qty| json!({"part": part, "qty": qty});
    let report = |value| {
        let mut report = Report::default();
        let outcome = Outcome { value: Some(value), ..Outcome::default() };
        report.add(Some(&json!([row("bolts", "-2"), row("nuts", "90")])), &outcome);
        (report.fields["[].qty"].right, report.wholly_right)
    };
    assert_eq!(report(json!([row("Bolts", "-2"), row("nuts.", "90")])), (2, 1));
    assert_eq!(report(json!([row("nuts", "90"), row("bolts", "-2")])), (2, 0));
    assert_eq!(report(json!([row("bolts", "90"), row("nuts", "-2")])), (0, 0));
    assert_eq!(report(json!([row("nuts", "90")])), (1, 0));
}
