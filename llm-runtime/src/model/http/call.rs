//! One request to a provider.

use super::route::Route;
use super::transport::Transport;
use super::{Provider, address};
use crate::model::wire::{Call, StreamState};
use crate::model::{Info, Message, Model, ModelError, ModelErrorKind, Protocol};
use crate::model::{Reply, Request, Sink, Stop};
use llm_core::__private::{Json, Object};
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::Value;

/// No Ollama model has a smaller context by default, and no token is shorter than a byte.
const ALWAYS_FITS_OLLAMA: usize = 1_800;

impl Model for Provider {
    fn info(&self) -> &Info {
        &self.info
    }

    async fn complete(&self, request: &Request, sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        self.outcome(self.exchange(request, sink).await)
    }

    fn identity(&self) -> String {
        let headers: Vec<_> = self.headers.iter().map(|(name, value)| (name, value.as_bytes())).collect();
        let base = self.base.as_ref().map(Url::as_str);
        format!("{:?}", (self.profile.name, self.protocol, base, &self.info.model, headers, &self.body))
    }
}

impl Provider {
    /// What a caller gets: a filter's refusal as a reply, and an error without secrets.
    pub(super) fn outcome(&self, result: Result<Reply, ModelError>) -> Result<Reply, ModelError> {
        match result {
            Err(error) if error.is_refusal => {
                Ok(Reply { stop: Stop::Refusal(self.redact(error).message), ..Reply::default() })
            }
            result => result.map_err(|error| self.redact(error)),
        }
    }

    async fn exchange(&self, request: &Request, sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        self.check_media(request)?;
        let route = self.route()?;
        let is_ollama = self.profile.protocol == Protocol::Ollama;
        if is_ollama && self.protocol != Protocol::Ollama {
            self.check_input_fits(route, request).await?;
        }
        let mut ignore = |_: &str| {};
        let mut response = self.negotiate(route, request, sink.is_some()).await?;
        let body = if response.is_stream {
            let mut streamed = StreamState::new(request, sink.unwrap_or(&mut ignore));
            response.stream(&mut streamed).await?;
            streamed.into_body()?
        } else {
            response.json().await?
        };
        let replied_as_ollama = body["system_fingerprint"] == "fp_ollama";
        let mut reply = self.protocol.read(body)?;
        // Local servers report a cut-off on this route as `completed`.
        let is_at_limit = request.max_tokens.is_some_and(|max| reply.usage.output_tokens >= max.into());
        if self.protocol == Protocol::Responses && reply.stop == Stop::End && is_at_limit {
            reply.stop = Stop::Length;
        }
        // Under another provider's name, only the reply shows that the server is Ollama.
        if replied_as_ollama && !is_ollama {
            self.check_input_fits(route, request).await?;
        }
        Ok(reply)
    }

    /// Ollama's other routes cut input that is too long and say nothing, so its own route is asked.
    /// Its cache has the prompt for whichever request comes second.
    async fn check_input_fits(&self, route: &Route, request: &Request) -> Result<(), ModelError> {
        let prompt = serde_json::to_vec(&(&request.system, &request.messages, &request.tools));
        if prompt.is_ok_and(|prompt| prompt.len() <= ALWAYS_FITS_OLLAMA) {
            return Ok(());
        }
        let mut probe = Request { output: Default::default(), ..request.clone() };
        probe.messages.iter_mut().for_each(Message::forget_echo);
        let call = Call { logprobs: false, reasoning: None, max_tokens: Some(1), ..self.call(&probe, false) };
        self.send(route, Protocol::Ollama, call).await.map(drop)
    }

    pub(super) async fn send(
        &self,
        route: &Route,
        protocol: Protocol,
        call: Call<'_>,
    ) -> Result<Transport<'_>, ModelError> {
        let url = match protocol == self.protocol {
            true => route.urls[usize::from(call.stream)].clone(),
            false => address::endpoint(&route.base, self.profile, protocol, call.model, false),
        };
        let mut post = reqwest::Request::new(reqwest::Method::POST, url);
        *post.headers_mut() = route.headers.clone();
        *post.body_mut() = Some(self.body(protocol, &call)?.into());
        if protocol == Protocol::Messages {
            add_anthropic_version(post.headers_mut(), call.temperature.or(call.request.top_p).is_some());
        }
        Transport::receive(self, route.client.execute(post), call.stream).await
    }

    pub(super) fn body(&self, protocol: Protocol, call: &Call<'_>) -> Result<Vec<u8>, ModelError> {
        let mut body = (protocol.wire().body)(call);
        if protocol == self.protocol {
            merge(&mut body, &self.body);
        } else {
            // The other routes cannot set `shift`, and Ollama loads the model again whenever it changes.
            body.0.retain(|(key, _)| key != "shift");
        }
        let mut bytes = Vec::with_capacity(1024);
        Json::Object(body).write(&mut bytes).map_err(|error| ModelError::config(error.to_string()))?;
        Ok(bytes)
    }

    pub(super) fn check_media(&self, request: &Request) -> Result<(), ModelError> {
        let has_pdf = |message: &Message| match message {
            Message::User { media, .. } => media.iter().any(|media| media.is_pdf()),
            _ => false,
        };
        let takes_pdf =
            self.profile.takes_pdf || (self.profile.hosted && self.protocol == Protocol::Responses);
        if !takes_pdf && request.messages.iter().any(has_pdf) {
            let advice = format!("{} takes no PDF: send its text, or its pages as images", self.profile.name);
            return Err(ModelError::new(ModelErrorKind::Unsupported, advice));
        }
        Ok(())
    }
}

/// The current version refuses sampling parameters.
pub fn add_anthropic_version(headers: &mut HeaderMap, samples: bool) {
    let version = if samples { "2023-06-01" } else { "2026-10-21" };
    headers.entry("anthropic-version").or_insert(HeaderValue::from_static(version));
}

/// Adds the user's own fields to a body. Objects are merged, and anything else is replaced.
fn merge(body: &mut Object, extra: &serde_json::Map<String, Value>) {
    for (key, value) in extra {
        match (body.get_mut(key), value) {
            (Some(Json::Object(own)), Value::Object(extra)) => merge(own, extra),
            (Some(Json::Value(Value::Object(own))), Value::Object(extra)) => own.extend(extra.clone()),
            _ => body.set(key.clone(), value.clone()),
        }
    }
}
