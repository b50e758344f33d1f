//! The one task that submits batches, polls them and hands out their replies.

use super::api::{Api, Limits, Status, is_rejection};
use super::journal::Batch;
use super::state::{Answer, Gathered, State, fail};
use crate::model::ModelErrorKind::{InputTooLong, RateLimited};
use crate::model::{Message, Model, ModelError, Reply, Request};
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};
use tokio::time::{Instant, sleep, timeout};

const TICK: Duration = Duration::from_millis(200);
/// A batch is full when no request has come for this long.
const QUIET: Duration = Duration::from_secs(1);
const LONGEST_GATHERING: Duration = Duration::from_mins(5);
const LONGEST_POLL: Duration = Duration::from_mins(1);
/// A batch whose answer was lost is looked for this long, and a second more for each megabyte, since the
/// provider may still be creating it.
const TIME_TO_APPEAR: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Driver {
    pub api: Arc<Api>,
    pub state: Arc<Mutex<State>>,
    pub progress: Arc<dyn Fn(&str) + Send + Sync>,
}

/// How much the provider takes at once, as far as it has shown.
struct Room {
    limits: Limits,
    /// The account's queue was full, so a batch waits for the one before it.
    is_one_at_a_time: bool,
}

/// The wait for one batch.
struct Watch {
    started: Instant,
    next_poll: Instant,
    is_unreachable: bool,
    /// The provider's batches that looked like this one, and were not.
    ruled_out: BTreeSet<String>,
}

type Results = BTreeMap<String, Result<Reply, ModelError>>;

impl Driver {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn run(self) {
        let mut room = Room { limits: self.api.limits(), is_one_at_a_time: false };
        let mut watches: HashMap<String, Watch> = HashMap::new();
        let sizes: Vec<usize> = self.state().open.iter().map(|batch| batch.requests.len()).collect();
        sizes.iter().for_each(|size| (self.progress)(&format!("Picked up a batch of {}", requests(*size))));
        loop {
            sleep(TICK).await;
            self.submit_gathered(&mut room).await;
            let is_due = |batch: &&Batch| watches.get(&batch.label).is_none_or(Watch::is_due);
            let due: Vec<Batch> = self.state().open.iter().filter(is_due).cloned().collect();
            for batch in due {
                let watch = watches.entry(batch.label.clone()).or_insert_with(Watch::new);
                self.poll(&batch, watch, &mut room).await;
            }
        }
    }

    async fn submit_gathered(&self, room: &mut Room) {
        let is_due = |state: &State, room: &Room| {
            let has_waited = |one: Option<&Gathered>, time| one.is_some_and(|one| one.came.elapsed() >= time);
            let is_full = has_waited(state.gathered.last(), QUIET)
                || has_waited(state.gathered.first(), LONGEST_GATHERING);
            is_full && (state.open.is_empty() || !room.is_one_at_a_time)
        };
        if !is_due(&self.state(), room) {
            return;
        }
        self.try_directly().await;
        let mut gathered = std::mem::take(&mut self.state().gathered);
        gathered.retain(|one| !one.caller.is_closed());
        if !gathered.is_empty() {
            self.submit(&mut gathered, room).await;
            self.state().gathered.splice(..0, gathered);
        }
    }

    /// A batch tells of a bad request only when it has ended. So the settings are negotiated first, on a text
    /// that is none of the user's: a reply that is paid for directly would be lost with a kill.
    async fn try_directly(&self) {
        let provider = &self.api.provider;
        let is_untried = |one: &&Gathered| !provider.has_accepted(&one.request);
        let Some(first) = self.state().gathered.iter().find(is_untried).map(|one| one.request.clone()) else {
            return;
        };
        let shared = first.messages.iter().take(first.shared_messages).cloned();
        let trial = Request { messages: shared.chain([Message::user("Hello.")]).collect(), ..first };
        let reply = timeout(provider.timeout(), provider.complete(&trial, None)).await;
        let mut state = self.state();
        match reply.unwrap_or_else(|_| Err(ModelError::unavailable("a direct request got no answer"))) {
            Ok(reply) => state.direct_usage = [state.direct_usage, reply.usage].into_iter().sum(),
            Err(error) => {
                let is_alike = |one: &mut Gathered| {
                    one.request.output == trial.output && one.request.reasoning == trial.reasoning
                };
                fail(state.gathered.extract_if(.., is_alike).map(|one| one.caller), &error);
            }
        }
    }

    /// Submits as many of the first requests as fit one batch, and leaves the others.
    async fn submit(&self, gathered: &mut Vec<Gathered>, room: &mut Room) {
        let seed = format!("{:?} {} {}", SystemTime::now(), std::process::id(), gathered[0].key);
        let label: String = format!("{:x}", Sha256::digest(seed)).chars().take(16).collect();
        let mut ids = Vec::new();
        let mut items = Vec::new();
        for one in gathered.iter().take(room.limits.requests) {
            let id = format!("{}-{label}-{}", one.key, ids.len());
            match self.api.item(&id, &one.request) {
                Ok(item) if ids.is_empty() || items.len() + item.len() <= room.limits.bytes => {
                    items.extend(item)
                }
                Err(error) if ids.is_empty() => return fail([gathered.remove(0).caller], &error),
                _ => break,
            }
            ids.push(id);
        }
        let samples = gathered.iter().any(|one| one.request.temperature.or(one.request.top_p).is_some());
        let callers: Vec<_> = gathered.drain(..ids.len()).map(|one| one.caller).collect();
        let since = self.api.newest().await;
        let batch = Batch { label, requests: ids, bytes: items.len(), since, id: None };
        let prepared = match self.api.prepare(&batch, items).await {
            Ok(prepared) => prepared,
            Err(error) => {
                let answer = self.after_failure(&batch, error, room);
                return callers.into_iter().for_each(|caller| drop(caller.send(answer.clone())));
            }
        };
        if self.state().begin(&batch, callers).is_err() {
            return;
        }
        match self.api.create(prepared, samples).await {
            Ok(status) => {
                self.state().submitted(&batch, status.id());
                (self.progress)(&format!("Submitted {} as {}", requests(batch.requests.len()), status.id()));
            }
            Err(error) if is_rejection(&error) => {
                let answer = self.after_failure(&batch, error, room);
                self.end(&batch, None, Results::new(), answer).await;
            }
            // It may exist all the same, and polling looks for it.
            Err(_) => {}
        }
    }

    /// What the calls of a batch that failed as a whole are told. If it found no room, later batches take less.
    fn after_failure(&self, batch: &Batch, error: ModelError, room: &mut Room) -> Answer {
        let has_company = self.state().open.iter().any(|other| other.label != batch.label);
        match error.kind {
            InputTooLong | RateLimited if has_company => room.is_one_at_a_time = true,
            InputTooLong if batch.requests.len() > 1 => {
                room.limits.requests = batch.requests.len().div_ceil(2)
            }
            _ => return Answer::Ended(Err(self.api.provider.redact(error))),
        }
        Answer::AskAgain
    }

    async fn poll(&self, batch: &Batch, watch: &mut Watch, room: &mut Room) {
        let polled = match &batch.id {
            Some(id) => self.fetch(batch, id, room).await,
            None => self.look_for(batch, watch).await,
        };
        let was_unreachable = std::mem::replace(&mut watch.is_unreachable, polled.is_err());
        watch.next_poll = Instant::now() + (watch.started.elapsed() / 4).min(LONGEST_POLL);
        let Err(error) = polled.map_err(|error| self.api.provider.redact(error)) else { return };
        if !error.kind.is_transient() {
            // With another account's key the batch is not found, and that must not submit it again.
            let advice = "use the key that submitted it, or delete the journal to submit its requests again";
            let error = ModelError::config(format!("cannot fetch a batch ({error}): {advice}"));
            self.state().give_up_waiting(batch, &error);
        } else if !was_unreachable {
            (self.progress)(&format!("Still waiting for a batch, which cannot be fetched now: {error}"));
        }
    }

    async fn fetch(&self, batch: &Batch, id: &str, room: &mut Room) -> Result<(), ModelError> {
        let status = self.api.status(id).await?;
        if status.has_ended() {
            let results = self.api.results(&status, batch).await?;
            let for_the_rest = self.after_failure(batch, status.failure(), room);
            let replies = results.values().filter(|result| result.is_ok()).count();
            (self.progress)(&format!(
                "{id} has ended, with replies to {replies} of {}",
                requests(batch.requests.len())
            ));
            self.end(batch, Some(&status), results, for_the_rest).await;
        }
        Ok(())
    }

    /// Finds out whether a batch exists, after a kill or a broken connection hid the provider's answer.
    async fn look_for(&self, batch: &Batch, watch: &mut Watch) -> Result<(), ModelError> {
        let time_to_appear = TIME_TO_APPEAR + Duration::from_secs(batch.bytes as u64 / 1_000_000);
        let mut is_lost = watch.started.elapsed() > time_to_appear;
        for status in self.api.search(batch).await? {
            let is_known = self.state().open.iter().any(|other| other.id.as_deref() == Some(status.id()));
            if is_known || watch.ruled_out.contains(status.id()) {
                continue;
            }
            let is_ours = status.has_label_of(batch)
                || (status.has_ended() && !self.api.results(&status, batch).await?.is_empty());
            if is_ours {
                self.state().submitted(batch, status.id());
                return Ok(());
            }
            if status.has_ended() {
                watch.ruled_out.insert(status.id().into());
            } else {
                is_lost = false;
            }
        }
        if is_lost {
            let error = ModelError::unavailable("the provider did not take the batch");
            self.end(batch, None, Results::new(), Answer::Ended(Err(error))).await;
        }
        Ok(())
    }

    /// The calls are answered last, since the program may end with them.
    async fn end(&self, batch: &Batch, status: Option<&Status>, results: Results, for_the_rest: Answer) {
        let answers = results.into_iter().map(|(id, result)| (id, Answer::Ended(result))).collect();
        // If the journal cannot take the replies, a later run needs the provider's copy.
        let is_saved = self.state().save(batch, &answers).is_ok();
        if let Some(status) = status.filter(|_| is_saved) {
            self.api.clean_up(status).await;
        }
        self.state().answer(batch, answers, &for_the_rest);
    }
}

impl Watch {
    fn new() -> Self {
        let now = Instant::now();
        Self { started: now, next_poll: now, is_unreachable: false, ruled_out: BTreeSet::new() }
    }

    fn is_due(&self) -> bool {
        self.next_poll <= Instant::now()
    }
}

fn requests(count: usize) -> String {
    format!("{count} request{}", if count == 1 { "" } else { "s" })
}
