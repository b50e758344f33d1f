//! One request on its way through the engine.

use super::guess::Guesser;
use super::prefixes::Prefix;
use super::reply::Writer;
use super::sample::Sampler;
use super::{Engine, Event, Job};
use crate::network::{Feed, KvCache, Product};
use crate::text::bad_request;
use llguidance::Matcher;
use llm_runtime::model::{ModelError, Stop, Usage};
use std::ops::Range;
use tokio::sync::mpsc::UnboundedSender;

pub struct Call<'a> {
    engine: &'a Engine,
    events: UnboundedSender<Event>,
    /// The prompt, and the reply so far.
    tokens: Vec<u32>,
    cached_len: usize,
    max_len: usize,
    /// During a pass, guesses follow the tokens in it.
    pub read: Prefix,
    /// Each is a token that the model may choose next, with those that the grammar would then force.
    guesses: Vec<Vec<u32>>,
    grammar: Matcher,
    /// Until the first choice of a field that stands alone: the token for `null`.
    null: Option<u32>,
    guesser: Guesser,
    sampler: Sampler,
    writer: Writer<'a>,
    is_done: bool,
}

impl<'a> Call<'a> {
    /// Gives nothing if the request is already answered, as with an error.
    pub fn new(engine: &'a Engine, Job { request, lead, events }: Job) -> Option<Self> {
        let language = &engine.language;
        let (tokens, grammar) = rayon::join(
            || language.prompt(&request, lead.as_ref().map_or("", |lead| &lead.text), engine.context),
            || language.grammar(&request, lead.is_some()),
        );
        let (tokens, grammar) = tokens
            .and_then(|tokens| Ok((tokens, grammar?)))
            .map_err(|error| events.send(Event::Done(Box::new(Err(error)))))
            .ok()?;
        let mut call = Self {
            engine,
            events,
            read: Prefix { kv_cache: KvCache::default(), prompt_len: tokens.len() },
            cached_len: 0,
            max_len: engine
                .context
                .min(tokens.len().saturating_add(request.max_tokens.unwrap_or(u32::MAX) as usize)),
            tokens,
            guesses: Vec::new(),
            grammar,
            null: lead.filter(|lead| lead.stands_alone).and(language.vocabulary.single(" null")),
            guesser: Guesser::new(&request),
            sampler: Sampler::new(&request),
            writer: Writer::new(&request, language),
            is_done: false,
        };
        let stop = call.force();
        call.report(stop);
        (!call.is_done).then_some(call)
    }

    pub fn starting_from(mut self, kv_cache: KvCache) -> Self {
        self.cached_len = kv_cache.len().min(self.read.prompt_len);
        self.read.kv_cache = kv_cache;
        self
    }

    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    /// How many of its tokens take memory of their own.
    pub fn own_tokens(&self) -> usize {
        self.tokens.len() - self.cached_len
    }

    pub fn unread(&self) -> usize {
        self.tokens.len() - self.read.kv_cache.len()
    }

    pub fn is_over(&self) -> bool {
        self.is_done || self.events.is_closed()
    }

    /// The next `count` unread tokens. If they are the last, up to `guesses` guessed ones follow.
    pub fn feed(&mut self, count: usize, guesses: usize) -> Feed<'_> {
        let mut tokens = self.tokens[self.read.kv_cache.len()..][..count].to_vec();
        let mut asked = Vec::new();
        if count == self.unread() {
            let vocabulary = &self.engine.language.vocabulary;
            let room = guesses.min(self.max_len - self.tokens.len());
            self.guesses = self.guesser.guess(self.writer.bytes(), &self.grammar, vocabulary, room);
            asked.push(count - 1);
            for guess in &self.guesses {
                tokens.extend(guess);
                asked.push(tokens.len() - 1);
            }
        }
        Feed { kv_cache: &mut self.read.kv_cache, tokens, asked }
    }

    /// Chooses a token from each row of logits, for as long as the guesses prove right.
    pub fn advance(&mut self, logits: &Product, rows: Range<usize>) {
        let mut guesses = std::mem::take(&mut self.guesses).into_iter();
        for row in rows {
            let len = self.tokens.len();
            let stop = self.choose(self.engine.network.logits(logits, row));
            self.report(stop);
            if self.is_done || guesses.next().is_none_or(|guess| guess != self.tokens[len..]) {
                return self.read.kv_cache.truncate(len);
            }
        }
    }

    fn choose(&mut self, logits: Vec<f32>) -> Result<Option<Stop>, ModelError> {
        let allowed = self.grammar.compute_mask().map_err(grammar_error)?;
        let null = self.null.take().filter(|null| allowed.is_allowed(*null));
        let (token, logprob) = match null {
            Some(null) => {
                self.sampler.null_or_value(&logits, allowed, null, &self.engine.language.vocabulary)?
            }
            None => self.sampler.sample(&logits, &allowed)?,
        };
        if self.engine.language.vocabulary.is_end(token) {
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
            if self.engine.shortcuts.forcing { forced_tokens(&mut self.grammar) } else { Vec::new() };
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

    /// A send fails only if the caller has gone, which `is_over` notices.
    fn report(&mut self, stop: Result<Option<Stop>, ModelError>) {
        if let Some(text) = self.writer.unshown(!matches!(stop, Ok(None))) {
            let _ = self.events.send(Event::Text(text));
        }
        if let Some(stop) = stop.transpose() {
            let mut usage =
                Usage::new(self.read.prompt_len as u64, (self.tokens.len() - self.read.prompt_len) as u64);
            usage.cached_tokens = self.cached_len as u64;
            let _ = self.events.send(Event::Done(Box::new(stop.map(|stop| self.writer.reply(stop, usage)))));
            self.is_done = true;
        }
    }
}

/// Consumes them too.
pub fn forced_tokens(grammar: &mut Matcher) -> Vec<u32> {
    if grammar.is_stopped() { Vec::new() } else { grammar.consume_ff_tokens() }
}

fn grammar_error(error: impl std::fmt::Display) -> ModelError {
    bad_request(format!("the schema cannot be enforced: {error}"))
}
