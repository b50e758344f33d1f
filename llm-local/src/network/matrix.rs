//! Matrices of 8-bit weights, and their products with the tokens of a pass.

#[cfg(any(test, target_arch = "aarch64"))]
use super::neon;
use super::q8::{self, Q8Block};
#[cfg(target_arch = "x86_64")]
use super::x86::{self, X86};
use super::{BLOCK_LEN, Block, each_token};
use bytemuck::{Zeroable, cast_slice};
use rayon::prelude::*;
use std::ops::Range;

/// The code that multiplies matrices. It decides the order of the bytes in a panel: [`BLOCK_LEN`] rows of a
/// matrix, which one thread multiplies at a time.
#[derive(Clone, Copy)]
pub enum Kernel {
    #[cfg(target_arch = "x86_64")]
    X86(X86),
    #[cfg(any(test, target_arch = "aarch64"))]
    Neon,
    Plain,
}

impl Kernel {
    /// Those that work on this CPU, fastest first.
    pub fn available() -> Vec<Self> {
        let mut kernels = Vec::new();
        #[cfg(target_arch = "x86_64")]
        kernels.extend(X86::available().map(Self::X86));
        #[cfg(any(test, target_arch = "aarch64"))]
        kernels.extend(neon::is_available().then_some(Self::Neon));
        kernels.push(Self::Plain);
        kernels
    }

    /// Names that order, since converted weights are stored in it.
    pub fn layout(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::X86(_) => "tiles",
            _ => "rows",
        }
    }

    /// Writes [`BLOCK_LEN`] rows of weights as a panel.
    pub fn quantise(self, rows: &[Block], panel: &mut [u8]) {
        let quantised = Vec::from_iter(rows.iter().map(Q8Block::new));
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::X86(_) => x86::interleave(&quantised, panel),
            _ => panel.copy_from_slice(cast_slice(&quantised)),
        }
    }
}

/// Where a matrix is among the bytes of the weights. Rows of zeros fill its last panel.
#[derive(Clone)]
pub struct Matrix {
    pub kernel: Kernel,
    pub bytes: Range<usize>,
    /// The blocks in a row.
    pub width: usize,
}

/// A row of numbers for each token. The blocks of one panel lie together, so that one thread owns them.
#[derive(Default)]
pub struct Product {
    tokens: usize,
    blocks: Vec<Block>,
}

impl Product {
    #[inline(always)]
    pub fn block(&self, token: usize, block: usize) -> &Block {
        &self.blocks[block * self.tokens + token]
    }

    /// One token's blocks in a range.
    #[inline(always)]
    pub fn row(&self, token: usize, blocks: Range<usize>) -> Vec<Block> {
        blocks.map(|block| *self.block(token, block)).collect()
    }

    /// For each block in a range, that block of every token.
    pub fn panels_mut(&mut self, blocks: Range<usize>) -> rayon::slice::ChunksMut<'_, Block> {
        self.blocks[blocks.start * self.tokens..blocks.end * self.tokens].par_chunks_mut(self.tokens)
    }
}

impl Matrix {
    pub fn panel_bytes(&self) -> usize {
        BLOCK_LEN * self.width * size_of::<Q8Block>()
    }

    pub fn panels(&self) -> usize {
        self.bytes.len() / self.panel_bytes()
    }

    pub fn row(&self, weights: &[u8], row: usize) -> Vec<Block> {
        let panel = &weights[self.bytes.start + row / BLOCK_LEN * self.panel_bytes()..][..self.panel_bytes()];
        match self.kernel {
            #[cfg(target_arch = "x86_64")]
            Kernel::X86(_) => x86::row(panel, row % BLOCK_LEN),
            _ => {
                let blocks = &cast_slice(panel)[row % BLOCK_LEN * self.width..][..self.width];
                blocks.iter().map(Q8Block::numbers).collect()
            }
        }
    }

    /// `input` has a row's worth of blocks for each token.
    pub fn multiply(&self, weights: &[u8], input: &[Block], product: &mut Product) {
        let width = self.width;
        product.tokens = input.len() / width;
        product.blocks.resize(product.tokens * self.panels(), [0.0; BLOCK_LEN]);
        if input.is_empty() {
            return;
        }
        let panels = weights[self.bytes.clone()].par_chunks(self.panel_bytes());
        let panels = panels.zip(product.panels_mut(0..self.panels()));
        match self.kernel {
            #[cfg(target_arch = "x86_64")]
            Kernel::X86(kernel) => {
                let quantised = quantised(input, width, x86::quantise);
                panels.for_each(|(panel, output)| kernel.multiply(panel, &quantised, output));
            }
            #[cfg(any(test, target_arch = "aarch64"))]
            Kernel::Neon => {
                let quantised = quantised(input, width, |blocks, quantised| {
                    quantised.iter_mut().zip(blocks).for_each(|(into, block)| *into = Q8Block::new(block));
                });
                panels.for_each(|(panel, output)| neon::multiply(cast_slice(panel), &quantised, output));
            }
            Kernel::Plain => {
                panels.for_each(|(panel, output)| q8::multiply(cast_slice(panel), input, output))
            }
        }
    }
}

fn quantised<T: Clone + Send + Zeroable>(
    input: &[Block],
    width: usize,
    quantise: fn(&[Block], &mut [T]),
) -> Vec<T> {
    let mut quantised = vec![T::zeroed(); input.len()];
    each_token(&mut quantised, width, |token, into| quantise(&input[token * width..][..width], into));
    quantised
}
