//! Writes a checkpoint as transformers would.

use crate::checkpoint::Checkpoint;
use crate::engine::Engine;
use crate::{LoadError, LocalModel, Shortcuts};
use llm_runtime::model::{Message, Output, Request};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;
use tempfile::TempDir;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;

pub const WIDTH: usize = 64;
pub const INNER: usize = 96;
pub const HEADS: usize = 6;
pub const KEY_HEADS: usize = 2;
pub const HEAD: usize = 64;
pub const LAYERS: usize = 2;
/// Neither a multiple of 32 nor all spelled by the tokenizer, as in some real models.
pub const VOCABULARY: usize = 277;

const SPLIT_MLP: [(&str, usize, usize); 3] =
    [("mlp.gate_proj", INNER, WIDTH), ("mlp.up_proj", INNER, WIDTH), ("mlp.down_proj", WIDTH, INNER)];

const TEMPLATE: &str = r#"{% if tools %}
<|im_start|>tools {{ tools | tojson }}<|im_end|>
{%- endif %}
{% for message in messages %}
<|im_start|>{{ message.role }}
{{ message.content.strip() }}
{%- for call in message.tool_calls %}{{ "" if loop.first else "\n" }}<tool_call>{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}</tool_call>{% endfor %}<|im_end|>
{%- endfor %}
{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}"#;

pub struct Tiny {
    pub folder: TempDir,
    pub store: TempDir,
    pub config: Value,
    pub tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
}

impl Tiny {
    /// In two shards, with an output layer of its own and Llama 3's rotations.
    pub fn llama() -> Self {
        let rope = json!({"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 64});
        Self::new(
            json!({"model_type": "llama", "rope_scaling": rope, "tie_word_embeddings": false}),
            &SPLIT_MLP,
            2,
        )
    }

    pub fn granite() -> Self {
        let config = json!({
            "model_type": "granitemoehybrid", "layer_types": vec!["attention"; LAYERS], "position_embedding_type": "rope", "tie_word_embeddings": true,
            "embedding_multiplier": 3.0, "attention_multiplier": 0.2, "residual_multiplier": 0.7, "logits_scaling": 2.0,
        });
        Self::new(
            config,
            &[("shared_mlp.input_linear", 2 * INNER, WIDTH), ("shared_mlp.output_linear", WIDTH, INNER)],
            1,
        )
    }

    /// Its second layer does not rotate, and its config leaves out that the output is tied.
    pub fn smollm3() -> Self {
        Self::new(json!({"model_type": "smollm3", "no_rope_layers": [1, 0]}), &SPLIT_MLP, 1)
    }

    fn new(mut config: Value, mlp: &[(&str, usize, usize)], shards: usize) -> Self {
        let sizes = json!({
            "vocab_size": VOCABULARY, "hidden_size": WIDTH, "intermediate_size": INNER, "num_hidden_layers": LAYERS, "num_attention_heads": HEADS,
            "num_key_value_heads": KEY_HEADS, "head_dim": HEAD, "max_position_embeddings": 9000, "rms_norm_eps": 1e-5, "rope_theta": 500.0,
        });
        config.as_object_mut().unwrap().extend(sizes.as_object().unwrap().clone());
        let mut shapes = vec![
            ("model.embed_tokens".to_owned(), vec![VOCABULARY, WIDTH]),
            ("model.norm".into(), vec![WIDTH]),
        ];
        if config["tie_word_embeddings"] == false {
            shapes.push(("lm_head".into(), vec![VOCABULARY, WIDTH]));
        }
        let queries = HEADS * HEAD;
        let keys = KEY_HEADS * HEAD;
        let attention = [
            ("self_attn.q_proj", queries, WIDTH),
            ("self_attn.k_proj", keys, WIDTH),
            ("self_attn.v_proj", keys, WIDTH),
            ("self_attn.o_proj", WIDTH, queries),
        ];
        for layer in 0..LAYERS {
            shapes.extend(attention.iter().chain(mlp).map(|(name, rows, columns)| {
                (format!("model.layers.{layer}.{name}"), vec![*rows, *columns])
            }));
            shapes.extend(
                ["input", "post_attention"]
                    .map(|name| (format!("model.layers.{layer}.{name}_layernorm"), vec![WIDTH])),
            );
        }
        let mut random = fastrand::Rng::with_seed(7);
        let tensors = shapes.into_iter().map(|(name, shape)| {
            let number = |_| {
                if let [_, columns] = shape[..] {
                    (random.f32() - 0.5) * 2.5 / (columns as f32).sqrt()
                } else {
                    0.5 + random.f32()
                }
            };
            let numbers = (0..shape.iter().product()).map(number).collect();
            (format!("{name}.weight"), (shape, numbers))
        });
        let tiny = Self {
            folder: TempDir::new().unwrap(),
            store: TempDir::new().unwrap(),
            config,
            tensors: tensors.collect(),
        };
        tiny.write("config.json", tiny.config.to_string());
        tiny.write("tokenizer.json", tokenizer().to_string());
        tiny.write(
            "tokenizer_config.json",
            json!({"eos_token": {"content": "<|im_end|>"}, "chat_template": TEMPLATE}).to_string(),
        );
        tiny.write_weights(shards);
        tiny
    }

    pub fn write_weights(&self, shards: usize) {
        let file = |index: usize| {
            if shards == 1 {
                "model.safetensors".into()
            } else {
                format!("model-{}.safetensors", index % shards)
            }
        };
        for shard in 0..shards {
            let tensors = self.tensors.iter().skip(shard).step_by(shards);
            let views = tensors.map(|(name, (shape, numbers))| {
                (name, TensorView::new(Dtype::F32, shape.clone(), bytemuck::cast_slice(numbers)).unwrap())
            });
            self.write(&file(shard), safetensors::serialize(views, None).unwrap());
        }
        if shards > 1 {
            let map: BTreeMap<_, _> =
                self.tensors.keys().enumerate().map(|(index, name)| (name, file(index))).collect();
            self.write("model.safetensors.index.json", json!({"weight_map": map}).to_string());
        }
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(file), contents).unwrap();
    }

    pub fn engine_with(&self, shortcuts: Shortcuts) -> Result<Engine, LoadError> {
        let checkpoint = Checkpoint::folder(self.folder.path().into());
        Ok(LocalModel::builder().shortcuts(shortcuts).engine(&checkpoint, self.store.path())?.0)
    }

    pub fn engine(&self) -> Result<Engine, LoadError> {
        self.engine_with(Shortcuts::default())
    }

    pub fn model(&self) -> LocalModel {
        LocalModel::builder()
            .start(&Checkpoint::folder(self.folder.path().into()), self.store.path())
            .unwrap()
    }
}

/// A token for each byte, and a few more that JSON uses.
fn tokenizer() -> Value {
    let merges = [
        ["\"", ":"],
        ["\"", ","],
        ["Ġ", "\""],
        ["{", "\""],
        ["Ġ", "n"],
        ["Ġn", "u"],
        ["l", "l"],
        ["Ġnu", "ll"],
    ];
    let mut words: Vec<_> = ByteLevel::alphabet().into_iter().map(String::from).collect();
    words.sort();
    words.extend(merges.map(|pair| pair.concat()));
    let added =
        [("<|im_start|>", true), ("<|im_end|>", true), ("<tool_call>", false), ("</tool_call>", false)]
            .into_iter()
            .zip(words.len()..);
    let added = added.map(|((content, special), id)| {
        json!({"id": id, "content": content, "special": special, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false})
    });
    let bytes = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false});
    let vocab: BTreeMap<_, _> = words.into_iter().zip(0..).collect();
    json!({"added_tokens": added.collect::<Vec<_>>(), "pre_tokenizer": bytes, "decoder": bytes, "model": {"type": "BPE", "vocab": vocab, "merges": merges}})
}

pub fn request(system: &str, text: &str, schema: Option<Value>) -> Request {
    let mut request = Request::default();
    request.system = system.into();
    request.messages = vec![Message::user(text)];
    request.logprobs = true;
    request.max_tokens = Some(150);
    if let Some(schema) = schema {
        request.output = Output::Schema {
            name: "answer".into(),
            schema: serde_json::from_value(schema).unwrap(),
            strict: false,
        };
    }
    request
}
