//! Turns a call's tokens into streamed text and a [`Reply`].

use crate::text::{CallFormat, Processor, Vocabulary};
use llm_runtime::evidence::Token;
use llm_runtime::model::{Reply, Request, Stop, Usage};

pub struct ReplyWriter<'a> {
    vocabulary: &'a Vocabulary,
    /// Set if the model may call tools.
    call_format: Option<&'a CallFormat>,
    bytes: Vec<u8>,
    /// How many of the bytes have been streamed.
    shown: usize,
    /// Set if log-probabilities are wanted.
    tokens: Option<Vec<Token>>,
}

impl<'a> ReplyWriter<'a> {
    pub fn new(request: &Request, processor: &'a Processor) -> Self {
        Self {
            vocabulary: &processor.vocabulary,
            call_format: processor.calls_for(request),
            bytes: Vec::new(),
            shown: 0,
            tokens: request.logprobs.then(Vec::new),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A forced token has no log-probability.
    pub fn push(&mut self, token: u32, logprob: Option<f32>) {
        let start = self.bytes.len();
        self.bytes.extend(self.vocabulary.bytes(&[token]));
        if let (Some(tokens), Some(logprob)) = (&mut self.tokens, logprob) {
            tokens.push(Token { bytes: start..self.bytes.len(), logprob });
        }
    }

    /// The whole characters since the last time. Tool calls are not shown.
    pub fn take_new_text(&mut self, is_last: bool) -> Option<String> {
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
        let text = whole_characters(&self.bytes[self.shown..]);
        self.shown += text.len();
        (!text.is_empty()).then(|| text.into())
    }

    pub fn reply(&mut self, stop: Stop, usage: Usage) -> Reply {
        let text = whole_characters(&self.bytes);
        if let Some(tool_calls) = self.call_format.and_then(|format| format.read(text)) {
            return Reply { tool_calls, stop, usage, ..Reply::default() };
        }
        let mut tokens = self.tokens.take().unwrap_or_default();
        tokens.retain_mut(|token| {
            token.bytes.end = token.bytes.end.min(text.len());
            !token.bytes.is_empty()
        });
        Reply { text: text.into(), stop, usage, tokens, ..Reply::default() }
    }
}

/// The grammar allows only UTF-8, but the last character may be unfinished.
fn whole_characters(bytes: &[u8]) -> &str {
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}
