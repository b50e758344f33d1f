//! A model that gathers requests, and sends them through the provider's batch API.
//!
//! ```text
//! complete -> State::gathered -> driver -> journal -> api -> the provider
//!          <- State::slots    <- driver <- journal <- api <-
//! ```

mod api;
mod driver;
mod journal;
mod state;

use super::Provider;
use crate::model::{Info, Model, ModelError, Reply, Request, Sink, Usage, recording};
use driver::Driver;
use state::{Answer, State};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use tokio::task::JoinSet;

/// A batch may take a day, and each re-ask or retry is in a later batch.
const TIMEOUT: Duration = Duration::from_hours(30 * 24);

/// Sends requests through the batch API of OpenAI or Anthropic, which halves their price and may take a day.
///
/// Requests that come within a second of each other go into one batch, so start many calls at once.
/// Re-asks and retries go into later batches. Before its first batch it sends one short request directly,
/// which shows at once whether the key, the schema and the settings work.
///
/// Each batch is noted in a journal file before it is submitted. A program that is run again with that file, and
/// makes the same calls, gets the replies that it has paid for. Clones share their batches.
///
/// ```no_run
/// use futures_util::{StreamExt, stream};
/// use llm_runtime::model::{Batched, Provider};
/// use llm_runtime::{Client, batch};
///
/// # async fn run(texts: Vec<String>) -> Result<(), llm_runtime::Error> {
/// let model = Batched::new(Provider::from_env("anthropic:claude-haiku-4-5")?, "prices.batches")?;
/// let client = Client::new(model.clone());
/// let calls = stream::iter(&texts).map(|text| (text, client.extract::<f64>(text)));
/// let results: Vec<_> = batch(calls, 10_000).collect().await;
/// // Once the results are saved:
/// model.finish()?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Batched {
    driver: Driver,
    running: Arc<Running>,
}

/// Ends with the last clone of a [`Batched`]. The batches go on at the provider.
struct Running {
    task: Mutex<JoinSet<()>>,
    driver: Driver,
}

impl Drop for Running {
    fn drop(&mut self) {
        // The task lets go of the journal only when its runtime next gets to it.
        self.driver.state().journal.close();
    }
}

impl Batched {
    /// Creates the journal, or picks up the batches in it. It is locked against other programs.
    pub fn new(provider: Provider, journal: impl AsRef<Path>) -> Result<Self, ModelError> {
        let api = api::Api::new(provider)?;
        let Info { provider, model, .. } = api.provider.info();
        let state = State::open(journal.as_ref(), &format!("{provider}:{model}"))?;
        let driver = Driver { api: api.into(), state: Arc::new(state.into()), progress: Arc::new(|_| {}) };
        let running = Running { task: Mutex::default(), driver: driver.clone() };
        Ok(Self { driver, running: running.into() })
    }

    /// Tells in a line of text of each batch that is submitted, picked up or ended, and of a provider that does not answer.
    pub fn progress(mut self, tell: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.driver.progress = Arc::new(tell);
        self
    }

    /// Whether a batch that was submitted earlier has this request, so that asking costs nothing more.
    pub fn is_paid(&self, request: &Request) -> bool {
        key(request).is_ok_and(|key| self.driver.state().unclaimed(&key).is_some())
    }

    /// The tokens of the direct requests, which cost the full price and are in no extraction's `usage`.
    pub fn direct_usage(&self) -> Usage {
        self.driver.state().direct_usage
    }

    /// Deletes the journal, unless a batch is still under way. Call it last, once you have saved the results.
    ///
    /// While the journal is there, a call that failed for its replies gets the same replies again.
    pub fn finish(self) -> Result<(), ModelError> {
        self.driver.state().finish()
    }

    fn start(&self) {
        let mut task = self.running.task.lock().unwrap_or_else(PoisonError::into_inner);
        // It has ended if its runtime has.
        if task.is_empty() || task.try_join_next().is_some() {
            task.spawn(self.driver.clone().run());
        }
    }
}

impl Model for Batched {
    fn info(&self) -> &Info {
        self.driver.api.provider.info()
    }

    async fn complete(&self, request: &Request, _: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        self.driver.api.provider.check_media(request)?;
        let key = key(request)?;
        loop {
            let answer = self.driver.state().ask(&key, request);
            self.start();
            match answer.await {
                Ok(Answer::Ended(result)) => return result,
                Ok(Answer::AskAgain) => {}
                Err(_) => return Err(ModelError::unavailable("the task that sends batches has ended")),
            }
        }
    }

    fn identity(&self) -> String {
        self.driver.api.provider.identity()
    }

    fn timeout(&self) -> Duration {
        TIMEOUT
    }
}

impl std::fmt::Debug for Batched {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Batched").field("provider", &self.driver.api.provider).finish_non_exhaustive()
    }
}

/// What a request is known by, in every run. It is short enough to begin a `custom_id`.
fn key(request: &Request) -> Result<String, ModelError> {
    // A reply is paid for whatever its token limit was, and a budget sets limits that differ between runs.
    let request = Request { max_tokens: None, ..request.clone() };
    Ok(recording::hash(&request)?.chars().take(32).collect())
}
