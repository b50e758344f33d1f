//! The wire formats, one file each. They do no I/O.
//!
//! A stream's events are merged into the body that a plain request would have got, so that one
//! function a format reads both.

mod anthropic;
mod caching;
mod chat;
mod fit;
mod gemini;
mod logprobs;
mod ollama;
mod raw_arguments;
mod responses;

use super::{ModelError, Reasoning, Reply, Request, ToolCall, ToolChoice, Usage};
pub use caching::Caching;
pub use fit::Fit;
use llm_core::__private::{Json, Object};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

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

/// The three things that a format does: write a request, merge an event of a stream, and read a reply.
pub(super) struct Wire {
    pub body: fn(&Call<'_>) -> Object,
    pub merge: fn(&mut StreamState<'_>, Value),
    /// `None` if the body is not a reply in this format.
    pub read: fn(Value) -> Option<Reply>,
}

/// A request, with the settings that are really sent.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub request: &'a Request,
    pub model: &'a str,
    pub quirks: &'static Quirks,
    pub stream: bool,
    pub caching: Caching,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    pub logprobs: bool,
    pub reasoning: Option<Reasoning>,
    /// The model knows no effort, and is told how many tokens it may think in.
    pub thinks_on_budget: bool,
}

/// Where a service departs from its wire format.
pub(super) struct Quirks {
    /// What Chat Completions calls the token limit here.
    pub max_tokens_key: &'static str,
    /// The fields of Chat Completions for a reasoning effort.
    pub reasoning: fn(Reasoning) -> Value,
    /// The model thinks only in a stream. So it is told not to think unless the caller asks, and then streams.
    pub thinks_only_in_streams: bool,
    /// With tools, each assistant turn must have `reasoning_content`.
    pub needs_reasoning_content: bool,
    pub caching: Caching,
    /// Responses get the system prompt as the first input, since OpenAI puts `instructions` last and never caches them.
    pub needs_developer_message: bool,
    /// By default the server makes recent tokens less likely, and a value that is copied repeats them.
    pub penalises_repeats: bool,
    /// The output schema is enforced only with `strict`, whatever its dialect.
    pub always_strict: bool,
    /// Schema keywords that the service may refuse, and that go into the description.
    pub unsupported_keywords: &'static str,
    /// The most properties and levels of a schema that the service enforces.
    pub strict_limits: (usize, usize),
}

/// A streamed reply so far.
pub(super) struct StreamState<'a> {
    pub body: Map<String, Value>,
    /// Parts of the reply, by the index that the stream gives them.
    pub parts: BTreeMap<u64, Map<String, Value>>,
    /// Which part an index now stands for, in streams that use one index for several.
    slots: BTreeMap<u64, u64>,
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

    pub(super) fn read(self, body: Value) -> Result<Reply, ModelError> {
        let keys = if self == Self::Gemini { ["modelVersion", "responseId"] } else { ["model", "id"] };
        let [model, id] = keys.map(|key| name(&body[key]));
        let reply = (self.wire().read)(body);
        let reply = reply.ok_or_else(|| ModelError::unavailable("the response holds no reply"))?;
        let echo = reply.echo.filter(|_| !reply.tool_calls.is_empty()).map(raw_arguments::echo);
        Ok(Reply { model, id, echo, ..reply })
    }

    /// Parses a body or an event.
    pub(super) fn parse(self, bytes: &[u8]) -> Option<Value> {
        let json = str::from_utf8(bytes).ok()?;
        let mut value = serde_json::from_str(json).ok()?;
        let (marker, path): (_, &[_]) = match self {
            Self::Chat => ("\"tool_calls\"", &["choices", "message", "tool_calls", "function", "arguments"]),
            Self::Responses => ("\"function_call\"", &["output", "arguments"]),
            Self::Messages => ("\"tool_use\"", &["content", "input"]),
            Self::Gemini => ("\"functionCall\"", &["candidates", "content", "parts", "functionCall", "args"]),
            Self::Ollama => ("\"tool_calls\"", &["message", "tool_calls", "function", "arguments"]),
        };
        if json.contains(marker) {
            raw_arguments::keep(&mut value, json, path);
        }
        Some(value)
    }
}

impl<'a> StreamState<'a> {
    pub fn new(request: &'a Request, sink: &'a mut (dyn FnMut(&str) + Send)) -> Self {
        Self {
            body: Map::new(),
            parts: BTreeMap::new(),
            slots: BTreeMap::new(),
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
    fn keep_latest<const N: usize>(&mut self, event: &mut Value, keys: [&str; N]) {
        for key in keys {
            let value = event.get_mut(key).filter(|value| !value.is_null() && *value != "");
            self.body.extend(value.map(|value| (key.into(), value.take())));
        }
    }

    pub fn into_body(self) -> Result<Value, ModelError> {
        let body = self.finished.then(|| self.body.into());
        body.ok_or_else(|| ModelError::unavailable("the stream ended before the reply did"))
    }
}

impl Call<'_> {
    /// The schema to send, and whether the service is to enforce it.
    fn fitted(&self, schema: &crate::schema::Schema, strict: bool) -> (Json, bool) {
        Fit {
            unsupported_keywords: self.quirks.unsupported_keywords,
            strict_limits: self.quirks.strict_limits,
        }
        .of(schema, strict)
    }

    fn sampling(&self, body: &mut Object, [max_tokens, top_p]: [&'static str; 2]) {
        body.set_some(max_tokens, self.max_tokens);
        body.set_some("temperature", self.temperature);
        body.set_some(top_p, self.request.top_p);
    }

    fn tools(&self, write: impl Fn(&super::ToolSpec) -> Object) -> Option<Json> {
        (!self.request.tools.is_empty()).then(|| self.request.tools.iter().map(write).collect())
    }

    /// The choice as a format spells it: no tool, some tool, or the one with a name.
    fn tool_choice(
        &self,
        [none, some]: [&str; 2],
        mode: fn(&str) -> Value,
        named: fn(&str) -> Value,
    ) -> Option<Value> {
        match (&self.request.tool_choice, self.request.tools.len()) {
            (ToolChoice::Auto, _) | (_, 0) => None,
            (ToolChoice::None, _) => Some(mode(none)),
            (ToolChoice::Answer(name), 1) => Some(named(name)),
            (ToolChoice::Answer(_), _) => Some(mode(some)),
        }
    }

    fn system(&self) -> Option<&str> {
        Some(self.request.system.as_str()).filter(|system| !system.is_empty())
    }
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn name(value: &Value) -> Option<String> {
    value.as_str().filter(|name| !name.is_empty()).map(String::from)
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Reads input, output, cached, cache-written and reasoning tokens. Each is the sum at some paths, such as `a.b+c`.
fn usage(counts: &Value, paths: [&str; 5]) -> Usage {
    let count = |path: &str| path.split('.').fold(counts, |value, key| &value[key]).as_u64();
    let sum = |paths: &str| paths.split('+').filter_map(count).fold(0, u64::saturating_add);
    let [input_tokens, output_tokens, cached_tokens, cache_write_tokens, reasoning_tokens] = paths.map(sum);
    Usage { input_tokens, output_tokens, cached_tokens, cache_write_tokens, reasoning_tokens }
}

/// Takes the value at a JSON pointer.
fn take(value: &mut Value, pointer: &str) -> Value {
    value.pointer_mut(pointer).map(Value::take).unwrap_or_default()
}

fn into_map(value: Value) -> Map<String, Value> {
    if let Value::Object(map) = value { map } else { Map::new() }
}

/// Adds a streamed piece to what there is: text and lists grow, objects merge, and the rest is replaced.
fn append_delta(whole: &mut Map<String, Value>, key: &str, piece: Value) {
    match (whole.get_mut(key), piece) {
        (_, Value::Null) => {}
        (Some(Value::String(text)), Value::String(piece)) => text.push_str(&piece),
        (Some(Value::Array(items)), Value::Array(piece)) => items.extend(piece),
        (Some(Value::Object(object)), Value::Object(piece)) => {
            piece.into_iter().for_each(|(key, piece)| append_delta(object, &key, piece))
        }
        (_, piece) => {
            whole.insert(key.into(), piece);
        }
    }
}

/// The arguments, under `key`, are a string of JSON in some formats and an object in others.
fn tool_call(id: &Value, call: &Value, key: &str) -> ToolCall {
    let arguments = match call.get(raw_arguments::KEY).unwrap_or(&call[key]) {
        Value::Null => "{}".into(),
        Value::String(json) if json.is_empty() => "{}".into(),
        Value::String(json) => json.clone(),
        object => object.to_string(),
    };
    ToolCall { id: text(id).into(), name: text(&call["name"]).into(), arguments }
}

/// The arguments of a call that another model made, for formats that want an object.
fn arguments(call: &ToolCall) -> Map<String, Value> {
    serde_json::from_str(&call.arguments).unwrap_or_default()
}
