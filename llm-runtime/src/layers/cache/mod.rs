//! A layer over the attempt loop that keeps raw replies, and reads them again when they are used.

mod entry;
#[cfg(feature = "redis")]
mod redis;
mod store;

use crate::clock::Pauses;
use crate::conversation::{Accepted, Conversation, Run, Settings, Task};
use crate::{CacheUse, Cause, telemetry};
use entry::Entry;
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use store::Store;
use tokio::sync::OnceCell;

/// Successful answers, by all that shapes them. Clones share their contents.
#[derive(Clone)]
pub struct Cache {
    store: Store,
    flights: Arc<Mutex<HashMap<String, Flight>>>,
}

/// What the first of some identical calls can share. An error is its own: it may be about its key or its account.
type Flight = Arc<(OnceCell<Option<Entry>>, Arc<Pauses>)>;

impl Cache {
    /// A cache in this process, of at most about `max_bytes`, whose entries expire after `ttl`.
    pub fn memory(max_bytes: u64, ttl: Duration) -> Self {
        Self { store: Store::memory(max_bytes, ttl), flights: Arc::default() }
    }

    /// A cache that processes share, at a `redis://` or `rediss://` URL of one server, not of a cluster.
    /// It connects when it is first used, and while Redis is down calls go on without it.
    #[cfg(feature = "redis")]
    pub fn redis(url: &str, ttl: Duration) -> Result<Self, crate::Error> {
        Ok(Self { store: Store::Redis(Arc::new(redis::Redis::new(url, ttl)?)), flights: Arc::default() })
    }

    pub(super) async fn answer(
        &self,
        run: &mut Run<'_>,
        settings: &Settings,
        task: &Task,
        scope: Option<&str>,
    ) -> Result<(Accepted, CacheUse), Cause> {
        let mut opened = run.open(settings, task)?;
        let key = key(&opened, scope);
        let mut lookup =
            Lookup { store: &self.store, key: &key, has_scope: scope.is_some(), usage: CacheUse::Miss };
        let seat = Seat::take(self, key.clone());
        run.clock.share(&seat.flight.1);
        // The first of some identical calls does the work. If it is dropped, one of the others takes its place.
        let mut own = None;
        let shared = seat.flight.0.get_or_init(async || {
            let result = own.insert(lookup.stored_or_asked(&mut opened, run).await);
            lookup.entry(result.as_ref().ok()?)
        });
        let accepted = match (shared.await, own) {
            (_, Some(result)) => result,
            (entry, None) => lookup.replayed_or_asked(entry.as_ref(), &mut opened, run).await,
        };
        Ok((accepted?, lookup.usage.clone()))
    }
}

struct Lookup<'c> {
    store: &'c Store,
    key: &'c str,
    has_scope: bool,
    /// Counted when the call ends, however it ends.
    usage: CacheUse,
}

impl Drop for Lookup<'_> {
    fn drop(&mut self) {
        telemetry::cache_used(&self.usage);
    }
}

impl Lookup<'_> {
    async fn stored_or_asked(
        &mut self,
        opened: &mut Conversation<'_>,
        run: &mut Run<'_>,
    ) -> Result<Accepted, Cause> {
        let stored = self.store.get(self.key).await.map_err(|reason| self.usage = CacheUse::Failed(reason));
        self.replayed_or_asked(
            stored.ok().flatten().and_then(|json| Entry::read(&json)).as_ref(),
            opened,
            run,
        )
        .await
    }

    async fn replayed_or_asked(
        &mut self,
        entry: Option<&Entry>,
        opened: &mut Conversation<'_>,
        run: &mut Run<'_>,
    ) -> Result<Accepted, Cause> {
        if let Some(entry) = entry
            && let Some(accepted) = entry.replay(opened, run.build)
        {
            self.usage = CacheUse::Hit;
            return Ok(accepted);
        }
        let accepted = run.converse(opened).await?;
        if let Some(entry) = self.entry(&accepted)
            && let Err(reason) =
                self.store.put(self.key, serde_json::to_string(&entry).unwrap_or_default()).await
        {
            self.usage = CacheUse::Failed(reason);
        }
        Ok(accepted)
    }

    /// What a tool returned may be one caller's own, so it is shared only inside a scope.
    fn entry(&self, accepted: &Accepted) -> Option<Entry> {
        (!accepted.turns.is_empty() && (self.has_scope || accepted.tool_results.is_empty()))
            .then(|| Entry::of(accepted))
    }
}

fn key(conversation: &Conversation<'_>, scope: Option<&str>) -> String {
    let settings = conversation.settings;
    let frame = &conversation.frame;
    let mut hash = Sha256::new();
    let form = format!("{:?} {:?} {:?}", settings.mode, frame.dialect, settings.repair);
    // Neither writing to a hash nor serialising these types can fail.
    let _ = serde_json::to_writer(
        &mut hash,
        &(settings.model.identity(), form, &frame.opening, &frame.output, scope),
    );
    // A request does not serialise these, yet a model that writes them on their own replies otherwise.
    for field in frame.opening.standalone_fields.iter() {
        let _ = serde_json::to_writer(&mut hash, field);
    }
    format!("llm-runtime:cache:{:x}", hash.finalize())
}

/// A call's place in a flight. The flight closes when it has landed, or when nobody is left in it.
struct Seat<'a> {
    cache: &'a Cache,
    key: String,
    flight: Flight,
}

impl<'a> Seat<'a> {
    fn take(cache: &'a Cache, key: String) -> Self {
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
            && (flight.0.initialized() || Arc::strong_count(&flight) == 2)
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
