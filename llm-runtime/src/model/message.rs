//! What a model is asked, and what it answers.

use super::Media;
use crate::evidence::Token;
use crate::lesson::Adapter;
use crate::schema::Schema;
pub use crate::usage::Usage;
use llm_evidence::guide::Guide;
use serde::{Deserialize, Serialize};

/// One request to a model.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// The system prompt.
    pub system: String,
    /// The conversation so far.
    pub messages: Vec<Message>,
    /// How many of the first messages other calls have too, as they have the system prompt. A provider caches up to there.
    #[serde(skip)]
    pub shared_messages: usize,
    /// What the server is to enforce on the answer's text.
    pub output: Output,
    /// What the model may call.
    pub tools: Vec<ToolSpec>,
    /// Whether it must.
    pub tool_choice: ToolChoice,
    /// The most tokens to write.
    pub max_tokens: Option<u32>,
    /// Nobody chose that limit, so a server that has a lower one may use its own.
    #[serde(skip)]
    pub max_tokens_is_guess: bool,
    /// Sent only when set.
    pub temperature: Option<f64>,
    /// Sent only when set.
    pub top_p: Option<f64>,
    /// Whether to give [`Reply::tokens`]. A model that cannot must answer all the same.
    pub logprobs: bool,
    /// How hard to think first. Unless it is set, the model decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Reasoning>,
    /// Keys of the answer whose values need none of the others. A model may write each on its own.
    #[serde(skip)]
    pub standalone_fields: std::sync::Arc<[String]>,
    /// What to steer the answer's values by, for a model that [`is_embedded`](super::Info::is_embedded).
    #[serde(skip)]
    pub guide: Option<Guide>,
    /// What such a model has [learned](super::Model::train) for this type.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "by_digest")]
    pub adapter: Option<Adapter>,
}

/// A request is serialised only to be hashed.
fn by_digest<S: serde::Serializer>(adapter: &Option<Adapter>, serializer: S) -> Result<S::Ok, S::Error> {
    adapter.as_ref().map(Adapter::sha256).serialize(serializer)
}

/// How hard a model thinks before it answers. Each provider gets its nearest setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reasoning {
    /// Not at all, or as little as the model can.
    Off,
    /// A little.
    Low,
    /// A fair amount.
    Medium,
    /// A lot.
    High,
}

impl Reasoning {
    /// OpenAI's word for it.
    pub(super) fn effort(self) -> &'static str {
        ["none", "low", "medium", "high"][self as usize]
    }
}

/// A turn of a conversation.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Message {
    /// What the user says and shows.
    User {
        /// The text.
        text: String,
        /// Images and PDFs.
        media: Vec<Media>,
    },
    /// What the model said.
    Assistant {
        /// The text.
        text: String,
        /// The tools that it called.
        tool_calls: Vec<ToolCall>,
        /// The turn as the provider wrote it, if it is to be sent back so.
        echo: Option<serde_json::Value>,
    },
    /// The results of the calls in the turn before.
    ToolResults(Vec<ToolResult>),
}

/// What a server enforces on the answer's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub enum Output {
    /// Nothing.
    #[default]
    Text,
    /// That it is JSON.
    Json,
    /// That it matches a schema.
    Schema {
        /// The type's name, of at most 64 letters, digits, `_` and `-`.
        name: String,
        /// The schema.
        schema: Schema,
        /// Whether it is in OpenAI's strict subset.
        strict: bool,
    },
}

/// A tool as a model sees it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolSpec {
    /// Its name.
    pub name: String,
    /// What it does.
    pub description: String,
    /// Its arguments.
    pub parameters: Schema,
    /// Whether they are in OpenAI's strict subset.
    pub strict: bool,
}

/// Whether a model must call a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub enum ToolChoice {
    /// It may answer in text.
    #[default]
    Auto,
    /// It must call one of the tools, and the arguments of this one are the answer.
    Answer(String),
    /// It must answer in text. The tools are listed only because earlier turns called them.
    None,
}

/// A model's call of a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// The provider's id for the call; empty if it gives none.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The arguments as the model wrote them.
    pub arguments: String,
}

/// What a call of a tool gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    /// The id of the call.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The arguments as the model wrote them.
    #[serde(default)]
    pub arguments: String,
    /// Its result as JSON, or the text of its error.
    pub content: String,
    /// Whether it failed.
    pub is_error: bool,
}

/// A model's answer to one request. A string converts into a plain one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    /// The text, without any reasoning that the provider keeps apart.
    pub text: String,
    /// The tools that the model calls.
    pub tool_calls: Vec<ToolCall>,
    /// Why it stopped.
    pub stop: Stop,
    /// What it cost.
    pub usage: Usage,
    /// The turn as the provider wrote it, with reasoning signatures, to send back after tool calls.
    pub echo: Option<serde_json::Value>,
    /// The tokens of `text` in order, with their log-probabilities; empty if the model gave none.
    /// Bytes whose token the server left out are in none.
    pub tokens: Vec<Token>,
    /// The model that answered, as the server names it.
    pub model: Option<String>,
    /// The server's id for the response.
    pub id: Option<String>,
}

/// Why a model stopped writing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// It was done.
    #[default]
    End,
    /// It reached a token limit.
    Length,
    /// It, or a filter, declined; with the reason.
    Refusal(String),
    /// The provider gave up, and asking again may work; with the reason.
    Failed(String),
}

impl Message {
    /// A user's text.
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into(), media: Vec::new() }
    }

    /// A model's text.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::Assistant { text: text.into(), tool_calls: Vec::new(), echo: None }
    }

    /// An echo means nothing in another protocol, or to another provider.
    pub(crate) fn forget_echo(&mut self) {
        if let Self::Assistant { echo, .. } = self {
            *echo = None;
        }
    }
}

impl Reply {
    /// A reply that calls one tool.
    pub fn tool_call(name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self {
            tool_calls: vec![ToolCall { id: String::new(), name: name.into(), arguments: arguments.into() }],
            ..Self::default()
        }
    }
}

impl<T: Into<String>> From<T> for Reply {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}
