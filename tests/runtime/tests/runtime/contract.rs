//! One suite for every protocol, plain and streamed.

use crate::logprobs::{complete, request};
use crate::{finish, model_error};
use futures_util::future::join_all;
use futures_util::{StreamExt, TryStreamExt};
use llm_runtime::model::ModelErrorKind::{
    Auth, BadRequest, Config, Quota, RateLimited, ResponseTooLarge, Unavailable,
};
use llm_runtime::model::{Media, Message, Mode, Protocol};
use llm_runtime::{Cause, Client, Event, LlmOutput, Tool};
use runtime_tests::Act::{self, Call, Cut, ErrorInside, Fail, Refuse, Reset, Say, Stall, Stop};
use runtime_tests::{ABOUT_LI_LEI, KEY, LI_LEI, Mock, PROTOCOLS, Person, li_lei};
use std::time::Duration;

/// Runs a check on a fresh server for each protocol, plain and streamed.
pub async fn each(acts: impl Into<Vec<Act>>, check: impl AsyncFn(Mock, Protocol, bool)) {
    let acts = acts.into();
    let cases = PROTOCOLS.into_iter().flat_map(|protocol| [(protocol, false), (protocol, true)]);
    join_all(
        cases.map(|(protocol, streamed)| check(Mock::start(protocol, acts.clone()), protocol.0, streamed)),
    )
    .await;
}

pub fn status(status: u16, body: &str) -> Act {
    Fail(status, Vec::new(), body.into())
}

#[tokio::test]
async fn a_reply_split_inside_characters_gives_the_value_and_its_usage() {
    each([Say(LI_LEI)], async |mock, protocol, streamed| {
        let done = finish(mock.client().extract::<Person>(ABOUT_LI_LEI), streamed).await.unwrap();
        assert_eq!(
            (done.value, done.reply.as_str(), done.usage.input_tokens, done.usage.output_tokens),
            (li_lei(), LI_LEI, 10, 5),
            "{protocol:?}"
        );
        let sent = &mock.received()[0];
        assert!(protocol == Protocol::Ollama || !sent.raw.contains("temperature"));
        assert!(!sent.raw.contains("top_p") && !sent.raw.contains("topP"));
        assert!(sent.raw.contains(r#""properties":{"name":"#), "properties keep their order: {}", sent.raw);
        assert_eq!(sent.body.get("store"), (protocol == Protocol::Responses).then_some(&false.into()));
    })
    .await;
}

#[tokio::test]
async fn snapshots_show_the_answer_and_no_draft() {
    for (protocol, mode, act) in PROTOCOLS.into_iter().flat_map(|protocol| {
        [(protocol, Mode::Schema, Say(LI_LEI)), (protocol, Mode::Tool, Call(&[("submit", LI_LEI)]))]
    }) {
        let events: Vec<_> = Mock::start(protocol, [act])
            .client()
            .mode(mode)
            .extract::<Person>(ABOUT_LI_LEI)
            .stream()
            .try_collect()
            .await
            .unwrap();
        let names: Vec<_> = events
            .iter()
            .filter_map(
                |event| if let Event::Partial(snapshot) = event { snapshot["name"].as_str() } else { None },
            )
            .collect();
        assert!(
            names.last() == Some(&"李雷") && names.iter().all(|name| "李雷".starts_with(name)),
            "{protocol:?} {mode:?}: {names:?}"
        );
    }
}

#[tokio::test]
async fn every_mode_and_every_part_of_a_request_is_accepted() {
    for (mode, act) in [
        (Mode::Schema, Say(LI_LEI)),
        (Mode::Tool, Call(&[("submit", LI_LEI)])),
        (Mode::Json, Say(LI_LEI)),
        (Mode::Prompt, Say(LI_LEI)),
    ] {
        each([act], async |mock, protocol, streamed| {
            let client = Client::new(mock.provider().header("x-team", "a").unwrap().body_field("seed", 7))
                .mode(mode)
                .temperature(0.1)
                .max_tokens(99, 99);
            let call = client
                .extract::<Person>("the text: 李雷 is 28")
                .instructions("the instructions")
                .example("the example: 李雷, 28", &li_lei());
            let call = call
                .history([Message::user("the question"), Message::assistant("the answer")])
                .media(Media::image("image/png", "image"));
            let call = if protocol == Protocol::Ollama { call } else { call.media(Media::pdf("pdf")) };
            assert_eq!(finish(call, streamed).await.unwrap().value, li_lei(), "{protocol:?} {mode:?}");
            let sent = &mock.received()[0];
            for part in [
                "the text",
                "the instructions",
                "the example",
                "the question",
                "the answer",
                "aW1hZ2U=",
                r#""seed":7"#,
                r#""temperature":0.1"#,
                ":99",
            ] {
                assert!(sent.raw.contains(part), "{protocol:?} {mode:?} lacks {part}");
            }
            assert_eq!(
                (sent.raw.contains("cGRm"), sent.headers["x-team"].to_str().unwrap()),
                (protocol != Protocol::Ollama, "a")
            );
        })
        .await;
    }
}

#[tokio::test]
async fn transient_failures_are_retried_and_their_usage_counts() {
    let html = "<html><h1>502 Bad Gateway</h1></html>";
    let faults = [
        status(500, ""),
        status(529, "{}"),
        status(502, html),
        status(200, html),
        status(200, "{}"),
        Reset(LI_LEI),
        Stall(LI_LEI),
        Stop(LI_LEI),
        ErrorInside(LI_LEI),
        Say(""),
    ];
    join_all(faults.into_iter().map(async |fault| {
        each([fault.clone(), Say(LI_LEI)], async |mock, protocol, streamed| {
            let provider = mock.provider().stall_timeout(Duration::from_secs(if matches!(fault, Stall(_)) {
                3
            } else {
                300
            }));
            let done = finish(Client::new(provider).re_asks(0).extract::<Person>(ABOUT_LI_LEI), streamed)
                .await
                .unwrap_or_else(|error| panic!("{protocol:?} {fault:?}: {error}"));
            assert!(
                matches!(&done.attempts[0].error, Some(Cause::Model(error)) if error.kind == Unavailable),
                "{protocol:?} {fault:?}"
            );
            assert_eq!(
                (done.value, done.usage.input_tokens),
                (li_lei(), if matches!(fault, Say(_)) { 20 } else { 10 })
            );
        })
        .await
    }))
    .await;
}

#[tokio::test]
async fn delay_hints_are_read_in_each_form() {
    let gemini = r#"[{"error": {"code": 429, "details": [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.25s"}]}}]"#;
    let header = |name, value: &str| Fail(429, vec![(name, value.into())], String::new());
    let hints = [
        (header("retry-after", "0.25"), 250),
        (header("retry-after-ms", "250"), 250),
        (status(429, gemini), 250),
        (header("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT"), 0),
    ];
    for (fault, milliseconds) in hints {
        each([fault, Say(LI_LEI)], async |mock, _, streamed| {
            let done = finish(mock.client().extract::<Person>(ABOUT_LI_LEI), streamed).await.unwrap();
            let Some(Cause::Model(error)) = &done.attempts[0].error else { panic!() };
            assert_eq!(
                (error.kind, error.retry_after),
                (RateLimited, Some(Duration::from_millis(milliseconds)))
            );
        })
        .await;
    }
}

#[tokio::test]
async fn permanent_failures_are_not_retried() {
    let cases = [
        (status(401, "{}"), Auth),
        (status(402, ""), Quota),
        (status(429, r#"{"error": {"type": "insufficient_quota"}}"#), Quota),
        (status(429, r#"{"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}"#), Quota),
        (
            status(
                429,
                r#"{"error": {"details": [{"violations": [{"quotaId": "RequestsPerDayPerModel"}]}, {"retryDelay": "1s"}]}}"#,
            ),
            Quota,
        ),
        (Fail(429, vec![("retry-after", "1e30".into())], String::new()), RateLimited),
        (Fail(503, vec![("x-should-retry", "false".into())], String::new()), BadRequest),
        (status(500, r#"{"error": {"message": "invalid JSON schema in format"}}"#), BadRequest),
        (
            status(400, r#"{"error": {"message": "prompt is too long: 300000 tokens"}}"#),
            llm_runtime::model::ModelErrorKind::InputTooLong,
        ),
    ];
    for (fault, kind) in cases {
        each([fault.clone()], async |mock, _, streamed| {
            let client = Client::new(mock.provider().abilities(|info| info.logprobs = false));
            let error = finish(client.extract::<Person>(ABOUT_LI_LEI), streamed).await.unwrap_err();
            assert_eq!((model_error(&error), error.attempts.len()), (kind, 1), "{fault:?}");
        })
        .await;
    }
}

#[tokio::test]
async fn a_refusal_is_its_own_error() {
    let filtered = status(400, r#"{"error": {"code": "content_filter", "message": "no"}}"#);
    for act in [Refuse, filtered] {
        each([act.clone()], async |mock, protocol, streamed| {
            // Ollama's protocol has no way to refuse.
            if protocol != Protocol::Ollama {
                let error =
                    finish(mock.client().extract::<Person>(ABOUT_LI_LEI), streamed).await.unwrap_err();
                assert!(
                    matches!(error.cause, Cause::Refused(_)) && error.attempts.len() == 1,
                    "{protocol:?}: {error}"
                );
            }
        })
        .await;
    }
}

#[tokio::test]
async fn a_cut_off_reply_is_asked_for_again_with_a_higher_limit_up_to_the_cap() {
    // Repair alone would accept this, since no field is missing.
    let cut = Cut(r#"{"age": 28, "email": null, "name": "李""#);
    each([cut.clone(), Say(LI_LEI), cut.clone(), cut], async |mock, protocol, streamed| {
        let client = mock.client().max_tokens(111, 222);
        assert_eq!(
            finish(client.extract::<Person>(ABOUT_LI_LEI), streamed).await.unwrap().value,
            li_lei(),
            "{protocol:?}"
        );
        assert!(mock.received()[0].raw.contains(":111") && mock.received()[1].raw.contains(":222"));
        let error = finish(client.extract::<Person>(ABOUT_LI_LEI), streamed).await.unwrap_err();
        assert_eq!((error.cause, error.attempts.len()), (Cause::CutOff(5), 2));
    })
    .await;
}

#[tokio::test]
async fn an_invalid_reply_is_asked_for_again_with_its_faults() {
    each([Say(r#"{"name": "李雷", "age": 200}"#), Say(LI_LEI)], async |mock, _, streamed| {
        assert_eq!(
            finish(mock.client().extract::<Person>(ABOUT_LI_LEI), streamed).await.unwrap().value,
            li_lei()
        );
        assert!(mock.received()[1].raw.contains("age: expected an integer (at most 150), found 200"));
    })
    .await;
}

#[derive(serde::Deserialize, LlmOutput)]
struct Lookup {
    id: u8,
}

pub fn age_tool() -> Tool {
    Tool::new(
        "age",
        "Gives an age.",
        async |Lookup { id }| if id == 1 { Ok(28) } else { Err("nobody has that id") },
    )
}

pub const CALLS: Act = Call(&[("age", r#"{"id": "1"}"#), ("age", r#"{"id": 2}"#)]);

#[tokio::test]
async fn tool_calls_go_back_with_their_results_and_signatures() {
    each([CALLS, Say(LI_LEI)], async |mock, protocol, streamed| {
        let done = finish(mock.client().extract::<Person>(ABOUT_LI_LEI).tool(age_tool()), streamed)
            .await
            .unwrap_or_else(|error| panic!("{protocol:?}: {error}"));
        let results: Vec<_> = done.tool_results.iter().map(|result| result.content.as_str()).collect();
        assert_eq!((done.value, results), (li_lei(), vec!["28", "Error: nobody has that id"]));
        assert!(mock.received()[1].raw.contains("nobody has that id"));
    })
    .await;
}

#[tokio::test]
async fn after_the_first_answer_tools_are_listed_but_cannot_be_called() {
    each([CALLS, Say("He is 28."), CALLS], async |mock, protocol, streamed| {
        let client = Client::new(mock.provider().abilities(|info| info.tools_with_schema = true));
        let call = client.mode(Mode::Prompt).re_asks(1).extract::<Person>(ABOUT_LI_LEI).tool(age_tool());
        let done = finish(call, streamed).await.unwrap_or_else(|error| panic!("{protocol:?}: {error}"));
        assert_eq!((done.value, done.tool_results.len()), (li_lei(), 2));
        assert_eq!(mock.received()[2].body.get("tools").is_some(), protocol != Protocol::Ollama);
    })
    .await;
}

#[tokio::test]
async fn arguments_are_kept_as_the_model_wrote_them() {
    const WRITTEN: &str = r#"{"n": 340282366920938463463374607431768211455, "a": 1.10, "a": 2}"#;
    each([Call(&[("first", "{}"), ("second", WRITTEN)])], async |mock, protocol, streamed| {
        let reply = complete(&mock.provider(), &request("text"), streamed).await.unwrap();
        let arguments: Vec<_> = reply.tool_calls.iter().map(|call| call.arguments.as_str()).collect();
        assert_eq!(arguments, ["{}", WRITTEN], "{protocol:?}");
        assert!(!reply.echo.unwrap().to_string().contains("written"));
    })
    .await;
}

#[tokio::test]
async fn a_fallback_takes_over_the_results_of_tools() {
    each([Say(LI_LEI)], async |fallback, protocol, streamed| {
        let first = Mock::start(PROTOCOLS[4], [CALLS, status(402, "")]);
        let done = finish(
            first.client().fallback(fallback.client()).extract::<Person>(ABOUT_LI_LEI).tool(age_tool()),
            streamed,
        )
        .await;
        assert_eq!(done.unwrap_or_else(|error| panic!("{protocol:?}: {error}")).attempts.len(), 3);
        assert!(fallback.received()[0].raw.contains("nobody has that id"));
    })
    .await;
}

#[tokio::test]
async fn the_key_follows_no_redirect_and_shows_in_no_error() {
    let elsewhere = Mock::start(PROTOCOLS[0], []);
    let redirects =
        [302, 307].map(|status| Fail(status, vec![("location", elsewhere.url.clone())], String::new()));
    each(
        [redirects.as_slice(), &[status(401, &format!(r#"{{"error": {{"message": "wrong key: {KEY}"}}}}"#))]]
            .concat(),
        async |mock, _, streamed| {
            for kind in [Config, Config, Auth] {
                let error =
                    finish(mock.client().extract::<Person>(ABOUT_LI_LEI), streamed).await.unwrap_err();
                assert_eq!(model_error(&error), kind);
                assert!(
                    !format!("{error} {error:#?} {:?} {:?}", mock.client(), mock.provider()).contains(KEY)
                );
            }
        },
    )
    .await;
    assert!(elsewhere.received().is_empty());
}

#[tokio::test]
async fn size_and_time_are_bounded() {
    each([Say(LI_LEI), Stall(LI_LEI)], async |mock, _, streamed| {
        let error = finish(
            Client::new(mock.provider().max_response_bytes(50)).extract::<Person>(ABOUT_LI_LEI),
            streamed,
        )
        .await
        .unwrap_err();
        assert_eq!(model_error(&error), ResponseTooLarge);
        let error = finish(
            mock.client().timeout(Duration::from_millis(300)).extract::<Person>(ABOUT_LI_LEI),
            streamed,
        )
        .await
        .unwrap_err();
        assert!(matches!(error.cause, Cause::Timeout(_)) && error.attempts.len() == 1);
    })
    .await;
}

#[tokio::test]
async fn dropping_a_call_closes_its_connection() {
    let (sender, mut closed) = tokio::sync::mpsc::channel::<()>(1);
    let sender = std::sync::Arc::new(std::sync::Mutex::new(Some(sender)));
    let url = test_support::serve(axum::Router::new().fallback(async move || {
        let held = sender.lock().unwrap().take();
        let first = futures_util::stream::iter([Ok::<_, std::io::Error>(
            "data: {\"choices\": [{\"delta\": {\"content\": \"{\\\"name\\\": \\\"a\"}}]}\n\n",
        )]);
        axum::body::Body::from_stream(
            first.chain(futures_util::stream::pending()).inspect(move |_| drop(held.clone())),
        )
    }));
    let client =
        Client::new(llm_runtime::model::Provider::new("compatible:any").unwrap().base_url(&url).unwrap());
    let mut events = client.extract::<Person>(ABOUT_LI_LEI).stream();
    assert!(matches!(events.next().await, Some(Ok(Event::Partial(_)))));
    drop(events);
    assert_eq!(tokio::time::timeout(Duration::from_secs(60), closed.recv()).await, Ok(None));
}
