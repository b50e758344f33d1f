use crate::model_error;
use llm_runtime::model::{Mode, ModelErrorKind, Output, Reply, Scripted, Stop};
use llm_runtime::{Cause, Client, LlmOutput, Tool};
use runtime_tests::{ABOUT_LI_LEI, LI_LEI, Person};
use std::convert::Infallible;
use std::time::Duration;

#[derive(serde::Deserialize, LlmOutput)]
struct Wait {
    #[llm(range(max = 10))]
    seconds: u64,
}

fn wait() -> Tool {
    Tool::new("wait", "Waits.", async |Wait { seconds }| {
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        Ok::<_, Infallible>(seconds)
    })
}

fn calls(calls: &[(&str, &str)]) -> Reply {
    Reply {
        tool_calls: calls
            .iter()
            .flat_map(|(name, arguments)| Reply::tool_call(*name, *arguments).tool_calls)
            .collect(),
        ..Reply::default()
    }
}

#[tokio::test(start_paused = true)]
async fn calls_run_at_once_and_their_errors_go_to_the_model() {
    let round = calls(&[
        ("wait", "{seconds: '5'}"),
        ("wait", r#"{"seconds": 3}"#),
        ("wait", r#"{"seconds": 11}"#),
        ("sleep", "{}"),
    ]);
    let started = tokio::time::Instant::now();
    let done = Client::new(Scripted::new([round, LI_LEI.into()]))
        .extract::<Person>(ABOUT_LI_LEI)
        .tool(wait())
        .await
        .unwrap();
    let results: Vec<_> = done.tool_results.iter().map(|result| result.content.as_str()).collect();
    assert_eq!((started.elapsed().as_secs(), &results[..2]), (5, ["5", "3"].as_slice()));
    assert!(results[2].contains("at most 10") && results[3].contains("no such tool; use wait"));
}

#[tokio::test]
async fn the_loop_stops_after_five_rounds() {
    let error = Client::new(Scripted::from_fn(|_| Ok(Reply::tool_call("wait", r#"{"seconds": 0}"#))))
        .extract::<Person>(ABOUT_LI_LEI)
        .tool(wait())
        .await
        .unwrap_err();
    assert_eq!((error.cause, error.attempts.len()), (Cause::ToolRounds(5), 6));
}

#[tokio::test]
async fn the_calls_of_a_cut_off_reply_are_not_run() {
    let cut = Reply { stop: Stop::Length, ..Reply::tool_call("wait", r#"{"seconds": 1}"#) };
    assert!(
        Client::new(Scripted::new([cut, LI_LEI.into()]))
            .extract::<Person>(ABOUT_LI_LEI)
            .tool(wait())
            .await
            .unwrap()
            .tool_results
            .is_empty()
    );
}

#[tokio::test]
async fn a_grammar_that_would_block_tools_waits_for_the_re_ask() {
    let model = Scripted::new(["He is 28.", LI_LEI]);
    Client::new(model.clone()).extract::<Person>(ABOUT_LI_LEI).tool(wait()).await.unwrap();
    let shapes: Vec<_> = model
        .requests()
        .iter()
        .map(|request| (request.tools.len(), request.output == Output::Text))
        .collect();
    assert_eq!(shapes, [(1, true), (0, false)]);
}

#[tokio::test]
async fn two_tools_cannot_share_a_name() {
    let error = Client::new(Scripted::new([LI_LEI]))
        .extract::<Person>(ABOUT_LI_LEI)
        .tool(wait())
        .tool(wait())
        .await
        .unwrap_err();
    assert_eq!(model_error(&error), ModelErrorKind::Config);
}

#[tokio::test]
async fn only_the_answer_tool_gives_the_answer_and_it_hides_no_other() {
    #[derive(Debug, serde::Deserialize, LlmOutput)]
    struct Loose {
        age: Option<u8>,
    }
    let beside_text = Reply { text: r#"{"age": 28}"#.into(), ..Reply::tool_call("submit", "{}") };
    for first in [Reply::tool_call("other", r#"{"age": 3}"#), beside_text] {
        let model = Scripted::new([first, Reply::tool_call("submit", r#"{"age": 28}"#)]);
        let done = Client::new(model).mode(Mode::Tool).extract::<Loose>("28, not 3").await.unwrap();
        assert_eq!(done.value.age, Some(28));
    }
}

#[tokio::test]
async fn no_tool_runs_after_the_first_answer() {
    let call = || Reply::tool_call("wait", r#"{"seconds": 0}"#);
    for mode in [Mode::Prompt, Mode::Json, Mode::Schema, Mode::Tool] {
        let model = Scripted::new([call(), "He is 28.".into(), call(), LI_LEI.into()]);
        let done =
            Client::new(model.clone()).mode(mode).extract::<Person>(ABOUT_LI_LEI).tool(wait()).await.unwrap();
        assert_eq!(
            done.tool_results.iter().map(|result| &*result.arguments).collect::<Vec<_>>(),
            [r#"{"seconds": 0}"#]
        );
        assert!(model.requests()[2].tools.iter().all(|tool| tool.name == "submit"), "{mode:?}");
    }
}
