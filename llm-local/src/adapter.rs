//! Adapters as they are stored: PEFT's `adapter_model.safetensors`, in bfloat16.

use crate::network::{BLOCK_LEN, Lora, Module, Network, RANK, SCALE};
use half::bf16;
use llm_runtime::lesson::{Adapter, Lesson};
use llm_runtime::model::{ModelError, ModelErrorKind};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::collections::{BTreeSet, VecDeque};
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// Each takes 13 MB for the default model.
const MAX_LOADED: usize = 16;

/// One of a module's two matrices.
struct Tensor {
    name: String,
    blocks: Range<usize>,
    /// `A` has a row for each rank, and `B` a column.
    is_a: bool,
}

impl Tensor {
    fn all(modules: &[Module]) -> impl Iterator<Item = Self> {
        modules.iter().flat_map(|module| {
            [("A", &module.lora_a), ("B", &module.lora_b)].map(|(letter, blocks)| Self {
                name: format!("base_model.model.{}.lora_{letter}.weight", module.name),
                blocks: blocks.clone(),
                is_a: letter == "A",
            })
        })
    }

    fn shape(&self) -> Vec<usize> {
        let width = self.blocks.len() * BLOCK_LEN;
        if self.is_a { vec![RANK, width] } else { vec![width, RANK] }
    }

    /// Where a [`Lora`] has each of its numbers, in their stored order.
    fn positions(&self) -> impl Iterator<Item = usize> {
        let width = self.blocks.len() * BLOCK_LEN;
        (0..RANK * width).map(move |at| {
            let (rank, index) = if self.is_a { (at / width, at % width) } else { (at % RANK, at / RANK) };
            ((self.blocks.start + index / BLOCK_LEN) * RANK + rank) * BLOCK_LEN + index % BLOCK_LEN
        })
    }
}

pub fn store(lora: &Lora, network: &Network) -> Result<Adapter, ModelError> {
    let with_bytes = |tensor: Tensor| {
        let numbers = tensor.positions().map(|at| bf16::from_f32(lora.numbers()[at]));
        (Vec::from_iter(numbers.flat_map(bf16::to_le_bytes)), tensor)
    };
    let tensors = Vec::from_iter(Tensor::all(network.modules()).map(with_bytes));
    let views = tensors
        .iter()
        .map(|(bytes, tensor)| Ok((&tensor.name, TensorView::new(Dtype::BF16, tensor.shape(), bytes)?)));
    let metadata = [("format".into(), "pt".into())].into();
    let bytes =
        views.collect::<Result<Vec<_>, _>>().and_then(|views| safetensors::serialize(views, Some(metadata)));
    let bytes = bytes.map_err(|error| refusal(&format!("cannot be stored: {error}")))?;
    Ok(Adapter::new(network.digest(), format!("{:x}", Sha256::digest(&bytes)), bytes))
}

fn load(adapter: &Adapter, network: &Network) -> Result<Lora, ModelError> {
    if adapter.base() != network.digest() {
        return Err(refusal("was trained on other weights than this model has: learn it again"));
    }
    let damaged = || refusal("is damaged");
    let is_whole = format!("{:x}", Sha256::digest(adapter.safetensors())) == adapter.sha256();
    let stored = SafeTensors::deserialize(adapter.safetensors()).ok();
    let stored = stored
        .filter(|stored| is_whole && stored.len() == 2 * network.modules().len())
        .ok_or_else(damaged)?;
    let mut lora = Lora::zeros(network.modules());
    for tensor in Tensor::all(network.modules()) {
        let view = stored.tensor(&tensor.name).ok();
        let view = view
            .filter(|view| view.dtype() == Dtype::BF16 && view.shape() == tensor.shape())
            .ok_or_else(damaged)?;
        for (at, bytes) in tensor.positions().zip(view.data().as_chunks().0) {
            lora.numbers_mut()[at] = bf16::from_le_bytes(*bytes).to_f32();
        }
    }
    Ok(lora)
}

fn refusal(reason: &str) -> ModelError {
    ModelError::new(ModelErrorKind::Config, format!("the lesson's adapter {reason}"))
}

/// The adapters that one model's calls used last, by their hashes.
#[derive(Default)]
pub struct Loaded(Mutex<VecDeque<(String, Arc<Lora>)>>);

impl Loaded {
    pub fn get(&self, adapter: &Adapter, network: &Network) -> Result<Arc<Lora>, ModelError> {
        let key = [adapter.base(), adapter.sha256()].concat();
        let mut loaded = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let lora = match loaded.iter().position(|(own, _)| *own == key).and_then(|at| loaded.remove(at)) {
            Some((_, lora)) => lora,
            None => Arc::new(load(adapter, network)?),
        };
        loaded.push_front((key, lora.clone()));
        loaded.truncate(MAX_LOADED);
        Ok(lora)
    }
}

/// Writes a lesson's adapter to a new or empty folder, as PEFT's `adapter_config.json` and `adapter_model.safetensors`.
pub fn save_peft(lesson: &Lesson, folder: impl AsRef<Path>) -> io::Result<()> {
    let folder = folder.as_ref();
    let adapter = lesson.adapter().ok_or_else(|| io::Error::other("the lesson has no adapter"))?;
    let stored = SafeTensors::deserialize(adapter.safetensors()).map_err(io::Error::other)?;
    let modules = BTreeSet::from_iter(stored.names().into_iter().filter_map(|name| name.rsplit('.').nth(2)));
    let base = lesson.model().trim_start_matches("local:");
    let (base, revision) =
        base.split_once('@').map_or((base, None), |(name, revision)| (name, Some(revision)));
    let config = json!({
        "peft_type": "LORA",
        "task_type": "CAUSAL_LM",
        "base_model_name_or_path": base,
        "revision": revision,
        "r": RANK,
        "lora_alpha": (SCALE * RANK as f32) as u32,
        "target_modules": modules,
        "lora_dropout": 0.0,
        "bias": "none",
        "inference_mode": true,
    });
    let config = format!("{config:#}\n");
    if folder.read_dir().is_ok_and(|mut files| files.next().is_some()) {
        return Err(io::Error::new(io::ErrorKind::DirectoryNotEmpty, "the folder is not empty"));
    }
    std::fs::create_dir_all(folder)?;
    // The config comes last, so that a folder which has it is whole.
    for (name, bytes) in
        [("adapter_model.safetensors", adapter.safetensors()), ("adapter_config.json", config.as_bytes())]
    {
        std::fs::File::create_new(folder.join(name))?.write_all(bytes)?;
    }
    Ok(())
}
