//! With AVX2, four instructions multiply and add 32 pairs of bytes.

use super::{BLOCK_LEN, Block, InputBlock, Prefetcher, Tile};
use bytemuck::{cast, cast_ref};
use std::arch::x86_64::*;

#[target_feature(enable = "avx2,fma,f16c")]
pub fn multiply<const N: usize>(
    panel: &[Tile],
    inputs: [&[InputBlock]; N],
    output: &mut [Block],
    prefetcher: &mut Prefetcher,
) {
    // This spares the loop its bounds checks.
    assert!(inputs.iter().all(|inputs| inputs.len() == panel.len()));
    // A vector holds 8 rows, so a panel has four quarters.
    let mut totals = [[_mm256_setzero_ps(); 4]; N];
    for (block, tile) in panel.iter().enumerate() {
        prefetcher.fetch();
        let weights: &[[__m256i; 4]; BLOCK_LEN / 4] = cast_ref(&tile.weights);
        let scales: &[__m128i; 4] = cast_ref(&tile.scales);
        for quarter in 0..4 {
            let mut sums = [_mm256_setzero_si256(); N];
            for (quad, weights) in weights.iter().enumerate() {
                // With 128 added, two products could overflow 16 bits. So the weight's sign moves to the input.
                let signed = _mm256_xor_si256(weights[quarter], _mm256_set1_epi8(i8::MIN));
                for token in 0..N {
                    let input =
                        _mm256_sign_epi8(_mm256_set1_epi32(inputs[token][block].packed[quad]), signed);
                    let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(signed), input);
                    sums[token] =
                        _mm256_add_epi32(sums[token], _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
                }
            }
            for token in 0..N {
                let scale = _mm256_mul_ps(
                    _mm256_cvtph_ps(scales[quarter]),
                    _mm256_set1_ps(inputs[token][block].scale),
                );
                totals[token][quarter] =
                    _mm256_fmadd_ps(_mm256_cvtepi32_ps(sums[token]), scale, totals[token][quarter]);
            }
        }
    }
    output.iter_mut().zip(totals).for_each(|(output, totals)| *output = cast(totals));
}
