//! Matrices of 8-bit weights in candle's `Q8_0` blocks, and their products with the tokens of a pass.

#[cfg(target_arch = "x86_64")]
use super::x86::{self, X86};
use super::{BLOCK_BYTES, BLOCK_LEN, Block, each_token};
use candle_core::quantized::GgmlType;
use candle_core::quantized::k_quants::BlockQ8_0;
use rayon::prelude::*;
use std::ops::Range;

/// The code that multiplies matrices. It decides the order of the bytes in a panel: [`BLOCK_LEN`] rows of a
/// matrix, which one thread multiplies at a time.
#[derive(Clone, Copy)]
pub enum Kernel {
    /// candle's dot products, which use NEON on ARM.
    Candle,
    /// Its plain ones, for the older ARM processors that lack the instruction which the others need.
    Plain,
    #[cfg(target_arch = "x86_64")]
    X86(X86),
}

impl Kernel {
    /// Those that work on this CPU, fastest first.
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "aarch64")]
        let has_dot_product = std::arch::is_aarch64_feature_detected!("dotprod");
        #[cfg(not(target_arch = "aarch64"))]
        let has_dot_product = !cfg!(target_arch = "arm");
        let kernels = has_dot_product.then_some(Self::Candle).into_iter().chain([Self::Plain]);
        #[cfg(target_arch = "x86_64")]
        let kernels = X86::available().map(Self::X86).chain(kernels);
        kernels.collect()
    }

    /// Names that order, since converted weights are stored in it.
    pub fn layout(self) -> &'static str {
        match self {
            Self::Candle | Self::Plain => "rows",
            #[cfg(target_arch = "x86_64")]
            Self::X86(_) => "tiles",
        }
    }

    /// Writes [`BLOCK_LEN`] rows of weights as a panel.
    pub fn quantise(self, rows: &[f32], panel: &mut [u8]) {
        let mut quantised = vec![BlockQ8_0::zeros(); rows.len() / BLOCK_LEN];
        BlockQ8_0::from_float(rows, &mut quantised);
        match self {
            Self::Candle | Self::Plain => panel.copy_from_slice(as_bytes(&quantised)),
            #[cfg(target_arch = "x86_64")]
            Self::X86(_) => x86::interleave(as_bytes(&quantised).as_chunks().0, panel),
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
}

impl Matrix {
    pub fn panel_bytes(&self) -> usize {
        BLOCK_LEN * self.width * BLOCK_BYTES
    }

    pub fn row(&self, weights: &[u8], row: usize) -> Vec<Block> {
        let panel = &weights[self.bytes.start + row / BLOCK_LEN * self.panel_bytes()..][..self.panel_bytes()];
        match self.kernel {
            Kernel::Candle | Kernel::Plain => {
                let mut blocks = vec![[0.0; BLOCK_LEN]; self.width];
                let quantised = &as_blocks(panel)[row % BLOCK_LEN * self.width..][..self.width];
                BlockQ8_0::to_float(quantised, blocks.as_flattened_mut());
                blocks
            }
            #[cfg(target_arch = "x86_64")]
            Kernel::X86(_) => x86::row(panel, row % BLOCK_LEN),
        }
    }

    /// `input` has a row's worth of blocks for each token.
    pub fn multiply(&self, weights: &[u8], input: &[Block], product: &mut Product) {
        let weights = &weights[self.bytes.clone()];
        let width = self.width;
        let tokens = input.len() / width;
        product.tokens = tokens;
        product.blocks.resize(tokens * weights.len() / self.panel_bytes(), [0.0; BLOCK_LEN]);
        if tokens == 0 {
            return;
        }
        let input_of = |token: usize| &input[token * width..][..width];
        let panels = weights.par_chunks(self.panel_bytes()).zip(product.blocks.par_chunks_mut(tokens));
        match self.kernel {
            Kernel::Candle | Kernel::Plain => {
                let mut quantised = vec![BlockQ8_0::zeros(); input.len()];
                each_token(&mut quantised, width, |token, quantised| {
                    BlockQ8_0::from_float(input_of(token).as_flattened(), quantised)
                });
                panels.for_each(|(panel, output)| {
                    multiply_rows(self.kernel, as_blocks(panel), &quantised, output)
                });
            }
            #[cfg(target_arch = "x86_64")]
            Kernel::X86(kernel) => {
                let mut quantised = vec![x86::InputBlock::default(); input.len()];
                each_token(&mut quantised, width, |token, quantised| {
                    x86::quantise(input_of(token), quantised)
                });
                panels.for_each(|(panel, output)| kernel.multiply(panel, &quantised, output));
            }
        }
    }
}

fn multiply_rows(kernel: Kernel, panel: &[BlockQ8_0], input: &[BlockQ8_0], output: &mut [Block]) {
    let width = panel.len() / BLOCK_LEN;
    for (input, output) in input.chunks(width).zip(output) {
        for (rows, output) in panel.chunks(4 * width).zip(output.as_chunks_mut::<4>().0) {
            let row = |index: usize| &rows[index * width..][..width];
            let len = width * BLOCK_LEN;
            *output = match kernel {
                Kernel::Plain => [0, 1, 2, 3].map(|index| BlockQ8_0::vec_dot_unopt(len, row(index), input)),
                _ => BlockQ8_0::vec_dot_4(len, row(0), row(1), row(2), row(3), input).into(),
            };
        }
    }
}

// candle keeps a block's fields private, and its own conversions copy.
const _: () = assert!(BLOCK_BYTES == size_of::<half::f16>() + BLOCK_LEN);

#[expect(unsafe_code)]
fn as_bytes(quantised: &[BlockQ8_0]) -> &[u8] {
    // SAFETY: a block is a `repr(C)` struct of an `f16` and 32 `i8`, and its size leaves no room for padding.
    unsafe { quantised.align_to().1 }
}

#[expect(unsafe_code)]
fn as_blocks(bytes: &[u8]) -> &[BlockQ8_0] {
    // SAFETY: any bytes are a valid `f16` and 32 `i8`, and `align_to` sees to the alignment.
    unsafe { bytes.align_to().1 }
}
