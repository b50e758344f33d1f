//! Softmax of attention's scores. On a long text it takes as long as one of the two products, unless it is written with care.

use super::math::ROUND;
use super::{BLOCK_LEN, Block};
use pulp::{Simd, WithSimd};
use std::ops::Range;

/// Turns some queries' scores into their shares of attention, but for a last factor, which it gives.
pub struct Softmax<'a, const ROWS: usize> {
    /// A row for each query, for each page from `first_page` on.
    pub scores: &'a mut [[Block; ROWS]],
    pub first_page: usize,
    /// The positions that each query sees. The rows after the last of them stay as they are.
    pub seen_by: &'a [Range<usize>],
}

impl<const ROWS: usize> WithSimd for Softmax<'_, ROWS> {
    type Output = [f32; ROWS];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f32; ROWS] {
        let Self { scores, first_page, seen_by } = self;
        let rows = seen_by.len().min(ROWS);
        for (row, seen) in seen_by.iter().enumerate() {
            let [start, end] = [seen.start, seen.end].map(|position| position - first_page * BLOCK_LEN);
            for (page, blocks) in scores.iter_mut().enumerate().take(start.div_ceil(BLOCK_LEN)) {
                blocks[row][..(start - page * BLOCK_LEN).min(BLOCK_LEN)].fill(f32::NEG_INFINITY);
            }
            for (page, blocks) in scores.iter_mut().enumerate().skip(end / BLOCK_LEN) {
                blocks[row][end.saturating_sub(page * BLOCK_LEN)..].fill(f32::NEG_INFINITY);
            }
        }
        let mut most = [simd.splat_f32s(f32::NEG_INFINITY); ROWS];
        for blocks in &*scores {
            for row in 0..ROWS {
                for scores in S::as_simd_f32s(&blocks[row]).0 {
                    most[row] = simd.max_f32s(most[row], *scores);
                }
            }
        }
        for most in &mut most {
            *most = simd.splat_f32s(simd.reduce_max_f32s(*most));
        }
        let mut sums = [simd.splat_f32s(0.0); ROWS];
        for blocks in scores {
            for row in 0..rows {
                for scores in S::as_mut_simd_f32s(&mut blocks[row]).0 {
                    *scores = exp(simd, simd.sub_f32s(*scores, most[row]));
                    sums[row] = simd.add_f32s(sums[row], *scores);
                }
            }
        }
        let mut factors = [0.0; ROWS];
        for row in 0..rows {
            factors[row] = simd.reduce_sum_f32s(sums[row]).recip();
        }
        factors
    }
}

/// `e^x` to four digits, which is more than bfloat16 keeps, for `x` up to 0. It is exactly 0 far below that.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    /// `2^r` from -0.5 to 0.5, highest power first.
    const POLYNOMIAL: [f32; 4] = [0.055_171_66, 0.242_611_12, 0.693_261, 0.999_928_07];
    const LEAST: f32 = -60.0;
    let twos = simd.mul_f32s(x, simd.splat_f32s(std::f32::consts::LOG2_E));
    let whole = simd.add_f32s(twos, simd.splat_f32s(ROUND));
    let rest = simd.sub_f32s(twos, simd.sub_f32s(whole, simd.splat_f32s(ROUND)));
    let mut power = simd.splat_f32s(POLYNOMIAL[0]);
    for coefficient in &POLYNOMIAL[1..] {
        power = simd.mul_add_e_f32s(power, rest, simd.splat_f32s(*coefficient));
    }
    let exponent = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(whole), simd.splat_u32s(23));
    let result = simd.transmute_f32s_u32s(simd.add_u32s(simd.transmute_u32s_f32s(power), exponent));
    simd.select_f32s(simd.less_than_f32s(x, simd.splat_f32s(LEAST)), simd.splat_f32s(0.0), result)
}
