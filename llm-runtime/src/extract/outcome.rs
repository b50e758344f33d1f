//! How an extraction ends.

use crate::model::{ModelError, ToolResult, Usage};
use crate::schema::SchemaError;
use crate::{ParseError, Repairs};
use std::fmt;
use std::time::Duration;

/// A value, and how it was got.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extraction<T> {
    /// The value that the model meant.
    pub value: T,
    /// The reply that it was read from.
    pub reply: String,
    /// What was repaired in that reply.
    pub repairs: Repairs,
    /// Every request, the successful one last; none if the cache answered.
    pub attempts: Vec<Attempt>,
    /// The tokens of all attempts.
    pub usage: Usage,
    /// What the tools gave the model.
    pub tool_results: Vec<ToolResult>,
    /// What the cache did.
    pub cache: CacheUse,
}

/// Why there is no value, with all that was tried, so that a caller can degrade gracefully.
///
/// `{:?}` shows its message, as `unwrap` and `main` print it. `{:#?}` also shows every attempt, with its reply.
#[derive(Clone)]
#[non_exhaustive]
pub struct Error {
    /// What ended the extraction.
    pub cause: Cause,
    /// Every request, in order.
    pub attempts: Vec<Attempt>,
    /// The tokens of all attempts.
    pub usage: Usage,
}

/// One request to a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attempt {
    /// The model's name.
    pub model: String,
    /// Its raw reply; empty if there was none.
    pub reply: String,
    /// Why the reply was not used. `None` for the answer, and for a round of tool calls.
    pub error: Option<Cause>,
    /// Its tokens.
    pub usage: Usage,
}

/// What went wrong.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The provider cannot express the type. Nothing was sent.
    #[error(transparent)]
    Schema(#[from] SchemaError),
    /// The model gave no reply.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The reply gave no valid value.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// The model or a filter declined; with its reason.
    #[error("the model refused: {0}")]
    Refused(String),
    /// The reply reached a token limit, after this many tokens.
    #[error(
        "the reply was cut off after {0} tokens: raise `max_tokens` or the model's context, or ask for less"
    )]
    CutOff(u64),
    /// The model still called tools after this many rounds.
    #[error(
        "the model still calls tools after {0} rounds: raise `tool_rounds`, or make the tools' results clearer"
    )]
    ToolRounds(usize),
    /// The extraction took longer than this.
    #[error("no answer within {0:?}")]
    Timeout(Duration),
}

/// The cache's part in an extraction.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum CacheUse {
    /// The client has none.
    #[default]
    Off,
    /// The answer came from the cache, or from an identical call in flight.
    Hit,
    /// The model was asked.
    Miss,
    /// The cache could not be reached, for this reason, and the model was asked.
    Failed(String),
}

impl Cause {
    /// The kind in snake case, with no users' text, for logs and metrics.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Schema(_) => "schema",
            Self::Model(error) => error.kind.as_str(),
            Self::Parse(error) => error.kind.as_str(),
            Self::Refused(_) => "refused",
            Self::CutOff(_) => "cut_off",
            Self::ToolRounds(_) => "tool_rounds",
            Self::Timeout(_) => "timeout",
        }
    }
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        Self { cause: error.into(), attempts: Vec::new(), usage: Usage::default() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.attempts.len() {
            0 | 1 => self.cause.fmt(f),
            count => write!(f, "after {count} attempts, {}", self.cause),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !f.alternate() {
            return fmt::Display::fmt(self, f);
        }
        let Self { cause, attempts, usage } = self;
        f.debug_struct("Error")
            .field("cause", cause)
            .field("attempts", attempts)
            .field("usage", usage)
            .finish()
    }
}

impl std::error::Error for Error {}
