//! Matrices of 8-bit weights in candle's `Q8_0` blocks, and their products with the tokens of a pass.

#[cfg(target_arch = "x86_64")]
use super::x86::{self, X86};
use super::{RUN, Run, each_token};
use candle_core::quantized::GgmlType;
use candle_core::quantized::k_quants::BlockQ8_0;
use rayon::prelude::*;
use std::ops::Range;

/// A run of weights: a 16-bit scale, then a byte each.
pub const BLOCK_BYTES: usize = size_of::<BlockQ8_0>();

/// The code that multiplies. It decides the order of the bytes in a panel, which is [`RUN`] rows.
#[derive(Clone, Copy)]
pub enum Kernel {
    /// candle's dot products, which use NEON on ARM.
    Candle,
    #[cfg(target_arch = "x86_64")]
    X86(X86),
}

impl Kernel {
    /// Those that run on this CPU, fastest first.
    pub fn available() -> Vec<Self> {
        let kernels = std::iter::once(Self::Candle);
        #[cfg(target_arch = "x86_64")]
        let kernels = X86::available().map(Self::X86).chain(kernels);
        kernels.collect()
    }

    /// The name of its order of bytes.
    pub fn layout(self) -> &'static str {
        match self {
            Self::Candle => "rows",
            #[cfg(target_arch = "x86_64")]
            Self::X86(_) => "tiles",
        }
    }

    /// Writes [`RUN`] rows of weights as a panel.
    pub fn quantise(self, rows: &[f32], panel: &mut [u8]) {
        let mut blocks = vec![BlockQ8_0::zeros(); rows.len() / RUN];
        BlockQ8_0::from_float(rows, &mut blocks);
        match self {
            Self::Candle => panel.copy_from_slice(as_bytes(&blocks)),
            #[cfg(target_arch = "x86_64")]
            Self::X86(_) => x86::interleave(as_bytes(&blocks).as_chunks().0, panel),
        }
    }
}

/// Where a matrix is among the bytes of the weights. Rows of zeros fill its last panel.
#[derive(Clone)]
pub struct Matrix {
    pub kernel: Kernel,
    pub bytes: Range<usize>,
    /// The runs in a row.
    pub width: usize,
}

/// A row of numbers for each token. The runs of one panel lie together, so that one thread owns them.
#[derive(Default)]
pub struct Product {
    tokens: usize,
    runs: Vec<Run>,
}

impl Product {
    #[inline(always)]
    pub fn run(&self, token: usize, run: usize) -> &Run {
        &self.runs[run * self.tokens + token]
    }
}

impl Matrix {
    pub fn panel_bytes(&self) -> usize {
        RUN * self.width * BLOCK_BYTES
    }

    pub fn row(&self, weights: &[u8], row: usize) -> Vec<Run> {
        let panel = &weights[self.bytes.start + row / RUN * self.panel_bytes()..][..self.panel_bytes()];
        match self.kernel {
            Kernel::Candle => {
                let mut runs = vec![[0.0; RUN]; self.width];
                BlockQ8_0::to_float(
                    &as_blocks(panel)[row % RUN * self.width..][..self.width],
                    runs.as_flattened_mut(),
                );
                runs
            }
            #[cfg(target_arch = "x86_64")]
            Kernel::X86(_) => x86::row(panel, row % RUN),
        }
    }

    /// `input` has a row's worth of runs for each token.
    pub fn multiply(&self, weights: &[u8], input: &[Run], product: &mut Product) {
        let weights = &weights[self.bytes.clone()];
        let width = self.width;
        let tokens = input.len() / self.width;
        product.tokens = tokens;
        product.runs.resize(tokens * weights.len() / self.panel_bytes(), [0.0; RUN]);
        if tokens == 0 {
            return;
        }
        let input_of = |token: usize| &input[token * width..][..width];
        let panels = weights.par_chunks(self.panel_bytes()).zip(product.runs.par_chunks_mut(tokens));
        match self.kernel {
            Kernel::Candle => {
                let mut blocks = vec![BlockQ8_0::zeros(); input.len()];
                each_token(&mut blocks, width, |token, blocks| {
                    BlockQ8_0::from_float(input_of(token).as_flattened(), blocks)
                });
                panels.for_each(|(panel, output)| multiply_rows(as_blocks(panel), &blocks, output));
            }
            #[cfg(target_arch = "x86_64")]
            Kernel::X86(kernel) => {
                let mut blocks = vec![x86::Input::default(); input.len()];
                each_token(&mut blocks, width, |token, blocks| x86::quantise(input_of(token), blocks));
                panels.for_each(|(panel, output)| kernel.multiply(panel, &blocks, output));
            }
        }
    }
}

fn multiply_rows(panel: &[BlockQ8_0], input: &[BlockQ8_0], output: &mut [Run]) {
    let width = panel.len() / RUN;
    for (input, output) in input.chunks(width).zip(output) {
        for (rows, output) in panel.chunks(4 * width).zip(output.as_chunks_mut::<4>().0) {
            let row = |index: usize| &rows[index * width..][..width];
            *output = BlockQ8_0::vec_dot_4(width * RUN, row(0), row(1), row(2), row(3), input).into();
        }
    }
}

// candle keeps a block's fields private, and its own conversions copy.
const _: () = assert!(BLOCK_BYTES == size_of::<half::f16>() + RUN);

#[expect(unsafe_code)]
fn as_bytes(blocks: &[BlockQ8_0]) -> &[u8] {
    // SAFETY: a block is a `repr(C)` struct of an `f16` and 32 `i8`, and its size leaves no room for padding.
    unsafe { blocks.align_to().1 }
}

#[expect(unsafe_code)]
fn as_blocks(bytes: &[u8]) -> &[BlockQ8_0] {
    // SAFETY: any bytes are a valid `f16` and 32 `i8`, and `align_to` sees to the alignment.
    unsafe { bytes.align_to().1 }
}
