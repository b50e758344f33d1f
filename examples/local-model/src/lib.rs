//! A [`Model`] that runs in this process, with its decoding constrained to the schema.

pub mod download;
mod engine;
mod vocabulary;

use engine::Engine;
use llm_runtime::model::{Info, Model, ModelError, ModelErrorKind, Reply, Request, Sink};
use std::path::Path;
use std::sync::Arc;
use tokio::sync::{Mutex, mpsc};

/// A Llama-architecture model with the ChatML prompt format, such as SmolLM2.
pub struct LocalModel {
    info: Info,
    /// One reply already uses every core.
    engine: Arc<Mutex<Engine>>,
}

impl LocalModel {
    /// Loads `config.json`, `tokenizer.json` and `model.safetensors` from a folder.
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        let mut info = Info::new("local", folder.display().to_string());
        // A small model can repeat itself without end.
        info.max_tokens = Some(512);
        Ok(Self { info, engine: Arc::new(Mutex::new(Engine::load(folder)?)) })
    }
}

impl Model for LocalModel {
    fn info(&self) -> &Info {
        &self.info
    }

    async fn complete(&self, request: &Request, mut sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        let (engine, request) = (self.engine.clone().lock_owned().await, request.clone());
        let (sender, mut pieces) = mpsc::unbounded_channel();
        // Dropping this future closes the channel, which stops the work at the next token.
        let work = tokio::task::spawn_blocking(move || {
            engine.reply(&request, |piece| sender.send(piece.to_owned()).is_ok())
        });
        while let Some(piece) = pieces.recv().await {
            sink.iter_mut().for_each(|sink| sink(&piece));
        }
        let result = work.await.unwrap_or_else(|error| Err(error.into()));
        result.map_err(|error| {
            error
                .downcast()
                .unwrap_or_else(|error| ModelError::new(ModelErrorKind::BadRequest, format!("{error:#}")))
        })
    }
}
