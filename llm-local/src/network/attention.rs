//! Causal attention, of each call over its own cache.

use super::kv_cache::{self, KvCache, Square};
use super::math::{Rotation, exp, larger, reduce, vectorised};
use super::{Feed, Product, RUN, Run};
use crate::checkpoint::Config;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;
use std::ops::Range;

/// How many queries go over the cache together.
const QUERIES: usize = 8;
/// A run for each of them.
type Strip = [Run; QUERIES];

/// One head of one token.
struct Query<'a> {
    position: usize,
    /// The query at first, and then what it found.
    head: &'a mut [Run],
}

/// Queries of one call that share a key head.
struct Task<'a, 'b> {
    kv_cache: &'a KvCache,
    squares: Range<usize>,
    queries: &'a mut [Query<'b>],
    scale: f32,
}

/// `projected` has each token's queries, keys and values. The last two are added to the caches.
pub fn attend(
    config: &Config,
    layer: usize,
    feeds: &mut [Feed<'_>],
    rotations: &[Rotation],
    projected: &Product,
    output: &mut Vec<Run>,
) {
    let head_runs = config.head_width / RUN;
    let group = config.heads / config.key_heads;
    output.resize(rotations.len() * config.heads * head_runs, [0.0; RUN]);
    let mut tokens = output.chunks_mut(config.heads * head_runs).enumerate();
    let mut key = vec![[0.0; RUN]; head_runs];
    let mut value = vec![[0.0; RUN]; head_runs];
    // The queries of each feed and key head.
    let mut lists: Vec<Vec<Query<'_>>> = (0..feeds.len() * config.key_heads).map(|_| Vec::new()).collect();
    vectorised!(for (feed, lists) in feeds.iter_mut().zip(lists.chunks_mut(config.key_heads)) {
        let positions = feed.kv_cache.len() - feed.tokens.len()..feed.kv_cache.len();
        for (position, (token, heads)) in positions.zip(&mut tokens) {
            let read = |index: usize, head: &mut [Run]| {
                for (run, into) in head.iter_mut().enumerate() {
                    *into = *projected.run(token, index * head_runs + run);
                }
            };
            for (index, head) in heads.chunks_mut(head_runs).enumerate() {
                read(index, head);
                if config.rotates[layer] {
                    rotations[token].apply(head);
                }
                lists[index / group].push(Query { position, head });
            }
            for index in 0..config.key_heads {
                read(config.heads + index, &mut key);
                if config.rotates[layer] {
                    rotations[token].apply(&mut key);
                }
                read(config.heads + config.key_heads + index, &mut value);
                feed.kv_cache.write(kv_cache::squares(config, layer, index), position, &key, &value);
            }
        }
    });

    let mut tasks = Vec::new();
    for (index, list) in lists.iter_mut().enumerate() {
        tasks.extend(list.chunks_mut(QUERIES).map(|queries| Task {
            kv_cache: feeds[index / config.key_heads].kv_cache,
            squares: kv_cache::squares(config, layer, index % config.key_heads),
            queries,
            scale: config.attention_multiplier,
        }));
    }
    // Calls share the pages of their opening, which then stay in the CPU's cache.
    tasks.sort_by_key(|task| task.squares.start);
    tasks.into_par_iter().for_each(|task| pulp::Arch::new().dispatch(task));
}

impl WithSimd for Task<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { kv_cache, squares, queries, scale } = self;
        let head_runs = squares.len() / 2;
        let pages = &kv_cache.pages()[..=queries[queries.len() - 1].position / RUN];
        let pages: Vec<_> = pages.iter().map(|page| page.squares()).collect();
        let mut heads = vec![[[0.0; RUN]; QUERIES]; head_runs];
        for (index, query) in queries.iter().enumerate() {
            for (strip, run) in heads.iter_mut().zip(&*query.head) {
                strip[index] = run.map(|x| x * scale);
            }
        }
        let mut scores = Vec::with_capacity(pages.len());
        // Each page with the next one, which is fetched from memory meanwhile.
        let pages = pages.iter().zip(pages[1..].iter().chain(pages.last()));
        for (page, next) in pages.clone() {
            let keys = page[squares.clone()].iter().zip(&next[squares.clone()]);
            scores.push(sum_of_products(simd, heads.iter().zip(keys)));
        }
        let mut factors = [0.0; QUERIES];
        for (index, query) in queries.iter().enumerate() {
            factors[index] = weigh(&mut scores, index, query.position).recip();
        }
        for run in 0..head_runs {
            let square = squares.start + head_runs + run;
            let values = pages.clone().map(|(page, next)| (&page[square], &next[square]));
            let found = sum_of_products(simd, scores.iter().zip(values));
            for ((query, found), factor) in queries.iter_mut().zip(found).zip(factors) {
                query.head[run] = found.map(|x| x * factor);
            }
        }
    }
}

/// Turns one query's scores into weights, which are 0 after its position, and gives their sum.
#[inline(always)]
fn weigh(scores: &mut [Strip], query: usize, position: usize) -> f32 {
    for (page, strip) in scores.iter_mut().enumerate().skip(position / RUN) {
        strip[query][(position + 1).saturating_sub(page * RUN)..].fill(f32::NEG_INFINITY);
    }
    let mut most = [f32::NEG_INFINITY; RUN];
    let mut sums = [0.0; RUN];
    for strip in &*scores {
        most.iter_mut().zip(strip[query]).for_each(|(most, score)| *most = larger(*most, score));
    }
    let most = reduce(most, larger);
    for strip in scores {
        for (score, sum) in strip[query].iter_mut().zip(&mut sums) {
            *score = exp(*score - most);
            *sum += *score;
        }
    }
    reduce(sums, |a, b| a + b)
}

/// The sum of each strip times its first square. The second square is only prefetched.
#[inline(always)]
fn sum_of_products<'a, S: Simd>(
    simd: S,
    pairs: impl Iterator<Item = (&'a Strip, (&'a Square, &'a Square))> + Clone,
) -> Strip {
    // AVX-512 has the registers for two vectors of sums for each query.
    let vectors = if S::F32_LANES == 16 { 2 } else { 1 };
    let mut output = [[0.0; RUN]; QUERIES];
    for first in (0..RUN / S::F32_LANES).step_by(vectors) {
        let mut sums = [[simd.splat_f32s(0.0); 2]; QUERIES];
        for (strip, (square, next)) in pairs.clone() {
            for (inner, row) in square.iter().enumerate() {
                prefetch(&next[inner]);
                let row = &S::as_simd_f32s(row).0[first..first + vectors];
                for query in 0..QUERIES {
                    let x = simd.splat_f32s(strip[query][inner]);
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
fn prefetch(_run: &Run) {
    #[cfg(target_arch = "x86_64")]
    for cache_line in _run.chunks(16) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        #[expect(unsafe_code)]
        // SAFETY: it is a hint that changes nothing, and every x86-64 CPU has it.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(cache_line.as_ptr().cast())
        };
    }
}
