//! The prefix cache: the KV caches of finished calls, for later calls that open with the same turns.

use crate::network::{KvCache, Lora};
use crate::text::Vocabulary;
use std::collections::HashMap;
use std::sync::Arc;

/// The latest cache is kept even if it is larger.
const MAX_BYTES: usize = 128 << 20;
const MAX_PREFIXES: usize = 32;

/// What the network has processed of one call.
pub struct Prefix {
    pub kv_cache: KvCache,
    /// Where the reply starts, which the cache may not have reached.
    pub prompt_len: usize,
    pub adapter: Option<Arc<Lora>>,
}

impl Prefix {
    /// With another adapter, the same tokens have other keys and values.
    pub fn has_adapter_of(&self, other: &Self) -> bool {
        self.adapter.as_ref().map(Arc::as_ptr) == other.adapter.as_ref().map(Arc::as_ptr)
    }
}

/// Oldest first.
#[derive(Default)]
pub struct PrefixCache(Vec<Prefix>);

impl PrefixCache {
    pub fn iter(&self) -> impl Iterator<Item = &Prefix> {
        self.0.iter()
    }

    pub fn insert(&mut self, prefix: Prefix) {
        self.0.retain(|old| {
            !(old.has_adapter_of(&prefix) && prefix.kv_cache.tokens().starts_with(old.kv_cache.tokens()))
        });
        self.0.push(prefix);
        while let [older @ .., _] = self.0.as_slice()
            && !older.is_empty()
        {
            let mut holders = HashMap::<_, usize>::new();
            for page in self.0.iter().flat_map(|prefix| prefix.kv_cache.allocations()) {
                *holders.entry(page).or_default() += 1;
            }
            let bytes: usize = holders.keys().map(|(_, size)| size).sum();
            if self.0.len() <= MAX_PREFIXES && bytes <= MAX_BYTES {
                return;
            }
            // So that a flood of one type's records does not push out another type's only cache.
            let shares_pages =
                |prefix: &Prefix| prefix.kv_cache.allocations().next().is_none_or(|page| holders[&page] > 1);
            self.0.remove(older.iter().position(shares_pages).unwrap_or(0));
        }
    }
}

/// How many of `tokens` can be taken from another call's. The last is always left, since its logits are needed.
///
/// Of the other's prompt, only whole turns count. Otherwise the count of cached tokens, or the time
/// of a call, would let a caller find out another's input word by word.
pub fn shared_len(tokens: &[u32], other: &[u32], other_prompt_len: usize, vocabulary: &Vocabulary) -> usize {
    let same = tokens[..tokens.len() - 1].iter().zip(other).take_while(|(a, b)| a == b).count();
    // A second look has all of a turn's text, and then goes on.
    let has_whole_turn = other.get(same).is_some_and(|token| vocabulary.is_control(*token));
    if same >= other_prompt_len || has_whole_turn {
        return same;
    }
    tokens[..same].iter().rposition(|token| vocabulary.is_control(*token)).map_or(0, |last| last + 1)
}
