//! A model's files: getting them, reading them, and keeping their 8-bit form.

mod convert;
mod hub;
mod pins;
mod store;

pub use hub::Hub;
pub use pins::DEFAULT;

use crate::files::{CONFIG, TEMPLATE, TOKENIZER, TOKENIZER_CONFIG, read_json, read_text, sha256};
use crate::network::{Config, Kernel, Network, Weights, end_tokens};
use crate::{LoadError, LoadErrorKind};
use pins::Pin;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const WEIGHTS: &str = "model.safetensors";
const GENERATION_CONFIG: &str = "generation_config.json";
const INDEX: &str = "model.safetensors.index.json";

/// A folder in the layout of transformers.
pub struct Checkpoint {
    pub folder: PathBuf,
    /// What its files must hold, if we know.
    pin: Option<&'static Pin>,
}

impl Checkpoint {
    pub fn folder(folder: PathBuf) -> Self {
        Self { folder, pin: None }
    }

    /// Those that transformers takes from `generation_config.json`. The config of a pinned model has them all.
    pub fn end_tokens(&self) -> Result<Vec<u32>, LoadError> {
        let path = self.folder.join(GENERATION_CONFIG);
        Ok(if self.pin.is_none() && path.exists() { end_tokens(&read_json(&path)?) } else { Vec::new() })
    }

    /// Changes when a file does. Weights are too large to read at each start, so their size and age stand for them.
    pub fn fingerprint(&self) -> Result<[u8; 32], LoadError> {
        let mut hash = Sha256::new();
        for name in [CONFIG, TOKENIZER, TOKENIZER_CONFIG, TEMPLATE] {
            if self.folder.join(name).exists() {
                self.verify(name)?;
                hash.update(read_text(&self.folder.join(name))?);
            }
        }
        match self.pin {
            Some(pin) => hash.update(pin.commit),
            None => {
                for shard in self.shards()? {
                    let path = self.folder.join(shard);
                    let file = path.metadata().map_err(|error| LoadError::file("read", &path, error))?;
                    let location = path.canonicalize().ok();
                    hash.update(format!("{location:?} {} {:?}", file.len(), file.modified().ok()));
                }
            }
        }
        Ok(hash.finalize().into())
    }

    /// Reads the 8-bit weights that are kept in `store`, or else makes them and keeps them there.
    pub fn network(
        &self,
        config: &Config,
        kernel: Kernel,
        fingerprint: &[u8; 32],
        store: &Path,
    ) -> Result<Network, LoadError> {
        let folder =
            self.folder.canonicalize().map_err(|error| LoadError::file("read", &self.folder, error))?;
        let origin = self.pin.map_or(folder.as_os_str().as_encoded_bytes(), |pin| pin.commit.as_bytes());
        let name = Sha256::digest(origin);
        let path = store.join(format!("{name:.16x}.{}", kernel.layout()));
        // A fine-tune may have an output layer of its own, whatever its config says. transformers then uses it.
        let untied = Config { has_tied_output: false, ..config.clone() };
        for config in [config, &untied] {
            let weights = Weights::new(config, kernel);
            if let Some(bytes) = store::read(&path, fingerprint, weights.size()) {
                return Ok(Network::new(config.clone(), weights, bytes));
            }
        }
        let names = self.shards()?;
        names.iter().try_for_each(|shard| self.verify(shard))?;
        let shards = convert::Shards::open(&self.folder, &names, config.tensor_prefix)?;
        let config = if config.has_tied_output && shards.have_own_output(config)? { &untied } else { config };
        let weights = Weights::new(config, kernel);
        let bytes = shards.convert(&weights, kernel)?;
        if let Err(error) = store::write(&path, fingerprint, &bytes) {
            tracing::warn!(path = %path.display(), %error, "cannot keep the converted weights, so each start converts them again");
        }
        Ok(Network::new(config.clone(), weights, bytes))
    }

    /// The names of the files that hold weights.
    fn shards(&self) -> Result<BTreeSet<String>, LoadError> {
        #[derive(Deserialize)]
        struct Index {
            weight_map: BTreeMap<String, String>,
        }
        let path = self.folder.join(INDEX);
        if self.folder.join(WEIGHTS).exists() {
            return Ok([WEIGHTS.into()].into());
        } else if !path.exists() {
            let message = format!("{} has neither {WEIGHTS} nor {INDEX}", self.folder.display());
            return Err(LoadError::new(LoadErrorKind::NotFound, message));
        }
        let shards: BTreeSet<_> = read_json::<Index>(&path)?.weight_map.into_values().collect();
        match shards.iter().find(|shard| !is_name(shard)) {
            Some(shard) => Err(LoadError::damaged(&path, format!("{shard:?} is not the name of a file"))),
            None => Ok(shards),
        }
    }

    /// Other programs write to the hub's cache too, so a file is checked when it is used.
    fn verify(&self, name: &str) -> Result<(), LoadError> {
        let Some(expected) = self.pin.and_then(|pin| pin.checksum(name)) else { return Ok(()) };
        let path = self.folder.join(name);
        if sha256(&path)? == expected {
            return Ok(());
        }
        Err(LoadError::damaged(&path, "its SHA-256 is not the pinned one; delete it to download it again"))
    }
}

/// Whether this can be one part of a path or an address, and leads nowhere else.
fn is_name(part: &str) -> bool {
    part.starts_with(|char: char| char.is_ascii_alphanumeric() || char == '_')
        && part.chars().all(|char| char.is_ascii_alphanumeric() || "._-".contains(char))
}
