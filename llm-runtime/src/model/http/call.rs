//! One request to a provider.

use super::route::Route;
use super::transport::Transport;
use super::{Provider, address, classify};
use crate::model::wire::{Call, Streamed};
use crate::model::{
    Info, Message, Model, ModelError, ModelErrorKind, Protocol, Reasoning, Reply, Request, Sink, Stop,
    ToolChoice,
};
use llm_core::internal::{Json, Object};
use reqwest::Url;
use reqwest::header::HeaderValue;
use serde_json::Value;
use std::sync::atomic::Ordering::Relaxed;

/// No Ollama model has a smaller context by default, and no token is shorter than a byte.
const ALWAYS_FITS_OLLAMA: usize = 1_800;

impl Model for Provider {
    fn info(&self) -> &Info {
        &self.info
    }

    async fn complete(&self, request: &Request, sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        match self.exchange(request, sink).await {
            Err(error) if classify::is_filtered(&error) => {
                Ok(Reply { stop: Stop::Refusal(self.redact(error).message), ..Reply::default() })
            }
            result => result.map_err(|error| self.redact(error)),
        }
    }

    fn identity(&self) -> String {
        let headers: Vec<_> = self.headers.iter().map(|(name, value)| (name, value.as_bytes())).collect();
        format!(
            "{:?}",
            (
                self.row.name,
                self.protocol,
                self.base.as_ref().map(Url::as_str),
                &self.info.model,
                headers,
                &self.body
            )
        )
    }
}

impl Provider {
    async fn exchange(&self, request: &Request, sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        self.check_media(request)?;
        let route = self.route.get_or_init(|| self.route()).as_ref().map_err(Clone::clone)?;
        let is_ollama_row = self.row.protocol == Protocol::Ollama;
        if is_ollama_row && self.protocol != Protocol::Ollama {
            self.check_input_fits(route, request).await?;
        }
        let wire = self.protocol.wire();
        let mut response = self.ask(route, request, sink.is_some()).await?;
        let (mut reply, is_ollama) = match sink.filter(|_| response.is_stream(self.protocol)) {
            Some(sink) => {
                let mut streamed = Streamed::new(request, sink);
                response.stream(self.protocol, &mut streamed).await?;
                let is_ollama = is_ollama(streamed.body.get("system_fingerprint"));
                (streamed.into_reply(&wire)?, is_ollama)
            }
            None => {
                let body = response.json().await?;
                let is_ollama = is_ollama(body.get("system_fingerprint"));
                (
                    (wire.read)(body)
                        .ok_or_else(|| ModelError::unavailable("the response holds no reply"))?,
                    is_ollama,
                )
            }
        };
        // Local servers report a cut-off on this route as `completed`.
        if self.protocol == Protocol::Responses
            && reply.stop == Stop::End
            && request.max_tokens.is_some_and(|max| reply.usage.output_tokens >= max.into())
        {
            reply.stop = Stop::Length;
        }
        // Under another provider's name, only the reply shows that the server is Ollama.
        if is_ollama && !is_ollama_row {
            self.check_input_fits(route, request).await?;
        }
        Ok(reply)
    }

    /// Log-probabilities are a bonus, so a request that is refused with them is sent again without.
    async fn ask(&self, route: &Route, request: &Request, stream: bool) -> Result<Transport, ModelError> {
        let send = |logprobs| {
            self.send(
                route,
                route.urls[usize::from(stream)].clone(),
                self.protocol,
                request,
                stream,
                logprobs,
            )
        };
        let logprobs = self.may_ask_logprobs(request, stream) && !route.refuses_logprobs.load(Relaxed);
        match send(logprobs).await {
            Err(error) if logprobs && classify::may_refuse_logprobs(&error) => {
                send(false).await.inspect(|_| route.refuses_logprobs.store(true, Relaxed))
            }
            result => result,
        }
    }

    fn may_ask_logprobs(&self, request: &Request, stream: bool) -> bool {
        let is_refused = match self.row.hosted {
            // OpenAI gives none while it reasons.
            true => request.reasoning.is_some_and(|reasoning| reasoning != Reasoning::Off),
            // llama.cpp refuses the three together.
            false => self.protocol != Protocol::Ollama && stream && !request.tools.is_empty(),
        };
        // The arguments of a call have none.
        let has_text = request.tool_choice == ToolChoice::Auto;
        request.logprobs
            && self.info.logprobs
            && has_text
            && self.protocol != Protocol::Messages
            && !is_refused
    }

    /// Ollama's other routes cut input that is too long and say nothing, so its own route is asked.
    /// Its cache has the prompt for whichever request comes second.
    async fn check_input_fits(&self, route: &Route, request: &Request) -> Result<(), ModelError> {
        if serde_json::to_vec(&(&request.system, &request.messages, &request.tools))
            .is_ok_and(|prompt| prompt.len() <= ALWAYS_FITS_OLLAMA)
        {
            return Ok(());
        }
        let mut probe = Request { output: Default::default(), max_tokens: Some(1), ..request.clone() };
        probe.messages.iter_mut().for_each(Message::forget_echo);
        let url = address::endpoint(&route.base, self.row, Protocol::Ollama, &self.info.model, false);
        self.send(route, url, Protocol::Ollama, &probe, false, false).await.map(drop)
    }

    async fn send(
        &self,
        route: &Route,
        url: Url,
        protocol: Protocol,
        request: &Request,
        stream: bool,
        logprobs: bool,
    ) -> Result<Transport, ModelError> {
        let mut body = (protocol.wire().body)(&Call {
            request,
            model: &self.info.model,
            stream,
            logprobs,
            max_tokens_key: self.row.max_tokens_key,
        });
        if protocol == self.protocol {
            merge(&mut body, &self.body);
        }
        let mut bytes = Vec::with_capacity(2048);
        serde_json::to_writer(&mut bytes, &Json::Object(body))
            .map_err(|error| ModelError::config(error.to_string()))?;
        let mut post = reqwest::Request::new(reqwest::Method::POST, url);
        *post.headers_mut() = route.headers.clone();
        *post.body_mut() = Some(bytes.into());
        if protocol == Protocol::Messages {
            // The current version refuses sampling parameters.
            let version =
                if request.temperature.or(request.top_p).is_some() { "2023-06-01" } else { "2026-10-21" };
            post.headers_mut().entry("anthropic-version").or_insert(HeaderValue::from_static(version));
        }
        Transport::send(&route.client, post, self.row.name, self.stall_timeout, self.max_response_bytes).await
    }

    fn check_media(&self, request: &Request) -> Result<(), ModelError> {
        let has_pdf = request.messages.iter().any(|message| matches!(message, Message::User { media, .. } if media.iter().any(|media| media.is_pdf())));
        if has_pdf && !self.row.takes_pdf && !(self.row.hosted && self.protocol == Protocol::Responses) {
            return Err(ModelError::new(
                ModelErrorKind::Unsupported,
                format!("{} takes no PDF: send its text, or its pages as images", self.row.name),
            ));
        }
        Ok(())
    }
}

fn is_ollama(fingerprint: Option<&Value>) -> bool {
    fingerprint.is_some_and(|fingerprint| fingerprint == "fp_ollama")
}

fn merge(body: &mut Object, extra: &serde_json::Map<String, Value>) {
    for (key, value) in extra {
        match (body.get_mut(key), value) {
            (Some(Json::Object(own)), Value::Object(extra)) => merge(own, extra),
            (Some(Json::Value(Value::Object(own))), Value::Object(extra)) => own.extend(extra.clone()),
            _ => body.set(key.clone(), value.clone()),
        }
    }
}
