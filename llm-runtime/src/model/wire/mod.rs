//! The wire formats, one file each. They do no I/O.
//!
//! A stream's events are merged into the body that a plain request would have got, so that one
//! function a format reads both.

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod responses;
mod tokens;

use super::{ModelError, Reply, Request, ToolCall, ToolChoice};
use crate::schema::Schema;
use llm_core::internal::{Json, Object};
use serde_json::{Map, Value};

/// A wire format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// OpenAI's Chat Completions, which most servers speak.
    Chat,
    /// OpenAI's Responses.
    Responses,
    /// Anthropic's Messages.
    Messages,
    /// Gemini's `generateContent`.
    Gemini,
    /// Ollama's own `/api/chat`.
    Ollama,
}

pub(super) struct Wire {
    pub body: fn(&Call<'_>) -> Object,
    pub merge: fn(&mut Streamed<'_>, Value),
    /// `None` if the body is not a reply in this format.
    pub read: fn(Value) -> Option<Reply>,
}

pub(super) struct Call<'a> {
    pub request: &'a Request,
    pub model: &'a str,
    pub stream: bool,
    pub logprobs: bool,
    /// What Chat Completions calls the token limit on this server.
    pub max_tokens_key: &'static str,
}

/// A streamed reply so far.
pub(super) struct Streamed<'a> {
    pub body: Map<String, Value>,
    /// Parts of the reply, by the index that the stream gives them.
    pub parts: std::collections::BTreeMap<u64, Map<String, Value>>,
    /// The model has said why it stopped.
    pub finished: bool,
    /// Nothing more will come.
    pub closed: bool,
    choice: &'a ToolChoice,
    sink: &'a mut (dyn FnMut(&str) + Send),
}

impl Protocol {
    pub(super) fn wire(self) -> Wire {
        match self {
            Self::Chat => Wire { body: chat::body, merge: chat::merge, read: chat::read },
            Self::Responses => Wire { body: responses::body, merge: responses::merge, read: responses::read },
            Self::Messages => Wire { body: anthropic::body, merge: anthropic::merge, read: anthropic::read },
            Self::Gemini => Wire { body: gemini::body, merge: gemini::merge, read: gemini::read },
            Self::Ollama => Wire { body: ollama::body, merge: ollama::merge, read: ollama::read },
        }
    }
}

impl<'a> Streamed<'a> {
    pub fn new(request: &'a Request, sink: &'a mut (dyn FnMut(&str) + Send)) -> Self {
        Self {
            body: Map::new(),
            parts: Default::default(),
            finished: false,
            closed: false,
            choice: &request.tool_choice,
            sink,
        }
    }

    /// Passes on a piece of text, or of the arguments of a call to `tool`, if it is part of the answer.
    fn show(&mut self, tool: Option<&str>, piece: &str) {
        let answer_tool = if let ToolChoice::Answer(name) = self.choice { Some(name.as_str()) } else { None };
        if tool == answer_tool && !piece.is_empty() {
            (self.sink)(piece);
        }
    }

    /// Keeps the latest value of each of these fields of an event.
    fn keep<const N: usize>(&mut self, event: &mut Value, keys: [&str; N]) {
        for key in keys {
            let value = event.get_mut(key).filter(|value| !value.is_null() && *value != "");
            self.body.extend(value.map(|value| (key.into(), value.take())));
        }
    }

    pub fn into_reply(self, wire: &Wire) -> Result<Reply, ModelError> {
        let reply = self.finished.then(|| (wire.read)(self.body.into())).flatten();
        reply.ok_or_else(|| ModelError::unavailable("the stream ended before the reply did"))
    }
}

impl Call<'_> {
    fn sampling(&self, body: &mut Object, [max_tokens, top_p]: [&'static str; 2]) {
        body.set_some(max_tokens, self.request.max_tokens);
        body.set_some("temperature", self.request.temperature);
        body.set_some(top_p, self.request.top_p);
    }

    fn tools(&self, write: impl Fn(&super::ToolSpec) -> Object) -> Option<Json> {
        (!self.request.tools.is_empty()).then(|| self.request.tools.iter().map(write).collect())
    }

    /// `Some(None)` if the model must call some tool, and `Some(name)` if it must call that one.
    fn forced_tool(&self) -> Option<Option<&str>> {
        let ToolChoice::Answer(name) = &self.request.tool_choice else { return None };
        Some((self.request.tools.len() == 1).then_some(name))
    }

    fn system(&self) -> Option<&str> {
        Some(self.request.system.as_str()).filter(|system| !system.is_empty())
    }
}

fn schema(schema: &Schema) -> Json {
    Json::Shared(schema.0.clone())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn name(value: &Value) -> Option<String> {
    value.as_str().filter(|name| !name.is_empty()).map(String::from)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Adds up the counts at these paths, whose steps are joined by dots.
fn sum<const N: usize>(usage: &Value, paths: [&str; N]) -> u64 {
    paths
        .iter()
        .filter_map(|path| path.split('.').fold(usage, |value, key| &value[key]).as_u64())
        .fold(0, u64::saturating_add)
}

/// Takes the value at a JSON pointer.
fn take(value: &mut Value, pointer: &str) -> Value {
    value.pointer_mut(pointer).map(Value::take).unwrap_or_default()
}

fn into_map(value: Value) -> Map<String, Value> {
    if let Value::Object(map) = value { map } else { Map::new() }
}

/// Adds a streamed piece to what there is: text and lists grow, objects merge, and the rest is replaced.
fn grow(whole: &mut Map<String, Value>, key: &str, piece: Value) {
    match (whole.get_mut(key), piece) {
        (_, Value::Null) => {}
        (Some(Value::String(text)), Value::String(piece)) => text.push_str(&piece),
        (Some(Value::Array(items)), Value::Array(piece)) => items.extend(piece),
        (Some(Value::Object(object)), Value::Object(piece)) => {
            piece.into_iter().for_each(|(key, piece)| grow(object, &key, piece))
        }
        (_, piece) => drop(whole.insert(key.into(), piece)),
    }
}

/// `arguments` is a string of JSON in some formats, and an object in others.
fn tool_call(id: &Value, name: &Value, arguments: &Value) -> ToolCall {
    let arguments = match arguments {
        Value::Null => "{}".into(),
        Value::String(json) if json.is_empty() => "{}".into(),
        Value::String(json) => json.clone(),
        object => object.to_string(),
    };
    ToolCall { id: text(id).into(), name: text(name).into(), arguments }
}

/// The arguments of a call that another model made, for formats that want an object.
fn arguments(call: &ToolCall) -> Map<String, Value> {
    serde_json::from_str(&call.arguments).unwrap_or_default()
}
