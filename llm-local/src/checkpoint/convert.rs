//! Quantises safetensors files a few rows at a time, so that only the result is ever in memory.

use crate::LoadError;
use crate::network::{BLOCK_LEN, Kernel, TensorSlot, Weights};
use candle_core::{DType, Device, Tensor};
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

struct Shard {
    path: PathBuf,
    tensors: Metadata,
    data_start: u64,
}

/// Where a tensor is in a shard.
struct Source<'a> {
    path: &'a Path,
    start: u64,
    dtype: DType,
}

pub fn convert(
    folder: &Path,
    shards: &BTreeSet<String>,
    weights: &Weights,
    kernel: Kernel,
) -> Result<Mmap, LoadError> {
    let shards: Vec<_> =
        shards.iter().map(|name| Shard::open(folder.join(name))).collect::<Result<_, _>>()?;
    let sources: Vec<_> =
        weights.parts.iter().map(|part| Source::find(folder, &shards, part)).collect::<Result<_, _>>()?;
    // Weights that went unused would make a different network. Older checkpoints store what we compute.
    let is_used = |name: &String| {
        name == "lm_head.weight"
            || name.ends_with(".inv_freq")
            || weights.parts.iter().any(|part| part.name == *name)
    };
    let mut stored = shards.iter().flat_map(|shard| shard.tensors.offset_keys());
    if let Some(name) = stored.find(|name| !is_used(name)) {
        return Err(LoadError::damaged(folder, format!("config.json has no place for the tensor {name}")));
    }
    // A map starts at a page, and so is aligned for any vector.
    let no_memory = |error| LoadError::system("the weights do not fit in memory", error);
    let mut bytes = MmapMut::map_anon(weights.size()).map_err(no_memory)?;
    for (part, source) in weights.parts.iter().zip(sources) {
        let output = &mut bytes[part.bytes.clone()];
        let &[rows, columns] = part.shape.as_slice() else {
            output.copy_from_slice(bytemuck::cast_slice(&source.read(0, part.shape[0])?));
            continue;
        };
        let panel_bytes = output.len() / rows.div_ceil(BLOCK_LEN);
        output.par_chunks_mut(panel_bytes).enumerate().try_for_each(|(index, panel)| {
            let first_row = index * BLOCK_LEN;
            let panel_rows = (rows - first_row).min(BLOCK_LEN);
            let mut numbers = source.read(first_row * columns, panel_rows * columns)?;
            numbers.resize(BLOCK_LEN * columns, 0.0);
            kernel.quantise(&numbers, panel);
            Ok::<_, LoadError>(())
        })?;
    }
    bytes.make_read_only().map_err(no_memory)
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
    fn find(
        folder: &Path,
        shards: &'a [Shard],
        TensorSlot { name, shape, .. }: &TensorSlot,
    ) -> Result<Self, LoadError> {
        let found = shards.iter().find_map(|shard| Some((shard, shard.tensors.info(name)?)));
        let (shard, tensor) =
            found.ok_or_else(|| LoadError::damaged(folder, format!("it has no tensor {name}")))?;
        if tensor.shape != *shape {
            let reason = format!("{name} has the shape {:?}, and config.json says {shape:?}", tensor.shape);
            return Err(LoadError::damaged(&shard.path, reason));
        }
        let dtype = match tensor.dtype {
            Dtype::F32 => DType::F32,
            Dtype::F16 => DType::F16,
            Dtype::BF16 => DType::BF16,
            other => {
                return Err(LoadError::unsupported(format!(
                    "{name} holds {other}, and not F32, F16 or BF16"
                )));
            }
        };
        Ok(Self { path: &shard.path, start: shard.data_start + tensor.data_offsets.0 as u64, dtype })
    }

    fn read(&self, first: usize, count: usize) -> Result<Vec<f32>, LoadError> {
        let size = self.dtype.size_in_bytes();
        let mut bytes = vec![0; count * size];
        let read = File::open(self.path).and_then(|mut file| {
            file.seek(SeekFrom::Start(self.start + (first * size) as u64))?;
            file.read_exact(&mut bytes)
        });
        read.map_err(|error| LoadError::file("read", self.path, error))?;
        let numbers: Vec<f32> = Tensor::from_raw_buffer(&bytes, self.dtype, &[count], &Device::Cpu)
            .and_then(|tensor| tensor.to_dtype(DType::F32)?.to_vec1())
            .map_err(|error| LoadError::damaged(self.path, error))?;
        if numbers.iter().any(|number| !number.is_finite()) {
            return Err(LoadError::damaged(self.path, "a weight is not a finite number"));
        }
        Ok(numbers)
    }
}
