//! The architectures that run here, as their differences from Llama.

use crate::LoadError;
use serde_json::{Value, json};

/// One `model_type`.
#[derive(Clone, Copy)]
pub struct Family {
    model_type: &'static str,
    /// What transformers assumes where the config is silent.
    defaults: fn() -> Value,
    /// Whether the gate and up weights are one tensor.
    pub has_fused_gate_up: bool,
    /// Whether queries, keys and values have biases.
    pub has_biases: bool,
    /// Whether each head of the queries and keys has an RMSNorm.
    pub has_head_norms: bool,
    /// Whether the output of attention and of the feed-forward layer has an RMSNorm too.
    pub has_output_norms: bool,
    /// Whether the embedding is multiplied by the root of its width.
    pub scales_embedding: bool,
    /// Whether some layers see only the latest tokens.
    pub has_windows: bool,
    /// What is added to the weights of each norm.
    pub norm_offset: f32,
    pub activation: Activation,
}

#[derive(Clone, Copy)]
pub enum Activation {
    Silu,
    /// In its form with tanh.
    Gelu,
}

const LLAMA: Family = Family {
    model_type: "llama",
    defaults: || json!({}),
    has_fused_gate_up: false,
    has_biases: false,
    has_head_norms: false,
    has_output_norms: false,
    scales_embedding: false,
    has_windows: false,
    norm_offset: 0.0,
    activation: Activation::Silu,
};

const GRANITE: Family =
    Family { model_type: "granite", defaults: || json!({"attention_multiplier": 1.0}), ..LLAMA };

const FAMILIES: [Family; 7] = [
    LLAMA,
    GRANITE,
    Family { model_type: "granitemoehybrid", has_fused_gate_up: true, ..GRANITE },
    Family {
        model_type: "smollm3",
        defaults: || json!({"tie_word_embeddings": true, "rope_theta": 2e6, "no_rope_layer_interval": 4}),
        ..LLAMA
    },
    Family { model_type: "qwen2", has_biases: true, ..LLAMA },
    Family { model_type: "qwen3", defaults: || json!({"head_dim": 128}), has_head_norms: true, ..LLAMA },
    Family {
        model_type: "gemma3_text",
        defaults: || {
            json!({
                "vocab_size": 262_208, "hidden_size": 2_304, "intermediate_size": 9_216, "num_hidden_layers": 26,
                "num_attention_heads": 8, "num_key_value_heads": 4, "head_dim": 256, "query_pre_attn_scalar": 256,
                "max_position_embeddings": 131_072, "rms_norm_eps": 1e-6, "tie_word_embeddings": true,
                "rope_theta": 1e6, "rope_local_base_freq": 1e4, "sliding_window": 4_096, "sliding_window_pattern": 6,
            })
        },
        has_head_norms: true,
        has_output_norms: true,
        scales_embedding: true,
        has_windows: true,
        norm_offset: 1.0,
        activation: Activation::Gelu,
        ..LLAMA
    },
];

impl Family {
    /// Refuses other architectures. They would load, perhaps, and then write nonsense.
    pub fn of(json: &Value) -> Result<Self, LoadError> {
        let refusal = |reason: String| {
            let known = "dense Llama, Granite, SmolLM3, Qwen2, Qwen3 and Gemma 3 checkpoints run here";
            LoadError::unsupported(format!("{reason}; {known}"))
        };
        let family = FAMILIES.into_iter().find(|family| json["model_type"] == family.model_type);
        let family = family.ok_or_else(|| refusal(format!("its model_type is {}", json["model_type"])))?;
        family.lacking_feature(json).map_or(Ok(family), |reason| Err(refusal(reason)))
    }

    /// A config with all that it leaves out.
    pub fn with_defaults(&self, json: &Value) -> Value {
        let mut all = (self.defaults)();
        for (key, value) in json.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            all[key] = value.clone();
        }
        all
    }

    fn lacking_feature(&self, json: &Value) -> Option<String> {
        let differs = |key: &str, usual: Value| !json[key].is_null() && json[key] != usual;
        let is_hybrid = self.model_type == "granitemoehybrid";
        // transformers 5 gives it the second name when it saves a model again.
        let is_attention = |layer: &Value| layer == "attention" || layer == "full_attention";
        let (activation_key, activation) = match self.activation {
            Activation::Silu => ("hidden_act", "silu"),
            Activation::Gelu => ("hidden_activation", "gelu_pytorch_tanh"),
        };
        Some(if differs("num_local_experts", 0.into()) {
            "it is a mixture of experts".into()
        } else if is_hybrid
            && json["layer_types"].as_array().is_none_or(|layers| !layers.iter().all(is_attention))
        {
            "it has Mamba layers".into()
        } else if is_hybrid && json["position_embedding_type"] != "rope" {
            "it has no rotary embedding".into()
        } else if differs("use_sliding_window", false.into()) {
            "its attention has a sliding window".into()
        } else if differs("use_bidirectional_attention", false.into()) {
            "its attention is bidirectional".into()
        } else if !json["final_logit_softcapping"].is_null() || !json["attn_logit_softcapping"].is_null() {
            "it caps its logits".into()
        } else if (differs("attention_bias", false.into()) && !self.has_biases)
            || differs("mlp_bias", false.into())
        {
            "its layers have biases".into()
        } else if differs(activation_key, activation.into()) {
            format!("its activation is {}", json[activation_key])
        } else if !json["quantization_config"].is_null() {
            "its weights are already quantised".into()
        } else {
            return None;
        })
    }
}
