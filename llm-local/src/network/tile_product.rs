//! Products of rows with tiles, on any processor.

use super::tile::{Group, HIGH_HALF, Term};
use super::{BLOCK_LEN, Kernel};
use pulp::{Simd, WithSimd};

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
