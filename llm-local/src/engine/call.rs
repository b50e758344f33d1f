//! One request on its way through the engine.

use super::decoder::{Decoder, Progress};
use super::draft::Drafter;
use super::prefix_cache::Prefix;
use super::{Engine, Event, Job};
use crate::network::{Activations, KvCache, Sequence};
use llm_runtime::model::Usage;
use std::ops::Range;
use tokio::sync::mpsc::UnboundedSender;

pub struct Call<'a> {
    engine: &'a Engine,
    events: UnboundedSender<Event>,
    /// The prompt, and the decoder's context.
    tokens: Vec<u32>,
    /// How many tokens of the prompt came from the prefix cache.
    cached_len: usize,
    /// The tokens that the network has processed. During a pass, its KV cache also holds the draft.
    pub processed: Prefix,
    /// Where the KV cache has the tokens that each row of logits in this pass follows.
    row_ends: Vec<usize>,
    drafter: Drafter,
    decoder: Decoder<'a>,
    is_done: bool,
}

impl<'a> Call<'a> {
    /// Gives nothing if the request is already answered, as with an error.
    pub fn new(engine: &'a Engine, Job { request, reply_prefix, adapter, events }: Job) -> Option<Self> {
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
        let max_tokens = (engine.context - tokens.len()).min(request.max_tokens.unwrap_or(u32::MAX) as usize);
        let mut call = Self {
            engine,
            events,
            processed: Prefix { kv_cache: KvCache::default(), prompt_len: tokens.len(), adapter },
            cached_len: 0,
            tokens,
            row_ends: Vec::new(),
            drafter: Drafter::new(&request),
            decoder: Decoder::new(engine, &request, reply_prefix.as_ref(), grammar, max_tokens),
            is_done: false,
        };
        let progress = call.decoder.go_on();
        call.report(progress);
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
        let start = self.processed.kv_cache.len();
        let mut tokens = self.tokens[start..][..count].to_vec();
        self.row_ends.clear();
        if count == self.pending_len() {
            let Decoder { writer, grammar, .. } = &self.decoder;
            let room = max_draft.min(self.decoder.room());
            self.row_ends.push(start + count);
            for step in self.drafter.draft(writer.bytes(), grammar, &self.engine.processor.vocabulary, room) {
                tokens.extend(step);
                self.row_ends.push(start + tokens.len());
            }
        }
        let logit_indices = self.row_ends.iter().map(|end| end - start - 1).collect();
        let Prefix { kv_cache, adapter, .. } = &mut self.processed;
        Sequence { kv_cache, tokens, logit_indices, adapter: adapter.as_deref() }
    }

    /// Gives the decoder each row of logits, for as long as the draft proves right.
    pub fn advance(&mut self, activations: &Activations, rows: Range<usize>) {
        let prompt_len = self.processed.prompt_len;
        for (row, end) in rows.zip(std::mem::take(&mut self.row_ends)) {
            if self.is_done || self.processed.kv_cache.tokens()[prompt_len..end] != self.tokens[prompt_len..]
            {
                break;
            }
            let progress = self.decoder.hear(&self.engine.network.logits(activations, row));
            self.report(progress);
        }
        let kv_cache = &mut self.processed.kv_cache;
        let same = kv_cache.tokens().iter().zip(&self.tokens).take_while(|(read, own)| read == own).count();
        // The last token is read again if need be, since its logits are wanted.
        kv_cache.truncate(same.min(self.tokens.len() - 1));
    }

    /// Sends the new text, and the reply once it stops. A send fails only if the caller has gone, which `is_over` notices.
    fn report(&mut self, progress: Progress) {
        let prompt_len = self.processed.prompt_len;
        self.tokens.truncate(prompt_len);
        self.tokens.extend(self.decoder.context());
        if let Some(text) = self.decoder.take_new_text(!matches!(progress, Ok(None))) {
            let _ = self.events.send(Event::Text(text));
        }
        if let Some(stop) = progress.transpose() {
            let writer = &self.decoder.writer;
            let mut usage = Usage::new(prompt_len as u64, writer.tokens.len() as u64);
            usage.cached_tokens = self.cached_len as u64;
            let _ = self.events.send(Event::Done(Box::new(stop.map(|stop| writer.reply(stop, usage)))));
            self.is_done = true;
        }
    }
}
