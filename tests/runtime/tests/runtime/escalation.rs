//! Which records a stronger model gets.

use crate::finish;
use llm_runtime::evidence::Token;
use llm_runtime::model::{Info, ModelError, ModelErrorKind, Reply, Scripted};
use llm_runtime::{Client, LlmOutput};

#[derive(Debug, serde::Deserialize, LlmOutput)]
struct Trip {
    from: String,
    to: Option<String>,
}

const TEXT: &str = "From Oslo to Lund";
const RIGHT: &str = r#"{"from": "Oslo", "to": "Lund"}"#;
const SWAPPED: &str = r#"{"from": "Lund", "to": "Oslo"}"#;

fn weak(reply: &'static str, probability: f32) -> Client {
    let tokens = vec![Token { bytes: 0..reply.len(), logprob: probability.ln() }];
    let model = Scripted::from_fn(move |_| Ok(Reply { tokens: tokens.clone(), ..reply.into() }));
    Client::new(model.posing_as(Info::new("local", "small")))
}

#[tokio::test]
async fn only_a_record_with_a_doubt_goes_on() {
    for streamed in [false, true] {
        for (reply, probability, goes_on) in [
            (RIGHT, 0.9, false),
            (r#"{"from": "Oslo", "to": "N/A"}"#, 0.9, false),
            (SWAPPED, 0.4, true),
            (r#"{"from": "Oslo", "to": "Rome"}"#, 0.9, true),
            (r#"{"from": null, "to": "Lund"}"#, 0.9, true),
        ] {
            let strong = Scripted::new([RIGHT]).posing_as(Info::new("hosted", "large"));
            let client = weak(reply, probability).escalate(Client::new(strong.clone()));
            let done = finish(client.extract::<Trip>(TEXT), streamed).await.unwrap();
            assert_eq!(done.model, if goes_on { "hosted:large" } else { "local:small" }, "{reply}");
            assert_eq!((done.value.from.as_str(), strong.requests().len()), ("Oslo", usize::from(goes_on)));
            assert!(
                !goes_on || (done.value.to.is_some() && done.withheld.is_empty() && done.attempts.len() > 1)
            );
        }
    }
}

#[tokio::test]
async fn a_doubted_result_stands_only_if_the_stronger_model_gives_no_reply() {
    let down = Scripted::from_fn(|_| Err(ModelError::new(ModelErrorKind::Auth, "no")));
    let done = weak(SWAPPED, 0.4).escalate(Client::new(down)).extract::<Trip>(TEXT).await.unwrap();
    assert_eq!((done.model.as_str(), done.value.from.as_str()), ("local:small", "Lund"));
    assert_eq!(done.attempts[1].error.as_ref().map(|cause| cause.kind()), Some("auth"));

    let denies = Client::new(Scripted::new([r#"{"from": null, "to": null}"#]));
    let error = weak(SWAPPED, 0.4).escalate(denies).extract::<Trip>(TEXT).await.unwrap_err();
    assert_eq!(error.cause.kind(), "not_stated");
}

#[tokio::test]
async fn a_fallback_takes_no_result() {
    let other = Scripted::new([RIGHT]);
    weak(SWAPPED, 0.4).fallback(Client::new(other.clone())).extract::<Trip>(TEXT).await.unwrap();
    assert!(other.requests().is_empty());
}

#[tokio::test]
async fn escalations_and_fallbacks_add_up_in_any_order() {
    let named = |name, reply: Result<&'static str, ModelErrorKind>| {
        let model =
            Scripted::from_fn(move |_| reply.map(Reply::from).map_err(|kind| ModelError::new(kind, "no")));
        Client::new(model.posing_as(Info::new("hosted", name)))
    };
    let down = |name| named(name, Err(ModelErrorKind::Auth));
    let up = |name| named(name, Ok(RIGHT));
    for (client, model) in [
        (weak(SWAPPED, 0.4).escalate(up("a")).fallback(up("b")), "hosted:a"),
        (weak(SWAPPED, 0.4).escalate(down("a")).fallback(up("b")), "hosted:b"),
        (weak(SWAPPED, 0.4).fallback(up("a")).escalate(up("b")), "hosted:b"),
        (down("own").fallback(weak(SWAPPED, 0.4)).escalate(up("b")), "hosted:b"),
        (down("own").fallback(up("a")).fallback(up("b")), "hosted:a"),
    ] {
        assert_eq!(client.extract::<Trip>(TEXT).await.unwrap().model, model);
    }
    // The error is that of the last model, and never one that no model gave.
    let all_down = down("own").escalate(down("a")).fallback(named("b", Err(ModelErrorKind::BadRequest)));
    let error = all_down.extract::<Trip>(TEXT).await.unwrap_err();
    assert_eq!((error.cause.kind(), error.attempts.len()), ("bad_request", 3));
}
