//! Where each of a checkpoint's tensors goes among the bytes of the converted weights.

use super::matrix::{Kernel, Matrix};
use super::{RUN, Run};
use crate::checkpoint::Config;
use std::ops::Range;

pub struct Weights {
    pub(super) embedding: Matrix,
    pub(super) layers: Vec<Layer>,
    pub(super) final_norm: Gains,
    pub(super) output: Matrix,
    /// In the order of their bytes.
    pub parts: Vec<Part>,
}

pub struct Layer {
    pub attention_norm: Gains,
    pub query_key_value: Matrix,
    pub attention_output: Matrix,
    pub feed_forward_norm: Gains,
    pub gate_up: Matrix,
    pub down: Matrix,
}

/// The weights of a norm, which keep 32 bits.
pub struct Gains(Range<usize>);

impl Gains {
    pub fn read<'a>(&self, weights: &'a [u8]) -> &'a [Run] {
        bytemuck::cast_slice(&weights[self.0.clone()])
    }
}

/// One tensor of the checkpoint.
pub struct Part {
    pub name: String,
    /// `[rows, columns]` for a matrix, and `[columns]` for gains.
    pub shape: Vec<usize>,
    pub bytes: Range<usize>,
}

impl Weights {
    pub fn new(config: &Config, kernel: Kernel) -> Self {
        let mut plan = Plan { kernel, parts: Vec::new() };
        let Config { width, inner_width, vocabulary, .. } = *config;
        let embedding = plan.matrix("model", &[("embed_tokens", vocabulary)], width);
        let layers = (0..config.layers).map(|index| {
            let layer = format!("model.layers.{index}");
            let queries = config.heads * config.head_width;
            let keys = config.key_heads * config.head_width;
            let projections =
                [("self_attn.q_proj", queries), ("self_attn.k_proj", keys), ("self_attn.v_proj", keys)];
            let (gate_up, down): (&[_], _) = if config.has_joined_gate {
                (&[("shared_mlp.input_linear", 2 * inner_width)], "shared_mlp.output_linear")
            } else {
                (&[("mlp.gate_proj", inner_width), ("mlp.up_proj", inner_width)], "mlp.down_proj")
            };
            Layer {
                attention_norm: plan.gains(format!("{layer}.input_layernorm"), width),
                query_key_value: plan.matrix(&layer, &projections, width),
                attention_output: plan.matrix(&layer, &[("self_attn.o_proj", width)], queries),
                feed_forward_norm: plan.gains(format!("{layer}.post_attention_layernorm"), width),
                gate_up: plan.matrix(&layer, gate_up, width),
                down: plan.matrix(&layer, &[(down, width)], inner_width),
            }
        });
        let layers = layers.collect();
        let final_norm = plan.gains("model.norm".into(), width);
        let output = if config.has_tied_output {
            embedding.clone()
        } else {
            plan.matrix("", &[("lm_head", vocabulary)], width)
        };
        Self { embedding, layers, final_norm, output, parts: plan.parts }
    }

    pub fn size(&self) -> usize {
        self.parts.last().map_or(0, |part| part.bytes.end)
    }
}

struct Plan {
    kernel: Kernel,
    parts: Vec<Part>,
}

impl Plan {
    fn end(&self) -> usize {
        self.parts.last().map_or(0, |part| part.bytes.end)
    }

    fn add(&mut self, name: &str, shape: Vec<usize>, size: usize) -> Range<usize> {
        let bytes = self.end()..self.end() + size;
        self.parts.push(Part { name: format!("{name}.weight"), shape, bytes: bytes.clone() });
        bytes
    }

    fn gains(&mut self, name: String, width: usize) -> Gains {
        Gains(self.add(&name, vec![width], width * size_of::<f32>()))
    }

    /// Stacks tensors that multiply the same input, each given by its name and its number of rows.
    fn matrix(&mut self, module: &str, tensors: &[(&str, usize)], columns: usize) -> Matrix {
        let mut matrix = Matrix { kernel: self.kernel, bytes: self.end()..self.end(), width: columns / RUN };
        for &(name, rows) in tensors {
            let size = rows.div_ceil(RUN) * matrix.panel_bytes();
            matrix.bytes.end =
                self.add(format!("{module}.{name}").trim_start_matches('.'), vec![rows, columns], size).end;
        }
        matrix
    }
}
