//! A layer over the attempt loop that keeps raw replies, and reads each again when it is used.

#[cfg(feature = "redis")]
mod redis;
mod store;

use super::attempts::{Answer, Run};
use super::call::Task;
use super::client::Settings;
use super::judge::{self, Doubts};
use super::plan::Plan;
use super::{CacheUse, Cause, telemetry};
use crate::LlmOutput;
use crate::model::ToolResult;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use store::Store;
use tokio::sync::OnceCell;

const FORMAT: u32 = 1;

/// Successful answers, by all that shapes them. Clones share their contents.
#[derive(Clone)]
pub struct Cache {
    store: Store,
    flights: Arc<Mutex<HashMap<FlightKey, Flight>>>,
}

/// Types with one schema can differ in their validators, so they share entries but not failures.
type FlightKey = (String, TypeId);
/// What the first of some identical calls got. `None` tells the others nothing.
type Flight = Arc<OnceCell<Option<Result<Entry, Cause>>>>;

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    format: u32,
    reply: String,
    tool_results: Vec<ToolResult>,
    /// The model stood by this reply, so what the first request gives cause to doubt does not apply.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    re_asked: bool,
}

impl Cache {
    /// A cache in this process, of at most about `max_bytes`, whose entries expire after `ttl`.
    pub fn memory(max_bytes: u64, ttl: Duration) -> Self {
        Self { store: Store::memory(max_bytes, ttl), flights: Arc::default() }
    }

    /// A cache that processes share, at a `redis://` URL. It connects when it is first used, and
    /// while Redis is down calls go on without it.
    #[cfg(feature = "redis")]
    pub fn redis(url: &str, ttl: Duration) -> Result<Self, super::Error> {
        Ok(Self { store: Store::Redis(Arc::new(redis::Redis::new(url, ttl)?)), flights: Arc::default() })
    }

    pub(super) async fn answer<T: LlmOutput + Send>(
        &self,
        run: &mut Run<'_>,
        settings: &Settings,
        task: &Task<T>,
        plan: Plan,
    ) -> Result<Answer<T>, Cause> {
        let key = key(settings, &plan);
        let seat = Seat::take(self, (key.clone(), TypeId::of::<T>()));
        let mut own = None;
        // If the first call is dropped, one of the others takes its place.
        let shared = seat.flight.get_or_init(async || {
            let result = self.stored_or_asked(&key, run, settings, task, plan.clone()).await;
            match own.insert(result) {
                Ok(answer) => Some(Ok(Entry::of(answer))),
                Err(Cause::Parse(_)) if !task.validators.is_empty() => None,
                Err(cause) => Some(Err(cause.clone())),
            }
        });
        let result = match (shared.await.clone(), own) {
            (_, Some(result)) => result,
            (Some(Err(cause)), None) => Err(cause),
            (Some(Ok(entry)), None)
                if let Some(answer) = entry.clone().validated(run, settings, task, &plan) =>
            {
                Ok(answer)
            }
            _ => self.asked(&key, run, settings, task, plan).await,
        };
        telemetry::cache_used(&run.cache);
        result
    }

    async fn stored_or_asked<T: LlmOutput + Send>(
        &self,
        key: &str,
        run: &mut Run<'_>,
        settings: &Settings,
        task: &Task<T>,
        plan: Plan,
    ) -> Result<Answer<T>, Cause> {
        match self.store.get(key).await {
            Ok(stored) => {
                let entry = stored
                    .and_then(|json| serde_json::from_str::<Entry>(&json).ok())
                    .filter(|entry| entry.format == FORMAT);
                if let Some(answer) = entry.and_then(|entry| entry.validated(run, settings, task, &plan)) {
                    return Ok(answer);
                }
            }
            Err(reason) => run.cache = CacheUse::Failed(reason),
        }
        self.asked(key, run, settings, task, plan).await
    }

    async fn asked<T: LlmOutput + Send>(
        &self,
        key: &str,
        run: &mut Run<'_>,
        settings: &Settings,
        task: &Task<T>,
        plan: Plan,
    ) -> Result<Answer<T>, Cause> {
        if run.cache == CacheUse::Off {
            run.cache = CacheUse::Miss;
        }
        let answer = run.converse(settings, task, plan).await?;
        let entry = serde_json::to_string(&Entry::of(&answer)).unwrap_or_default();
        if let (Err(reason), CacheUse::Miss) = (self.store.put(key, entry).await, &run.cache) {
            run.cache = CacheUse::Failed(reason);
        }
        Ok(answer)
    }
}

impl Entry {
    fn of<T>(answer: &Answer<T>) -> Self {
        let Answer { reply, tool_results, re_asked, .. } = answer;
        Self { format: FORMAT, reply: reply.clone(), tool_results: tool_results.clone(), re_asked: *re_asked }
    }

    fn validated<T: LlmOutput>(
        self,
        run: &mut Run<'_>,
        settings: &Settings,
        task: &Task<T>,
        plan: &Plan,
    ) -> Option<Answer<T>> {
        let source = judge::source(task, &self.tool_results);
        let options = judge::options(settings, plan.dialect, source.as_deref());
        let doubts = if self.re_asked { Doubts::default() } else { plan.doubts(settings.model.info()) };
        let parsed = judge::accept(task, &self.reply, &options, doubts).ok()?;
        run.cache = CacheUse::Hit;
        run.finish_view(&self.reply, &options);
        Some(Answer { parsed, reply: self.reply, tool_results: self.tool_results, re_asked: self.re_asked })
    }
}

fn key(settings: &Settings, plan: &Plan) -> String {
    let mut hash = Sha256::new();
    let shaping = (
        settings.model.identity(),
        format!("{:?} {:?} {:?}", settings.mode, plan.dialect, settings.repair),
        &plan.request,
        &plan.output,
    );
    // Neither writing to a hash nor serialising these types can fail.
    let _ = serde_json::to_writer(&mut hash, &shaping);
    format!("llm-runtime:cache:{:x}", hash.finalize())
}

/// A call's place in a flight. The flight closes when it has landed, or when nobody is left in it.
struct Seat<'a> {
    cache: &'a Cache,
    key: FlightKey,
    flight: Flight,
}

impl<'a> Seat<'a> {
    fn take(cache: &'a Cache, key: FlightKey) -> Self {
        let flight = cache
            .flights
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key.clone())
            .or_default()
            .clone();
        Self { cache, key, flight }
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        let mut flights = self.cache.flights.lock().unwrap_or_else(PoisonError::into_inner);
        let flight = std::mem::take(&mut self.flight);
        if flights.get(&self.key).is_some_and(|open| Arc::ptr_eq(open, &flight))
            && (flight.initialized() || Arc::strong_count(&flight) == 2)
        {
            flights.remove(&self.key);
        }
    }
}

impl std::fmt::Debug for Cache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cache").finish_non_exhaustive()
    }
}
