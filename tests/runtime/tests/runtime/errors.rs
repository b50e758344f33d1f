//! What kind an error is, and what it must not show.

use crate::contract::status;
use crate::logprobs::{complete, request};
use llm_runtime::model::ModelErrorKind::{
    Auth, BadRequest, Config, InputTooLong, Quota, RateLimited, Unavailable, Unsupported,
};
use llm_runtime::model::{ModelError, Provider, Reply, Stop};
use runtime_tests::{KEY, Mock, PROTOCOLS};
use serde_json::{Value, json};

async fn outcome(code: u16, error: &Value) -> Result<Reply, ModelError> {
    // An error that names no cause is tried again with fewer settings.
    let mock = Mock::start(PROTOCOLS[1], vec![status(code, &json!({"error": error}).to_string()); 4]);
    complete(&mock.provider(), &request("text"), false).await
}

#[tokio::test]
async fn codes_and_opening_words_decide_the_kind() {
    let overflow = json!({"error": {"type": "exceed_context_size_error", "message": "no"}}).to_string();
    let cases = [
        (200, json!({"code": "invalid_image_url"}), BadRequest),
        (200, json!({"code": "image_too_large"}), BadRequest),
        (200, json!({"code": "data_residency_mismatch"}), BadRequest),
        (200, json!({"code": "rate_limit_exceeded"}), RateLimited),
        (200, json!({"code": "server_error"}), Unavailable),
        (400, json!({"message": "You have reached your specified workspace API usage limits."}), Quota),
        (400, json!({"details": [{"reason": "API_KEY_INVALID"}]}), Auth),
        (400, json!("registry.ollama.ai/library/m:latest does not support tools"), Unsupported),
        (400, json!(overflow), InputTooLong),
        (400, json!({"message": "Provider returned error", "metadata": {"raw": overflow}}), InputTooLong),
        (400, json!("input length (9000 tokens) exceeds the model's maximum context length"), InputTooLong),
        (
            400,
            json!({"message": "The input (9000 tokens) is longer than the model's context length"}),
            InputTooLong,
        ),
        (
            400,
            json!({"message": "Requested token count exceeds the model's maximum context length"}),
            InputTooLong,
        ),
        (400, json!({"message": "Input tokens exceed the configured limit of 272000 tokens."}), InputTooLong),
        (
            400,
            json!({"message": "<400> InternalError.Algo.InvalidParameter: Range of input length"}),
            InputTooLong,
        ),
        (403, json!({"code": 403}), Auth),
    ];
    for (code, error, kind) in cases {
        assert_eq!(outcome(code, &error).await.unwrap_err().kind, kind, "{error}");
    }
    let passed_on = json!({"message": "Provider returned error", "metadata": {"raw": "no capacity"}});
    assert_eq!(outcome(502, &passed_on).await.unwrap_err().message, "Provider returned error: no capacity");
}

#[tokio::test]
async fn input_that_an_error_quotes_decides_nothing() {
    for input in ["credit balance", "prompt is too long", "insufficient_quota", "PerDay", "[content_filter]"]
    {
        let error = json!({"message": format!("Failed to parse input at pos 0: {input}"), "input": input});
        for (code, kind) in [(500, Unavailable), (429, RateLimited), (400, BadRequest), (200, Unavailable)] {
            assert_eq!(outcome(code, &error).await.unwrap_err().kind, kind, "{input}");
        }
    }
}

#[tokio::test]
async fn a_prompt_that_a_filter_stops_is_a_refusal() {
    let cases = [
        (200, json!({"code": "bio_policy"})),
        (400, json!({"code": "cyber_policy"})),
        (400, json!({"code": "content_policy_violation"})),
        (403, json!({"code": 403, "metadata": {"error_type": "content_policy_violation"}})),
        (400, json!({"code": 400, "metadata": {"error_type": "refusal"}})),
        (200, json!({"code": "misalignment_policy_violation"})),
        (403, json!({"code": 403, "metadata": {"reasons": ["violence"], "flagged_input": "text"}})),
    ];
    for (code, error) in cases {
        assert!(matches!(outcome(code, &error).await.unwrap().stop, Stop::Refusal(_)), "{error}");
    }
}

#[tokio::test]
async fn credentials_that_a_server_echoes_show_in_no_error() {
    // The first is `ann:p@ss w/1` in Base64, and `dG9tOnRpZ2Vy` is `tom:tiger`.
    let echoed = [
        "YW5uOnBAc3Mgdy8x",
        "ann",
        "p@ss w/1",
        "p%40ss%20w%2F1",
        r"p@ss w\/1",
        "q/k=y+1",
        "q%2Fk%3Dy%2B1",
        "dG9tOnRpZ2Vy",
        "tom",
        "tiger",
        "t0ken",
    ];
    let body = format!("<p>cannot admit {}</p>", echoed.join(", "));
    let url = test_support::serve(
        axum::Router::new().fallback(async move || (axum::http::StatusCode::UNAUTHORIZED, body)),
    );
    let url = url.replace("://", "://ann:p%40ss%20w%2F1@") + "?key=q%2Fk%3Dy%2B1";
    let provider = Provider::new("compatible:m").unwrap().base_url(&url).unwrap();
    let provider =
        provider.header("x-proxy", "Basic dG9tOnRpZ2Vy").unwrap().header("x-team", "Token t0ken").unwrap();
    let error = complete(&provider, &request("text"), false).await.unwrap_err();
    assert_eq!(error.message, format!("<p>cannot admit {}</p>", echoed.map(|_| "[redacted]").join(", ")));
    assert!(!format!("{provider:?}").contains("ann"));
}

#[tokio::test]
async fn a_user_name_in_the_address_never_replaces_the_key() {
    let with_user = |mock: &Mock| mock.provider().base_url(&mock.url.replace("://", "://ann:word@")).unwrap();
    let mock = Mock::start(PROTOCOLS[0], []);
    assert_eq!(complete(&with_user(&mock), &request("text"), false).await.unwrap_err().kind, Config);
    assert!(mock.received().is_empty());

    let mock = Mock::start(PROTOCOLS[2], [runtime_tests::Act::Say("both")]);
    complete(&with_user(&mock), &request("text"), false).await.unwrap();
    let headers = mock.received().remove(0).headers;
    assert_eq!([&headers["x-api-key"], &headers["authorization"]], [KEY, "Basic YW5uOndvcmQ="]);
}
