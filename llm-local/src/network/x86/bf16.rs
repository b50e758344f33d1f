//! With AVX-512 BF16, one instruction multiplies and adds 32 pairs of numbers.

use crate::network::BLOCK_LEN;
use crate::network::tile::{GROUP_SIZE, Group, Term};
use bytemuck::cast;
use std::arch::x86_64::*;
use std::hint::black_box;

#[target_feature(enable = "avx512f,avx512bf16")]
pub fn add_products<'a>(terms: impl Iterator<Item = Term<'a>>, output: &mut Group) {
    // A vector holds 16 columns, so a row has two halves.
    let mut sums: [[__m512; 2]; GROUP_SIZE] = cast(*output);
    for (group, tile, next) in terms {
        let mut rows = [[0; BLOCK_LEN / 2]; GROUP_SIZE];
        for (row, numbers) in rows.iter_mut().zip(group) {
            let [low, high]: [__m512; 2] = cast(*numbers);
            *row = cast(_mm512_cvtne2ps_pbh(high, low));
        }
        // To load a pair into all lanes is free, where to take it from a register is not.
        let rows: &[[i32; BLOCK_LEN / 2]; GROUP_SIZE] = black_box(&rows);
        for pair in 0..BLOCK_LEN / 2 {
            let columns: [__m512bh; 2] = cast(tile[pair]);
            for cache_line in next[pair].chunks(16) {
                _mm_prefetch::<_MM_HINT_T0>(cache_line.as_ptr().cast());
            }
            for row in 0..GROUP_SIZE {
                let numbers = cast(_mm512_set1_epi32(rows[row][pair]));
                for half in 0..2 {
                    sums[row][half] = _mm512_dpbf16_ps(sums[row][half], columns[half], numbers);
                }
            }
        }
    }
    *output = cast(sums);
}
