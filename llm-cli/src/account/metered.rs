//! A model on a server whose requests are counted in money.

use super::ledger::{Estimate, Ledger};
use super::prices::Prices;
use llm_runtime::model::{
    Batched, Info, Message, Model, ModelError, Provider, Reply, Request, Sink, Stop, Usage,
};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// A request has no limit only if the server's own is below one that we sent, and we send none above this.
const MOST_TOKENS: u32 = 64_000;
/// What a provider may add to a prompt, as for tools or a schema.
const ADDED_TOKENS: u64 = 600;
/// Providers scale a picture down, and the dearest counts about this for the largest.
const PICTURE_TOKENS: u64 = 50_000;

pub struct Metered {
    provider: Provider,
    batched: Option<Batched>,
    prices: Prices,
    ledger: Arc<Ledger>,
    /// What the direct requests of `batched` had cost when that was last booked.
    direct_cost: Mutex<Option<f64>>,
}

impl Metered {
    pub fn new(provider: Provider, batched: Option<Batched>, prices: Prices, ledger: Arc<Ledger>) -> Self {
        Self { provider, batched, prices, ledger, direct_cost: Mutex::default() }
    }

    fn prices(&self) -> Prices {
        if self.batched.is_some() { self.prices.halved() } else { self.prices }
    }

    fn estimate(&self, request: &Request) -> Estimate {
        let mut direct_cost = self.direct_cost.lock().unwrap_or_else(PoisonError::into_inner);
        let is_first_batched = self.batched.is_some() && direct_cost.is_none();
        direct_cost.get_or_insert(0.0);
        // The first also stands for the request like it that is sent directly, at twice its price.
        let times = if is_first_batched { 3.0 } else { 1.0 };
        Estimate {
            input: times * self.prices().at_most(most_input(request), 0),
            per_output_token: times * self.prices().at_most(0, 1),
            max_tokens: request.max_tokens.unwrap_or(MOST_TOKENS),
        }
    }

    async fn send(&self, request: &Request) -> Result<Reply, ModelError> {
        let result = match &self.batched {
            Some(batched) => batched.complete(request, None).await,
            None => self.provider.complete(request, None).await,
        };
        if let Some(batched) = &self.batched {
            let cost = self.prices.of(batched.direct_usage());
            let booked = self.direct_cost.lock().unwrap_or_else(PoisonError::into_inner).replace(cost);
            self.ledger.books().spent += cost - booked.unwrap_or(0.0);
        }
        let reply = result?;
        // A server that reports no usage would otherwise never reach the budget.
        let usage = match reply.usage.input_tokens {
            0 if !reply.text.is_empty() => Usage::new(most_input(request), reply.text.len() as u64),
            _ => reply.usage,
        };
        self.ledger.spend(self.prices().of(usage), usage.output_tokens);
        Ok(reply)
    }
}

impl Model for Metered {
    fn info(&self) -> &Info {
        self.provider.info()
    }

    async fn complete(&self, request: &Request, _: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        if let Some(batched) = self.batched.as_ref().filter(|batched| batched.is_paid(request)) {
            let reply = batched.complete(request, None).await?;
            self.ledger.books().spent_earlier += self.prices().of(reply.usage);
            return Ok(reply);
        }
        let mut usage = Usage::default();
        loop {
            let estimate = self.estimate(request);
            let grant = self.ledger.grant(&estimate).await?;
            let is_lowered = grant.max_tokens < estimate.max_tokens;
            let mut sent = request.clone();
            sent.max_tokens = if is_lowered { Some(grant.max_tokens) } else { request.max_tokens };
            let reply = self.send(&sent).await?;
            usage = [usage, reply.usage].into_iter().sum();
            // A reply that our own limit cut off is asked for again, with more room or not at all.
            if !(is_lowered
                && reply.stop == Stop::Length
                && reply.usage.output_tokens >= grant.max_tokens.into())
            {
                return Ok(Reply { usage, ..reply });
            }
        }
    }

    fn identity(&self) -> String {
        self.provider.identity()
    }

    fn timeout(&self) -> Duration {
        self.batched.as_ref().map_or_else(|| self.provider.timeout(), Model::timeout)
    }
}

/// No token is shorter than a byte.
fn most_input(request: &Request) -> u64 {
    let mut request = request.clone();
    let mut pictures = 0;
    for message in &mut request.messages {
        if let Message::User { media, .. } = message {
            pictures += std::mem::take(media).len() as u64;
        }
    }
    let bytes = serde_json::to_vec(&request).map_or(0, |json| json.len() as u64);
    bytes + pictures * PICTURE_TOKENS + ADDED_TOKENS
}
