//! Turns a call's tokens into streamed text and a [`Reply`].

use super::sample::Choice;
use crate::text::{CallFormat, Processor, Vocabulary};
use llm_runtime::evidence::Token;
use llm_runtime::model::{Reply, Request, Stop, Usage};
use std::ops::Range;

/// One token of a reply.
pub struct Written {
    pub token: u32,
    pub bytes: Range<usize>,
    /// A forced token has none.
    pub logprob: Option<f32>,
    /// What else the model had in mind, if it chose this token.
    pub choice: Option<Choice>,
}

pub struct ReplyWriter<'a> {
    vocabulary: &'a Vocabulary,
    /// Set if the model may call tools.
    call_format: Option<&'a CallFormat>,
    bytes: Vec<u8>,
    /// How many of the bytes have been streamed.
    shown: usize,
    pub tokens: Vec<Written>,
    wants_logprobs: bool,
}

impl<'a> ReplyWriter<'a> {
    pub fn new(request: &Request, processor: &'a Processor) -> Self {
        Self {
            vocabulary: &processor.vocabulary,
            call_format: processor.calls_for(request),
            bytes: Vec::new(),
            shown: 0,
            tokens: Vec::new(),
            wants_logprobs: request.logprobs,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn push(&mut self, token: u32, choice: Option<Choice>) {
        let start = self.bytes.len();
        self.bytes.extend(self.vocabulary.bytes(&[token]));
        let logprob = choice.as_ref().map(|choice| choice.logprob);
        self.tokens.push(Written { token, bytes: start..self.bytes.len(), logprob, choice });
    }

    /// Keeps the first tokens.
    pub fn truncate(&mut self, count: usize) {
        self.tokens.truncate(count);
        self.bytes.truncate(self.tokens.last().map_or(0, |last| last.bytes.end));
    }

    /// The tokens that have any of a value's bytes, or the byte before or after it.
    pub fn around(&self, value: &Range<usize>) -> Range<usize> {
        let first = self.tokens.partition_point(|written| written.bytes.end < value.start);
        first..self.tokens.partition_point(|written| written.bytes.start <= value.end)
    }

    /// The whole characters since the last time, of the first `len` bytes. Tool calls are not shown.
    pub fn take_new_text(&mut self, len: usize, is_last: bool) -> Option<String> {
        let is_call = |format: &CallFormat| {
            if is_last {
                format.read(whole_characters(&self.bytes)).is_some()
            } else {
                format.may_start(&self.bytes)
            }
        };
        if self.call_format.is_some_and(is_call) {
            return None;
        }
        let text = whole_characters(self.bytes.get(self.shown..len)?);
        self.shown += text.len();
        (!text.is_empty()).then(|| text.into())
    }

    pub fn reply(&self, stop: Stop, usage: Usage) -> Reply {
        let text = whole_characters(&self.bytes);
        if let Some(tool_calls) = self.call_format.and_then(|format| format.read(text)) {
            return Reply { tool_calls, stop, usage, ..Reply::default() };
        }
        let token = |Written { bytes, logprob, .. }: &Written| {
            let bytes = bytes.start..bytes.end.min(text.len());
            logprob
                .filter(|_| self.wants_logprobs && !bytes.is_empty())
                .map(|logprob| Token { bytes, logprob })
        };
        let tokens = self.tokens.iter().filter_map(token).collect();
        Reply { text: text.into(), stop, usage, tokens, ..Reply::default() }
    }
}

/// The grammar allows only UTF-8, but the last character may be unfinished.
fn whole_characters(bytes: &[u8]) -> &str {
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}
