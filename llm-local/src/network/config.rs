//! The network's sizes and constants, from `config.json`.

use super::BLOCK_LEN;
use super::family::Family;
use super::rope::RopeSettings;
use crate::LoadError;
use crate::files::read_json;
use serde::Deserialize;
use serde_json::Value;
use std::path::Path;

/// Far above any real model, and low enough that no product of sizes overflows.
const MAX_SIZE: usize = 1 << 20;
const MAX_COUNT: usize = 1 << 10;

#[derive(Clone)]
pub struct Config {
    pub family: Family,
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
    /// Whether the embedding is the output layer too.
    pub has_tied_output: bool,
    pub end_tokens: Vec<u32>,
    /// That of the layers that see all earlier tokens, and that of any with a window.
    pub ropes: Vec<RopeSettings>,
    /// One for each layer.
    pub attention: Vec<Attention>,
    /// What the names of its tensors start with, in a checkpoint that also reads images.
    pub tensor_prefix: &'static str,
}

/// How one layer attends.
#[derive(Clone, Copy)]
pub struct Attention {
    /// Which of the config's ropes it applies to its queries and keys. SmolLM3 applies none in every fourth layer.
    pub rope: Option<usize>,
    /// How many of the latest tokens each one sees, itself included, if not all.
    pub window: Option<usize>,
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
    query_pre_attn_scalar: Option<f32>,
    residual_multiplier: Option<f32>,
    logits_scaling: Option<f32>,
    #[serde(default)]
    tie_word_embeddings: bool,
    /// Despite its name, 1 means that the layer uses RoPE.
    no_rope_layers: Option<Vec<u8>>,
    no_rope_layer_interval: Option<usize>,
    layer_types: Option<Vec<String>>,
    sliding_window: Option<usize>,
    sliding_window_pattern: Option<usize>,
}

impl File {
    /// Gives nothing for a layer that a list leaves out.
    fn attention(&self, family: &Family, layer: usize) -> Option<Attention> {
        let is_every =
            |interval: Option<usize>| interval.is_some_and(|each| (layer + 1).is_multiple_of(each));
        let rotates = match &self.no_rope_layers {
            Some(flags) => *flags.get(layer)? != 0,
            None => !is_every(self.no_rope_layer_interval),
        };
        let has_window = match &self.layer_types {
            _ if !family.has_windows => false,
            Some(types) => types.get(layer)? == "sliding_attention",
            None => !is_every(self.sliding_window_pattern),
        };
        Some(Attention {
            rope: rotates.then_some(has_window.into()),
            window: self.sliding_window.filter(|_| has_window),
        })
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, LoadError> {
        let whole: Value = read_json(path)?;
        // The larger Gemma models also read images, and keep what concerns text apart.
        let is_nested = whole["model_type"] == "gemma3" && whole["text_config"].is_object();
        let mut own = if is_nested { whole["text_config"].clone() } else { whole.clone() };
        if is_nested {
            own["model_type"] = "gemma3_text".into();
            own["quantization_config"] = whole["quantization_config"].clone();
        }
        let family = Family::of(&own)?;
        let json = family.with_defaults(&own);
        let file = File::deserialize(&json).map_err(|error| LoadError::damaged(path, error))?;
        let head_dim = file.head_dim.unwrap_or(file.hidden_size / file.num_attention_heads.max(1));
        let shared_size = file.shared_intermediate_size.filter(|_| family.has_fused_gate_up);
        let embedding_scale = if family.scales_embedding { (file.hidden_size as f32).sqrt() } else { 1.0 };
        let attention_scale = file.query_pre_attn_scalar.unwrap_or(head_dim as f32).sqrt().recip();
        let layers = 0..file.num_hidden_layers.min(MAX_COUNT);
        let config = Self {
            family,
            vocab_size: file.vocab_size,
            hidden_size: file.hidden_size,
            intermediate_size: shared_size.unwrap_or(file.intermediate_size),
            layers: file.num_hidden_layers,
            heads: file.num_attention_heads,
            kv_heads: file.num_key_value_heads.unwrap_or(file.num_attention_heads),
            head_dim,
            context: file.max_position_embeddings,
            norm_epsilon: file.rms_norm_eps,
            embedding_multiplier: file.embedding_multiplier.unwrap_or(embedding_scale),
            attention_multiplier: file.attention_multiplier.unwrap_or(attention_scale),
            residual_multiplier: file.residual_multiplier.unwrap_or(1.0),
            logits_scaling: file.logits_scaling.unwrap_or(1.0),
            has_tied_output: file.tie_word_embeddings,
            end_tokens: [end_tokens(&whole), if is_nested { end_tokens(&own) } else { Vec::new() }].concat(),
            ropes: ropes(&json, &family, path)?,
            attention: layers.map_while(|layer| file.attention(&family, layer)).collect(),
            tensor_prefix: if is_nested { "language_model." } else { "" },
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
            && self.attention.len() == self.layers
            && self.attention.iter().all(|layer| layer.window != Some(0));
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
}

/// Those that a `config.json` or a `generation_config.json` names.
pub fn end_tokens(json: &Value) -> Vec<u32> {
    let ends = &json["eos_token_id"];
    let ends = ends.as_array().map_or(std::slice::from_ref(ends), Vec::as_slice);
    ends.iter().filter_map(|end| u32::deserialize(end).ok()).collect()
}

fn ropes(json: &Value, family: &Family, path: &Path) -> Result<Vec<RopeSettings>, LoadError> {
    let read = |parameters: &Value, theta: &str| {
        let settings =
            RopeSettings::read(parameters, &json[theta]).map_err(|error| LoadError::damaged(path, error))?;
        settings.ok_or_else(|| {
            LoadError::unsupported(format!("its rope scaling is {}", RopeSettings::kind(parameters)))
        })
    };
    // Version 5 of transformers moved these under `rope_parameters`.
    let parameters = json.get("rope_parameters").unwrap_or(&json["rope_scaling"]);
    let mut ropes = vec![read(parameters.get("full_attention").unwrap_or(parameters), "rope_theta")?];
    if family.has_windows {
        ropes.push(read(&parameters["sliding_attention"], "rope_local_base_freq")?);
    }
    Ok(ropes)
}
