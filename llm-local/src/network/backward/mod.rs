//! The backward pass: the gradient of a loss for an adapter's parameters, from the activations of [`Network::forward`].

mod attention;
mod transposed;

pub use attention::KvGradient;

use super::math::{self, add_scaled, exp, log_sum_exp, vectorised};
use super::weights::Linear;
use super::{Activations, BLOCK_LEN, Block, KvCache, Lora, Network, Product, each_token};
use rayon::prelude::*;
use transposed::Transposed;

/// A token that is less likely than this adds nothing to a gradient, which spares most of the output layer.
const MIN_PROBABILITY: f32 = 2e-4;

/// A network, with what it takes to go through it backwards.
pub struct Backward<'n> {
    network: &'n Network,
    transposed: Transposed,
}

/// The forward pass to go back through. It had one sequence, whose tokens are the last of the cache.
pub struct Pass<'a> {
    pub activations: &'a Activations,
    pub kv_cache: &'a KvCache,
    pub adapter: &'a Lora,
    /// The right next token for each row of logits.
    pub targets: &'a [u32],
}

impl<'n> Backward<'n> {
    /// It takes about as much memory as the network.
    pub fn new(network: &'n Network) -> std::io::Result<Self> {
        Ok(Self { network, transposed: Transposed::new(network)? })
    }

    /// Gives the sum of the targets' cross-entropy, and adds its gradient to `gradients`.
    ///
    /// `kv_gradient` brings what later tokens owe to the keys and values of these, and takes on what all owe to earlier ones.
    pub fn run(&self, pass: &Pass<'_>, kv_gradient: &mut KvGradient, gradients: &mut Lora) -> f32 {
        let network = self.network;
        let bytes = &network.bytes[..];
        let Activations { layers, ropes, .. } = pass.activations;
        let (loss, mut state) = self.loss(pass);
        let mut input = Vec::new();
        let mut product = Product::default();
        for (index, (layer, own)) in network.weights.layers.iter().zip(layers).enumerate().rev() {
            let mut through = |linear: &Linear, input: &[Block], output_gradient: &[Block]| {
                let mut gradient = self.transposed.multiply(linear, output_gradient, &mut product);
                for module in &linear.modules {
                    pass.adapter.backward(module, input, output_gradient, &mut gradient, gradients);
                }
                gradient
            };
            let gradient = self.through_add(&state, &own.outputs[1], layer.output_norm(1, bytes));
            network.activate(&own.gate_up, ropes.len(), &mut input);
            let gradient = through(&layer.down, &input, &gradient);
            let gradient = self.through_activation(&own.gate_up, &gradient);
            let norm = layer.feed_forward_norm.read(bytes);
            network.rms_norm(&own.states[1], norm, &mut input);
            self.through_norm(&own.states[1], norm, through(&layer.gate_up, &input, &gradient), &mut state);

            let gradient = self.through_add(&state, &own.outputs[0], layer.output_norm(0, bytes));
            let gradient = through(&layer.attention_output, &own.attended, &gradient);
            let heads = network.heads(layer, &own.projected, ropes);
            let step = attention::Step { network, layer: index, heads, kv_cache: pass.kv_cache };
            let gradient = step.backward(&gradient, kv_gradient);
            let norm = layer.attention_norm.read(bytes);
            network.rms_norm(&own.states[0], norm, &mut input);
            self.through_norm(
                &own.states[0],
                norm,
                through(&layer.query_key_value, &input, &gradient),
                &mut state,
            );
        }
        loss
    }

    /// The loss, and its gradient for the state that the last layer leaves.
    fn loss(&self, Pass { activations, targets, .. }: &Pass<'_>) -> (f32, Vec<Block>) {
        let Network { config, weights, bytes, .. } = self.network;
        let width = config.hidden_size / BLOCK_LEN;
        let of_row = |(row, &target): (usize, &u32)| {
            let mut shares = self.network.logits(activations, row);
            let total = log_sum_exp(&shares);
            let loss = total - shares[target as usize];
            vectorised!(shares.iter_mut().for_each(|logit| *logit = exp(*logit - total)));
            shares[target as usize] -= 1.0;
            let mut gradient = vec![[0.0; BLOCK_LEN]; width];
            for (token, share) in shares.iter().enumerate().filter(|(_, share)| share.abs() > MIN_PROBABILITY)
            {
                for (sum, block) in gradient.iter_mut().zip(&weights.output.row(bytes, token)) {
                    add_scaled(sum, block, share / config.logits_scaling);
                }
            }
            let state = &activations.last_state[row * width..][..width];
            math::rms_norm_backward(
                state,
                weights.final_norm.read(bytes),
                config.norm_epsilon,
                &mut gradient,
            );
            (loss, gradient)
        };
        let rows: Vec<(f32, Vec<Block>)> = targets.par_iter().enumerate().map(of_row).collect();
        let mut state = vec![[0.0; BLOCK_LEN]; activations.ropes.len() * width];
        for (token, (_, gradient)) in activations.logit_indices.iter().zip(&rows) {
            state[token * width..][..width].copy_from_slice(gradient);
        }
        (rows.iter().map(|(loss, _)| loss).sum(), state)
    }

    /// The gradient for what a step added to the state.
    fn through_add(&self, state: &[Block], output: &Product, norm: Option<&[Block]>) -> Vec<Block> {
        let config = &self.network.config;
        let width = config.hidden_size / BLOCK_LEN;
        let mut gradient = state.to_vec();
        each_token(&mut gradient, width, |token, gradient| {
            vectorised!({
                gradient.as_flattened_mut().iter_mut().for_each(|x| *x *= config.residual_multiplier);
                if let Some(norm) = norm {
                    math::rms_norm_backward(
                        &output.row(token, 0..width),
                        norm,
                        config.norm_epsilon,
                        gradient,
                    );
                }
            });
        });
        gradient
    }

    fn through_activation(&self, gate_up: &Product, output_gradient: &[Block]) -> Vec<Block> {
        let config = &self.network.config;
        let inner = config.intermediate_size / BLOCK_LEN;
        let mut gradient = vec![[0.0; BLOCK_LEN]; 2 * output_gradient.len()];
        each_token(&mut gradient, 2 * inner, |token, gradient| {
            vectorised!(
                for (block, of_output) in output_gradient[token * inner..][..inner].iter().enumerate() {
                    let gate = gate_up.block(token, block);
                    let up = gate_up.block(token, inner + block);
                    [gradient[block], gradient[inner + block]] =
                        math::gated_backward(config.family.activation, gate, up, of_output);
                }
            );
        });
        gradient
    }

    /// Adds the gradient for a norm's input to that of the state.
    fn through_norm(&self, input: &[Block], norm: &[Block], mut gradient: Vec<Block>, state: &mut [Block]) {
        let width = norm.len();
        let tokens =
            gradient.par_chunks_mut(width).zip(state.par_chunks_mut(width)).zip(input.par_chunks(width));
        tokens.with_min_len(super::MIN_TOKENS_PER_TASK).for_each(|((gradient, state), input)| {
            vectorised!({
                math::rms_norm_backward(input, norm, self.network.config.norm_epsilon, gradient);
                state.iter_mut().zip(&*gradient).for_each(|(sum, block)| add_scaled(sum, block, 1.0));
            });
        });
    }
}
