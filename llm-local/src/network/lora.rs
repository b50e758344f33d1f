//! A low-rank adapter (LoRA). To the product `W·x` of each linear module it adds `SCALE·B·A·x`.

use super::math::{add_scaled, vectorised};
use super::weights::Module;
use super::{BLOCK_LEN, Block, MIN_TOKENS_PER_TASK, Product, each_token};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

pub const RANK: usize = 8;
pub const SCALE: f32 = 2.0;
/// Few enough rows are read side by side that the processor fetches each ahead.
const TOKENS_AT_ONCE: usize = 16;
const BLOCKS_PER_TASK: usize = 16;
/// A block of each row of `A`, or of each column of `B`.
pub type Ranks = [Block; RANK];
/// One token's numbers between `A` and `B`.
type Inner = [f32; RANK];

/// The parameters of all modules, or their gradients. A [`Module`] says where its own are.
#[derive(Clone)]
pub struct Lora(pub Vec<Ranks>);

impl Lora {
    pub fn zeros(modules: &[Module]) -> Self {
        Self(vec![[[0.0; BLOCK_LEN]; RANK]; modules.last().map_or(0, |module| module.lora_b.end)])
    }

    pub fn numbers_mut(&mut self) -> &mut [f32] {
        self.0.as_flattened_mut().as_flattened_mut()
    }

    pub fn numbers(&self) -> &[f32] {
        self.0.as_flattened().as_flattened()
    }

    /// Adds to `gradients` and to the gradient of a module's input, from that of its whole product.
    pub(super) fn backward(
        &self,
        module: &Module,
        input: &[Block],
        output_gradient: &[Block],
        input_gradient: &mut [Block],
        gradients: &mut Self,
    ) {
        let [a, b] = [&module.lora_a, &module.lora_b].map(|range| &self.0[range.clone()]);
        let tokens = input.len() / a.len();
        let inputs = Vec::from_iter(input.chunks(a.len()));
        let outputs = output_gradient.chunks(output_gradient.len() / tokens);
        let outputs = Vec::from_iter(outputs.map(|all| &all[module.outputs.clone()]));
        let project_all = |matrix: &[Ranks], rows: &[&[Block]]| -> Vec<Inner> {
            rows.par_iter().with_min_len(MIN_TOKENS_PER_TASK).map(|row| project(matrix, row)).collect()
        };
        let inner = project_all(a, &inputs);
        let inner_gradient = project_all(b, &outputs);
        add_outer_products(&mut gradients.0[module.lora_b.clone()], &inner, &outputs);
        add_outer_products(&mut gradients.0[module.lora_a.clone()], &inner_gradient, &inputs);
        each_token(input_gradient, a.len(), |token, blocks| {
            vectorised!(for (block, ranks) in blocks.iter_mut().zip(a) {
                expand(ranks, &inner_gradient[token], block);
            });
        });
    }
}

/// Adds to a module's product what each token's adapter adds, if it has one.
pub fn add(adapters: &[Option<&Lora>], module: &Module, input: &[Block], product: &mut Product) {
    if adapters.iter().all(Option::is_none) {
        return;
    }
    let tokens =
        adapters.par_iter().zip(input.par_chunks(module.lora_a.len())).with_min_len(MIN_TOKENS_PER_TASK);
    let inner: Vec<Option<(&Lora, Inner)>> = tokens
        .map(|(lora, input)| lora.map(|lora| (lora, project(&lora.0[module.lora_a.clone()], input))))
        .collect();
    let panels = product.panels_mut(module.outputs.clone()).zip(module.lora_b.clone());
    panels.with_min_len(BLOCK_LEN * MIN_TOKENS_PER_TASK / inner.len()).for_each(|(blocks, at)| {
        vectorised!(for (block, inner) in blocks.iter_mut().zip(&inner) {
            if let Some((lora, inner)) = inner {
                expand(&lora.0[at], inner, block);
            }
        });
    });
}

/// The product with each of a matrix's ranks, times [`SCALE`].
fn project(matrix: &[Ranks], row: &[Block]) -> Inner {
    Arch::new().dispatch(Projection { matrix, row })
}

// The compiler would vectorise these two across the ranks, which is many times slower.
struct Projection<'a> {
    matrix: &'a [Ranks],
    row: &'a [Block],
}

impl WithSimd for Projection<'_> {
    type Output = Inner;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Inner {
        let mut sums = [simd.splat_f32s(0.0); RANK];
        for (ranks, block) in self.matrix.iter().zip(self.row) {
            for (at, numbers) in S::as_simd_f32s(block).0.iter().enumerate() {
                for rank in 0..RANK {
                    sums[rank] =
                        simd.mul_add_e_f32s(S::as_simd_f32s(&ranks[rank]).0[at], *numbers, sums[rank]);
                }
            }
        }
        let mut inner = [0.0; RANK];
        for rank in 0..RANK {
            inner[rank] = SCALE * simd.reduce_sum_f32s(sums[rank]);
        }
        inner
    }
}

/// Adds to one block of a matrix, for each token, its inner numbers times that block of its row.
struct OuterProducts<'a> {
    ranks: &'a mut Ranks,
    block: usize,
    inner: &'a [Inner],
    rows: &'a [&'a [Block]],
}

impl WithSimd for OuterProducts<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for at in 0..BLOCK_LEN / S::F32_LANES {
            let mut sums = [simd.splat_f32s(0.0); RANK];
            for (inner, row) in self.inner.iter().zip(self.rows) {
                let numbers = S::as_simd_f32s(&row[self.block]).0[at];
                for rank in 0..RANK {
                    sums[rank] = simd.mul_add_e_f32s(simd.splat_f32s(inner[rank]), numbers, sums[rank]);
                }
            }
            for (block, sum) in self.ranks.iter_mut().zip(sums) {
                let total = &mut S::as_mut_simd_f32s(block).0[at];
                *total = simd.add_f32s(*total, sum);
            }
        }
    }
}

#[inline(always)]
fn expand(ranks: &Ranks, inner: &Inner, output: &mut Block) {
    let mut sum = *output;
    for rank in 0..RANK {
        add_scaled(&mut sum, &ranks[rank], inner[rank]);
    }
    *output = sum;
}

fn add_outer_products(matrix: &mut [Ranks], inner: &[Inner], rows: &[&[Block]]) {
    matrix.par_chunks_mut(BLOCKS_PER_TASK).enumerate().for_each(|(task, matrix)| {
        for (inner, rows) in inner.chunks(TOKENS_AT_ONCE).zip(rows.chunks(TOKENS_AT_ONCE)) {
            for (block, ranks) in (task * BLOCKS_PER_TASK..).zip(&mut *matrix) {
                Arch::new().dispatch(OuterProducts { ranks, block, inner, rows });
            }
        }
    });
}
