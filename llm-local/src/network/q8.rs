//! Blocks of 8-bit weights, row after row, and the kernel for them that any processor runs.

use super::math::{dot, vectorised};
use super::{BLOCK_LEN, Block};
use bytemuck::{Pod, Zeroable};
use half::f16;

/// ggml's `Q8_0`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Q8Block {
    pub scale: f16,
    pub weights: [i8; BLOCK_LEN],
}

impl Q8Block {
    pub fn new(numbers: &Block) -> Self {
        let scale = numbers.iter().fold(0.0, |most, x| x.abs().max(most)) / 127.0;
        let factor = if scale > 0.0 { scale.recip() } else { 0.0 };
        Self {
            scale: f16::from_f32(scale),
            weights: numbers.map(|x| (x * factor + 0.5_f32.copysign(x)) as i8),
        }
    }

    #[inline(always)]
    pub fn numbers(&self) -> Block {
        let scale = self.scale.to_f32();
        self.weights.map(|weight| f32::from(weight) * scale)
    }
}

/// It does not round the input, so gradients are checked with it.
pub fn multiply(panel: &[Q8Block], input: &[Block], output: &mut [Block]) {
    let width = panel.len() / BLOCK_LEN;
    let mut numbers = Vec::with_capacity(width);
    vectorised!(for (index, row) in panel.chunks(width).enumerate() {
        numbers.clear();
        numbers.extend(row.iter().map(Q8Block::numbers));
        for (input, output) in input.chunks(width).zip(&mut *output) {
            output[index] = dot(&numbers, input);
        }
    });
}
