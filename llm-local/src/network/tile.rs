//! Squares of numbers in bfloat16, and their products. Attention is made of these.

use super::math::vectorised;
use super::{BLOCK_LEN, Block, Kernel};
use pulp::{Simd, WithSimd};

/// How many rows are multiplied by a tile together.
pub const GROUP_SIZE: usize = 8;
pub type Group = [Block; GROUP_SIZE];
pub type Square = [Block; BLOCK_LEN];
/// A square in which each two rows are one, as the processor's dot product takes them. The even row has the low halves.
pub type Tile = [[u32; BLOCK_LEN]; BLOCK_LEN / 2];

const HIGH_HALF: u32 = 0xffff_0000;

/// The nearest bfloat16, in the high half.
#[inline(always)]
fn rounded(x: f32) -> u32 {
    x.to_bits().wrapping_add(0x8000) & HIGH_HALF
}

#[inline(always)]
pub fn set(tile: &mut Tile, row: usize, column: usize, x: f32) {
    let pair = &mut tile[row / 2][column];
    *pair = if row.is_multiple_of(2) {
        *pair & HIGH_HALF | rounded(x) >> 16
    } else {
        *pair & !HIGH_HALF | rounded(x)
    };
}

pub fn packed(square: &Square) -> Tile {
    let mut tile = [[0; BLOCK_LEN]; BLOCK_LEN / 2];
    vectorised!(for (pairs, [even, odd]) in tile.iter_mut().zip(square.as_chunks().0) {
        for column in 0..BLOCK_LEN {
            pairs[column] = rounded(even[column]) >> 16 | rounded(odd[column]);
        }
    });
    tile
}

pub fn unpacked(tile: &Tile) -> Square {
    std::array::from_fn(|row| {
        tile[row / 2]
            .map(|pair| f32::from_bits(if row.is_multiple_of(2) { pair << 16 } else { pair & HIGH_HALF }))
    })
}

pub fn transposed(square: &Square) -> Square {
    std::array::from_fn(|row| std::array::from_fn(|column| square[column][row]))
}

/// A group's rows, the tile to multiply them by, and a tile that is needed soon, to fetch meanwhile.
pub type Term<'a> = (&'a Group, &'a Tile, &'a Tile);

/// Adds the product of each term to `sums`.
#[inline(always)]
pub fn add_products<'a>(kernel: Kernel, terms: impl Iterator<Item = Term<'a>> + Clone, sums: &mut Group) {
    match kernel {
        #[cfg(target_arch = "x86_64")]
        Kernel::X86(kernel) if kernel.add_products(terms.clone(), sums) => {}
        _ => pulp::Arch::new().dispatch(Portable { terms, sums }),
    }
}

struct Portable<'s, Terms> {
    terms: Terms,
    sums: &'s mut Group,
}

impl<'a, Terms: Iterator<Item = Term<'a>> + Clone> WithSimd for Portable<'_, Terms> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for vector in 0..BLOCK_LEN / S::F32_LANES {
            let mut sums = self.sums.each_ref().map(|row| S::as_simd_f32s(row).0[vector]);
            for (group, tile, _) in self.terms.clone() {
                for (pair, pairs) in tile.iter().enumerate() {
                    let pairs = S::as_simd_u32s(pairs).0[vector];
                    let even =
                        simd.transmute_f32s_u32s(simd.wrapping_dyn_shl_u32s(pairs, simd.splat_u32s(16)));
                    let odd = simd.transmute_f32s_u32s(simd.and_u32s(pairs, simd.splat_u32s(HIGH_HALF)));
                    for (sum, row) in sums.iter_mut().zip(group) {
                        *sum = simd.mul_add_e_f32s(simd.splat_f32s(row[2 * pair]), even, *sum);
                        *sum = simd.mul_add_e_f32s(simd.splat_f32s(row[2 * pair + 1]), odd, *sum);
                    }
                }
            }
            for (row, sum) in self.sums.iter_mut().zip(sums) {
                S::as_mut_simd_f32s(row).0[vector] = sum;
            }
        }
    }
}
