//! The Llama network, with Granite's multipliers. One pass serves tokens of many calls.
//!
//! No token's result depends on what else is in its pass, down to the last bit.

mod attention;
mod kv_cache;
mod math;
mod matrix;
mod weights;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use kv_cache::KvCache;
pub use math::log_sum_exp;
pub use matrix::{Kernel, Product};
pub use weights::{Part, Weights};

use crate::checkpoint::Config;
use math::vectorised;
use memmap2::Mmap;
use rayon::prelude::*;

/// Numbers are quantised, stored and multiplied in runs of this many.
pub const RUN: usize = 32;
pub type Run = [f32; RUN];
/// Fewer tokens than this are not worth handing to another thread for a cheap step.
const MIN_TOKENS_PER_TASK: usize = 8;

pub struct Network {
    pub config: Config,
    weights: Weights,
    bytes: Mmap,
    frequencies: Vec<f32>,
}

/// One call's share of a pass.
pub struct Feed<'a> {
    /// What came before. The pass adds the tokens to it.
    pub kv_cache: &'a mut KvCache,
    pub tokens: Vec<u32>,
    /// The indices of the tokens after which logits are wanted.
    pub asked: Vec<usize>,
}

impl Network {
    pub fn new(config: Config, weights: Weights, bytes: Mmap) -> Self {
        Self { frequencies: config.frequencies(), config, weights, bytes }
    }

    /// Gives a row for each token that was asked about, in order. Read it with [`Self::logits`].
    pub fn pass(&self, feeds: &mut [Feed<'_>]) -> Product {
        let config = &self.config;
        let bytes = &self.bytes[..];
        let width = config.width / RUN;
        let mut state = Vec::<Run>::new();
        let mut rotations = Vec::new();
        let mut asked = Vec::new();
        for feed in feeds.iter_mut() {
            asked.extend(feed.asked.iter().map(|index| rotations.len() + index));
            for (position, &token) in (feed.kv_cache.len()..).zip(&feed.tokens) {
                let embedding = self.weights.embedding.row(bytes, token as usize);
                state.extend(embedding.iter().map(|run| run.map(|x| x * config.embedding_multiplier)));
                rotations.push(math::Rotation::new(&self.frequencies, position));
            }
            feed.kv_cache.extend(config, &feed.tokens);
        }

        let mut input = Vec::new();
        let mut product = Product::default();
        for (index, layer) in self.weights.layers.iter().enumerate() {
            self.normalise(&state, layer.attention_norm.read(bytes), &mut input);
            layer.query_key_value.multiply(bytes, &input, &mut product);
            attention::attend(config, index, feeds, &rotations, &product, &mut input);
            layer.attention_output.multiply(bytes, &input, &mut product);
            self.add(&mut state, &product);

            self.normalise(&state, layer.feed_forward_norm.read(bytes), &mut input);
            layer.gate_up.multiply(bytes, &input, &mut product);
            let inner = config.inner_width / RUN;
            input.resize(rotations.len() * inner, [0.0; RUN]);
            each_token(&mut input, inner, |token, output| {
                vectorised!(for (run, output) in output.iter_mut().enumerate() {
                    *output = math::gated(product.run(token, run), product.run(token, inner + run));
                });
            });
            layer.down.multiply(bytes, &input, &mut product);
            self.add(&mut state, &product);
        }

        let state: Vec<Run> =
            asked.iter().flat_map(|token| &state[token * width..][..width]).copied().collect();
        self.normalise(&state, self.weights.final_norm.read(bytes), &mut input);
        self.weights.output.multiply(bytes, &input, &mut product);
        product
    }

    /// One logit for each token of the vocabulary.
    pub fn logits(&self, product: &Product, row: usize) -> Vec<f32> {
        let scale = self.config.logits_scaling.recip();
        let runs = 0..self.config.vocabulary.div_ceil(RUN);
        let mut logits =
            runs.map(|run| product.run(row, run).map(|x| x * scale)).collect::<Vec<_>>().into_flattened();
        logits.truncate(self.config.vocabulary);
        logits
    }

    fn normalise(&self, state: &[Run], gains: &[Run], output: &mut Vec<Run>) {
        let width = gains.len();
        output.resize(state.len(), [0.0; RUN]);
        each_token(output, width, |token, output| {
            vectorised!(math::normalise(
                &state[token * width..][..width],
                gains,
                self.config.norm_epsilon,
                output
            ));
        });
    }

    fn add(&self, state: &mut [Run], product: &Product) {
        let scale = self.config.residual_multiplier;
        each_token(state, self.config.width / RUN, |token, state| {
            vectorised!(for (run, state) in state.iter_mut().enumerate() {
                let added = *product.run(token, run);
                state.iter_mut().zip(added).for_each(|(state, x)| *state += x * scale);
            });
        });
    }
}

/// Calls `work` with each token's index and its `width` items, on several threads if there are many.
fn each_token<T: Send>(items: &mut [T], width: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    let tokens = items.par_chunks_mut(width).with_min_len(MIN_TOKENS_PER_TASK);
    tokens.enumerate().for_each(|(token, items)| work(token, items));
}
