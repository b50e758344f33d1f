//! Where each of a checkpoint's tensors goes among the bytes of the converted weights.

use super::config::Config;
use super::matrix::{Kernel, Matrix};
use super::{BLOCK_LEN, Block};
use std::ops::Range;

pub struct Weights {
    pub(super) embedding: Matrix,
    pub(super) layers: Vec<Layer>,
    pub(super) final_norm: NormWeights,
    pub(super) output: Matrix,
    /// In the order of their bytes.
    pub parts: Vec<TensorSlot>,
}

pub struct Layer {
    pub attention_norm: NormWeights,
    pub query_key_value: Matrix,
    pub attention_output: Matrix,
    pub feed_forward_norm: NormWeights,
    pub gate_up: Matrix,
    pub down: Matrix,
}

/// The weights of an RMSNorm, which keep 32 bits.
pub struct NormWeights(Range<usize>);

impl NormWeights {
    pub fn read<'a>(&self, weights: &'a [u8]) -> &'a [Block] {
        bytemuck::cast_slice(&weights[self.0.clone()])
    }
}

/// One tensor of the checkpoint.
pub struct TensorSlot {
    pub name: String,
    /// `[rows, columns]` for a matrix, and `[columns]` for the weights of a norm.
    pub shape: Vec<usize>,
    pub bytes: Range<usize>,
}

impl Weights {
    pub fn new(config: &Config, kernel: Kernel) -> Self {
        let mut layout = Layout { kernel, parts: Vec::new() };
        let Config { hidden_size, intermediate_size, vocab_size, .. } = *config;
        let embedding = layout.matrix("model", &[("embed_tokens", vocab_size)], hidden_size);
        let layers = (0..config.layers).map(|index| {
            let layer = format!("model.layers.{index}");
            let queries = config.heads * config.head_dim;
            let keys = config.kv_heads * config.head_dim;
            let projections =
                [("self_attn.q_proj", queries), ("self_attn.k_proj", keys), ("self_attn.v_proj", keys)];
            let (gate_up, down): (&[_], _) = if config.has_fused_gate_up {
                (&[("shared_mlp.input_linear", 2 * intermediate_size)], "shared_mlp.output_linear")
            } else {
                (&[("mlp.gate_proj", intermediate_size), ("mlp.up_proj", intermediate_size)], "mlp.down_proj")
            };
            Layer {
                attention_norm: layout.norm_weights(format!("{layer}.input_layernorm"), hidden_size),
                query_key_value: layout.matrix(&layer, &projections, hidden_size),
                attention_output: layout.matrix(&layer, &[("self_attn.o_proj", hidden_size)], queries),
                feed_forward_norm: layout
                    .norm_weights(format!("{layer}.post_attention_layernorm"), hidden_size),
                gate_up: layout.matrix(&layer, gate_up, hidden_size),
                down: layout.matrix(&layer, &[(down, hidden_size)], intermediate_size),
            }
        });
        let layers = layers.collect();
        let final_norm = layout.norm_weights("model.norm".into(), hidden_size);
        let output = if config.has_tied_output {
            embedding.clone()
        } else {
            layout.matrix("", &[("lm_head", vocab_size)], hidden_size)
        };
        Self { embedding, layers, final_norm, output, parts: layout.parts }
    }

    pub fn size(&self) -> usize {
        self.parts.last().map_or(0, |part| part.bytes.end)
    }
}

/// Gives each tensor the bytes after the one before.
struct Layout {
    kernel: Kernel,
    parts: Vec<TensorSlot>,
}

impl Layout {
    fn end(&self) -> usize {
        self.parts.last().map_or(0, |part| part.bytes.end)
    }

    fn add(&mut self, name: &str, shape: Vec<usize>, size: usize) -> Range<usize> {
        let bytes = self.end()..self.end() + size;
        self.parts.push(TensorSlot { name: format!("{name}.weight"), shape, bytes: bytes.clone() });
        bytes
    }

    fn norm_weights(&mut self, name: String, width: usize) -> NormWeights {
        NormWeights(self.add(&name, vec![width], width * size_of::<f32>()))
    }

    /// Stacks tensors that multiply the same input, each given by its name and its number of rows.
    fn matrix(&mut self, module: &str, tensors: &[(&str, usize)], columns: usize) -> Matrix {
        let mut matrix =
            Matrix { kernel: self.kernel, bytes: self.end()..self.end(), width: columns / BLOCK_LEN };
        for &(name, rows) in tensors {
            let size = rows.div_ceil(BLOCK_LEN) * matrix.panel_bytes();
            let name = format!("{module}.{name}");
            matrix.bytes.end = self.add(name.trim_start_matches('.'), vec![rows, columns], size).end;
        }
        matrix
    }
}
