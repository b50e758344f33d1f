//! Matrix products for x86-64. The kernels give the same results, from the same layout.
//!
//! candle's do not serve here. Its AVX-512 kernel holds a second copy of the weights and spins while
//! it waits for other threads, and its AVX2 kernel is several times slower in a plain build.

mod avx2;
mod avx512;
mod bf16;

use super::math::{ROUND, larger, reduce, vectorised};
use super::q8::Q8Block;
use super::tile::{Group, Term};
use super::{BLOCK_LEN, Block};
use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut};
use half::f16;
use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

/// The sums of this many tokens fit in the registers.
const TOKENS_AT_ONCE: usize = 6;
const CACHE_LINE: usize = 64;

/// One block of each row of a panel.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Tile {
    /// For each four columns, those weights of every row. VNNI wants them unsigned, so 128 is added.
    weights: [[[u8; 4]; BLOCK_LEN]; BLOCK_LEN / 4],
    scales: [f16; BLOCK_LEN],
}

/// A block of a token's numbers, in 8 bits.
#[derive(Clone, Copy, Zeroable)]
pub struct InputBlock {
    /// Four bytes in each, as the instructions take them.
    packed: [i32; BLOCK_LEN / 4],
    scale: f32,
    /// Takes back what the 128 in each weight adds to a sum.
    correction: i32,
}

/// Turns a panel of blocks, row after row, into tiles.
pub fn interleave(blocks: &[Q8Block], panel: &mut [u8]) {
    let tiles: &mut [Tile] = cast_slice_mut(panel);
    for (row, blocks) in blocks.chunks(tiles.len()).enumerate() {
        for (tile, Q8Block { scale, weights }) in tiles.iter_mut().zip(blocks) {
            tile.scales[row] = *scale;
            for (rows, quad) in tile.weights.iter_mut().zip(weights.as_chunks::<4>().0) {
                rows[row] = quad.map(|weight| weight.cast_unsigned().wrapping_add(128));
            }
        }
    }
}

pub fn row(panel: &[u8], row: usize) -> Vec<Block> {
    let block = |tile: &Tile| {
        let weights: [u8; BLOCK_LEN] = cast(tile.weights.each_ref().map(|rows| rows[row]));
        Q8Block {
            scale: tile.scales[row],
            weights: weights.map(|weight| weight.wrapping_sub(128).cast_signed()),
        }
    };
    cast_slice(panel).iter().map(|tile| block(tile).numbers()).collect()
}

pub fn quantise(blocks: &[Block], inputs: &mut [InputBlock]) {
    vectorised!(for (block, input) in blocks.iter().zip(inputs) {
        let mut sizes = *block;
        sizes.iter_mut().for_each(|x| *x = x.abs());
        let most = reduce(sizes, larger);
        let factor = if most > 1e-30 { 127.0 / most } else { 0.0 };
        let mut bytes = [0; BLOCK_LEN];
        let mut sum = 0;
        for (byte, x) in bytes.iter_mut().zip(block) {
            *byte = (x * factor + ROUND).to_bits() as i8;
            sum += i32::from(*byte);
        }
        *input = InputBlock { packed: cast(bytes), scale: most / 127.0, correction: -128 * sum };
    });
}

/// A kernel whose instructions this CPU has.
#[derive(Clone, Copy)]
pub struct X86 {
    has_vnni: bool,
    has_bf16: bool,
}

impl X86 {
    /// Fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        use std::arch::is_x86_feature_detected as has;
        let vnni = (has!("avx512f") && has!("avx512vnni"))
            .then_some(Self { has_vnni: true, has_bf16: has!("avx512bf16") });
        let avx2 = (has!("avx2") && has!("fma") && has!("f16c"))
            .then_some(Self { has_vnni: false, has_bf16: false });
        vnni.into_iter().chain(avx2)
    }

    /// Says whether it has the instructions to do so.
    #[expect(unsafe_code)]
    pub fn add_products<'a>(self, terms: impl Iterator<Item = Term<'a>>, sums: &mut Group) -> bool {
        if self.has_bf16 {
            // SAFETY: it is safe code, and `available` found the instructions that it is compiled for.
            unsafe { bf16::add_products(terms, sums) }
        }
        self.has_bf16
    }

    pub fn multiply(self, panel: &[u8], inputs: &[InputBlock], output: &mut [Block]) {
        let panel: &[Tile] = cast_slice(panel);
        // The panel is read once for each group of tokens, and each such sweep prefetches its share of the next.
        let sweeps = output.len().div_ceil(TOKENS_AT_ONCE);
        let lines = (size_of::<Tile>() / CACHE_LINE).div_ceil(sweeps);
        let mut prefetcher = Prefetcher { next: panel.as_ptr_range().end.cast(), lines };
        for (inputs, output) in
            inputs.chunks(TOKENS_AT_ONCE * panel.len()).zip(output.chunks_mut(TOKENS_AT_ONCE))
        {
            let multiply = match output.len() {
                1 => Self::multiply_tokens::<1>,
                2 => Self::multiply_tokens::<2>,
                3 => Self::multiply_tokens::<3>,
                4 => Self::multiply_tokens::<4>,
                5 => Self::multiply_tokens::<5>,
                _ => Self::multiply_tokens::<TOKENS_AT_ONCE>,
            };
            multiply(self, panel, inputs, output, &mut prefetcher);
        }
    }

    #[expect(unsafe_code)]
    fn multiply_tokens<const N: usize>(
        self,
        panel: &[Tile],
        inputs: &[InputBlock],
        output: &mut [Block],
        prefetcher: &mut Prefetcher,
    ) {
        let mut tokens = [inputs; N];
        tokens.iter_mut().zip(inputs.chunks(panel.len())).for_each(|(token, inputs)| *token = inputs);
        let multiply = if self.has_vnni { avx512::multiply } else { avx2::multiply };
        // SAFETY: both are safe code, and `available` found the instructions that this one is compiled for.
        unsafe { multiply(panel, tokens, output, prefetcher) }
    }
}

/// Fetches the next panel from memory a few cache lines at a time, while this one is multiplied.
struct Prefetcher {
    next: *const i8,
    lines: usize,
}

impl Prefetcher {
    #[inline]
    #[target_feature(enable = "sse")]
    fn fetch(&mut self) {
        for _ in 0..self.lines {
            // A hint, so any address will do.
            _mm_prefetch::<_MM_HINT_T1>(self.next);
            self.next = self.next.wrapping_add(CACHE_LINE);
        }
    }
}
