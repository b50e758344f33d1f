//! Why a request to a model failed.

use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Why a model gave no reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{}: {message}{}", self.heading(), kind.advice())]
#[non_exhaustive]
pub struct ModelError {
    /// The kind of failure, which decides whether it is retried.
    pub kind: ModelErrorKind,
    /// What the server or the transport said, without any key. It may quote the request.
    pub message: String,
    /// The HTTP status, if there was one.
    pub status: Option<u16>,
    /// How long the server asked us to wait.
    pub retry_after: Option<Duration>,
    /// A filter refused the prompt, which a provider reports as a reply.
    #[serde(skip)]
    pub(super) is_refusal: bool,
}

/// The kind of a [`ModelError`]. Only the first two are retried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ModelErrorKind {
    /// The server could not be reached, failed, stalled or sent nothing usable.
    Unavailable,
    /// Too many requests for now.
    RateLimited,
    /// The provider is not set up correctly.
    Config,
    /// The key is missing or wrong.
    Auth,
    /// The account is out of credit or quota.
    Quota,
    /// The input does not fit the model's context.
    InputTooLong,
    /// The model or its server lacks something that the request needs, such as tools.
    Unsupported,
    /// The server refused the request itself: a bad schema, say, or an unknown model.
    BadRequest,
    /// The response is over the size limit.
    ResponseTooLarge,
}

impl ModelError {
    /// An error with no status and no delay.
    pub fn new(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), status: None, retry_after: None, is_refusal: false }
    }

    /// Such as `rate limited (HTTP 429)`.
    fn heading(&self) -> String {
        let status = self.status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
        self.kind.as_str().replace('_', " ") + &status
    }

    /// Whether the message has one of these words, in any case and whatever stands between their parts.
    pub(super) fn mentions(&self, words: &[&str]) -> bool {
        let message = self.message.to_lowercase().replace(['_', '-', ' '], "");
        words.iter().any(|word| message.contains(word))
    }

    /// Servers have no code for a token limit that is too high, but they name it.
    pub(crate) fn mentions_token_limit(&self) -> bool {
        self.mentions(&["maxtokens", "maxcompletiontokens", "maxoutputtokens"])
    }

    pub(crate) fn config(message: impl Into<String>) -> Self {
        Self::new(ModelErrorKind::Config, message)
    }

    pub(crate) fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ModelErrorKind::Unavailable, message)
    }
}

impl ModelErrorKind {
    /// Whether the same request may succeed later.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::Unavailable | Self::RateLimited)
    }

    fn advice(self) -> &'static str {
        if self == Self::InputTooLong {
            "; read a long text `in_pieces()`. If the examples fill the context, use a larger one"
        } else {
            ""
        }
    }

    /// The kind in snake case, for logs and metrics.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unavailable => "unavailable",
            Self::RateLimited => "rate_limited",
            Self::Config => "config",
            Self::Auth => "auth",
            Self::Quota => "quota",
            Self::InputTooLong => "input_too_long",
            Self::Unsupported => "unsupported",
            Self::BadRequest => "bad_request",
            Self::ResponseTooLarge => "response_too_large",
        }
    }
}
