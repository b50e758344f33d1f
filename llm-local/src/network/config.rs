//! The network's sizes and constants, from `config.json`.

use super::BLOCK_LEN;
use crate::LoadError;
use crate::files::read_json;
use serde::Deserialize;
use serde_json::Value;
use std::f32::consts::TAU;
use std::path::Path;

/// Far above any real model, and low enough that no product of sizes overflows.
const MAX_SIZE: usize = 1 << 20;
const MAX_COUNT: usize = 1 << 10;

#[derive(Clone)]
pub struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub layers: usize,
    pub heads: usize,
    pub kv_heads: usize,
    pub head_dim: usize,
    pub context: usize,
    pub norm_epsilon: f32,
    pub embedding_multiplier: f32,
    pub attention_multiplier: f32,
    pub residual_multiplier: f32,
    pub logits_scaling: f32,
    /// Whether the gate and up weights are one tensor.
    pub has_fused_gate_up: bool,
    /// Whether the embedding is the output layer too.
    pub has_tied_output: bool,
    pub end_tokens: Vec<u32>,
    /// For each layer, whether it applies RoPE to its queries and keys. SmolLM3 does not in every fourth.
    pub uses_rope: Vec<bool>,
    rope_theta: f32,
    rope_scaling: Scaling,
}

#[derive(Deserialize)]
struct File {
    vocab_size: usize,
    hidden_size: usize,
    intermediate_size: usize,
    shared_intermediate_size: Option<usize>,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    max_position_embeddings: usize,
    rms_norm_eps: f32,
    embedding_multiplier: Option<f32>,
    attention_multiplier: Option<f32>,
    residual_multiplier: Option<f32>,
    logits_scaling: Option<f32>,
    tie_word_embeddings: Option<bool>,
    /// Despite its name, 1 means that the layer uses RoPE.
    no_rope_layers: Option<Vec<u8>>,
    no_rope_layer_interval: Option<usize>,
}

/// One `model_type`, with what transformers assumes where its config is silent.
struct Family {
    model_type: &'static str,
    /// Whether attention scores are divided by the root of a head's width.
    scales_attention: bool,
    has_fused_gate_up: bool,
    has_tied_output: bool,
    rope_theta: f64,
    /// Each layer whose number, from 1, is a multiple of this has no RoPE.
    no_rope_interval: Option<usize>,
}

const LLAMA: Family = Family {
    model_type: "llama",
    scales_attention: true,
    has_fused_gate_up: false,
    has_tied_output: false,
    rope_theta: 10_000.0,
    no_rope_interval: None,
};

const FAMILIES: [Family; 4] = [
    LLAMA,
    Family { model_type: "granite", scales_attention: false, ..LLAMA },
    Family { model_type: "granitemoehybrid", scales_attention: false, has_fused_gate_up: true, ..LLAMA },
    Family {
        model_type: "smollm3",
        has_tied_output: true,
        rope_theta: 2_000_000.0,
        no_rope_interval: Some(4),
        ..LLAMA
    },
];

/// How RoPE's frequencies are lowered for a context longer than the model first learned.
#[derive(Clone)]
enum Scaling {
    Linear(f32),
    Llama3(Llama3),
}

#[derive(Clone, Deserialize)]
struct Llama3 {
    factor: f32,
    low_freq_factor: f32,
    high_freq_factor: f32,
    original_max_position_embeddings: f32,
}

impl File {
    fn rope_layers(&self, family: &Family) -> Vec<bool> {
        let numbers = 1..=self.num_hidden_layers.min(MAX_COUNT);
        match (family.no_rope_interval, &self.no_rope_layers) {
            (None, _) => numbers.map(|_| true).collect(),
            (Some(_), Some(flags)) => flags.iter().map(|flag| *flag != 0).collect(),
            (Some(usual), None) => {
                let interval = self.no_rope_layer_interval.unwrap_or(usual);
                numbers.map(|number| !number.is_multiple_of(interval)).collect()
            }
        }
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, LoadError> {
        let json: Value = read_json(path)?;
        let family = family(&json)?;
        let damaged = |error| LoadError::damaged(path, error);
        let file = File::deserialize(&json).map_err(damaged)?;
        // Version 5 of transformers moved these under `rope_parameters`.
        let rope =
            json.get("rope_parameters").filter(|rope| !rope.is_null()).unwrap_or(&json["rope_scaling"]);
        let rope_scaling = match rope["rope_type"].as_str().or(rope["type"].as_str()) {
            None | Some("default") => Scaling::Linear(1.0),
            Some("linear") => Scaling::Linear(f32::deserialize(&rope["factor"]).map_err(damaged)?),
            Some("llama3") => Scaling::Llama3(Llama3::deserialize(rope).map_err(damaged)?),
            Some(other) => return Err(LoadError::unsupported(format!("its rope scaling is {other}"))),
        };
        let head_dim = file.head_dim.unwrap_or(file.hidden_size / file.num_attention_heads.max(1));
        let rope_theta = rope["rope_theta"].as_f64().or(json["rope_theta"].as_f64());
        let shared_size = file.shared_intermediate_size.filter(|_| family.has_fused_gate_up);
        let attention_scale = if family.scales_attention { (head_dim as f32).sqrt().recip() } else { 1.0 };
        let ends = &json["eos_token_id"];
        let ends = ends.as_array().map_or(std::slice::from_ref(ends), Vec::as_slice);
        let config = Self {
            vocab_size: file.vocab_size,
            hidden_size: file.hidden_size,
            intermediate_size: shared_size.unwrap_or(file.intermediate_size),
            layers: file.num_hidden_layers,
            heads: file.num_attention_heads,
            kv_heads: file.num_key_value_heads.unwrap_or(file.num_attention_heads),
            head_dim,
            context: file.max_position_embeddings,
            norm_epsilon: file.rms_norm_eps,
            embedding_multiplier: file.embedding_multiplier.unwrap_or(1.0),
            attention_multiplier: file.attention_multiplier.unwrap_or(attention_scale),
            residual_multiplier: file.residual_multiplier.unwrap_or(1.0),
            logits_scaling: file.logits_scaling.unwrap_or(1.0),
            has_fused_gate_up: family.has_fused_gate_up,
            has_tied_output: file.tie_word_embeddings.unwrap_or(family.has_tied_output),
            uses_rope: file.rope_layers(family),
            end_tokens: ends.iter().filter_map(|end| u32::deserialize(end).ok()).collect(),
            rope_theta: rope_theta.unwrap_or(family.rope_theta) as f32,
            rope_scaling,
        };
        config.check_sizes(path)?;
        Ok(config)
    }

    fn check_sizes(&self, path: &Path) -> Result<(), LoadError> {
        let widths = [self.hidden_size, self.intermediate_size, self.head_dim];
        let counts = [self.layers, self.heads, self.kv_heads, self.head_dim];
        let is_possible = widths.iter().chain([&self.vocab_size]).all(|size| (1..=MAX_SIZE).contains(size))
            && counts.iter().all(|count| (1..=MAX_COUNT).contains(count))
            && self.heads.is_multiple_of(self.kv_heads)
            && self.uses_rope.len() >= self.layers;
        if !is_possible {
            return Err(LoadError::damaged(path, "no network has these sizes"));
        }
        match widths.iter().find(|width| !width.is_multiple_of(BLOCK_LEN)) {
            Some(width) => Err(LoadError::unsupported(format!(
                "a layer or head is {width} wide, which is no multiple of {BLOCK_LEN}"
            ))),
            None => Ok(()),
        }
    }

    /// RoPE's inverse frequencies: the angle by which each pair of a head's numbers turns from one
    /// position to the next.
    pub fn frequencies(&self) -> Vec<f32> {
        let plain = (0..self.head_dim / 2)
            .map(|pair| self.rope_theta.powf((2 * pair) as f32 / self.head_dim as f32).recip());
        let scaled = plain.map(|frequency| match &self.rope_scaling {
            Scaling::Linear(factor) => frequency / factor,
            Scaling::Llama3(rope) => {
                let turns = rope.original_max_position_embeddings * frequency / TAU;
                let kept = ((turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor))
                    .clamp(0.0, 1.0);
                frequency * (kept + (1.0 - kept) / rope.factor)
            }
        });
        scaled.collect()
    }
}

/// Refuses other architectures. They would load, perhaps, and then write nonsense.
fn family(json: &Value) -> Result<&'static Family, LoadError> {
    let refusal = |reason: &str| {
        LoadError::unsupported(format!(
            "{reason}; plain Llama, dense Granite and SmolLM3 checkpoints run here"
        ))
    };
    let Some(family) = FAMILIES.iter().find(|family| json["model_type"] == family.model_type) else {
        return Err(refusal(&format!("its model_type is {}", json["model_type"])));
    };
    let differs = |key: &str, usual: Value| !json[key].is_null() && json[key] != usual;
    let is_hybrid = family.model_type == "granitemoehybrid";
    let layers = json["layer_types"].as_array();
    let reason = if differs("num_local_experts", 0.into()) {
        "it is a mixture of experts".into()
    } else if is_hybrid && layers.is_none_or(|layers| layers.iter().any(|layer| layer != "attention")) {
        "it has Mamba layers".into()
    } else if is_hybrid && json["position_embedding_type"] != "rope" {
        "it has no rotary embedding".into()
    } else if differs("use_sliding_window", false.into()) {
        "its attention has a sliding window".into()
    } else if differs("attention_bias", false.into()) || differs("mlp_bias", false.into()) {
        "its layers have biases".into()
    } else if differs("hidden_act", "silu".into()) {
        format!("its activation is {}", json["hidden_act"])
    } else if !json["quantization_config"].is_null() {
        "its weights are already quantised".into()
    } else {
        return Ok(family);
    };
    Err(refusal(&reason))
}
