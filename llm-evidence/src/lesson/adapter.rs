//! What training has changed in a model.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use std::sync::Arc;

/// A LoRA adapter, for the weights that it was trained on. Clones are cheap.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Adapter {
    base: String,
    sha256: String,
    #[serde(serialize_with = "encode", deserialize_with = "decode")]
    safetensors: Arc<[u8]>,
}

impl Adapter {
    /// For a model that trains one.
    pub fn new(base: String, sha256: String, safetensors: Vec<u8>) -> Self {
        Self { base, sha256, safetensors: safetensors.into() }
    }

    /// What tells those weights from others.
    pub fn base(&self) -> &str {
        &self.base
    }

    /// The hash of its tensors, in hexadecimal.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    /// Its tensors, as PEFT's `adapter_model.safetensors`.
    pub fn safetensors(&self) -> &[u8] {
        &self.safetensors
    }
}

impl std::fmt::Debug for Adapter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Adapter").field("sha256", &self.sha256).finish_non_exhaustive()
    }
}

fn encode<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

fn decode<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<[u8]>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(Into::into).map_err(Error::custom)
}
