//! candle's dot products, which use NEON on ARM. On x86-64 they are built only for tests.

use super::q8::Q8Block;
use super::{BLOCK_LEN, Block};
use candle_core::quantized::GgmlType;
use candle_core::quantized::k_quants::BlockQ8_0;

/// Older ARM processors lack the instruction that they need.
pub fn is_available() -> bool {
    #[cfg(target_arch = "aarch64")]
    return std::arch::is_aarch64_feature_detected!("dotprod");
    #[cfg(not(target_arch = "aarch64"))]
    cfg!(test)
}

pub fn multiply(panel: &[Q8Block], input: &[Q8Block], output: &mut [Block]) {
    let width = panel.len() / BLOCK_LEN;
    for (input, output) in as_candles(input).chunks(width).zip(output) {
        for (rows, output) in as_candles(panel).chunks(4 * width).zip(output.as_chunks_mut::<4>().0) {
            let row = |index: usize| &rows[index * width..][..width];
            *output = BlockQ8_0::vec_dot_4(width * BLOCK_LEN, row(0), row(1), row(2), row(3), input).into();
        }
    }
}

/// candle keeps a block's fields private, and its own conversions copy.
#[expect(unsafe_code)]
fn as_candles(blocks: &[Q8Block]) -> &[BlockQ8_0] {
    const { assert!(size_of::<Q8Block>() == size_of::<BlockQ8_0>()) };
    // SAFETY: both are `repr(C)` structs of an `f16` and 32 `i8`.
    unsafe { blocks.align_to().1 }
}
