//! Writes a checkpoint as transformers would.

use crate::checkpoint::Checkpoint;
use crate::engine::Engine;
use crate::files::read_json;
use crate::{LoadError, LocalModel, Shortcuts};
use llm_runtime::model::{Message, Output, Request};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;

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

/// What `fixtures/make_logits.py` wrote of one family.
#[derive(Deserialize)]
pub struct Fixture {
    /// As published models have it.
    pub config: Value,
    /// As transformers 5 saves it again.
    pub saved_config: Value,
    /// Of its tensors, or of those of an adapter for it.
    pub shapes: BTreeMap<String, Vec<usize>>,
    pub tokens: Vec<u32>,
    /// The first few after each token.
    pub logits: Vec<Vec<f32>>,
}

impl Fixture {
    pub fn read(family: &str) -> Self {
        read_json(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/{family}.json"))).unwrap()
    }
}

/// The same numbers as that script draws.
pub fn drawn(name: &str, shape: &[usize], has_norm_offset: bool) -> Vec<f32> {
    let number = |index: usize| {
        let seed = index as u64 + (u64::from(crc32fast::hash(name.as_bytes())) << 32);
        let state = (0..2).fold(seed, |state, _| (state ^ (state >> 31)).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let number = (state >> 40) as f32 / (1 << 24) as f32 - 0.5;
        match shape {
            [_, .., columns] => number * 2.5 / (*columns as f32).sqrt(),
            _ if name.ends_with("bias") => number * 2.0,
            _ if has_norm_offset => number,
            _ => number + 1.0,
        }
    };
    (0..shape.iter().product()).map(number).collect()
}

impl Tiny {
    /// In two shards, with an output layer of its own and Llama 3's rotations.
    pub fn llama() -> Self {
        Self::new("llama", 2)
    }

    pub fn granite() -> Self {
        Self::new("granite", 1)
    }

    pub fn new(family: &str, shards: usize) -> Self {
        let Fixture { config, shapes, .. } = Fixture::read(family);
        let tensors = shapes.into_iter().map(|(name, shape)| {
            let numbers = drawn(&name, &shape, family.starts_with("gemma"));
            (name, (shape, numbers))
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

/// The same request with a guide, as the client makes one.
pub fn guided(mut request: Request, schema: &Value, text: &str) -> Request {
    let ty = llm_runtime::DynamicType::from_json_schema(schema).unwrap();
    request.guide = Some(llm_runtime::model::guide::Guide::for_text(ty, text));
    request
}
