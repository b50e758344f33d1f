//! Guesses how a reply goes on: a value is often `null`, and otherwise copied from the input.
//!
//! The network checks every guess, so a wrong one costs only time.

use super::call::forced_tokens;
use crate::text::Vocabulary;
use llguidance::Matcher;
use llguidance::toktrie::TokenizerEnv;
use llm_runtime::model::{Message, Request};

/// How much of the end of a value is looked for in the input, longest first.
const MATCH_BYTES: [usize; 2] = [24, 6];
/// How far a copy is followed in one pass. Most values end sooner.
const COPY_TOKENS: usize = 5;

pub struct Guesser {
    /// What the user and the tools said, latest first.
    sources: Vec<u8>,
}

impl Guesser {
    pub fn new(request: &Request) -> Self {
        let texts = request.messages.iter().rev().flat_map(|message| match message {
            Message::User { text, .. } => vec![text.as_str()],
            Message::ToolResults(results) => results.iter().map(|result| result.content.as_str()).collect(),
            Message::Assistant { .. } => Vec::new(),
        });
        Self { sources: texts.collect::<Vec<_>>().join("\n").into() }
    }

    /// Each guess is a token to choose and those that it forces. Together they have at most `room` tokens.
    pub fn guess(
        &self,
        reply: &[u8],
        grammar: &Matcher,
        vocabulary: &Vocabulary,
        mut room: usize,
    ) -> Vec<Vec<u32>> {
        let mut guesses = Vec::new();
        if room == 0 {
            return guesses;
        }
        let mut grammar = grammar.clone();
        let mut reply = reply[reply.len().saturating_sub(MATCH_BYTES[0])..].to_vec();
        loop {
            let choices = if reply.ends_with(b"\":") {
                let absences = [" null", " [],"].map(|absence| vocabulary.tokenize(absence));
                absences
                    .into_iter()
                    .find(|tokens| grammar.validate_tokens(tokens).is_ok_and(|valid| valid == tokens.len()))
            } else if guesses.is_empty() {
                self.copy(&reply, vocabulary)
            } else {
                None
            };
            let Some(choices) = choices.filter(|choices| !choices.is_empty()) else { return guesses };
            for choice in choices {
                if !matches!(grammar.try_consume_tokens(&[choice]), Ok(1)) {
                    return guesses;
                }
                let guess = [vec![choice], forced_tokens(&mut grammar)].concat();
                // The network need not read a reply's last tokens.
                if guess.len() > room || grammar.is_stopped() {
                    return guesses;
                }
                room -= guess.len();
                reply.extend(vocabulary.bytes(&guess));
                guesses.push(guess);
            }
        }
    }

    /// The tokens that follow the value so far in the input, and a closing quote where its phrase ends.
    fn copy(&self, reply: &[u8], vocabulary: &Vocabulary) -> Option<Vec<u32>> {
        let value = reply.rsplit(|byte| *byte == b'"').next()?;
        let value = value.strip_prefix(b": ").unwrap_or(value);
        let rest = MATCH_BYTES.iter().find_map(|len| {
            let end = Some(&value[value.len().saturating_sub(*len)..]).filter(|end| !end.is_empty())?;
            Some(
                &self.sources
                    [self.sources.windows(end.len()).position(|window| window == end)? + end.len()..],
            )
        })?;
        let rest = &rest[..rest.len().min(COPY_TOKENS * 8)];
        let is_phrase_end = |rest: &[u8]| {
            ["\n", "\"", ". ", ".\n", "?", "!", "。", "，", "？", "！"]
                .iter()
                .any(|end| rest.starts_with(end.as_bytes()))
                || rest == b"."
        };
        let phrase = &rest[..(0..rest.len()).find(|at| is_phrase_end(&rest[*at..])).unwrap_or(rest.len())];
        let mut tokens = vocabulary.tokenize_bytes(&[phrase, b"\","].concat());
        tokens.truncate(COPY_TOKENS);
        Some(tokens)
    }
}
