//! Causal attention, of each call over its own cache.

use super::config::Config;
use super::kv_cache::{self, KvCache};
use super::math::{add_scaled, rms_norm, vectorised};
use super::rope::Rope;
use super::softmax::Softmax;
use super::tile::{GROUP_SIZE, Group};
use super::tile_product::add_products;
use super::{BLOCK_LEN, Block, Kernel, Product, Sequence};
use pulp::Arch;
use rayon::prelude::*;
use std::ops::Range;

/// One head of one token.
struct Query<'a> {
    position: usize,
    /// Holds the query at first, and is overwritten with the output of attention.
    head: &'a mut [Block],
}

/// Queries of one call that share a KV head.
struct Task<'a, 'b> {
    kernel: Kernel,
    kv_cache: &'a KvCache,
    tiles: Range<usize>,
    queries: &'a mut [Query<'b>],
    scale: f32,
    window: Option<usize>,
}

/// The queries, keys and values of a pass, with what is still to be done to them.
pub struct Heads<'a> {
    pub projected: &'a Product,
    pub biases: Option<&'a [Block]>,
    /// For the queries, and for the keys.
    pub norms: Option<[&'a [Block]; 2]>,
    /// For each token, one for each of the config's ropes.
    pub ropes: &'a [Vec<Rope>],
}

impl Heads<'_> {
    /// A token's heads are its queries, then its keys, and then its values.
    #[inline(always)]
    pub fn read_plain(&self, token: usize, index: usize, head: &mut [Block]) {
        for (block, into) in (index * head.len()..).zip(head.iter_mut()) {
            *into = *self.projected.block(token, block);
            if let Some(biases) = self.biases {
                add_scaled(into, &biases[block], 1.0);
            }
        }
    }

    /// The same after its norm and its rotation.
    #[inline(always)]
    pub fn read(&self, config: &Config, layer: usize, token: usize, index: usize, head: &mut [Block]) {
        self.read_plain(token, index, head);
        if index >= config.heads + config.kv_heads {
            return;
        }
        if let Some(norms) = self.norms {
            let plain = head.to_vec();
            rms_norm(&plain, norms[usize::from(index >= config.heads)], config.norm_epsilon, head);
        }
        if let Some(rope) = config.attention[layer].rope {
            self.ropes[token][rope].apply(head);
        }
    }
}

/// The keys and values are added to the caches.
pub fn attend(
    config: &Config,
    kernel: Kernel,
    layer: usize,
    batch: &mut [Sequence<'_>],
    source: &Heads<'_>,
    output: &mut Vec<Block>,
) {
    let head_blocks = config.head_dim / BLOCK_LEN;
    let group = config.heads / config.kv_heads;
    output.resize(source.ropes.len() * config.heads * head_blocks, [0.0; BLOCK_LEN]);
    let mut tokens = output.chunks_mut(config.heads * head_blocks).enumerate();
    let mut key = vec![[0.0; BLOCK_LEN]; head_blocks];
    let mut value = vec![[0.0; BLOCK_LEN]; head_blocks];
    // The queries of each sequence and KV head.
    let mut lists: Vec<Vec<Query<'_>>> = (0..batch.len() * config.kv_heads).map(|_| Vec::new()).collect();
    vectorised!(for (sequence, lists) in batch.iter_mut().zip(lists.chunks_mut(config.kv_heads)) {
        let positions = sequence.kv_cache.len() - sequence.tokens.len()..sequence.kv_cache.len();
        for (position, (token, heads)) in positions.zip(&mut tokens) {
            for (index, head) in heads.chunks_mut(head_blocks).enumerate() {
                source.read(config, layer, token, index, head);
                lists[index / group].push(Query { position, head });
            }
            for index in 0..config.kv_heads {
                source.read(config, layer, token, config.heads + index, &mut key);
                source.read(config, layer, token, config.heads + config.kv_heads + index, &mut value);
                sequence.kv_cache.write(kv_cache::tiles(config, layer, index), position, &key, &value);
            }
        }
    });

    let mut tasks = Vec::new();
    for (index, list) in lists.iter_mut().enumerate() {
        tasks.extend(list.chunks_mut(GROUP_SIZE).map(|queries| Task {
            kernel,
            kv_cache: batch[index / config.kv_heads].kv_cache,
            tiles: kv_cache::tiles(config, layer, index % config.kv_heads),
            queries,
            scale: config.attention_multiplier,
            window: config.attention[layer].window,
        }));
    }
    // Calls share the pages of their common prefix, which then stay in the CPU's cache.
    tasks.sort_by_key(|task| task.tiles.start);
    tasks.into_par_iter().for_each(|task| vectorised!(task.run()));
}

/// The positions that a token attends to.
pub fn seen(position: usize, window: Option<usize>) -> Range<usize> {
    window.map_or(0, |window| (position + 1).saturating_sub(window))..position + 1
}

impl Task<'_, '_> {
    #[inline(always)]
    fn run(self) {
        const ZEROS: Group = [[0.0; BLOCK_LEN]; GROUP_SIZE];
        let Self { kernel, kv_cache, tiles, queries, scale, window } = self;
        let head_blocks = tiles.len() / 2;
        let first_page = seen(queries[0].position, window).start / BLOCK_LEN;
        let pages = &kv_cache.pages()[first_page..=queries[queries.len() - 1].position / BLOCK_LEN];
        let pages: Vec<_> = pages.iter().map(|page| &page.tiles()[tiles.clone()]).collect();
        let mut heads = vec![ZEROS; head_blocks];
        for (index, query) in queries.iter().enumerate() {
            for (group, block) in heads.iter_mut().zip(&*query.head) {
                add_scaled(&mut group[index], block, scale);
            }
        }
        let mut scores = vec![ZEROS; pages.len()];
        // Each page with the next one, which is fetched from memory meanwhile.
        let pages = pages.iter().zip(pages[1..].iter().chain(pages.last()));
        for (scores, (page, next)) in scores.iter_mut().zip(pages.clone()) {
            add_products(kernel, (0..head_blocks).map(|at| (&heads[at], &page[at], &next[at])), scores);
        }
        let seen_by = Vec::from_iter(queries.iter().map(|query| seen(query.position, window)));
        let factors = Arch::new().dispatch(Softmax { scores: &mut scores, first_page, seen_by: &seen_by });
        for (block, tile) in (head_blocks..tiles.len()).enumerate() {
            let terms = scores
                .iter()
                .zip(pages.clone())
                .map(|(scores, (page, next))| (scores, &page[tile], &next[tile]));
            let mut attended = ZEROS;
            add_products(kernel, terms, &mut attended);
            for ((query, attended), factor) in queries.iter_mut().zip(attended).zip(factors) {
                query.head[block] = attended.map(|x| x * factor);
            }
        }
    }
}
