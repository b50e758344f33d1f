//! Models, and the providers that serve them.
//!
//! [`Provider`] speaks to a server, [`Scripted`] and [`Replay`] stand in for one in tests, and
//! anything else can implement [`Model`].

mod error;
mod http;
mod media;
mod message;
mod recording;
mod scripted;
mod wire;

pub use error::{ModelError, ModelErrorKind};
#[cfg(feature = "batch-api")]
pub use http::Batched;
pub use http::Provider;
pub use media::Media;
pub use message::{
    Message, Output, Reasoning, Reply, Request, Stop, ToolCall, ToolChoice, ToolResult, ToolSpec, Usage,
};
pub use recording::{Recorder, Replay};
pub use scripted::Scripted;
pub use wire::Protocol;

/// What `llm-local` steers by. It may change in any release.
#[doc(hidden)]
pub use llm_evidence::guide;

use crate::Dialect;
use crate::lesson::Adapter;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Receives the answer's text piece by piece.
pub type Sink<'a> = &'a mut (dyn FnMut(&str) + Send);

/// Is told how much of some work is done, from 0 to 1.
pub type Progress<'a> = &'a mut (dyn FnMut(f64) + Send);

/// Something that answers requests. Retries, repair and re-asks are the client's job.
pub trait Model: Send + Sync + 'static {
    /// Its name, and how it is best asked.
    fn info(&self) -> &Info;

    /// Makes one attempt. Given a sink, it passes on the answer's text as it comes, if it can.
    /// Dropping the future should stop the work.
    fn complete(
        &self,
        request: &Request,
        sink: Option<Sink<'_>>,
    ) -> impl Future<Output = Result<Reply, ModelError>> + Send;

    /// Trains an adapter on requests, each with its right reply. It is asked only of a model that
    /// [`is_embedded`](Info::is_embedded), and gives `None` if it cannot. Dropping the future should stop the work.
    fn train(
        &self,
        _examples: Vec<(Request, String)>,
        _progress: Progress<'_>,
    ) -> impl Future<Output = Result<Option<Adapter>, ModelError>> + Send {
        async { Ok(None) }
    }

    /// All that shapes an answer besides the request. It is hashed into cache keys and never shown.
    fn identity(&self) -> String {
        format!("{}:{}", self.info().provider, self.info().model)
    }

    /// The time that an extraction may take, unless the client has a [`timeout`](crate::Client::timeout) of its own.
    fn timeout(&self) -> Duration {
        Duration::from_mins(10)
    }
}

/// What a client needs to know about a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Info {
    /// The provider's name, such as `ollama`.
    pub provider: String,
    /// The model's name.
    pub model: String,
    /// The best way to ask it for JSON.
    pub mode: Mode,
    /// The schemas that it accepts.
    #[serde(with = "dialect_name")]
    pub dialect: Dialect,
    /// Whether the server shows the output schema to the model. If not, the prompt lists the type.
    pub shows_schema: bool,
    /// Whether the model can call tools while its output is constrained.
    pub tools_with_schema: bool,
    /// The token limit to start from, where the server needs one.
    pub max_tokens: Option<u32>,
    /// The token limit to start from unless reasoning is off, if the model may reason unasked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning_max_tokens: Option<u32>,
    /// The temperature to send unless the client has one, or asks for reasoning. Local servers sample at 0.8 without it.
    pub temperature: Option<f64>,
    /// Whether it is worth asking for log-probabilities.
    pub logprobs: bool,
    /// How many tokens the prompt and the reply may take together, if that is known.
    pub context_tokens: Option<u32>,
    /// The host and port of its server, if it has one.
    pub server: Option<(String, u16)>,
    /// Whether it computes in this process, and so can be steered while it writes, and trained.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_embedded: bool,
}

impl Info {
    /// A model that constrains its decoding to a schema, as local servers do.
    pub fn new(provider: impl Into<String>, model: impl Into<String>) -> Self {
        Self {
            provider: provider.into(),
            model: model.into(),
            mode: Mode::Schema,
            dialect: Dialect::Local,
            shows_schema: false,
            tools_with_schema: false,
            max_tokens: None,
            reasoning_max_tokens: None,
            temperature: Some(0.0),
            logprobs: true,
            context_tokens: None,
            server: None,
            is_embedded: false,
        }
    }
}

/// A way to ask for JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// The server enforces the JSON Schema.
    Schema,
    /// The model must call a tool whose arguments are the answer.
    Tool,
    /// The server enforces JSON, and the prompt lists the type.
    Json,
    /// Only the prompt asks for it.
    Prompt,
}

mod dialect_name {
    use crate::Dialect::{self, Anthropic, Gemini, Lite, Local, LocalLite, OpenAi, Standard};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(dialect: &Dialect, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{dialect:?}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Dialect, D::Error> {
        let name = String::deserialize(deserializer)?;
        let mut all = [Standard, Lite, OpenAi, Anthropic, Gemini, Local, LocalLite].into_iter();
        all.find(|dialect| format!("{dialect:?}") == name).ok_or_else(|| Error::custom("unknown dialect"))
    }
}
