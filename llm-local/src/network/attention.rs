//! Causal attention, of each call over its own cache.

use super::config::Config;
use super::kv_cache::{self, KvCache, Tile};
use super::math::{exp, larger, reduce, rms_norm, vectorised};
use super::rope::Rope;
use super::{BLOCK_LEN, Block, Product, Sequence};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;
use std::ops::Range;

/// How many queries go over the cache together.
const GROUP_SIZE: usize = 8;
/// One block for each query of such a group.
type GroupBlocks = [Block; GROUP_SIZE];

/// One head of one token.
struct Query<'a> {
    position: usize,
    /// Holds the query at first, and is overwritten with the output of attention.
    head: &'a mut [Block],
}

/// Queries of one call that share a KV head.
struct Task<'a, 'b> {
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
    fn read(&self, config: &Config, layer: usize, token: usize, index: usize, head: &mut [Block]) {
        let first = index * head.len();
        for (block, into) in (first..).zip(head.iter_mut()) {
            *into = *self.projected.block(token, block);
            if let Some(biases) = self.biases {
                into.iter_mut().zip(biases[block]).for_each(|(x, bias)| *x += bias);
            }
        }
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
            kv_cache: batch[index / config.kv_heads].kv_cache,
            tiles: kv_cache::tiles(config, layer, index % config.kv_heads),
            queries,
            scale: config.attention_multiplier,
            window: config.attention[layer].window,
        }));
    }
    // Calls share the pages of their common prefix, which then stay in the CPU's cache.
    tasks.sort_by_key(|task| task.tiles.start);
    tasks.into_par_iter().for_each(|task| pulp::Arch::new().dispatch(task));
}

impl WithSimd for Task<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { kv_cache, tiles, queries, scale, window } = self;
        let head_blocks = tiles.len() / 2;
        let first_seen = |position: usize| window.map_or(0, |window| (position + 1).saturating_sub(window));
        let first_page = first_seen(queries[0].position) / BLOCK_LEN;
        let pages = &kv_cache.pages()[first_page..=queries[queries.len() - 1].position / BLOCK_LEN];
        let pages: Vec<_> = pages.iter().map(|page| page.tiles()).collect();
        let mut heads = vec![[[0.0; BLOCK_LEN]; GROUP_SIZE]; head_blocks];
        for (index, query) in queries.iter().enumerate() {
            for (blocks, block) in heads.iter_mut().zip(&*query.head) {
                blocks[index] = block.map(|x| x * scale);
            }
        }
        let mut scores = Vec::with_capacity(pages.len());
        // Each page with the next one, which is fetched from memory meanwhile.
        let pages = pages.iter().zip(pages[1..].iter().chain(pages.last()));
        for (page, next) in pages.clone() {
            let keys = page[tiles.clone()].iter().zip(&next[tiles.clone()]);
            scores.push(sum_of_products(simd, heads.iter().zip(keys)));
        }
        let mut factors = [0.0; GROUP_SIZE];
        for (index, query) in queries.iter().enumerate() {
            let [first, last] =
                [first_seen(query.position), query.position].map(|at| at - first_page * BLOCK_LEN);
            factors[index] = softmax_numerators(&mut scores, index, first, last).recip();
        }
        for block in 0..head_blocks {
            let tile = tiles.start + head_blocks + block;
            let values = pages.clone().map(|(page, next)| (&page[tile], &next[tile]));
            let attended = sum_of_products(simd, scores.iter().zip(values));
            for ((query, attended), factor) in queries.iter_mut().zip(attended).zip(factors) {
                query.head[block] = attended.map(|x| x * factor);
            }
        }
    }
}

/// Softmax of one query's scores from `first` to `last`, but for the last division. Gives the divisor.
#[inline(always)]
fn softmax_numerators(scores: &mut [GroupBlocks], query: usize, first: usize, last: usize) -> f32 {
    for (page, blocks) in scores.iter_mut().enumerate().take(first.div_ceil(BLOCK_LEN)) {
        blocks[query][..(first - page * BLOCK_LEN).min(BLOCK_LEN)].fill(f32::NEG_INFINITY);
    }
    for (page, blocks) in scores.iter_mut().enumerate().skip(last / BLOCK_LEN) {
        blocks[query][(last + 1).saturating_sub(page * BLOCK_LEN)..].fill(f32::NEG_INFINITY);
    }
    let mut most = [f32::NEG_INFINITY; BLOCK_LEN];
    let mut sums = [0.0; BLOCK_LEN];
    for blocks in &*scores {
        most.iter_mut().zip(blocks[query]).for_each(|(most, score)| *most = larger(*most, score));
    }
    let most = reduce(most, larger);
    for blocks in scores {
        for (score, sum) in blocks[query].iter_mut().zip(&mut sums) {
            *score = exp(*score - most);
            *sum += *score;
        }
    }
    reduce(sums, |a, b| a + b)
}

/// Multiplies each group's blocks by the first tile of its pair, and sums. The second tile is only prefetched.
#[inline(always)]
fn sum_of_products<'a, S: Simd>(
    simd: S,
    pairs: impl Iterator<Item = (&'a GroupBlocks, (&'a Tile, &'a Tile))> + Clone,
) -> GroupBlocks {
    // AVX-512 has the registers for two vectors of sums for each query.
    let vectors = if S::F32_LANES == 16 { 2 } else { 1 };
    let mut output = [[0.0; BLOCK_LEN]; GROUP_SIZE];
    for first in (0..BLOCK_LEN / S::F32_LANES).step_by(vectors) {
        let mut sums = [[simd.splat_f32s(0.0); 2]; GROUP_SIZE];
        for (blocks, (tile, next)) in pairs.clone() {
            for (inner, row) in tile.iter().enumerate() {
                prefetch(&next[inner]);
                let row = &S::as_simd_f32s(row).0[first..first + vectors];
                for query in 0..GROUP_SIZE {
                    let x = simd.splat_f32s(blocks[query][inner]);
                    for vector in 0..vectors {
                        sums[query][vector] = simd.mul_add_e_f32s(x, row[vector], sums[query][vector]);
                    }
                }
            }
        }
        for (output, sums) in output.iter_mut().zip(sums) {
            S::as_mut_simd_f32s(output).0[first..first + vectors].copy_from_slice(&sums[..vectors]);
        }
    }
    output
}

#[inline(always)]
fn prefetch(_block: &Block) {
    #[cfg(target_arch = "x86_64")]
    for cache_line in _block.chunks(16) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        #[expect(unsafe_code)]
        // SAFETY: it is a hint that changes nothing, and every x86-64 CPU has it.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(cache_line.as_ptr().cast())
        };
    }
}
