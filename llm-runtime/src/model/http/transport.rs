//! Sends a request and reads its response, within limits of time and size.

use super::Provider;
use super::classify::{self, MAX_ERROR_BYTES};
use crate::clock;
use crate::model::wire::StreamState;
use crate::model::{ModelError, ModelErrorKind, Protocol};
use futures_util::{StreamExt, stream};
use reqwest::{Response, header::CONTENT_TYPE};
use serde_json::Value;
use sse_stream::SseByteStream;
use std::{error::Error, mem::take, pin::pin, time::Duration};

/// How long a server that has begun to answer may pause, unless the user says.
const STALL_TIMEOUT: Duration = Duration::from_secs(300);

pub struct Transport<'a> {
    provider: &'a Provider,
    response: Response,
    /// Whether a stream was asked for, and came. Some servers answer a request for a stream with a whole body.
    pub is_stream: bool,
    received: usize,
    /// The limit on size holds for each line, and not for the whole.
    limits_lines: bool,
}

impl<'a> Transport<'a> {
    /// Fails unless the status is a success.
    pub async fn receive(
        provider: &'a Provider,
        sent: impl Future<Output = reqwest::Result<Response>>,
        stream: bool,
    ) -> Result<Self, ModelError> {
        let response = within(provider, Duration::MAX, sent).await?;
        let kind = response.headers().get(CONTENT_TYPE).map_or(&[][..], |value| value.as_bytes());
        let is_whole = kind.starts_with(b"application/json") || kind.starts_with(b"text/html");
        let is_stream = stream && (provider.protocol == Protocol::Ollama || !is_whole);
        let mut transport = Self { provider, response, is_stream, received: 0, limits_lines: false };
        let status = transport.response.status();
        if status.is_success() {
            return Ok(transport);
        }
        let mut body = Vec::new();
        while body.len() < MAX_ERROR_BYTES
            && let Ok(Some(chunk)) = transport.chunk().await
        {
            body.extend_from_slice(chunk.as_ref());
        }
        Err(classify::response(provider.profile.name, status, transport.response.headers(), &body))
    }

    pub async fn json(&mut self) -> Result<Value, ModelError> {
        let mut body = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            body.extend_from_slice(chunk.as_ref());
        }
        decode(self.provider, &body)
    }

    pub async fn stream(self, streamed: &mut StreamState<'_>) -> Result<(), ModelError> {
        let provider = self.provider;
        let merge = provider.protocol.wire().merge;
        if provider.protocol == Protocol::Ollama {
            // Ollama sends lines of JSON in place of server-sent events.
            return self.lines(|line| decode(provider, line).map(|event| merge(streamed, event))).await;
        }
        let next = |mut this: Self| async move { Ok::<_, ModelError>(this.chunk().await?.zip(Some(this))) };
        let mut events = SseByteStream::new(stream::try_unfold(self, next).boxed());
        while !streamed.closed
            && let Some(event) = events.next().await
        {
            let event = event.map_err(|error| match error {
                sse_stream::Error::Body(ref cause)
                    if let Some(cause) = cause.downcast_ref::<ModelError>() =>
                {
                    cause.clone()
                }
                error => ModelError::unavailable(format!("the stream is broken: {error}")),
            })?;
            match event.data.as_deref().map(str::trim) {
                None | Some("") => {}
                Some("[DONE]") => break,
                Some(data) => merge(streamed, decode(provider, data.as_bytes())?),
            }
        }
        Ok(())
    }

    /// For a response that has a reply in each line.
    #[cfg(feature = "batch-api")]
    pub fn of_any_length(self) -> Self {
        Self { limits_lines: true, ..self }
    }

    /// Visits each line that is not blank.
    pub async fn lines(
        mut self,
        mut each: impl FnMut(&[u8]) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        let mut line = Vec::new();
        let mut flush = |line: &mut Vec<u8>| match take(line).trim_ascii() {
            [] => Ok(()),
            line => each(line),
        };
        while let Some(chunk) = self.chunk().await? {
            for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                line.extend_from_slice(piece);
                if piece.ends_with(b"\n") {
                    flush(&mut line)?;
                }
            }
            if self.limits_lines {
                self.received = line.len();
            }
        }
        flush(&mut line)
    }

    async fn chunk(&mut self) -> Result<Option<bytes::Bytes>, ModelError> {
        let chunk = within(self.provider, STALL_TIMEOUT, self.response.chunk()).await?;
        self.received += chunk.as_ref().map_or(0, |chunk| chunk.len());
        if self.received > self.provider.max_response_bytes {
            let message = format!("the response is over {} bytes", self.provider.max_response_bytes);
            return Err(ModelError::new(ModelErrorKind::ResponseTooLarge, message));
        }
        Ok(chunk)
    }
}

/// A body or an event, unless it reports an error.
pub fn decode(provider: &Provider, bytes: &[u8]) -> Result<Value, ModelError> {
    let body = provider.protocol.parse(bytes).ok_or_else(|| {
        ModelError::unavailable(format!("the response is not JSON: {}", classify::excerpt(bytes)))
    })?;
    classify::in_body(provider.profile.name, &body).map_or(Ok(body), Err)
}

/// Waits for as long as the user allows a stall, or else for `usual`.
async fn within<T>(
    provider: &Provider,
    usual: Duration,
    step: impl Future<Output = reqwest::Result<T>>,
) -> Result<T, ModelError> {
    let limit = provider.stall_timeout.unwrap_or(usual);
    let stalled = || ModelError::unavailable(format!("the server sent nothing for {limit:?}"));
    clock::within(limit, pin!(step), || true).await.ok_or_else(stalled)?.map_err(|error| {
        // The rest of a URL can hold secrets.
        let origin = error.url().map(|url| url.origin().ascii_serialization() + ": ").unwrap_or_default();
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |cause| (*cause).source());
        let hint = (provider.profile.name == "llamacpp").then_some("; older builds and Docker use port 8080");
        let reason = match error.is_connect() {
            true => format!("cannot connect: {}{}", causes.last().unwrap_or(&error), hint.unwrap_or("")),
            false => causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
        };
        ModelError::unavailable(origin + &reason)
    })
}
