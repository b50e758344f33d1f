//! The Llama network, with what each other family adds to it. One forward pass serves tokens of many calls.
//!
//! No token's result depends on what else is in its pass, down to the last bit.

mod attention;
mod backward;
mod config;
mod family;
mod kv_cache;
mod lora;
mod math;
mod matrix;
#[cfg(any(test, target_arch = "aarch64"))]
mod neon;
mod q8;
mod rope;
mod softmax;
mod tile;
mod tile_product;
mod weights;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use backward::{Backward, KvGradient, Pass};
pub use config::{Config, end_tokens};
pub use kv_cache::KvCache;
pub use lora::{Lora, RANK, SCALE};
pub use math::log_sum_exp;
pub use matrix::{Kernel, Product};
pub use weights::{Module, TensorSlot, Weights};

use math::vectorised;
use memmap2::Mmap;
use rayon::prelude::*;
use rope::Rope;
use sha2::{Digest, Sha256};
use weights::{Layer, Linear};

/// Numbers are quantised, stored and multiplied in blocks of this many.
pub const BLOCK_LEN: usize = 32;
pub type Block = [f32; BLOCK_LEN];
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
    /// The same one must have made the cache.
    pub adapter: Option<&'a Lora>,
}

/// What a pass computes. The next pass uses its memory again.
#[derive(Default)]
pub struct Activations {
    /// Whether each layer has its own, as the backward pass needs them, or all share one.
    are_kept: bool,
    layers: Vec<LayerActivations>,
    /// For each token, one for each of the config's ropes.
    ropes: Vec<Vec<Rope>>,
    /// The input of the matrix in hand.
    input: Vec<Block>,
    /// The tokens that were asked about, and what the last layer made of them.
    logit_indices: Vec<usize>,
    last_state: Vec<Block>,
    logits: Product,
}

#[derive(Default)]
struct LayerActivations {
    /// Before attention, and before the feed-forward layer. Only the backward pass needs them.
    states: [Vec<Block>; 2],
    projected: Product,
    attended: Vec<Block>,
    gate_up: Product,
    /// What those two steps add to the state.
    outputs: [Product; 2],
}

impl Activations {
    pub fn kept() -> Self {
        Self { are_kept: true, ..Self::default() }
    }
}

impl Network {
    pub fn new(config: Config, weights: Weights, bytes: Mmap) -> Self {
        let frequencies = config.ropes.iter().map(|rope| rope.frequencies(config.head_dim)).collect();
        Self { frequencies, config, weights, bytes }
    }

    /// The tensors that an adapter adds to.
    pub fn modules(&self) -> &[Module] {
        &self.weights.modules
    }

    /// Tells these weights from others, on any machine. It reads a row of each module, since training changes all rows.
    pub fn digest(&self) -> String {
        let mut hash = Sha256::new();
        for Linear { matrix, modules } in self.weights.layers.iter().flat_map(Layer::linears) {
            for module in modules {
                let row = matrix.row(&self.bytes, module.outputs.start * BLOCK_LEN);
                row.as_flattened().iter().for_each(|weight| hash.update(weight.to_le_bytes()));
            }
        }
        format!("{:x}", hash.finalize())
    }

    /// Leaves a row for each token that was asked about, in order. Read a row with [`Self::logits`].
    pub fn forward(&self, batch: &mut [Sequence<'_>], activations: &mut Activations) {
        let Activations { are_kept, layers, ropes, input, logit_indices, last_state, logits } = activations;
        let config = &self.config;
        let bytes = &self.bytes[..];
        let mut state = Vec::<Block>::new();
        let mut adapters = Vec::new();
        ropes.clear();
        logit_indices.clear();
        for sequence in batch.iter_mut() {
            logit_indices.extend(sequence.logit_indices.iter().map(|index| ropes.len() + index));
            for (position, &token) in (sequence.kv_cache.len()..).zip(&sequence.tokens) {
                let embedding = self.weights.embedding.row(bytes, token as usize);
                state.extend(embedding.iter().map(|block| block.map(|x| x * config.embedding_multiplier)));
                ropes.push(Vec::from_iter(self.frequencies.iter().map(|own| Rope::new(own, position))));
                adapters.push(sequence.adapter);
            }
            sequence.kv_cache.extend(config, &sequence.tokens);
        }

        let multiply = |linear: &Linear, input: &[Block], product: &mut Product| {
            linear.matrix.multiply(bytes, input, product);
            linear.modules.iter().for_each(|module| lora::add(&adapters, module, input, product));
        };
        let keep = |state: &Vec<Block>, copy: &mut Vec<Block>| {
            if *are_kept {
                copy.clone_from(state);
            }
        };
        layers.resize_with(if *are_kept { config.layers } else { 1 }, LayerActivations::default);
        for (index, layer) in self.weights.layers.iter().enumerate() {
            let own = &mut layers[if *are_kept { index } else { 0 }];
            keep(&state, &mut own.states[0]);
            self.rms_norm(&state, layer.attention_norm.read(bytes), input);
            multiply(&layer.query_key_value, input, &mut own.projected);
            let heads = self.heads(layer, &own.projected, ropes);
            attention::attend(config, self.kernel(), index, batch, &heads, &mut own.attended);
            multiply(&layer.attention_output, &own.attended, &mut own.outputs[0]);
            self.add(&mut state, &own.outputs[0], layer.output_norm(0, bytes));

            keep(&state, &mut own.states[1]);
            self.rms_norm(&state, layer.feed_forward_norm.read(bytes), input);
            multiply(&layer.gate_up, input, &mut own.gate_up);
            self.activate(&own.gate_up, ropes.len(), input);
            multiply(&layer.down, input, &mut own.outputs[1]);
            self.add(&mut state, &own.outputs[1], layer.output_norm(1, bytes));
        }

        let width = config.hidden_size / BLOCK_LEN;
        last_state.clear();
        last_state.extend(logit_indices.iter().flat_map(|token| &state[token * width..][..width]));
        self.rms_norm(last_state, self.weights.final_norm.read(bytes), input);
        self.weights.output.multiply(bytes, input, logits);
    }

    /// One logit for each token of the vocabulary.
    pub fn logits(&self, activations: &Activations, row: usize) -> Vec<f32> {
        let scale = self.config.logits_scaling.recip();
        let mut logits = activations.logits.row(row, 0..self.weights.output.panels()).into_flattened();
        logits.truncate(self.config.vocab_size);
        vectorised!(logits.iter_mut().for_each(|logit| *logit *= scale));
        logits
    }

    fn kernel(&self) -> Kernel {
        self.weights.output.kernel
    }

    fn heads<'a>(
        &'a self,
        layer: &Layer,
        projected: &'a Product,
        ropes: &'a [Vec<Rope>],
    ) -> attention::Heads<'a> {
        attention::Heads {
            projected,
            biases: layer.biases.as_ref().map(|biases| biases.read(&self.bytes)),
            norms: layer.head_norms.as_ref().map(|norms| norms.each_ref().map(|norm| norm.read(&self.bytes))),
            ropes,
        }
    }

    fn activate(&self, gate_up: &Product, tokens: usize, output: &mut Vec<Block>) {
        let inner = self.config.intermediate_size / BLOCK_LEN;
        output.resize(tokens * inner, [0.0; BLOCK_LEN]);
        each_token(output, inner, |token, output| {
            vectorised!(for (block, output) in output.iter_mut().enumerate() {
                let gate = gate_up.block(token, block);
                *output =
                    math::gated(self.config.family.activation, gate, gate_up.block(token, inner + block));
            });
        });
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
                let output = product.row(token, 0..width);
                let mut normed = vec![[0.0; BLOCK_LEN]; width];
                vectorised!(math::rms_norm(&output, norm, self.config.norm_epsilon, &mut normed));
                normed
            });
            vectorised!(for (block, state) in state.iter_mut().enumerate() {
                let added = normed.as_ref().map_or(product.block(token, block), |normed| &normed[block]);
                math::add_scaled(state, added, scale);
            });
        });
    }
}

/// Calls `work` with each token's index and its `width` items, on several threads if there are many.
fn each_token<T: Send>(items: &mut [T], width: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    let tokens = items.par_chunks_mut(width).with_min_len(MIN_TOKENS_PER_TASK);
    tokens.enumerate().for_each(|(token, items)| work(token, items));
}
