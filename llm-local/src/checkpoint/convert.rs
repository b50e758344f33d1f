//! Quantises safetensors files a few rows at a time, so that only the result is ever in memory.

use crate::LoadError;
use crate::network::{BLOCK_LEN, Config, Kernel, TensorSlot, Weights};
use half::{bf16, f16};
use memmap2::{Mmap, MmapMut};
use rayon::prelude::*;
use safetensors::Dtype;
use safetensors::tensor::Metadata;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// The limit of the safetensors format.
const MAX_HEADER: u64 = 100_000_000;
const OUTPUT: &str = "lm_head.weight";

struct Shard {
    path: PathBuf,
    tensors: Metadata,
    data_start: u64,
}

/// Where a tensor is in a shard.
struct Source<'a> {
    path: &'a Path,
    start: u64,
    dtype: Dtype,
}

/// The files of one checkpoint.
pub struct Shards<'a> {
    folder: &'a Path,
    all: Vec<Shard>,
    /// What the names of the language model's tensors start with. Any others read images.
    prefix: &'a str,
}

impl<'a> Shards<'a> {
    pub fn open(folder: &'a Path, names: &BTreeSet<String>, prefix: &'a str) -> Result<Self, LoadError> {
        let all = names.iter().map(|name| Shard::open(folder.join(name))).collect::<Result<_, _>>()?;
        Ok(Self { folder, all, prefix })
    }

    /// Whether they have an output layer that differs from the embedding.
    pub fn have_own_output(&self, config: &Config) -> Result<bool, LoadError> {
        const ROWS_AT_ONCE: usize = 1_024;
        let [output, embedding] =
            [OUTPUT, "model.embed_tokens.weight"].map(|name| format!("{}{name}", self.prefix));
        if self.all.iter().all(|shard| shard.tensors.info(&output).is_none()) {
            return Ok(false);
        }
        let shape = [config.vocab_size, config.hidden_size];
        let output = Source::find(self.folder, &self.all, &output, &shape)?;
        let embedding = Source::find(self.folder, &self.all, &embedding, &shape)?;
        for row in (0..config.vocab_size).step_by(ROWS_AT_ONCE) {
            let first = row * config.hidden_size;
            let count = (config.vocab_size - row).min(ROWS_AT_ONCE) * config.hidden_size;
            if output.read(first, count)? != embedding.read(first, count)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn convert(&self, weights: &Weights, kernel: Kernel) -> Result<Mmap, LoadError> {
        let find = |part: &TensorSlot| Source::find(self.folder, &self.all, &part.name, &part.shape);
        let sources: Vec<_> = weights.parts.iter().map(find).collect::<Result<_, _>>()?;
        // Weights that went unused would make a different network. Older checkpoints store what we compute.
        let is_used = |name: &String| {
            name.strip_prefix(self.prefix).is_none_or(|name| name == OUTPUT || name.ends_with(".inv_freq"))
                || weights.parts.iter().any(|part| part.name == *name)
        };
        let mut stored = self.all.iter().flat_map(|shard| shard.tensors.offset_keys());
        if let Some(name) = stored.find(|name| !is_used(name)) {
            return Err(LoadError::damaged(
                self.folder,
                format!("config.json has no place for the tensor {name}"),
            ));
        }
        // A map starts at a page, and so is aligned for any vector.
        let no_memory = |error| LoadError::system("the weights do not fit in memory", error);
        let mut bytes = MmapMut::map_anon(weights.size()).map_err(no_memory)?;
        for (part, source) in weights.parts.iter().zip(sources) {
            let output = &mut bytes[part.bytes.clone()];
            let &[rows, columns] = part.shape.as_slice() else {
                let numbers = source.read(0, part.shape[0])?.into_iter().map(|number| number + part.offset);
                output.copy_from_slice(bytemuck::cast_slice(&Vec::from_iter(numbers)));
                continue;
            };
            let panel_bytes = output.len() / rows.div_ceil(BLOCK_LEN);
            output.par_chunks_mut(panel_bytes).enumerate().try_for_each(|(index, panel)| {
                let first_row = index * BLOCK_LEN;
                let panel_rows = (rows - first_row).min(BLOCK_LEN);
                let mut numbers = source.read(first_row * columns, panel_rows * columns)?;
                numbers.resize(BLOCK_LEN * columns, 0.0);
                kernel.quantise(numbers.as_chunks().0, panel);
                Ok::<_, LoadError>(())
            })?;
        }
        bytes.make_read_only().map_err(no_memory)
    }
}

impl Shard {
    fn open(path: PathBuf) -> Result<Self, LoadError> {
        let unreadable = |error| LoadError::file("read", &path, error);
        let mut file = File::open(&path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        let mut length = [0; 8];
        if file.read_exact(&mut length).is_err() || u64::from_le_bytes(length) > MAX_HEADER.min(size) {
            return Err(LoadError::damaged(&path, "it is not a safetensors file"));
        }
        let length = u64::from_le_bytes(length);
        let header = std::io::BufReader::new(file.take(length));
        let tensors: Metadata =
            serde_json::from_reader(header).map_err(|error| LoadError::damaged(&path, error))?;
        let expected = (8 + length).saturating_add(tensors.data_len() as u64);
        if size != expected {
            return Err(LoadError::damaged(
                &path,
                format!("it has {size} bytes, and should have {expected}"),
            ));
        }
        Ok(Self { path, tensors, data_start: 8 + length })
    }
}

impl<'a> Source<'a> {
    fn find(folder: &Path, shards: &'a [Shard], name: &str, shape: &[usize]) -> Result<Self, LoadError> {
        let found = shards.iter().find_map(|shard| Some((shard, shard.tensors.info(name)?)));
        let (shard, tensor) =
            found.ok_or_else(|| LoadError::damaged(folder, format!("it has no tensor {name}")))?;
        if tensor.shape != shape {
            let reason = format!("{name} has the shape {:?}, and config.json says {shape:?}", tensor.shape);
            return Err(LoadError::damaged(&shard.path, reason));
        }
        let dtype = tensor.dtype;
        if !matches!(dtype, Dtype::F32 | Dtype::F16 | Dtype::BF16) {
            return Err(LoadError::unsupported(format!("{name} holds {dtype}, and not F32, F16 or BF16")));
        }
        Ok(Self { path: &shard.path, start: shard.data_start + tensor.data_offsets.0 as u64, dtype })
    }

    fn read(&self, first: usize, count: usize) -> Result<Vec<f32>, LoadError> {
        let size = self.dtype.bitsize() / 8;
        let mut bytes = vec![0; count * size];
        let read = File::open(self.path).and_then(|mut file| {
            file.seek(SeekFrom::Start(self.start + (first * size) as u64))?;
            file.read_exact(&mut bytes)
        });
        read.map_err(|error| LoadError::file("read", self.path, error))?;
        let halves = bytes.as_chunks().0.iter().copied();
        let numbers: Vec<f32> = match self.dtype {
            Dtype::F16 => halves.map(|half| f16::from_le_bytes(half).to_f32()).collect(),
            Dtype::BF16 => halves.map(|half| bf16::from_le_bytes(half).to_f32()).collect(),
            _ => bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        };
        if numbers.iter().any(|number| !number.is_finite()) {
            return Err(LoadError::damaged(self.path, "a weight is not a finite number"));
        }
        Ok(numbers)
    }
}
