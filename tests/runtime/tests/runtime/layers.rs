//! Batches, cross-checks and regression runs.

use crate::last_text;
use futures_util::{StreamExt, stream};
use llm_runtime::model::{Reply, Scripted, Usage};
use llm_runtime::regression::{self, Report, Sample};
use llm_runtime::{Client, CrossCheck, LlmOutput, batch, cross_check};
use runtime_tests::Person;
use serde_json::json;
use std::collections::HashSet;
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
        cross_check(team("b", 2), team("B", 2), &["people[].name"]).await,
        CrossCheck::Agreed(_)
    ));
    let CrossCheck::Differ { extractions, paths } = cross_check(team("b", 2), team("B", 3), &[]).await else {
        panic!()
    };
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
