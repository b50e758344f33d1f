//! Writes one reply: a token at a time under the grammar, and back over a value where the guide finds a better one.

use super::Engine;
use super::reply::ReplyWriter;
use super::sample::Sampler;
use super::search::Search;
use crate::text::{Vocabulary, bad_request, consume_forced_tokens};
use llguidance::Matcher;
use llguidance::toktrie::TokenizerEnv;
use llm_runtime::model::guide::{Finding, Follower};
use llm_runtime::model::{ModelError, Request, Stop};
use std::ops::Range;

/// A `null` that is this likely is not put to the guide.
const SURE_OF_NULL: f32 = 0.9;

/// Whether the reply stops.
pub type Progress = Result<Option<Stop>, ModelError>;

/// The start of an object, up to the colon after a key. The reply is that key's value, and then `,` or `}`.
pub struct ReplyPrefix {
    pub text: String,
    /// Set if the value is written as if it were the first: the same start with the key as the type has it.
    pub plain: Option<String>,
}

pub struct Decoder<'a> {
    vocabulary: &'a Vocabulary,
    forces: bool,
    max_tokens: usize,
    pub grammar: Matcher,
    pub writer: ReplyWriter<'a>,
    sampler: Sampler,
    /// Until the first choice of a field that stands alone: the token for `null`.
    null: Option<u32>,
    follower: Option<Follower>,
    search: Option<Search>,
    /// What the network should have read after the prompt, when it next gives logits. A search leaves the reply for a while.
    context: Vec<u32>,
}

impl<'a> Decoder<'a> {
    pub fn new(
        engine: &'a Engine,
        request: &Request,
        prefix: Option<&ReplyPrefix>,
        grammar: Matcher,
        max_tokens: usize,
    ) -> Self {
        let vocabulary = &engine.processor.vocabulary;
        let start = prefix.map_or("", |prefix| prefix.plain.as_ref().unwrap_or(&prefix.text));
        Self {
            vocabulary,
            forces: engine.shortcuts.forcing,
            max_tokens,
            grammar,
            writer: ReplyWriter::new(request, &engine.processor),
            sampler: Sampler::new(request),
            null: prefix.filter(|prefix| prefix.plain.is_some()).and(vocabulary.token_of(" null")),
            follower: request.guide.as_ref().map(|guide| guide.follow(start)),
            search: None,
            context: Vec::new(),
        }
    }

    pub fn context(&self) -> &[u32] {
        &self.context
    }

    /// How many more tokens may be drafted.
    pub fn room(&self) -> usize {
        if self.search.is_some() { 0 } else { self.max_tokens - self.writer.tokens.len() }
    }

    /// The text that will not change any more, since the last time.
    pub fn take_new_text(&mut self, is_last: bool) -> Option<String> {
        let len = match &mut self.follower {
            _ if self.search.is_some() => return None,
            Some(follower) if !is_last => follower.final_len(),
            _ => self.writer.bytes().len(),
        };
        self.writer.take_new_text(len, is_last)
    }

    /// Takes the logits that follow the [`context`](Self::context).
    pub fn hear(&mut self, logits: &[f32]) -> Progress {
        if let (Some(search), Some(follower)) = (&mut self.search, &self.follower) {
            search.hear(logits, follower, self.vocabulary);
            return self.go_on();
        }
        let allowed = self.grammar.compute_mask().map_err(grammar_error)?;
        let null = self.null.take().filter(|null| allowed.is_allowed(*null));
        let choice = match null {
            Some(null) => self.sampler.null_or_value(logits, allowed, null, self.vocabulary)?,
            None => self.sampler.sample(logits, &allowed)?,
        };
        let choice = if self.follower.is_some() { choice.in_any_case(self.vocabulary) } else { choice };
        let token = choice.token;
        let is_sure = choice.logprob.exp() >= SURE_OF_NULL;
        if self.vocabulary.is_end(token) {
            return Ok(Some(Stop::End));
        }
        self.grammar.consume_token(token).map_err(grammar_error)?;
        self.writer.push(token, Some(choice));
        if Some(token) == null {
            if is_sure {
                return Ok(Some(Stop::End));
            }
            // The guide weighs a value once a mark has ended it, and it would cost a pass to hear which mark.
            self.rewrite(self.writer.bytes().len(), b",");
        }
        self.go_on()
    }

    /// Does all that needs no logits.
    pub fn go_on(&mut self) -> Progress {
        loop {
            if let Some(search) = &mut self.search {
                let root = search.root;
                if let Some(branch) = search.next(self.max_tokens - root) {
                    self.context = self.writer.tokens[..root].iter().map(|written| written.token).collect();
                    self.context.extend(branch);
                    return Ok(None);
                }
                self.end_search();
            }
            match self.follower.as_mut().and_then(|follower| follower.review(self.writer.bytes())) {
                Some(finding) => self.act_on(finding),
                None => {
                    let len = self.writer.tokens.len();
                    let stop = self.force()?;
                    if self.writer.tokens.len() == len || stop == Some(Stop::Length) {
                        self.context = self.writer.tokens.iter().map(|written| written.token).collect();
                        return Ok(stop);
                    }
                }
            }
        }
    }

    /// Adds the tokens that the grammar leaves no choice about.
    fn force(&mut self) -> Progress {
        let forced = if self.forces { consume_forced_tokens(&mut self.grammar) } else { Vec::new() };
        if let Some(error) = self.grammar.get_error() {
            return Err(grammar_error(error));
        }
        let room = self.max_tokens - self.writer.tokens.len();
        forced.iter().take(room).for_each(|token| self.writer.push(*token, None));
        Ok(if self.grammar.is_stopped() && forced.len() <= room {
            Some(Stop::End)
        } else {
            (forced.len() >= room).then_some(Stop::Length)
        })
    }

    fn act_on(&mut self, finding: Finding) {
        match (finding, &self.follower) {
            // That a model would rather have written a word that is no label says nothing about which label is right.
            (Finding::Label(bytes), _) => {
                let around = self.writer.around(&bytes);
                for written in
                    self.writer.tokens[around].iter_mut().filter(|written| written.bytes.start < bytes.end)
                {
                    written.logprob = written.choice.as_ref().map(|choice| choice.logprob_if_allowed);
                }
            }
            (Finding::Doubt(doubt), Some(follower)) => {
                self.search = Some(Search::new(doubt, &self.writer, follower, self.vocabulary));
            }
            (Finding::Repeat(comma), _) => _ = self.rewrite(comma + 1, b""),
            (Finding::Exhausted(end), _) => _ = self.rewrite(end, b"]"),
            (Finding::Runaway(start), _) => _ = self.rewrite(start, b"null") || self.rewrite(start, b"\"\""),
            (Finding::Doubt(_), None) => {}
        }
    }

    /// Puts in the best value that the grammar takes, if the search found any.
    fn end_search(&mut self) {
        let Some(Search { doubt, found, list_end, .. }) = self.search.take() else { return };
        let is_replaced =
            found.iter().rev().any(|(json, logprob)| self.replace(&doubt.bytes, json, *logprob));
        if !is_replaced && !list_end.is_some_and(|end| self.rewrite(end, b"]")) {
            self.follower.iter_mut().for_each(|follower| follower.rewind(doubt.bytes.start));
        }
    }

    fn replace(&mut self, value: &Range<usize>, json: &str, logprob: f32) -> bool {
        // The marks after it stay, and any later value is written again.
        let last =
            self.writer.tokens[self.writer.around(value)].last().map_or(value.end, |last| last.bytes.end);
        let bytes = [json.as_bytes(), &self.writer.bytes()[value.end..last]].concat();
        if !self.rewrite(value.start, &bytes) {
            return false;
        }
        let value = value.start..value.start + json.len();
        let around = self.writer.around(&value);
        for written in &mut self.writer.tokens[around] {
            written.logprob = written.bytes.contains(&(value.end - 1)).then_some(logprob);
        }
        true
    }

    /// Replaces the reply from a byte on, unless the grammar or the limit refuses that.
    fn rewrite(&mut self, start: usize, bytes: &[u8]) -> bool {
        let first = self.writer.around(&(start..start)).start;
        let old = &self.writer.tokens[first..];
        let lead = &self.writer.bytes()[old.first().map_or(start, |written| written.bytes.start)..start];
        let new = self.vocabulary.tokenize_bytes(&[lead, bytes].concat());
        let same = old.iter().zip(&new).take_while(|(old, new)| old.token == **new).count();
        let mut grammar = self.grammar.clone();
        let is_taken = first + new.len() <= self.max_tokens
            && grammar.rollback(old.len() - same).is_ok()
            && grammar.try_consume_tokens(&new[same..]).is_ok_and(|count| count == new.len() - same);
        if is_taken {
            self.grammar = grammar;
            self.writer.truncate(first + same);
            new[same..].iter().for_each(|token| self.writer.push(*token, None));
            self.follower.iter_mut().for_each(|follower| follower.rewind(start));
        }
        is_taken
    }
}

fn grammar_error(error: impl std::fmt::Display) -> ModelError {
    bad_request(format!("the schema cannot be enforced: {error}"))
}
