//! From a name to a running engine.

use crate::checkpoint::{Checkpoint, DEFAULT, Hub};
use crate::engine::{Engine, Shortcuts};
use crate::files::CONFIG;
use crate::network::{Config, Kernel};
use crate::text::Processor;
use crate::{LoadError, LocalModel};
use llm_runtime::model::Info;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

const DEFAULT_CONTEXT_TOKENS: u32 = 16_384;

/// Chooses a model, and what it may use. [`LocalModel::builder`] makes one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    weights: PathBuf,
    threads: usize,
    context_tokens: u32,
    shortcuts: Shortcuts,
}

impl Builder {
    pub(crate) fn new() -> Self {
        Self {
            weights: DEFAULT.into(),
            threads: 0,
            context_tokens: DEFAULT_CONTEXT_TOKENS,
            shortcuts: Shortcuts::default(),
        }
    }

    /// A folder, or a Hugging Face repository as `owner/name` or `owner/name@revision`.
    pub fn weights(self, weights: impl Into<PathBuf>) -> Self {
        Self { weights: weights.into(), ..self }
    }

    /// How many threads compute. The default, or 0, is one for each core that the process may use.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// How many tokens a prompt and its reply may have together. The default is 16,384, and a
    /// model's own limit always holds. Memory is taken only as tokens are read.
    pub fn context_tokens(self, context_tokens: u32) -> Self {
        Self { context_tokens, ..self }
    }

    #[doc(hidden)]
    pub fn shortcuts(self, shortcuts: Shortcuts) -> Self {
        Self { shortcuts, ..self }
    }

    /// Loads the model. The first time, it is downloaded and converted to 8 bits.
    pub async fn load(self) -> Result<LocalModel, LoadError> {
        let hub = Hub::new(|name| std::env::var(name).ok()).await;
        let checkpoint = hub.checkpoint(&self.weights).await?;
        let started = tokio::task::spawn_blocking(move || self.start(&checkpoint, &hub.store)).await;
        started.map_err(|error| LoadError::system("loading the model failed", error))?
    }

    pub(crate) fn start(&self, checkpoint: &Checkpoint, store: &Path) -> Result<LocalModel, LoadError> {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(if self.threads == 0 { cores } else { self.threads.min(cores) })
            .thread_name(|index| format!("llm-local-{index}"))
            .build()
            .map_err(|error| LoadError::system("cannot start a thread", error))?;
        let (engine, fingerprint) = threads.install(|| self.engine(checkpoint, store))?;

        let mut info = Info::new("local", self.weights.display().to_string());
        info.context_tokens = Some(engine.context as u32);
        info.tools_with_schema = engine.processor.call_format.as_ref().is_some_and(|format| format.is_marked);
        info.is_embedded = true;
        let identity = format!("local:{}", fingerprint.map(|byte| format!("{byte:02x}")).concat());
        let (jobs, queue) = mpsc::channel();
        let model = LocalModel {
            info,
            identity,
            jobs,
            engine: Arc::new(engine),
            threads: Arc::new(threads),
            adapters: Arc::default(),
        };
        let LocalModel { engine, threads, .. } = model.clone();
        let scheduler = std::thread::Builder::new()
            .name("llm-local".into())
            .spawn(move || engine.serve(&queue, &threads));
        scheduler.map_err(|error| LoadError::system("cannot start a thread", error))?;
        Ok(model)
    }

    pub(crate) fn engine(
        &self,
        checkpoint: &Checkpoint,
        store: &Path,
    ) -> Result<(Engine, [u8; 32]), LoadError> {
        let mut config = Config::read(&checkpoint.folder.join(CONFIG))?;
        config.end_tokens.extend(checkpoint.end_tokens()?);
        let fingerprint = checkpoint.fingerprint()?;
        let context = config.context.min(self.context_tokens as usize);
        let kernel =
            Kernel::available().get(self.shortcuts.skipped_kernels).copied().unwrap_or(Kernel::Plain);
        let (processor, network) = rayon::join(
            || Processor::read(&checkpoint.folder, &config),
            || checkpoint.network(&config, kernel, &fingerprint, store),
        );
        let engine = Engine { processor: processor?, network: network?, context, shortcuts: self.shortcuts };
        Ok((engine, fingerprint))
    }
}
