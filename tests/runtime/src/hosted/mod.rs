//! A hosted service that keeps a bill, and has a batch API.

mod batches;
mod bill;
pub mod orders;

pub use batches::{Batches, Fault};
pub use bill::{INPUT_PRICE, OUTPUT_PRICE, Tokens};

use crate::{KEY, Received, rules};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use llm_runtime::model::{Protocol, Provider};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex, MutexGuard};

/// The services that have batches, each with a model that takes marks for its cache.
pub const SERVICES: [(Protocol, &str); 3] = [
    (Protocol::Responses, "openai:gpt-6.2"),
    (Protocol::Chat, "openai-chat:gpt-6.2"),
    (Protocol::Messages, "anthropic:claude"),
];

/// A request that was paid for.
#[derive(Clone, Debug)]
pub struct Charge {
    /// The user's last turn.
    pub text: String,
    pub tokens: Tokens,
    pub is_batched: bool,
}

/// Gives the model's reply to the user's last turn.
type Answer = Box<dyn Fn(&str) -> String + Send>;

pub struct State {
    protocol: Protocol,
    service: &'static str,
    answer: Answer,
    cache: bill::PromptCache,
    pub charges: Vec<Charge>,
    pub batches: Batches,
    /// Where Anthropic says that a batch's results are.
    pub results_origin: String,
    /// A request takes two: before it has any effect, and before it is answered.
    pub steps: usize,
    /// The request that takes this step goes no further.
    pub hangs_at: Option<usize>,
}

pub struct Hosted {
    pub url: String,
    /// As `provider:model`.
    pub model: &'static str,
    state: Arc<Mutex<State>>,
}

impl Hosted {
    pub fn start(
        (protocol, model): (Protocol, &'static str),
        answer: impl Fn(&str) -> String + Send + 'static,
    ) -> Self {
        let state = Arc::new(Mutex::new(State {
            protocol,
            service: model.split_once(':').unwrap().0,
            answer: Box::new(answer),
            cache: Default::default(),
            charges: Vec::new(),
            batches: Batches::default(),
            results_origin: String::new(),
            steps: 0,
            hangs_at: None,
        }));
        let served = state.clone();
        let url = test_support::serve(axum::Router::new().fallback(
            async move |method: Method, uri: Uri, headers: HeaderMap, raw: String| {
                let request =
                    Received { uri, headers, body: serde_json::from_str(&raw).unwrap_or_default(), raw };
                step(&served).await;
                let response = served.lock().unwrap().serve(&method, &request);
                step(&served).await;
                response
            },
        ));
        state.lock().unwrap().results_origin.clone_from(&url);
        Self { url, model, state }
    }

    pub fn provider(&self) -> Provider {
        Provider::new(self.model).unwrap().base_url(&self.url).unwrap().api_key(KEY)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// How many requests in batches were paid for.
    pub fn batched_requests(&self) -> usize {
        self.state().charges.iter().filter(|charge| charge.is_batched).count()
    }

    /// All that was spent. A request in a batch costs half.
    pub fn bill(&self) -> f64 {
        let cost = |charge: &Charge| charge.tokens.cost() * if charge.is_batched { 0.5 } else { 1.0 };
        self.state().charges.iter().map(cost).sum()
    }
}

async fn step(state: &Mutex<State>) {
    let hangs = {
        let mut state = state.lock().unwrap();
        state.steps += 1;
        state.hangs_at == Some(state.steps)
    };
    if hangs {
        std::future::pending::<()>().await;
    }
}

fn error(message: &str) -> Value {
    json!({"type": "error", "error": {"type": "invalid_request_error", "message": message}})
}

impl State {
    fn route(&self) -> &'static str {
        match self.protocol {
            Protocol::Messages => "/v1/messages",
            Protocol::Responses => "/responses",
            _ => "/chat/completions",
        }
    }

    fn serve(&mut self, method: &Method, request: &Received) -> (StatusCode, String) {
        if request.uri.path() == self.route() {
            let (status, body) = self.complete(request, false);
            return (status, body.to_string());
        }
        match self.serve_batches(method, request) {
            Ok(body) => (StatusCode::OK, body),
            Err((status, message)) => (status, json!({"error": {"message": message}}).to_string()),
        }
    }

    fn complete(&mut self, request: &Received, is_batched: bool) -> (StatusCode, Value) {
        if let Err((status, rule)) = rules::check(self.protocol, self.service, request) {
            return (status, error(rule));
        }
        let body = &request.body;
        let text = bill::blocks(body).into_iter().rfind(|block| block.role == "user").unwrap().text;
        let mut reply = (self.answer)(&text);
        let limit =
            ["max_tokens", "max_completion_tokens", "max_output_tokens"].map(|key| body[key].as_u64());
        let limit = limit.into_iter().flatten().next().filter(|limit| *limit < bill::tokens(&reply));
        if let Some(limit) = limit {
            reply.truncate(reply.floor_char_boundary(4 * limit as usize));
        }
        let tokens = self.cache.count(body, &reply);
        self.charges.push(Charge { text, tokens, is_batched });
        (StatusCode::OK, self.reply(&reply, tokens, limit.is_some()))
    }

    fn reply(&self, text: &str, tokens: Tokens, is_cut: bool) -> Value {
        let details = json!({"cached_tokens": tokens.read, "cache_write_tokens": tokens.written});
        match self.protocol {
            Protocol::Messages => json!({
                "content": [{"type": "text", "text": text}],
                "stop_reason": if is_cut { "max_tokens" } else { "end_turn" },
                "usage": {
                    "input_tokens": tokens.plain,
                    "cache_read_input_tokens": tokens.read,
                    "cache_creation_input_tokens": tokens.written,
                    "output_tokens": tokens.output,
                },
            }),
            Protocol::Responses => json!({
                "status": if is_cut { "incomplete" } else { "completed" },
                "incomplete_details": is_cut.then(|| json!({"reason": "max_output_tokens"})),
                "output": [{"type": "message", "content": [{"type": "output_text", "text": text}]}],
                "usage": {"input_tokens": tokens.input(), "input_tokens_details": details, "output_tokens": tokens.output},
            }),
            _ => json!({
                "choices": [{"message": {"content": text}, "finish_reason": if is_cut { "length" } else { "stop" }}],
                "usage": {"prompt_tokens": tokens.input(), "prompt_tokens_details": details, "completion_tokens": tokens.output},
            }),
        }
    }
}
