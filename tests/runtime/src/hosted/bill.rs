//! Counts tokens and caches prompts as the providers' prompt-caching guides say, for GPT-5.6 and later and for Claude.
//!
//! A token is 4 bytes. An entry is written only at a mark, and from 1,024 tokens. No entry expires.

use crate::rules::list;
use serde_json::Value;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// For a million tokens. Reading the cache costs a tenth of input, and writing it a quarter more.
pub const INPUT_PRICE: f64 = 3.0;
pub const OUTPUT_PRICE: f64 = 15.0;
const MIN_CACHED_TOKENS: u64 = 1_024;
/// What the marks around a turn take.
const TOKENS_OF_A_TURN: u64 = 4;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tokens {
    pub plain: u64,
    pub read: u64,
    pub written: u64,
    pub output: u64,
}

impl Tokens {
    pub fn input(self) -> u64 {
        self.plain + self.read + self.written
    }

    pub fn cost(self) -> f64 {
        let input = self.plain as f64 + 0.1 * self.read as f64 + 1.25 * self.written as f64;
        (input * INPUT_PRICE + self.output as f64 * OUTPUT_PRICE) / 1e6
    }
}

/// A part of a prompt.
pub struct Block {
    pub role: String,
    pub text: String,
    is_marked: bool,
}

/// The parts of a prompt, in the order in which the model reads them.
pub fn blocks(body: &Value) -> Vec<Block> {
    let block = |role: &str, content: &Value| Block {
        role: role.into(),
        text: content.as_str().or(content[0]["text"].as_str()).unwrap_or_default().into(),
        is_marked: content[0].get("cache_control").or(content[0].get("prompt_cache_breakpoint")).is_some(),
    };
    let format = ["output_config", "text", "response_format"].into_iter().find_map(|key| body.get(key));
    let mut blocks = Vec::from_iter(format.map(|format| block("schema", &format.to_string().into())));
    blocks.extend(body.get("system").map(|system| block("system", system)));
    let turns = list(&body["messages"]).iter().chain(list(&body["input"]));
    blocks.extend(turns.map(|turn| block(turn["role"].as_str().unwrap(), &turn["content"])));
    blocks.extend(body.get("instructions").map(|instructions| block("instructions", instructions)));
    blocks
}

#[derive(Default)]
pub struct PromptCache(HashSet<u64>);

impl PromptCache {
    pub fn count(&mut self, body: &Value, reply: &str) -> Tokens {
        let mut blocks = blocks(body);
        let is_openai = !body["model"].as_str().unwrap().contains("claude");
        if is_openai && body["prompt_cache_options"]["mode"] != "explicit" {
            blocks.iter_mut().rfind(|block| block.role == "user").unwrap().is_marked = true;
        }
        let last_mark = blocks.iter().rposition(|block| block.is_marked);
        let mut hasher = DefaultHasher::new();
        let mut total = 0;
        let mut read = 0;
        let mut stored = 0;
        for (at, block) in blocks.iter().enumerate() {
            (&block.role, &block.text).hash(&mut hasher);
            total += tokens(&block.text) + TOKENS_OF_A_TURN;
            if Some(at) <= last_mark && self.0.contains(&hasher.finish()) {
                read = total;
            } else if block.is_marked && total >= MIN_CACHED_TOKENS {
                self.0.insert(hasher.finish());
                stored = total;
            }
        }
        let written = stored.saturating_sub(read);
        Tokens { plain: total - read - written, read, written, output: tokens(reply) }
    }
}

pub fn tokens(text: &str) -> u64 {
    text.len().div_ceil(4) as u64
}
