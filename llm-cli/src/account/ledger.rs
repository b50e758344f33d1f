//! What has been spent, and whether the budget allows one more request.
//!
//! A request's cost is known only afterwards. So the most that it can cost is set aside first, and the
//! sum of what is spent and what is set aside never passes the budget.

use llm_runtime::model::{ModelError, ModelErrorKind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tokio::sync::Notify;

/// When money is short, a reply may be this many times as long as the longest so far.
const HEADROOM: u32 = 4;
/// Claude cannot think in less.
const LEAST_MODEST_LIMIT: u32 = 2_048;

pub struct Ledger {
    budget: f64,
    books: Mutex<Books>,
    /// Keeps the requests that wait for money in order.
    line: tokio::sync::Mutex<()>,
    settled: Notify,
}

#[derive(Clone, Copy, Default)]
pub struct Books {
    pub spent: f64,
    /// For batches that an earlier run submitted, under its own budget.
    pub spent_earlier: f64,
    /// No more requests are sent.
    pub is_exhausted: bool,
    set_aside: f64,
    under_way: usize,
    /// A request has found too little money for its whole token limit.
    is_short: bool,
    longest_reply: Option<u32>,
}

/// The most that a request can cost.
pub struct Estimate {
    pub input: f64,
    pub per_output_token: f64,
    pub max_tokens: u32,
}

/// Money that is set aside until this is dropped.
pub struct Grant<'l> {
    ledger: &'l Ledger,
    amount: f64,
    /// The token limit that it pays for.
    pub max_tokens: u32,
}

impl Ledger {
    pub fn new(budget: Option<f64>) -> Self {
        let budget = budget.unwrap_or(f64::INFINITY);
        Self { budget, books: Mutex::default(), line: Default::default(), settled: Notify::new() }
    }

    pub fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for the requests under way, if they may leave enough.
    pub async fn grant(&self, estimate: &Estimate) -> Result<Grant<'_>, ModelError> {
        let _head = self.line.lock().await;
        loop {
            if let Some(grant) = self.grant_now(estimate)? {
                return Ok(grant);
            }
            self.settled.notified().await;
        }
    }

    pub fn spend(&self, amount: f64, output_tokens: u64) {
        let mut books = self.books();
        books.spent += amount;
        books.longest_reply = books.longest_reply.max(Some(output_tokens.try_into().unwrap_or(u32::MAX)));
    }

    fn grant_now(&self, estimate: &Estimate) -> Result<Option<Grant<'_>>, ModelError> {
        let mut books = self.books();
        let left = self.budget - books.spent - books.set_aside - estimate.input;
        // The cast gives 0 for less, and the most for a model whose output is free.
        let affordable = (left / estimate.per_output_token) as u32;
        books.is_short |= affordable < estimate.max_tokens;
        // A limit that leaves room to reason would let few requests run at once.
        let modest = |longest: u32| longest.saturating_mul(HEADROOM).max(LEAST_MODEST_LIMIT);
        let wanted =
            books.longest_reply.filter(|_| books.is_short).map_or(u32::MAX, modest).min(estimate.max_tokens);
        if affordable < wanted && books.under_way > 0 {
            return Ok(None);
        }
        books.is_exhausted |= affordable < wanted && affordable <= books.longest_reply.unwrap_or(0);
        if books.is_exhausted {
            return Err(exhausted());
        }
        let max_tokens = wanted.min(affordable);
        let amount = estimate.input + f64::from(max_tokens) * estimate.per_output_token;
        books.set_aside += amount;
        books.under_way += 1;
        Ok(Some(Grant { ledger: self, amount, max_tokens }))
    }
}

impl Drop for Grant<'_> {
    fn drop(&mut self) {
        let mut books = self.ledger.books();
        books.set_aside -= self.amount;
        books.under_way -= 1;
        self.ledger.settled.notify_one();
    }
}

pub fn exhausted() -> ModelError {
    ModelError::new(ModelErrorKind::Quota, "the next request could cost more than is left of --budget")
}
