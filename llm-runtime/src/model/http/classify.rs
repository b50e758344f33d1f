//! Tells errors that pass from those that do not. The status alone cannot: some 429s and 500s are permanent.

use crate::model::ModelErrorKind::{
    Auth, BadRequest, Config, InputTooLong, Quota, RateLimited, Unavailable, Unsupported,
};
use crate::model::{ModelError, ModelErrorKind};
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;
use std::time::{Duration, SystemTime};

/// Lower-case fragments of an error's codes and message. The first row with a match decides.
const SIGNS: &[(ModelErrorKind, &[&str])] = &[
    (
        Quota,
        &[
            "credit_balance",
            "credit balance",
            "spend_limit",
            "usage_limit_exceeded",
            "billing_error",
            "payment_required",
            "arrearage",
            "freetieronly",
            "perday",
        ],
    ),
    (
        InputTooLong,
        &[
            "context_length_exceeded",
            "exceed_context_size",
            "exceeds the context length",
            "maximum context length",
            "context window",
            "prompt is too long",
            "exceeds the maximum number of tokens",
            "range of input length",
            "request_too_large",
        ],
    ),
    (
        Unsupported,
        &["does not support", "requires --jinja", "--enable-auto-tool-choice", "no endpoints found that"],
    ),
    (
        Auth,
        &[
            "api_key_invalid",
            "api key not valid",
            "authentication_error",
            "permission_error",
            "invalid_api_key",
        ],
    ),
    (
        BadRequest,
        &[
            "invalid json schema",
            "schema conversion failed",
            "failed to parse grammar",
            "failed to load model vocabulary",
            "invalid_prompt",
        ],
    ),
];
/// Codes for a prompt that a filter refused.
const FILTERED: &[&str] = &["content_filter", "data_inspection_failed"];

pub fn response(provider: &str, status: StatusCode, headers: &HeaderMap, body: &[u8]) -> ModelError {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let json = json.get(0).unwrap_or(&json);
    let mut error = described(provider, Some(status.as_u16()), json.get("error").unwrap_or(json));
    if status.is_redirection() {
        error.message =
            "the server redirects, and a key never follows a redirect: use the final address".into();
    } else if error.message.is_empty() {
        error.message = excerpt(body);
    }
    error.kind = match header("x-should-retry") {
        Some("true") if !error.kind.is_transient() => Unavailable,
        Some("false") if error.kind == RateLimited => Quota,
        Some("false") if error.kind == Unavailable => BadRequest,
        _ => error.kind,
    };
    let milliseconds = header("retry-after-ms").and_then(seconds).map(|delay| delay / 1000);
    let date = |text| {
        Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
    };
    error.retry_after = milliseconds
        .or(header("retry-after").and_then(|text| seconds(text).or_else(|| date(text))))
        .or(error.retry_after);
    error
}

/// An error that came with a successful status, in the body or in an event of a stream.
pub fn in_body(provider: &str, body: &Value) -> Option<ModelError> {
    let nested = [&body["error"], &body["response"]["error"], &body["choices"][0]["error"]]
        .into_iter()
        .find(|error| !error.is_null());
    let error = nested.or((body["type"] == "error" || body["object"] == "error").then_some(body))?;
    let status = error["code"]
        .as_u64()
        .and_then(|code| u16::try_from(code).ok())
        .filter(|code| (400..600).contains(code));
    Some(described(provider, status, error))
}

pub fn is_filtered(error: &ModelError) -> bool {
    error.kind == BadRequest && FILTERED.iter().any(|code| error.message.ends_with(&format!("[{code}]")))
}

/// Servers have no code for this. OpenAI answers 403 for some models, and llama.cpp once answered 500.
pub fn may_refuse_logprobs(error: &ModelError) -> bool {
    match (error.kind, error.status) {
        (BadRequest | Unsupported, Some(400 | 404 | 422 | 501)) => !is_filtered(error),
        _ => error.message.to_lowercase().contains("logprobs"),
    }
}

fn described(provider: &str, status: Option<u16>, error: &Value) -> ModelError {
    let all = error.to_string().to_lowercase();
    let has = |fragment: &&str| all.contains(*fragment);
    let by_status = match status {
        // For Qwen this is a limit on tokens a minute.
        _ if has(&"insufficient_quota") && provider != "qwen" => Quota,
        Some(300..=399) => Config,
        Some(401 | 403) => Auth,
        Some(402) => Quota,
        Some(413) => InputTooLong,
        Some(429) => RateLimited,
        Some(501) => Unsupported,
        Some(408 | 409 | 500..) => Unavailable,
        Some(_) => BadRequest,
        None if has(&"rate_limit") => RateLimited,
        None if has(&"invalid_request_error") || FILTERED.iter().any(has) => BadRequest,
        None => Unavailable,
    };
    let by_sign = SIGNS.iter().find(|(_, fragments)| fragments.iter().any(has)).map(|(kind, _)| *kind);
    let message = error.as_str().or(error["message"].as_str()).unwrap_or_default();
    let code = error["code"].as_str().map(|code| format!(" [{code}]")).unwrap_or_default();
    let mut details = error["details"].as_array().into_iter().flatten();
    ModelError {
        kind: by_sign.filter(|kind| by_status != RateLimited || *kind == Quota).unwrap_or(by_status),
        message: format!("{message}{code}"),
        status,
        retry_after: details.find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?)),
    }
}

fn seconds(text: &str) -> Option<Duration> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// A body that is not what was expected, such as a proxy's HTML page. It is cut only after keys are taken out.
pub fn excerpt(body: &[u8]) -> String {
    let text = String::from_utf8_lossy(&body[..body.len().min(4096)])
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    if text.is_empty() { "an empty body".into() } else { text }
}
