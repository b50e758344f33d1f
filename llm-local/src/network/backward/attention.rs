//! The gradients for queries, keys and values, as products of squares.

use crate::network::attention::{Heads, seen};
use crate::network::math::{self, add_scaled, reduce, vectorised};
use crate::network::softmax::Softmax;
use crate::network::tile::{GROUP_SIZE, Square, Tile, packed, transposed, unpacked};
use crate::network::tile_product::add_products;
use crate::network::{BLOCK_LEN, Block, Config, Kernel, KvCache, Network, each_token, kv_cache};
use rayon::prelude::*;

const ZEROS: Square = [[0.0; BLOCK_LEN]; BLOCK_LEN];

/// The gradient for the keys and values in a cache.
///
/// For each layer and KV head, it has for each page the squares of keys and then those of values, with a column for each token.
pub struct KvGradient(Vec<Vec<Square>>);

impl KvGradient {
    pub fn zeros(config: &Config, tokens: usize) -> Self {
        let squares = tokens.div_ceil(BLOCK_LEN) * 2 * config.head_dim / BLOCK_LEN;
        Self(vec![vec![ZEROS; squares]; config.layers * config.kv_heads])
    }

    /// Adds that of a longer cache, which starts with the same tokens.
    pub fn add(&mut self, longer: &Self) {
        for (own, other) in self.0.iter_mut().zip(&longer.0) {
            let blocks = own.as_flattened_mut().iter_mut().zip(other.as_flattened());
            blocks.for_each(|(sum, block)| add_scaled(sum, block, 1.0));
        }
    }
}

/// One layer's attention, in a pass over the last tokens of a cache.
pub struct Step<'a> {
    pub network: &'a Network,
    pub layer: usize,
    pub heads: Heads<'a>,
    pub kv_cache: &'a KvCache,
}

impl Step<'_> {
    /// The gradient for the projected heads, from that of the output.
    pub fn backward(&self, output_gradient: &[Block], kv_gradient: &mut KvGradient) -> Vec<Block> {
        let config = &self.network.config;
        let head_blocks = config.head_dim / BLOCK_LEN;
        let group = config.heads / config.kv_heads;
        let of_kv_heads = &mut kv_gradient.0[self.layer * config.kv_heads..][..config.kv_heads];
        let through = |(kv_head, squares): (usize, &mut Vec<Square>)| {
            self.through_kv_head(kv_head, output_gradient, squares)
        };
        let of_queries: Vec<Vec<Square>> = of_kv_heads.par_iter_mut().enumerate().map(through).collect();

        let width = (config.heads + 2 * config.kv_heads) * head_blocks;
        let mut gradient = vec![[0.0; BLOCK_LEN]; self.heads.ropes.len() * width];
        each_token(&mut gradient, width, |token, heads| {
            let position = self.first_position() + token;
            let (queries, rest) = heads.split_at_mut(config.heads * head_blocks);
            for (index, head) in queries.chunks_mut(head_blocks).enumerate() {
                let row = token * group + index % group;
                let squares = &of_queries[index / group][row / BLOCK_LEN * head_blocks..];
                head.iter_mut().zip(squares).for_each(|(block, square)| *block = square[row % BLOCK_LEN]);
            }
            for (index, head) in rest.chunks_mut(head_blocks).enumerate() {
                let first = (position / BLOCK_LEN * 2 + index / config.kv_heads) * head_blocks;
                for (block, square) in head.iter_mut().zip(&of_kv_heads[index % config.kv_heads][first..]) {
                    *block = square.each_ref().map(|row| row[position % BLOCK_LEN]);
                }
            }
            self.through_rotation_and_norms(
                token,
                &mut heads[..(config.heads + config.kv_heads) * head_blocks],
            );
        });
        gradient
    }

    fn first_position(&self) -> usize {
        self.kv_cache.len() - self.heads.ropes.len()
    }

    /// `heads` has the gradients for a token's queries and keys.
    fn through_rotation_and_norms(&self, token: usize, heads: &mut [Block]) {
        let config = &self.network.config;
        let rope = config.attention[self.layer].rope.map(|rope| self.heads.ropes[token][rope].inverse());
        let mut plain = vec![[0.0; BLOCK_LEN]; config.head_dim / BLOCK_LEN];
        vectorised!(for (index, head) in heads.chunks_mut(plain.len()).enumerate() {
            if let Some(rope) = &rope {
                rope.apply(head);
            }
            if let Some(norms) = self.heads.norms {
                self.heads.read_plain(token, index, &mut plain);
                math::rms_norm_backward(
                    &plain,
                    norms[usize::from(index >= config.heads)],
                    config.norm_epsilon,
                    head,
                );
            }
        });
    }

    /// Adds to the gradient for one head's keys and values. Gives that for its queries, with a row for each, token by token.
    fn through_kv_head(
        &self,
        kv_head: usize,
        output_gradient: &[Block],
        kv_gradient: &mut [Square],
    ) -> Vec<Square> {
        let config = &self.network.config;
        let kernel = self.network.kernel();
        let head_blocks = config.head_dim / BLOCK_LEN;
        let group = config.heads / config.kv_heads;
        let window = config.attention[self.layer].window;
        let tiles = kv_cache::tiles(config, self.layer, kv_head);
        let pages = Vec::from_iter(self.kv_cache.pages().iter().map(|page| &page.tiles()[tiles.clone()]));
        let swap = |tile: &Tile| packed(&transposed(&unpacked(tile)));
        let swapped = Vec::from_iter(pages.iter().map(|tiles| Vec::from_iter(tiles.iter().map(swap))));

        let rows = self.heads.ropes.len() * group;
        let mut query_gradient = vec![ZEROS; rows.div_ceil(BLOCK_LEN) * head_blocks];
        let mut head = vec![[0.0; BLOCK_LEN]; head_blocks];
        for (first_row, query_gradient) in
            (0..).step_by(BLOCK_LEN).zip(query_gradient.chunks_mut(head_blocks))
        {
            let mut queries = vec![ZEROS; head_blocks];
            let mut outputs = vec![ZEROS; head_blocks];
            let mut seen_by = Vec::new();
            vectorised!(for (at, row) in (first_row..rows).take(BLOCK_LEN).enumerate() {
                let token = row / group;
                let index = kv_head * group + row % group;
                self.heads.read(config, self.layer, token, index, &mut head);
                for block in 0..head_blocks {
                    add_scaled(&mut queries[block][at], &head[block], config.attention_multiplier);
                    outputs[block][at] =
                        output_gradient[(token * config.heads + index) * head_blocks + block];
                }
                seen_by.push(seen(self.first_position() + token, window));
            });
            let seen_pages = seen_by[0].start / BLOCK_LEN..seen_by[seen_by.len() - 1].end.div_ceil(BLOCK_LEN);

            // The share of attention that each token gets, and the gradient for it, and then for its score.
            let mut shares = vec![ZEROS; seen_pages.len()];
            let mut scores = vec![ZEROS; seen_pages.len()];
            for (at, page) in seen_pages.clone().enumerate() {
                multiply(kernel, queries.iter().zip(pages[page]), &mut shares[at]);
                multiply(kernel, outputs.iter().zip(&swapped[page][head_blocks..]), &mut scores[at]);
            }
            let softmax = Softmax { scores: &mut shares, first_page: seen_pages.start, seen_by: &seen_by };
            let factors = pulp::Arch::new().dispatch(softmax);
            vectorised!(for (row, factor) in factors.into_iter().enumerate() {
                through_softmax(&mut shares, &mut scores, row, factor);
            });

            for (block, gradient) in query_gradient.iter_mut().enumerate() {
                let keys = swapped[seen_pages.clone()].iter().map(|tiles| &tiles[block]);
                multiply(kernel, scores.iter().zip(keys), gradient);
                gradient.as_flattened_mut().iter_mut().for_each(|x| *x *= config.attention_multiplier);
            }
            let factors = Vec::from_iter(queries.iter().chain(&outputs).map(transposed));
            for (at, page) in seen_pages.enumerate() {
                let tiles = [packed(&scores[at]), packed(&shares[at])];
                for (index, gradient) in
                    kv_gradient[page * factors.len()..][..factors.len()].iter_mut().enumerate()
                {
                    multiply(
                        kernel,
                        std::iter::once((&factors[index], &tiles[index / head_blocks])),
                        gradient,
                    );
                }
            }
        }
        query_gradient
    }
}

/// Makes one row's shares add up to 1, and turns their gradient into that of the scores.
#[inline(always)]
fn through_softmax(shares: &mut [Square], gradient: &mut [Square], row: usize, factor: f32) {
    let mut sums = [0.0; BLOCK_LEN];
    for (shares, gradient) in shares.iter_mut().zip(&*gradient) {
        for index in 0..BLOCK_LEN {
            shares[row][index] *= factor;
            sums[index] += shares[row][index] * gradient[row][index];
        }
    }
    let mean = reduce(sums, |a, b| a + b);
    for (shares, gradient) in shares.iter().zip(gradient) {
        for index in 0..BLOCK_LEN {
            gradient[row][index] = shares[row][index] * (gradient[row][index] - mean);
        }
    }
}

/// Adds the product of each square and its tile to `sums`.
fn multiply<'a>(
    kernel: Kernel,
    terms: impl Iterator<Item = (&'a Square, &'a Tile)> + Clone,
    sums: &mut Square,
) {
    for (group, sums) in sums.as_chunks_mut::<GROUP_SIZE>().0.iter_mut().enumerate() {
        add_products(
            kernel,
            terms.clone().map(|(square, tile)| (&square.as_chunks().0[group], tile, tile)),
            sums,
        );
    }
}
