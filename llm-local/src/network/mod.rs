//! The Llama network, with what each other family adds to it. One forward pass serves tokens of many calls.
//!
//! No token's result depends on what else is in its pass, down to the last bit.

mod attention;
mod config;
mod family;
mod kv_cache;
mod math;
mod matrix;
mod rope;
mod weights;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use config::{Config, end_tokens};
pub use kv_cache::KvCache;
pub use math::log_sum_exp;
pub use matrix::{Kernel, Product};
pub use weights::{TensorSlot, Weights};

use candle_core::quantized::k_quants::BlockQ8_0;
use math::vectorised;
use memmap2::Mmap;
use rayon::prelude::*;
use rope::Rope;

/// Numbers are quantised, stored and multiplied in blocks of this many.
pub const BLOCK_LEN: usize = 32;
pub type Block = [f32; BLOCK_LEN];
/// The size of a quantised block: a 16-bit scale, then a byte for each weight.
const BLOCK_BYTES: usize = size_of::<BlockQ8_0>();
/// Fewer tokens than this are not worth handing to another thread for a cheap step.
const MIN_TOKENS_PER_TASK: usize = 8;

pub struct Network {
    pub config: Config,
    weights: Weights,
    bytes: Mmap,
    /// For each of the config's ropes.
    frequencies: Vec<Vec<f32>>,
}

/// One call's part of a batch: some of its prompt during prefill, and its newest tokens during decode.
pub struct Sequence<'a> {
    /// The keys and values of the earlier tokens. The pass adds those of `tokens`.
    pub kv_cache: &'a mut KvCache,
    pub tokens: Vec<u32>,
    /// The indices of the tokens after which logits are wanted.
    pub logit_indices: Vec<usize>,
}

impl Network {
    pub fn new(config: Config, weights: Weights, bytes: Mmap) -> Self {
        let frequencies = config.ropes.iter().map(|rope| rope.frequencies(config.head_dim)).collect();
        Self { frequencies, config, weights, bytes }
    }

    /// Gives a row for each token that was asked about, in order. Read a row with [`Self::logits`].
    pub fn forward(&self, batch: &mut [Sequence<'_>]) -> Product {
        let config = &self.config;
        let bytes = &self.bytes[..];
        let width = config.hidden_size / BLOCK_LEN;
        let mut state = Vec::<Block>::new();
        let mut ropes = Vec::new();
        let mut logit_indices = Vec::new();
        for sequence in batch.iter_mut() {
            logit_indices.extend(sequence.logit_indices.iter().map(|index| ropes.len() + index));
            for (position, &token) in (sequence.kv_cache.len()..).zip(&sequence.tokens) {
                let embedding = self.weights.embedding.row(bytes, token as usize);
                state.extend(embedding.iter().map(|block| block.map(|x| x * config.embedding_multiplier)));
                ropes.push(Vec::from_iter(self.frequencies.iter().map(|own| Rope::new(own, position))));
            }
            sequence.kv_cache.extend(config, &sequence.tokens);
        }

        let mut input = Vec::new();
        let mut product = Product::default();
        for (index, layer) in self.weights.layers.iter().enumerate() {
            let output_norm = |step: usize| layer.output_norms.as_ref().map(|norms| norms[step].read(bytes));
            self.rms_norm(&state, layer.attention_norm.read(bytes), &mut input);
            layer.query_key_value.multiply(bytes, &input, &mut product);
            let heads = attention::Heads {
                projected: &product,
                biases: layer.biases.as_ref().map(|biases| biases.read(bytes)),
                norms: layer.head_norms.as_ref().map(|norms| norms.each_ref().map(|norm| norm.read(bytes))),
                ropes: &ropes,
            };
            attention::attend(config, index, batch, &heads, &mut input);
            layer.attention_output.multiply(bytes, &input, &mut product);
            self.add(&mut state, &product, output_norm(0));

            self.rms_norm(&state, layer.feed_forward_norm.read(bytes), &mut input);
            layer.gate_up.multiply(bytes, &input, &mut product);
            let inner = config.intermediate_size / BLOCK_LEN;
            input.resize(ropes.len() * inner, [0.0; BLOCK_LEN]);
            each_token(&mut input, inner, |token, output| {
                vectorised!(for (block, output) in output.iter_mut().enumerate() {
                    let gate = product.block(token, block);
                    *output =
                        math::gated(config.family.activation, gate, product.block(token, inner + block));
                });
            });
            layer.down.multiply(bytes, &input, &mut product);
            self.add(&mut state, &product, output_norm(1));
        }

        let state: Vec<Block> =
            logit_indices.iter().flat_map(|token| &state[token * width..][..width]).copied().collect();
        self.rms_norm(&state, self.weights.final_norm.read(bytes), &mut input);
        self.weights.output.multiply(bytes, &input, &mut product);
        product
    }

    /// One logit for each token of the vocabulary.
    pub fn logits(&self, product: &Product, row: usize) -> Vec<f32> {
        let scale = self.config.logits_scaling.recip();
        let blocks = 0..self.config.vocab_size.div_ceil(BLOCK_LEN);
        let scaled: Vec<Block> = blocks.map(|block| product.block(row, block).map(|x| x * scale)).collect();
        let mut logits = scaled.into_flattened();
        logits.truncate(self.config.vocab_size);
        logits
    }

    fn rms_norm(&self, state: &[Block], norm_weights: &[Block], output: &mut Vec<Block>) {
        let width = norm_weights.len();
        output.resize(state.len(), [0.0; BLOCK_LEN]);
        each_token(output, width, |token, output| {
            vectorised!(math::rms_norm(
                &state[token * width..][..width],
                norm_weights,
                self.config.norm_epsilon,
                output
            ));
        });
    }

    /// Adds the output of one step to the state, after its norm if it has one.
    fn add(&self, state: &mut [Block], product: &Product, norm: Option<&[Block]>) {
        let width = self.config.hidden_size / BLOCK_LEN;
        let scale = self.config.residual_multiplier;
        each_token(state, width, |token, state| {
            let normed = norm.map(|norm| {
                let output = Vec::from_iter((0..width).map(|block| *product.block(token, block)));
                let mut normed = vec![[0.0; BLOCK_LEN]; width];
                vectorised!(math::rms_norm(&output, norm, self.config.norm_epsilon, &mut normed));
                normed
            });
            vectorised!(for (block, state) in state.iter_mut().enumerate() {
                let added = normed.as_ref().map_or(*product.block(token, block), |normed| normed[block]);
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
