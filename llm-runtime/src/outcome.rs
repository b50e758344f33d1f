//! How an extraction ends.

use crate::evidence::{Evidence, NotStated, Withheld};
use crate::lesson::LessonError;
use crate::model::{ModelError, ToolResult, Usage};
use crate::schema::SchemaError;
use crate::{LlmPartial, ParseError, Repairs, Rest};
use serde::{Serialize, Serializer};
use std::fmt;
use std::time::Duration;

/// A value, and how it was got.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Extraction<T> {
    /// What the model said and the input supports.
    pub value: T,
    /// What supports each leaf of the value, and where.
    pub evidence: Vec<Evidence>,
    /// What the model said besides, each with the reason why it is left out.
    pub withheld: Vec<Withheld>,
    /// The model that gave the value, as `provider:model`. Pieces can have several, with commas between.
    pub model: String,
    /// The reply that it was read from, or those for all its pieces.
    pub reply: String,
    /// What was repaired in that reply.
    pub repairs: Repairs,
    /// Every request, in order; none if the cache answered.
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
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Error {
    /// What ended the extraction.
    pub cause: Cause,
    /// Every request, in order.
    pub attempts: Vec<Attempt>,
    /// The tokens of all attempts.
    pub usage: Usage,
    /// What an extraction [in pieces](crate::Extract::in_pieces) had found, if any piece was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rest: Option<Box<Rest>>,
}

/// One request to a model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Attempt {
    /// The model's name.
    pub model: String,
    /// Its raw reply; empty if there was none.
    pub reply: String,
    /// Why the reply was not used. `None` for the answer, a second look and a round of tool calls.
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
    /// A lesson does not fit the call, or cannot be learned from the samples. Nothing was sent.
    #[error(transparent)]
    Lesson(#[from] LessonError),
    /// The model gave no reply.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The reply gave no valid value.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// The input does not state a required field. The other fields are kept in it.
    #[error(transparent)]
    NotStated(Box<NotStated>),
    /// The model or a filter declined; with its reason.
    #[error("the model refused: {0}")]
    Refused(String),
    /// The reply reached a token limit, after this many tokens.
    #[error(
        "the reply was cut off after {0} tokens: raise `max_tokens` or the model's context, or ask for less"
    )]
    CutOff(u64),
    /// The model wrote the same text over and over, or only blanks, and was stopped.
    #[error("the model repeats itself: bound lists and text with `length`, or use another model")]
    Looped,
    /// Code that the extraction ran panicked, with this message.
    #[error("a tool, a validator or the model panicked: {0}")]
    Panicked(String),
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
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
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
    /// Whether the model could not be asked or did not reply, which says nothing of the input.
    pub fn is_unanswered(&self) -> bool {
        matches!(self, Self::Model(_) | Self::Schema(_) | Self::Timeout(_))
    }

    /// The kind in snake case, with no users' text, for logs and metrics.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Schema(_) => "schema",
            Self::Lesson(_) => "lesson",
            Self::Model(error) => error.kind.as_str(),
            Self::Parse(error) => error.kind.as_str(),
            Self::NotStated(_) => "not_stated",
            Self::Refused(_) => "refused",
            Self::CutOff(_) => "cut_off",
            Self::Looped => "looped",
            Self::Panicked(_) => "panicked",
            Self::ToolRounds(_) => "tool_rounds",
            Self::Timeout(_) => "timeout",
        }
    }
}

/// An object with `kind` and `message`, and with `details` where the cause has more to it.
impl Serialize for Cause {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("kind", self.kind())?;
        object.serialize_entry("message", &self.to_string())?;
        match self {
            Self::Model(error) => object.serialize_entry("details", error)?,
            Self::Parse(error) => object.serialize_entry("details", error)?,
            Self::NotStated(lack) => object.serialize_entry("details", lack)?,
            _ => {}
        }
        object.end()
    }
}

impl Extraction<()> {
    /// One that has asked nothing yet.
    pub(crate) fn empty() -> Self {
        Self {
            value: (),
            evidence: Vec::new(),
            withheld: Vec::new(),
            model: String::new(),
            reply: String::new(),
            repairs: Repairs::default(),
            attempts: Vec::new(),
            usage: Usage::default(),
            tool_results: Vec::new(),
            cache: CacheUse::Off,
        }
    }
}

impl<T> Extraction<T> {
    /// The same extraction with another value, and the value that it had.
    pub(crate) fn with_value<New>(self, new: New) -> (Extraction<New>, T) {
        let Self { value, evidence, withheld, model, reply, repairs, attempts, usage, tool_results, cache } =
            self;
        (
            Extraction {
                value: new,
                evidence,
                withheld,
                model,
                reply,
                repairs,
                attempts,
                usage,
                tool_results,
                cache,
            },
            value,
        )
    }
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        Self::of(error.into())
    }
}

impl From<LessonError> for Error {
    fn from(error: LessonError) -> Self {
        Self::of(error.into())
    }
}

impl Error {
    /// What was found all the same, if the input lacks a required field or a piece of it failed.
    ///
    /// Its values have passed the checks of evidence, and their evidence is in [`Cause::NotStated`] or [`rest`](Self::rest).
    pub fn partial<T: LlmPartial>(&self) -> Option<T::Partial> {
        match (&self.rest, &self.cause) {
            (Some(rest), _) => T::partial(&rest.value),
            (_, Cause::NotStated(lack)) => T::partial(&lack.rest),
            _ => None,
        }
    }

    pub(crate) fn of(cause: Cause) -> Self {
        Self { cause, attempts: Vec::new(), usage: Usage::default(), rest: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.rest, self.attempts.len()) {
            (Some(rest), _) => write!(f, "{rest}: {}", self.cause),
            (_, 0 | 1) => self.cause.fmt(f),
            (_, count) => write!(f, "after {count} attempts, {}", self.cause),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !f.alternate() {
            return fmt::Display::fmt(self, f);
        }
        let Self { cause, attempts, usage, rest } = self;
        f.debug_struct("Error")
            .field("cause", cause)
            .field("attempts", attempts)
            .field("usage", usage)
            .field("rest", rest)
            .finish()
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.cause)
    }
}
