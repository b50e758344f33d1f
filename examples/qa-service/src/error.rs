use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use llm_runtime::Cause;
use llm_runtime::model::ModelErrorKind;
use serde_json::json;

pub struct ApiError(pub StatusCode, pub &'static str, pub String);

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let Self(status, kind, message) = self;
        (status, Json(json!({"error": {"kind": kind, "message": message}}))).into_response()
    }
}

impl From<JsonRejection> for ApiError {
    fn from(rejection: JsonRejection) -> Self {
        Self(rejection.status(), "bad_request", rejection.body_text())
    }
}

/// A caller learns the kind of failure, and nothing that the provider or the model said.
impl From<llm_runtime::Error> for ApiError {
    fn from(error: llm_runtime::Error) -> Self {
        let (status, message) = match &error.cause {
            Cause::Model(cause) if cause.kind == ModelErrorKind::Unsupported => (
                StatusCode::NOT_IMPLEMENTED,
                "the configured model does not support tools, which this service needs: start it with one that does",
            ),
            Cause::Model(cause) if cause.kind.is_transient() => {
                (StatusCode::SERVICE_UNAVAILABLE, "the model is unavailable: try again later")
            }
            Cause::Timeout(_) => (StatusCode::GATEWAY_TIMEOUT, "the model took too long"),
            Cause::Refused(_) => (StatusCode::UNPROCESSABLE_ENTITY, "the model declined to answer"),
            Cause::Model(_) | Cause::Schema(_) => {
                (StatusCode::BAD_GATEWAY, "the model's provider refused the request")
            }
            _ => (StatusCode::BAD_GATEWAY, "the model gave no valid answer"),
        };
        let attempts =
            error.attempts.iter().map(|attempt| attempt.error.as_ref().map_or("tool calls".into(), why));
        tracing::warn!(
            cause = why(&error.cause),
            attempts = attempts.collect::<Vec<_>>().join("; "),
            "{message}"
        );
        Self(status, error.cause.kind(), message.into())
    }
}

/// Kinds and the names of fields only, since an error's own text may quote the question or the reply.
fn why(cause: &Cause) -> String {
    let details: Vec<String> = match cause {
        Cause::Parse(error) => error
            .faults
            .iter()
            .map(|fault| format!("{:?} at .{}", fault.kind, fault.location().pattern()))
            .collect(),
        Cause::NotStated(lack) => lack.fields.iter().map(|path| format!(".{}", path.pattern())).collect(),
        Cause::Model(error) => error.status.iter().map(|status| format!("HTTP {status}")).collect(),
        _ => Vec::new(),
    };
    if details.is_empty() {
        cause.kind().into()
    } else {
        format!("{} ({})", cause.kind(), details.join(", "))
    }
}
