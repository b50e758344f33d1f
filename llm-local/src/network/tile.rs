//! Squares of numbers in bfloat16. Attention is made of these.

use super::math::vectorised;
use super::{BLOCK_LEN, Block};

/// How many rows are multiplied by a tile together.
pub const GROUP_SIZE: usize = 8;
pub type Group = [Block; GROUP_SIZE];
pub type Square = [Block; BLOCK_LEN];
/// A square in which each two rows are one, as the processor's dot product takes them. The even row has the low halves.
pub type Tile = [[u32; BLOCK_LEN]; BLOCK_LEN / 2];

pub const HIGH_HALF: u32 = 0xffff_0000;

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
