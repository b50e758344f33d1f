//! A language model for [`llm_runtime`] that runs in your process, on the CPU. It needs no server and no key.
//!
//! ```no_run
//! use llm_local::LocalModel;
//! use llm_runtime::{Client, LlmOutput};
//!
//! #[derive(serde::Deserialize, LlmOutput)]
//! struct Person {
//!     name: String,
//!     age: Option<u8>,
//! }
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::new(LocalModel::new().await?);
//! let person = client.extract::<Person>("Maria Lopez is 34.").await?.value;
//! # Ok(()) }
//! ```
//!
//! Build with `--release`. `docs/local-model.md` in the repository is the manual.

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod adapter;
mod checkpoint;
mod engine;
mod error;
mod fields;
mod files;
mod load;
mod network;
#[cfg(test)]
mod tests;
mod text;
mod train;

pub use adapter::save_peft;
#[doc(hidden)]
pub use engine::Shortcuts;
pub use error::{LoadError, LoadErrorKind};
pub use load::Builder;

use adapter::Loaded;
use engine::{Engine, Event, Job, ReplyPrefix};
use llm_runtime::lesson::Adapter;
use llm_runtime::model::{Info, Model, ModelError, ModelErrorKind, Progress, Reply, Request, Sink};
use network::Lora;
use std::path::PathBuf;
use std::sync::Arc;
use tokio::sync::mpsc;

/// A Llama, Granite, SmolLM3, Qwen or Gemma model with 8-bit weights.
///
/// It computes on threads of its own, so it suits any tokio runtime. Calls that are made at the same
/// time are decoded together. Clones share one model, which is freed when the last is dropped.
#[derive(Clone)]
pub struct LocalModel {
    info: Info,
    identity: String,
    jobs: std::sync::mpsc::Sender<Job>,
    engine: Arc<Engine>,
    threads: Arc<rayon::ThreadPool>,
    adapters: Arc<Loaded>,
}

impl LocalModel {
    /// The Hugging Face repository of the default model.
    pub const DEFAULT: &str = checkpoint::DEFAULT;

    /// Loads Granite 4.0 350M. The first time, this downloads 712 MB.
    pub async fn new() -> Result<Self, LoadError> {
        Self::builder().load().await
    }

    /// Loads a folder, or a Hugging Face repository given as `owner/name` or `owner/name@revision`.
    pub async fn load(weights: impl Into<PathBuf>) -> Result<Self, LoadError> {
        Self::builder().weights(weights).load().await
    }

    /// For a model with limits on its threads or its context.
    pub fn builder() -> Builder {
        Builder::new()
    }

    fn ask(
        &self,
        request: Request,
        reply_prefix: Option<ReplyPrefix>,
        adapter: Option<Arc<Lora>>,
    ) -> PendingReply {
        let (events, received) = mpsc::unbounded_channel();
        // If the engine is gone, the job is dropped, and the answer reports that.
        let _ = self.jobs.send(Job { request, reply_prefix, adapter, events });
        PendingReply(received)
    }
}

impl std::fmt::Debug for LocalModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LocalModel").field("info", &self.info).finish_non_exhaustive()
    }
}

/// A reply on its way. Dropping it stops the call after the current pass.
struct PendingReply(mpsc::UnboundedReceiver<Event>);

impl PendingReply {
    async fn wait(&mut self, mut show: impl FnMut(&str)) -> Result<Reply, ModelError> {
        let failed = || ModelError::new(ModelErrorKind::Unavailable, "the engine failed during this call");
        loop {
            match self.0.recv().await.ok_or_else(failed)? {
                Event::Text(text) => show(&text),
                Event::Done(result) => return *result,
            }
        }
    }
}

impl Model for LocalModel {
    fn info(&self) -> &Info {
        &self.info
    }

    async fn complete(&self, request: &Request, mut sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        if let Some(fields) = fields::of(request) {
            return fields::complete(self, request, &fields, sink).await;
        }
        let show = |text: &str| sink.iter_mut().for_each(|sink| sink(text));
        let load = |adapter| self.adapters.get(adapter, &self.engine.network);
        self.ask(request.clone(), None, request.adapter.as_ref().map(load).transpose()?).wait(show).await
    }

    async fn train(
        &self,
        examples: Vec<(Request, String)>,
        progress: Progress<'_>,
    ) -> Result<Option<Adapter>, ModelError> {
        train::in_background(self.engine.clone(), self.threads.clone(), examples, progress).await
    }

    fn identity(&self) -> String {
        self.identity.clone()
    }
}

/// The code in the manual compiles.
#[cfg(doctest)]
#[doc = include_str!("../../docs/local-model.md")]
struct Manual;
