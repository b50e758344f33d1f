//! Where each of a checkpoint's tensors goes among the bytes of the converted weights.

use super::config::Config;
use super::matrix::{Kernel, Matrix};
use super::{BLOCK_LEN, Block};
use std::ops::Range;

pub struct Weights {
    pub(super) embedding: Matrix,
    pub(super) layers: Vec<Layer>,
    pub(super) final_norm: Vector,
    pub(super) output: Matrix,
    /// In the order of their bytes.
    pub parts: Vec<TensorSlot>,
    /// The tensors that an adapter adds to, in the order of its parameters.
    pub modules: Vec<Module>,
}

pub struct Layer {
    pub attention_norm: Vector,
    pub query_key_value: Linear,
    /// For the queries, keys and values in turn.
    pub biases: Option<Vector>,
    /// For each head of the queries, and of the keys.
    pub head_norms: Option<[Vector; 2]>,
    pub attention_output: Linear,
    pub feed_forward_norm: Vector,
    pub gate_up: Linear,
    pub down: Linear,
    /// For the output of attention, and of the feed-forward layer.
    pub output_norms: Option<[Vector; 2]>,
}

impl Layer {
    pub fn linears(&self) -> [&Linear; 4] {
        [&self.query_key_value, &self.attention_output, &self.gate_up, &self.down]
    }

    /// Step 0 is attention, and step 1 the feed-forward layer.
    pub fn output_norm<'a>(&self, step: usize, weights: &'a [u8]) -> Option<&'a [Block]> {
        self.output_norms.as_ref().map(|norms| norms[step].read(weights))
    }
}

/// The matrix of one step of a layer.
pub struct Linear {
    pub matrix: Matrix,
    /// The tensors that are stacked in it.
    pub modules: Vec<Module>,
}

/// One tensor of a [`Linear`], and where an adapter has its two matrices for it. All ranges count blocks.
#[derive(Clone)]
pub struct Module {
    /// As the checkpoint names it, without `.weight`.
    pub name: String,
    /// Its part of the product.
    pub outputs: Range<usize>,
    pub lora_a: Range<usize>,
    pub lora_b: Range<usize>,
}

/// The weights of an RMSNorm, or biases. They keep 32 bits.
pub struct Vector(Range<usize>);

impl Vector {
    pub fn read<'a>(&self, weights: &'a [u8]) -> &'a [Block] {
        bytemuck::cast_slice(&weights[self.0.clone()])
    }
}

/// One tensor of the checkpoint.
pub struct TensorSlot {
    pub name: String,
    /// `[rows, columns]` for a matrix, and `[columns]` for a vector.
    pub shape: Vec<usize>,
    pub bytes: Range<usize>,
    /// What is added to each number of a vector.
    pub offset: f32,
}

impl Weights {
    pub fn new(config: &Config, kernel: Kernel) -> Self {
        let mut layout = Layout { config, kernel, parts: Vec::new(), modules: Vec::new() };
        let Config { hidden_size, intermediate_size, vocab_size, family, .. } = *config;
        let embedding = layout.matrix("model", &[("embed_tokens", vocab_size)], hidden_size);
        let layers = (0..config.layers).map(|index| {
            let layer = format!("model.layers.{index}");
            let queries = config.heads * config.head_dim;
            let keys = config.kv_heads * config.head_dim;
            let projections =
                [("self_attn.q_proj", queries), ("self_attn.k_proj", keys), ("self_attn.v_proj", keys)];
            let (gate_up, down): (&[_], _) = if family.has_fused_gate_up {
                (&[("shared_mlp.input_linear", 2 * intermediate_size)], "shared_mlp.output_linear")
            } else {
                (&[("mlp.gate_proj", intermediate_size), ("mlp.up_proj", intermediate_size)], "mlp.down_proj")
            };
            // Where outputs have norms, this name is that of the first of them.
            let second_norm = if family.has_output_norms { "pre_feedforward" } else { "post_attention" };
            let head_norm = |name| format!("{layer}.self_attn.{name}_norm");
            let layer_norm = |name| format!("{layer}.{name}_layernorm");
            Layer {
                attention_norm: layout.norm(layer_norm("input"), hidden_size),
                query_key_value: layout.linear(&layer, &projections, hidden_size),
                biases: family.has_biases.then(|| layout.biases(&layer, &projections)),
                head_norms: family
                    .has_head_norms
                    .then(|| ["q", "k"].map(|name| layout.norm(head_norm(name), config.head_dim))),
                attention_output: layout.linear(&layer, &[("self_attn.o_proj", hidden_size)], queries),
                feed_forward_norm: layout.norm(layer_norm(second_norm), hidden_size),
                gate_up: layout.linear(&layer, gate_up, hidden_size),
                down: layout.linear(&layer, &[(down, hidden_size)], intermediate_size),
                output_norms: family.has_output_norms.then(|| {
                    ["post_attention", "post_feedforward"]
                        .map(|name| layout.norm(layer_norm(name), hidden_size))
                }),
            }
        });
        let layers = layers.collect();
        let final_norm = layout.norm("model.norm".into(), hidden_size);
        let output = if config.has_tied_output {
            embedding.clone()
        } else {
            layout.matrix("", &[("lm_head", vocab_size)], hidden_size)
        };
        Self { embedding, layers, final_norm, output, parts: layout.parts, modules: layout.modules }
    }

    pub fn size(&self) -> usize {
        self.parts.last().map_or(0, |part| part.bytes.end)
    }
}

/// Gives each tensor the bytes after the one before.
struct Layout<'c> {
    config: &'c Config,
    kernel: Kernel,
    parts: Vec<TensorSlot>,
    modules: Vec<Module>,
}

impl Layout<'_> {
    fn end(&self) -> usize {
        self.parts.last().map_or(0, |part| part.bytes.end)
    }

    fn add(&mut self, name: &str, shape: Vec<usize>, size: usize, offset: f32) -> Range<usize> {
        let bytes = self.end()..self.end() + size;
        let name = format!("{}{name}", self.config.tensor_prefix);
        self.parts.push(TensorSlot { name, shape, bytes: bytes.clone(), offset });
        bytes
    }

    fn norm(&mut self, name: String, width: usize) -> Vector {
        let offset = self.config.family.norm_offset;
        Vector(self.add(&format!("{name}.weight"), vec![width], width * size_of::<f32>(), offset))
    }

    fn biases(&mut self, module: &str, tensors: &[(&str, usize)]) -> Vector {
        let start = self.end();
        for &(name, rows) in tensors {
            self.add(&format!("{module}.{name}.bias"), vec![rows], rows * size_of::<f32>(), 0.0);
        }
        Vector(start..self.end())
    }

    fn linear(&mut self, layer: &str, tensors: &[(&str, usize)], columns: usize) -> Linear {
        let matrix = self.matrix(layer, tensors, columns);
        let first = self.modules.len();
        let mut outputs = 0..0;
        for &(name, rows) in tensors {
            outputs = outputs.end..outputs.end + rows / BLOCK_LEN;
            let start = self.modules.last().map_or(0, |module| module.lora_b.end);
            let middle = start + matrix.width;
            self.modules.push(Module {
                name: format!("{}{layer}.{name}", self.config.tensor_prefix),
                outputs: outputs.clone(),
                lora_a: start..middle,
                lora_b: middle..middle + outputs.len(),
            });
        }
        Linear { matrix, modules: self.modules[first..].into() }
    }

    /// Stacks tensors that multiply the same input, each given by its name and its number of rows.
    fn matrix(&mut self, module: &str, tensors: &[(&str, usize)], columns: usize) -> Matrix {
        let mut matrix =
            Matrix { kernel: self.kernel, bytes: self.end()..self.end(), width: columns / BLOCK_LEN };
        for &(name, rows) in tensors {
            let size = rows.div_ceil(BLOCK_LEN) * matrix.panel_bytes();
            let name = format!("{module}.{name}.weight");
            matrix.bytes.end = self.add(name.trim_start_matches('.'), vec![rows, columns], size, 0.0).end;
        }
        matrix
    }
}
