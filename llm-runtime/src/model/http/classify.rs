//! Tells transient errors from permanent ones. The status alone cannot: some 429s and 500s are permanent.
//!
//! An error can quote the user's input, so only its codes and the opening words of its message count.

use crate::model::ModelErrorKind::{
    Auth, BadRequest, Config, InputTooLong, Quota, RateLimited, Unavailable, Unsupported,
};
use crate::model::wire::{list, text};
use crate::model::{ModelError, ModelErrorKind};
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;
use std::time::{Duration, SystemTime};

/// An error's body says all that it has to say well before this.
pub const MAX_ERROR_BYTES: usize = 64 << 10;

/// How codes begin, in lower case. The first row with a match decides.
const CODE_PREFIXES: &[(ModelErrorKind, &str)] = &[
    (Quota, "insufficient_quota|credit_balance|billing_error|payment_required|arrearage"),
    (Quota, "organization_spend_limit|project_spend_limit|enforced_spend_limit"),
    (Quota, "organization_usage_limit|allocationquota.freetieronly"),
    (InputTooLong, "context_length_exceeded|exceed_context_size|request_too_large"),
    (Auth, "api_key_invalid|invalid_api_key|authentication_error|permission_error"),
    (BadRequest, "invalid_prompt|data_residency_mismatch|invalid_image|invalid_base64_image|image_"),
    (BadRequest, "unsupported_image|empty_image|failed_to_download_image"),
];
/// Codes for a prompt that a filter refused.
const REFUSALS: &str = "content_filter|content_policy_violation|refusal|data_inspection_failed|\
    bio_policy|cyber_policy|misalignment_policy_violation";
/// How messages begin, in lower case and with `#` for a number, where a server has no code for the cause.
const MESSAGE_PREFIXES: &[(ModelErrorKind, &str)] = &[
    (Quota, "your credit balance is too low|you have reached your specified"),
    (InputTooLong, "prompt is too long|input length and `max_tokens` exceed|the input token count"),
    (InputTooLong, "the input length exceeds|the prompt is longer than|the decoder prompt"),
    (InputTooLong, "this model's maximum context length|this endpoint's maximum context length"),
    (InputTooLong, "your input exceeds the context window|range of input length"),
    (InputTooLong, "<#> internalerror.algo.invalidparameter: range of input length"),
    (InputTooLong, "input length (# tokens) exceeds|the input (# tokens) is longer than"),
    (InputTooLong, "requested token count exceeds|input tokens exceed the configured limit"),
    (Unsupported, "does not support|tools param requires|\"auto\" tool choice requires"),
    (Unsupported, "no endpoints found that|image input is not supported"),
    (Auth, "api key not valid"),
    (BadRequest, "invalid json schema|json schema conversion failed|failed to parse grammar"),
    (BadRequest, "failed to load model vocabulary|failed to initialize samplers"),
];

pub fn response(provider: &str, status: StatusCode, headers: &HeaderMap, body: &[u8]) -> ModelError {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let mut error = classify(provider, Some(status.as_u16()), error_object(&json));
    if status.is_redirection() {
        error.message = "the server redirects, and a key never follows: use the final address".into();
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
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    let delay = |text| seconds(text).or_else(|| httpdate::parse_http_date(text).ok().map(until));
    error.retry_after = milliseconds.or(header("retry-after").and_then(delay)).or(error.retry_after);
    error
}

/// An error that came with a successful status, in the body or in an event of a stream.
pub fn in_body(provider: &str, body: &Value) -> Option<ModelError> {
    let places = [&body["error"], &body["response"]["error"], &body["choices"][0]["error"]];
    let nested = places.into_iter().find(|error| !error.is_null());
    let error = nested.or((body["type"] == "error" || body["object"] == "error").then_some(body))?;
    let status = error["code"].as_u64().filter(|code| (400..600).contains(code));
    Some(classify(provider, status.map(|code| code as u16), error))
}

fn error_object(body: &Value) -> &Value {
    let body = body.get(0).unwrap_or(body);
    body.get("error").unwrap_or(body)
}

fn message(error: &Value) -> &str {
    error.as_str().unwrap_or(text(&error["message"]))
}

fn codes(error: &Value) -> impl Iterator<Item = String> {
    let own = ["/code", "/type", "/details/error_code", "/metadata/error_type"];
    let reasons = list(&error["details"]).iter().map(|detail| &detail["reason"]);
    own.into_iter().filter_map(|at| error.pointer(at)).chain(reasons).map(|code| text(code).to_lowercase())
}

/// `prefixes` has `|` between its alternatives.
fn has_prefix(text: &str, prefixes: &str) -> bool {
    prefixes.split('|').any(|prefix| text.starts_with(prefix))
}

/// Puts `#` in the place of each number.
fn without_numbers(text: &str) -> String {
    let mut chars: Vec<char> =
        text.chars().map(|char| if char.is_ascii_digit() { '#' } else { char }).collect();
    chars.dedup_by(|next, last| *next == '#' && *last == '#');
    chars.into_iter().collect()
}

/// Finds the kind of an error object, by its codes, the start of its message and last its status.
fn classify(provider: &str, status: Option<u16>, error: &Value) -> ModelError {
    // OpenRouter passes its upstream's error on as text, and so does Ollama its runner's.
    let raw = error["metadata"]["raw"].as_str();
    let cause = raw.unwrap_or(message(error));
    let parsed = serde_json::from_str(cause).unwrap_or_else(|_| Value::from(cause));
    let inner = error_object(&parsed);
    // For Qwen this code is a limit on tokens a minute.
    let counts = |code: &String| provider != "qwen" || code != "insufficient_quota";
    let codes: Vec<String> = codes(error).chain(codes(inner)).filter(counts).collect();
    let has = |prefixes| codes.iter().any(|code| has_prefix(code, prefixes));
    let opening = without_numbers(&message(inner).to_lowercase());
    // Ollama names the model before it says what that lacks.
    let lack =
        opening.split_once(' ').map(|(_, rest)| rest).filter(|rest| has_prefix(rest, "does not support"));
    let opens = |words| has_prefix(lack.unwrap_or(&opening), words);

    let by_status = match status {
        Some(300..=399) => Config,
        Some(401 | 403) => Auth,
        Some(402) => Quota,
        Some(413) => InputTooLong,
        Some(429) => RateLimited,
        Some(501) => Unsupported,
        Some(408 | 409 | 500..) => Unavailable,
        Some(_) => BadRequest,
        None if has("rate_limit") => RateLimited,
        None if has("invalid_request_error") => BadRequest,
        None => Unavailable,
    };
    let details = list(&error["details"]);
    let mut quotas = details.iter().flat_map(|detail| list(&detail["violations"]));
    let daily = quotas.any(|violation| text(&violation["quotaId"]).contains("PerDay")).then_some(Quota);
    let named = CODE_PREFIXES
        .iter()
        .find(|row| has(row.1))
        .or_else(|| MESSAGE_PREFIXES.iter().find(|row| opens(row.1)));
    let named = named.map(|row| row.0).filter(|kind| by_status != RateLimited || *kind == Quota);
    let raw = raw.map(|raw| format!(": {raw}")).unwrap_or_default();
    let code = error["code"].as_str().map(|code| format!(" [{code}]")).unwrap_or_default();
    let delay = |detail: &Value| seconds(text(&detail["retryDelay"]).strip_suffix('s')?);
    ModelError {
        kind: daily.or(named).unwrap_or(by_status),
        message: format!("{}{raw}{code}", message(error)),
        status,
        retry_after: details.iter().find_map(delay),
        is_refusal: has(REFUSALS) || !error["metadata"]["flagged_input"].is_null(),
    }
}

fn seconds(text: &str) -> Option<Duration> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// A body that is not what was expected, such as a proxy's HTML page. It is shortened once secrets are out.
pub fn excerpt(body: &[u8]) -> String {
    let text = String::from_utf8_lossy(&body[..body.len().min(MAX_ERROR_BYTES)]);
    if text.trim().is_empty() { "an empty body".into() } else { text.into() }
}
