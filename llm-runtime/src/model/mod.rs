//! Models, and the providers that serve them.
//!
//! [`Provider`] speaks to a server, [`Scripted`] stands in for one in tests, and anything else can
//! implement [`Model`].

mod error;
mod http;
mod media;
mod message;
mod scripted;
mod wire;

pub use error::{ModelError, ModelErrorKind};
pub use http::Provider;
pub use media::Media;
pub use message::{Message, Output, Reply, Request, Stop, ToolCall, ToolChoice, ToolResult, ToolSpec, Usage};
pub use scripted::Scripted;
pub use wire::Protocol;

use crate::Dialect;

/// Receives the answer's text piece by piece.
pub type Sink<'a> = &'a mut (dyn FnMut(&str) + Send);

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

    /// All that shapes an answer besides the request. It is hashed into cache keys and never shown.
    fn identity(&self) -> String {
        format!("{}:{}", self.info().provider, self.info().model)
    }
}

/// What a client needs to know about a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Info {
    /// The provider's name, such as `ollama`.
    pub provider: String,
    /// The model's name.
    pub model: String,
    /// The best way to ask it for JSON.
    pub mode: Mode,
    /// The schemas that it accepts.
    pub dialect: Dialect,
    /// Whether the server shows the output schema to the model. If not, the prompt lists the type.
    pub shows_schema: bool,
    /// Whether the model can call tools while its output is constrained.
    pub tools_with_schema: bool,
    /// The token limit to start from, where the server needs one.
    pub max_tokens: Option<u32>,
    /// The temperature to send unless the client has one. Local servers sample at 0.8 without it.
    pub temperature: Option<f64>,
    /// Whether it is worth asking for log-probabilities.
    pub logprobs: bool,
    /// How many tokens the prompt and the reply may take together, if that is known.
    pub context_tokens: Option<u32>,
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
            temperature: Some(0.0),
            logprobs: true,
            context_tokens: None,
        }
    }
}

/// A way to ask for JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
