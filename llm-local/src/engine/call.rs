//! One request on its way through the engine.

use super::draft::Drafter;
use super::prefix_cache::Prefix;
use super::reply::ReplyWriter;
use super::sample::Sampler;
use super::{Engine, Event, Job};
use crate::network::{KvCache, Product, Sequence};
use crate::text::{bad_request, consume_forced_tokens};
use llguidance::Matcher;
use llm_runtime::model::{ModelError, Stop, Usage};
use std::ops::Range;
use tokio::sync::mpsc::UnboundedSender;

pub struct Call<'a> {
    engine: &'a Engine,
    events: UnboundedSender<Event>,
    /// The prompt, and the reply so far.
    tokens: Vec<u32>,
    /// How many tokens of the prompt came from the prefix cache.
    cached_len: usize,
    max_len: usize,
    /// The tokens that the network has processed. During a pass, its KV cache also holds the draft.
    pub processed: Prefix,
    /// The draft. Each step is a token that the model may choose next, with those that the grammar would then force.
    draft: Vec<Vec<u32>>,
    grammar: Matcher,
    /// Until the first choice of a field that stands alone: the token for `null`.
    null: Option<u32>,
    drafter: Drafter,
    sampler: Sampler,
    writer: ReplyWriter<'a>,
    is_done: bool,
}

impl<'a> Call<'a> {
    /// Gives nothing if the request is already answered, as with an error.
    pub fn new(engine: &'a Engine, Job { request, reply_prefix, events }: Job) -> Option<Self> {
        let processor = &engine.processor;
        let prefix_text = reply_prefix.as_ref().map_or("", |reply_prefix| &reply_prefix.text);
        let prepared = rayon::join(
            || processor.prompt(&request, prefix_text, engine.context),
            || processor.grammar(&request, reply_prefix.is_some()),
        );
        let (tokens, grammar) = match prepared {
            (Ok(tokens), Ok(grammar)) => (tokens, grammar),
            (Err(error), _) | (_, Err(error)) => {
                let _ = events.send(Event::Done(Box::new(Err(error))));
                return None;
            }
        };
        let max_reply = request.max_tokens.unwrap_or(u32::MAX) as usize;
        let mut call = Self {
            engine,
            events,
            processed: Prefix { kv_cache: KvCache::default(), prompt_len: tokens.len() },
            cached_len: 0,
            max_len: engine.context.min(tokens.len().saturating_add(max_reply)),
            tokens,
            draft: Vec::new(),
            grammar,
            null: reply_prefix
                .filter(|reply_prefix| reply_prefix.stands_alone)
                .and(processor.vocabulary.token_of(" null")),
            drafter: Drafter::new(&request),
            sampler: Sampler::new(&request),
            writer: ReplyWriter::new(&request, processor),
            is_done: false,
        };
        let stop = call.force();
        call.report(stop);
        (!call.is_done).then_some(call)
    }

    pub fn starting_from(mut self, kv_cache: KvCache) -> Self {
        self.cached_len = kv_cache.len().min(self.processed.prompt_len);
        self.processed.kv_cache = kv_cache;
        self
    }

    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    /// How many of its tokens take memory of their own.
    pub fn own_tokens(&self) -> usize {
        self.tokens.len() - self.cached_len
    }

    /// How many tokens the network has yet to process: many during prefill, and few during decode.
    pub fn pending_len(&self) -> usize {
        self.tokens.len() - self.processed.kv_cache.len()
    }

    pub fn is_over(&self) -> bool {
        self.is_done || self.events.is_closed()
    }

    /// The next `count` pending tokens. If they are the last, up to `max_draft` drafted ones follow.
    pub fn next_sequence(&mut self, count: usize, max_draft: usize) -> Sequence<'_> {
        let mut tokens = self.tokens[self.processed.kv_cache.len()..][..count].to_vec();
        let mut logit_indices = Vec::new();
        if count == self.pending_len() {
            let vocabulary = &self.engine.processor.vocabulary;
            let room = max_draft.min(self.max_len - self.tokens.len());
            self.draft = self.drafter.draft(self.writer.bytes(), &self.grammar, vocabulary, room);
            logit_indices.push(count - 1);
            for step in &self.draft {
                tokens.extend(step);
                logit_indices.push(tokens.len() - 1);
            }
        }
        Sequence { kv_cache: &mut self.processed.kv_cache, tokens, logit_indices }
    }

    /// Chooses a token from each row of logits, for as long as the draft proves right.
    pub fn advance(&mut self, logits: &Product, rows: Range<usize>) {
        let mut draft = std::mem::take(&mut self.draft).into_iter();
        for row in rows {
            let len = self.tokens.len();
            let stop = self.choose(self.engine.network.logits(logits, row));
            self.report(stop);
            if self.is_done || draft.next().is_none_or(|step| step != self.tokens[len..]) {
                return self.processed.kv_cache.truncate(len);
            }
        }
    }

    fn choose(&mut self, logits: Vec<f32>) -> Result<Option<Stop>, ModelError> {
        let allowed = self.grammar.compute_mask().map_err(grammar_error)?;
        let null = self.null.take().filter(|null| allowed.is_allowed(*null));
        let (token, logprob) = match null {
            Some(null) => {
                self.sampler.null_or_value(&logits, allowed, null, &self.engine.processor.vocabulary)?
            }
            None => self.sampler.sample(&logits, &allowed)?,
        };
        if self.engine.processor.vocabulary.is_end(token) {
            return Ok(Some(Stop::End));
        }
        self.grammar.consume_token(token).map_err(grammar_error)?;
        self.tokens.push(token);
        self.writer.push(token, Some(logprob));
        if Some(token) == null { Ok(Some(Stop::End)) } else { self.force() }
    }

    /// Adds the tokens that the grammar leaves no choice about, and says whether the reply stops.
    fn force(&mut self) -> Result<Option<Stop>, ModelError> {
        let forced =
            if self.engine.shortcuts.forcing { consume_forced_tokens(&mut self.grammar) } else { Vec::new() };
        if let Some(error) = self.grammar.get_error() {
            return Err(grammar_error(error));
        }
        let room = self.max_len - self.tokens.len();
        for &token in forced.iter().take(room) {
            self.tokens.push(token);
            self.writer.push(token, None);
        }
        Ok(if self.grammar.is_stopped() && forced.len() <= room {
            Some(Stop::End)
        } else {
            (forced.len() >= room).then_some(Stop::Length)
        })
    }

    /// Sends the new text, and the reply once it stops. A send fails only if the caller has gone, which `is_over` notices.
    fn report(&mut self, stop: Result<Option<Stop>, ModelError>) {
        if let Some(text) = self.writer.take_new_text(!matches!(stop, Ok(None))) {
            let _ = self.events.send(Event::Text(text));
        }
        if let Some(stop) = stop.transpose() {
            let prompt_len = self.processed.prompt_len;
            let mut usage = Usage::new(prompt_len as u64, (self.tokens.len() - prompt_len) as u64);
            usage.cached_tokens = self.cached_len as u64;
            let reply = stop.map(|stop| self.writer.reply(stop, usage));
            let _ = self.events.send(Event::Done(Box::new(reply)));
            self.is_done = true;
        }
    }
}

fn grammar_error(error: impl std::fmt::Display) -> ModelError {
    bad_request(format!("the schema cannot be enforced: {error}"))
}
