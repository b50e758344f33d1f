//! A loopback server for each protocol, which rejects what the real one rejects.

pub mod hosted;
pub mod ledger;
mod limit;
mod models;
mod replies;
mod rules;
mod services;
pub mod statement;

pub use limit::Limit;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use llm_runtime::model::{Protocol, Provider};
use llm_runtime::{Client, LlmOutput};
use serde_json::Value;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

pub const KEY: &str = "sk-secret-0123456789";
pub const SIGNATURE: &str = "signature-of-the-reasoning";

/// Each protocol, with a provider that speaks it.
pub const PROTOCOLS: [(Protocol, &str); 5] = [
    (Protocol::Chat, "openai-chat"),
    (Protocol::Responses, "openai"),
    (Protocol::Messages, "anthropic"),
    (Protocol::Gemini, "gemini"),
    (Protocol::Ollama, "ollama"),
];

/// A person.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize, LlmOutput)]
pub struct Person {
    #[llm(length(min = 1, max = 50))]
    pub name: String,
    #[llm(range(max = 150))]
    pub age: u8,
    #[llm(pattern = r"^[\w.-]+@[\w.-]+\.\w+$")]
    pub email: Option<String>,
}

pub const LI_LEI: &str = r#"{"name": "李雷", "age": 28}"#;

/// An input that states what [`LI_LEI`] says.
pub const ABOUT_LI_LEI: &str = "李雷 is 28";

pub fn li_lei() -> Person {
    Person { name: "李雷".into(), age: 28, email: None }
}

/// What the server does with the next valid request.
#[derive(Clone, Debug)]
pub enum Act {
    Say(&'static str),
    /// Reaches the token limit after this text.
    Cut(&'static str),
    Refuse,
    /// Reasons, and then calls tools by name with arguments.
    Call(&'static [(&'static str, &'static str)]),
    /// A status, headers and a body.
    Fail(u16, Vec<(&'static str, String)>, String),
    /// Breaks the connection half-way through this reply.
    Reset(&'static str),
    /// Goes silent half-way through this reply.
    Stall(&'static str),
    /// Ends cleanly half-way through this reply.
    Stop(&'static str),
    /// Reports an error after a status of 200, and in a stream after half of this reply.
    ErrorInside(&'static str),
}

#[derive(Clone, Debug)]
pub struct Received {
    pub uri: Uri,
    pub headers: HeaderMap,
    pub raw: String,
    pub body: Value,
}

pub struct Mock {
    pub url: String,
    name: &'static str,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Mock {
    pub fn start((protocol, name): (Protocol, &'static str), acts: impl IntoIterator<Item = Act>) -> Self {
        let acts = Arc::new(Mutex::new(VecDeque::from_iter(acts)));
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = received.clone();
        let url = test_support::serve(axum::Router::new().fallback(
            async move |uri: Uri, headers: HeaderMap, raw: String| {
                let request = Received { uri, headers, body: serde_json::from_str(&raw).unwrap(), raw };
                log.lock().unwrap().push(request.clone());
                match rules::check(protocol, name, &request) {
                    Err((status, rule)) => {
                        (status, serde_json::json!({"error": {"message": rule}}).to_string()).into_response()
                    }
                    Ok(()) => respond(
                        protocol,
                        &request,
                        acts.lock().unwrap().pop_front().expect("one request too many"),
                    ),
                }
            },
        ));
        Self { url, name, received }
    }

    pub fn provider(&self) -> Provider {
        self.provider_of("some-model")
    }

    /// Some names stand for a real model, and what it refuses is refused.
    pub fn provider_of(&self, model: &str) -> Provider {
        Provider::new(&format!("{}:{model}", self.name)).unwrap().base_url(&self.url).unwrap().api_key(KEY)
    }

    pub fn client(&self) -> Client {
        Client::new(self.provider())
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

fn respond(protocol: Protocol, request: &Received, act: Act) -> Response {
    if let Act::Fail(status, headers, body) = act {
        return (StatusCode::from_u16(status).unwrap(), axum::response::AppendHeaders(headers), body)
            .into_response();
    }
    // A real server would not let the model call a tool.
    if matches!(act, Act::Call(_)) && rules::forbids_tools(protocol, &request.body) {
        return respond(protocol, request, Act::Say(LI_LEI));
    }
    let is_stream = request.body["stream"] == true || request.uri.query() == Some("alt=sse");
    // llama.cpp gives none for a `top_logprobs` of 0.
    let logprobs = request.raw.to_lowercase().contains("logprobs") && request.body["top_logprobs"] != 0;
    let mut frames = if is_stream {
        replies::frames(protocol, &act, logprobs)
    } else {
        replies::whole(protocol, &act, logprobs).to_string().chars().map(String::from).collect()
    };
    if matches!(act, Act::Reset(_) | Act::Stall(_) | Act::Stop(_) | Act::ErrorInside(_)) {
        frames.truncate(frames.len() / 2);
    }
    if let Act::ErrorInside(_) = act {
        let error = replies::error(protocol, "overloaded");
        frames = if is_stream {
            [frames, vec![replies::frame(protocol, &error)]].concat()
        } else {
            vec![error.to_string()]
        };
    }
    let mut text = frames.concat();
    if let Act::Call(calls) = act {
        // Arguments go out as the test wrote them, where the protocol has them as an object.
        for (_, written) in calls {
            let object = serde_json::from_str::<Value>(written).unwrap();
            text = text.replace(&format!(":{object}"), &format!(":{written}"));
        }
    }
    // Pieces of two bytes split every Chinese character.
    let pieces: Vec<Bytes> = text.as_bytes().chunks(2).map(Bytes::copy_from_slice).collect();
    let ending = match act {
        Act::Reset(_) => stream::once(async { Err(std::io::Error::other("reset")) }).boxed(),
        Act::Stall(_) => stream::pending().boxed(),
        _ => stream::empty().boxed(),
    };
    let content_type = if !is_stream {
        "application/json"
    } else if protocol == Protocol::Ollama {
        "application/x-ndjson"
    } else {
        "text/event-stream"
    };
    ([("content-type", content_type)], Body::from_stream(stream::iter(pieces).map(Ok).chain(ending)))
        .into_response()
}

/// The code in the manual compiles and runs.
#[cfg(doctest)]
#[doc = concat!(
    include_str!("../../../README.md"),
    include_str!("../../../docs/attributes.md"),
    include_str!("../../../docs/client.md"),
    include_str!("../../../docs/cost.md"),
    include_str!("../../../docs/evidence.md"),
    include_str!("../../../docs/lessons.md"),
    include_str!("../../../docs/long-documents.md"),
    include_str!("../../../docs/production.md"),
    include_str!("../../../docs/providers.md"),
    include_str!("../../../docs/recipes.md"),
    include_str!("../../../docs/repairs.md"),
    include_str!("../../../docs/run-time-types.md"),
    include_str!("../../../docs/schema-design.md"),
    include_str!("../../../docs/tables.md"),
)]
struct Manual;
