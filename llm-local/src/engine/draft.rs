//! Drafts tokens for speculative decoding, with no second model: a value is often `null`, and otherwise
//! copied from the input (prompt lookup).
//!
//! The network verifies every drafted token, so a wrong one costs only time.

use crate::text::{Vocabulary, consume_forced_tokens};
use llguidance::Matcher;
use llguidance::toktrie::TokenizerEnv;
use llm_runtime::model::{Message, Request};

/// How much of the end of a value is looked for in the input, longest first.
const MATCH_BYTES: [usize; 2] = [24, 6];
/// How far a copy is followed in one pass. Most values end sooner.
const COPY_TOKENS: usize = 5;

pub struct Drafter {
    /// What the user and the tools said, latest first.
    sources: Vec<u8>,
}

impl Drafter {
    pub fn new(request: &Request) -> Self {
        let texts = request.messages.iter().rev().flat_map(|message| match message {
            Message::User { text, .. } => vec![text.as_str()],
            Message::ToolResults(results) => results.iter().map(|result| result.content.as_str()).collect(),
            Message::Assistant { .. } => Vec::new(),
        });
        Self { sources: texts.collect::<Vec<_>>().join("\n").into() }
    }

    /// Each step of the draft is a token to choose and those that it forces. Together they have at most `room` tokens.
    pub fn draft(
        &self,
        reply: &[u8],
        grammar: &Matcher,
        vocabulary: &Vocabulary,
        mut room: usize,
    ) -> Vec<Vec<u32>> {
        let mut draft = Vec::new();
        if room == 0 {
            return draft;
        }
        let mut grammar = grammar.clone();
        let mut reply = reply[reply.len().saturating_sub(MATCH_BYTES[0])..].to_vec();
        loop {
            let choices = if reply.ends_with(b"\":") {
                let absences = [" null", " [],"].map(|absence| vocabulary.tokenize(absence));
                absences
                    .into_iter()
                    .find(|tokens| grammar.validate_tokens(tokens).is_ok_and(|valid| valid == tokens.len()))
            } else if draft.is_empty() {
                self.copy(&reply, vocabulary)
            } else {
                None
            };
            let Some(choices) = choices.filter(|choices| !choices.is_empty()) else { return draft };
            for choice in choices {
                if !matches!(grammar.try_consume_tokens(&[choice]), Ok(1)) {
                    return draft;
                }
                let step = [vec![choice], consume_forced_tokens(&mut grammar)].concat();
                // The network need not read a reply's last tokens.
                if step.len() > room || grammar.is_stopped() {
                    return draft;
                }
                room -= step.len();
                reply.extend(vocabulary.bytes(&step));
                draft.push(step);
            }
        }
    }

    /// The tokens that follow the value so far in the input, and a closing quote where its phrase ends.
    fn copy(&self, reply: &[u8], vocabulary: &Vocabulary) -> Option<Vec<u32>> {
        let value = reply.rsplit(|byte| *byte == b'"').next()?;
        let value = value.strip_prefix(b": ").unwrap_or(value);
        let rest = MATCH_BYTES.iter().find_map(|len| {
            let end = Some(&value[value.len().saturating_sub(*len)..]).filter(|end| !end.is_empty())?;
            let found = self.sources.windows(end.len()).position(|window| window == end)?;
            Some(&self.sources[found + end.len()..])
        })?;
        let rest = &rest[..rest.len().min(COPY_TOKENS * 8)];
        let length = (0..rest.len()).find(|at| starts_with_phrase_end(&rest[*at..]));
        let phrase = &rest[..length.unwrap_or(rest.len())];
        let mut tokens = vocabulary.tokenize_bytes(&[phrase, b"\","].concat());
        tokens.truncate(COPY_TOKENS);
        Some(tokens)
    }
}

fn starts_with_phrase_end(text: &[u8]) -> bool {
    const ENDS: [&str; 10] = ["\n", "\"", ". ", ".\n", "?", "!", "。", "，", "？", "！"];
    text == b"." || ENDS.iter().any(|end| text.starts_with(end.as_bytes()))
}
