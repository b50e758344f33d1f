//! With AVX-512 VNNI, one instruction multiplies and adds 64 pairs of bytes.

use super::{BLOCK_LEN, Block, InputBlock, Prefetcher, Tile};
use bytemuck::{cast, cast_slice};
use std::arch::x86_64::*;

#[target_feature(enable = "avx512f,avx512vnni")]
pub fn multiply<const N: usize>(
    panel: &[Tile],
    inputs: [&[InputBlock]; N],
    output: &mut [Block],
    prefetcher: &mut Prefetcher,
) {
    // This spares the loop its bounds checks.
    assert!(inputs.iter().all(|inputs| inputs.len() == panel.len()));
    // A vector holds 16 rows, so a panel has two halves.
    let mut totals = [[_mm512_setzero_ps(); 2]; N];
    for (block, tile) in panel.iter().enumerate() {
        prefetcher.fetch();
        let mut sums = [[_mm512_setzero_si512(); 2]; N];
        for token in 0..N {
            sums[token] = [_mm512_set1_epi32(inputs[token][block].correction); 2];
        }
        for quad in 0..BLOCK_LEN / 4 {
            let weights: [__m512i; 2] = cast(tile.weights[quad]);
            for token in 0..N {
                let input = _mm512_set1_epi32(inputs[token][block].packed[quad]);
                for half in 0..2 {
                    sums[token][half] = _mm512_dpbusd_epi32(sums[token][half], weights[half], input);
                }
            }
        }
        let scales: [__m256i; 2] = cast(tile.scales);
        for token in 0..N {
            for half in 0..2 {
                let scale =
                    _mm512_mul_ps(_mm512_cvtph_ps(scales[half]), _mm512_set1_ps(inputs[token][block].scale));
                totals[token][half] =
                    _mm512_fmadd_ps(_mm512_cvtepi32_ps(sums[token][half]), scale, totals[token][half]);
            }
        }
    }
    output.copy_from_slice(cast_slice(&totals));
}
