//! Runs an extraction apart from whoever waits for it.

use crate::model::ModelError;
use crate::{Cause, Error};
use std::sync::LazyLock;
use tokio::task::JoinSet;
use tracing::instrument::{Instrument, WithSubscriber};

/// Runs work as a task, so that it goes on while nobody polls for its result. Dropping this cancels it.
pub async fn detached<T: Send + 'static>(
    work: impl Future<Output = Result<T, Error>> + Send + 'static,
) -> Result<T, Error> {
    let mut task = JoinSet::new();
    task.spawn(work.in_current_span().with_current_subscriber());
    let ended = task.join_next().await.expect("the set has a task");
    ended.unwrap_or_else(|error| Err(Error::of(Cause::Panicked(error.to_string()))))
}

/// Waits for work on a thread that need not be async.
pub fn block_on<T: Send>(work: impl Future<Output = Result<T, Error>> + Send) -> Result<T, Error> {
    // Connections belong to the runtime that opened them, so all blocking calls share one.
    static RUNTIME: LazyLock<std::io::Result<tokio::runtime::Runtime>> =
        LazyLock::new(|| tokio::runtime::Builder::new_current_thread().enable_all().build());
    let runtime =
        RUNTIME.as_ref().map_err(|error| ModelError::config(format!("cannot start a runtime: {error}")))?;
    // tokio refuses to block on a thread that is inside another runtime.
    let ended = std::thread::scope(|scope| scope.spawn(|| runtime.block_on(work)).join());
    ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
