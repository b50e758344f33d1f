//! A model that gives prepared replies.

use super::{Info, Model, ModelError, ModelErrorKind, Reply, Request, Sink};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

type Script = dyn Fn(&Request) -> Result<Reply, ModelError> + Send + Sync;

/// A model for tests, which needs no network. Its clones share one script.
///
/// ```
/// use llm_runtime::{Client, model::Scripted};
///
/// # tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
/// let model = Scripted::new(["[1, \"two\"]", "[1, 2]"]);
/// let numbers = Client::new(model.clone()).extract::<Vec<u8>>("one and two").await.unwrap();
/// assert_eq!(numbers.value, [1, 2]);
/// assert_eq!(model.requests().len(), 2);
/// # });
/// ```
#[derive(Clone)]
pub struct Scripted {
    info: Info,
    script: Arc<Script>,
    delay: Duration,
    requests: Arc<Mutex<VecDeque<Request>>>,
}

impl Scripted {
    /// A load test must not grow without bound.
    const KEPT_REQUESTS: usize = 100;
    /// Streamed text comes in pieces of this many characters.
    const PIECE: usize = 4;

    /// Gives these replies in turn, and after them an error.
    pub fn new(replies: impl IntoIterator<Item = impl Into<Reply>>) -> Self {
        let replies: Mutex<VecDeque<Reply>> = Mutex::new(replies.into_iter().map(Into::into).collect());
        Self::from_fn(move |_| {
            let next = replies.lock().unwrap_or_else(PoisonError::into_inner).pop_front();
            next.ok_or_else(|| ModelError::new(ModelErrorKind::Config, "the script has no more replies"))
        })
    }

    /// Answers each request with a function, which may also fail.
    pub fn from_fn(script: impl Fn(&Request) -> Result<Reply, ModelError> + Send + Sync + 'static) -> Self {
        Self {
            info: Info::new("scripted", "scripted"),
            script: Arc::new(script),
            delay: Duration::ZERO,
            requests: Arc::default(),
        }
    }

    /// Takes this long over each reply.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Reports another model's name and abilities, so that the client asks it in the same way.
    pub fn posing_as(self, info: Info) -> Self {
        Self { info, ..self }
    }

    /// The last 100 requests, the oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    fn remember(&self, request: &Request) {
        let mut requests = self.requests.lock().unwrap_or_else(PoisonError::into_inner);
        if requests.len() == Self::KEPT_REQUESTS {
            requests.pop_front();
        }
        requests.push_back(request.clone());
    }
}

impl Model for Scripted {
    fn info(&self) -> &Info {
        &self.info
    }

    async fn complete(&self, request: &Request, sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        self.remember(request);
        if !self.delay.is_zero() {
            tokio::time::sleep(self.delay).await;
        }
        let reply = (self.script)(request)?;
        if let Some(sink) = sink {
            for piece in reply.text.chars().collect::<Vec<_>>().chunks(Self::PIECE) {
                sink(&String::from_iter(piece));
                tokio::task::yield_now().await;
            }
        }
        Ok(reply)
    }
}

impl std::fmt::Debug for Scripted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scripted").field("info", &self.info).finish_non_exhaustive()
    }
}
