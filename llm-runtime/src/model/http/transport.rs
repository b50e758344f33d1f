//! Sends a request and reads its response, within limits of time and size.

use super::classify;
use crate::model::wire::Streamed;
use crate::model::{ModelError, ModelErrorKind, Protocol};
use futures_util::{StreamExt, stream};
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;
use sse_stream::SseByteStream;
use std::error::Error;
use std::time::Duration;

/// An error's body says all that it has to say well before this.
const MAX_ERROR_BYTES: usize = 64 << 10;

pub struct Transport {
    response: reqwest::Response,
    provider: &'static str,
    stall_timeout: Duration,
    max_bytes: usize,
    received: usize,
}

impl Transport {
    /// Fails unless the status is a success.
    pub async fn send(
        client: &reqwest::Client,
        request: reqwest::Request,
        provider: &'static str,
        stall_timeout: Duration,
        max_bytes: usize,
    ) -> Result<Self, ModelError> {
        let response = within(stall_timeout, client.execute(request)).await?;
        let mut transport = Self { response, provider, stall_timeout, max_bytes, received: 0 };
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
        Err(classify::response(provider, status, transport.response.headers(), &body))
    }

    /// Some servers answer a request for a stream with a whole body.
    pub fn is_stream(&self, protocol: Protocol) -> bool {
        let content_type = self.response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        protocol == Protocol::Ollama
            || !content_type
                .is_some_and(|value| value.starts_with("application/json") || value.starts_with("text/html"))
    }

    pub async fn json(&mut self) -> Result<Value, ModelError> {
        let mut body = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            body.extend_from_slice(chunk.as_ref());
        }
        decode(self.provider, &body)
    }

    pub async fn stream(mut self, protocol: Protocol, streamed: &mut Streamed<'_>) -> Result<(), ModelError> {
        let (provider, merge) = (self.provider, protocol.wire().merge);
        if protocol == Protocol::Ollama {
            return self.lines(|line| decode(provider, line).map(|event| merge(streamed, event))).await;
        }
        let mut events = SseByteStream::new(self.chunks());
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

    fn chunks(self) -> stream::BoxStream<'static, Result<bytes::Bytes, ModelError>> {
        stream::try_unfold(self, |mut this| async move { Ok(this.chunk().await?.map(|chunk| (chunk, this))) })
            .boxed()
    }

    async fn lines(
        &mut self,
        mut each: impl FnMut(&[u8]) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        let mut line = Vec::new();
        let mut flush = |line: &mut Vec<u8>| {
            if line.trim_ascii().is_empty() { Ok(()) } else { each(&std::mem::take(line)) }
        };
        while let Some(chunk) = self.chunk().await? {
            for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                line.extend_from_slice(piece);
                if piece.ends_with(b"\n") {
                    flush(&mut line)?;
                }
            }
        }
        flush(&mut line)
    }

    async fn chunk(&mut self) -> Result<Option<bytes::Bytes>, ModelError> {
        let chunk = within(self.stall_timeout, self.response.chunk()).await?;
        self.received += chunk.as_ref().map_or(0, |chunk| chunk.len());
        if self.received > self.max_bytes {
            return Err(ModelError::new(
                ModelErrorKind::ResponseTooLarge,
                format!("the response is over {} bytes", self.max_bytes),
            ));
        }
        Ok(chunk)
    }
}

/// A body or an event, unless it reports an error.
fn decode(provider: &str, bytes: &[u8]) -> Result<Value, ModelError> {
    let body: Value = serde_json::from_slice(bytes).map_err(|_| {
        ModelError::unavailable(format!("the response is not JSON: {}", classify::excerpt(bytes)))
    })?;
    classify::in_body(provider, &body).map_or(Ok(body), Err)
}

async fn within<T>(limit: Duration, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, ModelError> {
    let result = tokio::time::timeout(limit, step)
        .await
        .map_err(|_| ModelError::unavailable(format!("the server sent nothing for {limit:?}")))?;
    result.map_err(|error| {
        // The rest of a URL can hold secrets.
        let origin =
            error.url().map(|url| format!("{}: ", url.origin().ascii_serialization())).unwrap_or_default();
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |cause| (*cause).source())
            .map(ToString::to_string);
        let reason = match error.is_connect() {
            true => format!("cannot connect: {}", causes.last().unwrap_or_default()),
            false => causes.collect::<Vec<_>>().join(": "),
        };
        ModelError::unavailable(origin + &reason)
    })
}
