//! The thread that runs all calls of one model, in batches, one forward pass at a time.

mod call;
mod decoder;
mod draft;
mod prefix_cache;
mod reply;
mod sample;
mod search;

#[cfg(test)]
pub use decoder::Decoder;
pub use decoder::ReplyPrefix;

use crate::network::{Activations, Lora, Network};
use crate::text::Processor;
use call::Call;
use llm_runtime::model::{ModelError, Reply, Request};
use prefix_cache::{Prefix, PrefixCache};
use rayon::ThreadPool;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use tokio::sync::mpsc::UnboundedSender;

const MAX_RUNNING_CALLS: usize = 16;
/// A larger pass is no cheaper for each token, and keeps the other calls waiting.
const MAX_PASS_TOKENS: usize = 192;
/// What each running call may put in a pass, however long the others' prompts are.
const FAIR_SHARE: usize = MAX_PASS_TOKENS / MAX_RUNNING_CALLS;
/// A small pass mostly waits for the weights to come from memory, so drafted tokens fill it up to this size.
const CHEAP_PASS_TOKENS: usize = 12;

/// The ways to save work. They can be turned off only to test and measure them.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Shortcuts {
    pub prefix_cache: bool,
    pub forcing: bool,
    pub guessing: bool,
    pub batching: bool,
    /// How many of the CPU's fastest kernels to pass over.
    pub skipped_kernels: usize,
}

impl Default for Shortcuts {
    fn default() -> Self {
        Self { prefix_cache: true, forcing: true, guessing: true, batching: true, skipped_kernels: 0 }
    }
}

pub struct Job {
    pub request: Request,
    pub reply_prefix: Option<ReplyPrefix>,
    /// That of the request, loaded.
    pub adapter: Option<Arc<Lora>>,
    /// The caller cancels by closing this.
    pub events: UnboundedSender<Event>,
}

pub enum Event {
    Text(String),
    Done(Box<Result<Reply, ModelError>>),
}

/// What never changes once a model is loaded.
pub struct Engine {
    pub network: Network,
    pub processor: Processor,
    pub context: usize,
    pub shortcuts: Shortcuts,
}

pub struct Scheduler<'a> {
    engine: &'a Engine,
    /// Not yet tokenised.
    pub jobs: VecDeque<Job>,
    waiting: VecDeque<Call<'a>>,
    running: Vec<Call<'a>>,
    prefix_cache: PrefixCache,
    activations: Activations,
}

impl Engine {
    /// Returns when the model is dropped. With nothing to do, it sleeps.
    pub fn serve(&self, jobs: &Receiver<Job>, threads: &ThreadPool) {
        let mut scheduler = Scheduler::new(self);
        loop {
            if scheduler.is_idle() {
                let Ok(job) = jobs.recv() else { return };
                scheduler.jobs.push_back(job);
            }
            scheduler.jobs.extend(jobs.try_iter());
            if catch_unwind(AssertUnwindSafe(|| threads.install(|| scheduler.step()))).is_err() {
                // The calls in hand fail, and later ones are served.
                scheduler = Scheduler { jobs: scheduler.jobs, ..Scheduler::new(self) };
            }
        }
    }
}

impl<'a> Scheduler<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            engine,
            jobs: VecDeque::new(),
            waiting: VecDeque::new(),
            running: Vec::new(),
            prefix_cache: PrefixCache::default(),
            activations: Activations::default(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.jobs.is_empty() && self.waiting.is_empty() && self.running.is_empty()
    }

    /// Takes in what calls it can, and runs one pass.
    pub fn step(&mut self) {
        self.retire();
        self.prepare();
        self.admit();
        if !self.running.is_empty() {
            self.pass();
        }
        self.retire();
    }

    /// Drops the calls that are over, and keeps their KV caches for later ones.
    fn retire(&mut self) {
        self.waiting.retain(|call| !call.is_over());
        for call in self.running.extract_if(.., |call| call.is_over()) {
            if self.engine.shortcuts.prefix_cache {
                self.prefix_cache.insert(call.processed);
            }
        }
    }

    /// Tokenises as many jobs as there is room for, and builds their grammars.
    fn prepare(&mut self) {
        self.jobs.retain(|job| !job.events.is_closed());
        let most = if self.engine.shortcuts.batching { MAX_RUNNING_CALLS } else { 1 };
        let count = self.jobs.len().min(most - self.running.len() - self.waiting.len());
        let jobs: Vec<_> = self.jobs.drain(..count).collect();
        self.waiting.par_extend(jobs.into_par_iter().filter_map(|job| Call::new(self.engine, job)));
    }

    /// Starts waiting calls, in the order of arrival, so that no call waits for ever.
    fn admit(&mut self) {
        while let Some(call) = self.waiting.front() {
            let shared = |other: &[u32], prefix: &Prefix| {
                if !self.engine.shortcuts.prefix_cache || !prefix.has_adapter_of(&call.processed) {
                    return 0;
                }
                prefix_cache::shared_len(
                    call.tokens(),
                    other,
                    prefix.prompt_len,
                    &self.engine.processor.vocabulary,
                )
            };
            let known = self.prefix_cache.iter().chain(self.running.iter().map(|other| &other.processed));
            let best = known
                .map(|other| (shared(other.kv_cache.tokens(), other), &other.kv_cache))
                .max_by_key(|(len, _)| *len);
            let cached = best.map_or(0, |(len, _)| len);
            // A prefix that another call is still prefilling is worth waiting for.
            let is_early = self
                .running
                .iter()
                .any(|other| shared(other.tokens(), &other.processed) > cached + FAIR_SHARE);
            // Calls together take about as much memory as the longest single one may.
            let held: usize = self.running.iter().map(Call::own_tokens).sum();
            if is_early || held + call.tokens().len() - cached > self.engine.context {
                return;
            }
            let mut kv_cache = best.map(|(_, kv_cache)| kv_cache.clone()).unwrap_or_default();
            kv_cache.truncate(cached);
            self.running.extend(self.waiting.pop_front().map(|call| call.starting_from(kv_cache)));
        }
    }

    /// Shares one forward pass among the running calls, so that a long prefill does not stall their decoding.
    fn pass(&mut self) {
        let mut shares: Vec<_> = self.running.iter().map(|call| call.pending_len().min(FAIR_SHARE)).collect();
        let mut room = MAX_PASS_TOKENS - shares.iter().sum::<usize>();
        for (share, call) in shares.iter_mut().zip(&self.running) {
            let more = (call.pending_len() - *share).min(room);
            *share += more;
            room -= more;
        }
        let spare = CHEAP_PASS_TOKENS.saturating_sub(shares.iter().sum()) / shares.len();
        let max_draft = if self.engine.shortcuts.guessing { spare } else { 0 };

        let calls = self.running.par_iter_mut().zip(shares);
        let mut batch: Vec<_> = calls.map(|(call, share)| call.next_sequence(share, max_draft)).collect();
        self.engine.network.forward(&mut batch, &mut self.activations);
        let mut end = 0;
        let rows = batch.into_iter().map(|sequence| {
            end += sequence.logit_indices.len();
            end - sequence.logit_indices.len()..end
        });
        let rows: Vec<_> = rows.collect();
        self.running.par_iter_mut().zip(rows).for_each(|(call, rows)| call.advance(&self.activations, rows));
    }
}
