//! The layers' matrices with rows and columns swapped, so that the forward kernels serve gradients too.

use crate::network::matrix::Matrix;
use crate::network::weights::{Layer, Linear};
use crate::network::{BLOCK_LEN, Block, Network, Product, each_token};
use memmap2::MmapMut;
use rayon::prelude::*;

/// Each takes the bytes that its matrix has among the network's own. The rest are never touched, and take no memory.
pub struct Transposed(MmapMut);

impl Transposed {
    pub fn new(network: &Network) -> std::io::Result<Self> {
        let mut bytes = MmapMut::map_anon(network.weights.size())?;
        #[cfg(target_os = "linux")]
        let _ = bytes.advise(memmap2::Advice::HugePage);
        for Linear { matrix, .. } in network.weights.layers.iter().flat_map(Layer::linears) {
            let rows = (0..matrix.panels() * BLOCK_LEN).into_par_iter();
            let rows: Vec<Vec<Block>> = rows.map(|row| matrix.row(&network.bytes, row)).collect();
            let panels = bytes[matrix.bytes.clone()].par_chunks_mut(swapped(matrix).panel_bytes());
            panels.enumerate().for_each(|(block, panel)| {
                let mut columns = vec![[0.0; BLOCK_LEN]; rows.len()];
                for (row, blocks) in rows.iter().enumerate() {
                    for (column, weight) in blocks[block].iter().enumerate() {
                        columns[column * matrix.panels() + row / BLOCK_LEN][row % BLOCK_LEN] = *weight;
                    }
                }
                matrix.kernel.quantise(&columns, panel);
            });
        }
        Ok(Self(bytes))
    }

    /// The gradient for a matrix's input, from that of its product. `product` is only room to work in.
    pub fn multiply(&self, linear: &Linear, output_gradient: &[Block], product: &mut Product) -> Vec<Block> {
        let matrix = &linear.matrix;
        swapped(matrix).multiply(&self.0, output_gradient, product);
        let mut gradient = vec![[0.0; BLOCK_LEN]; output_gradient.len() / matrix.panels() * matrix.width];
        each_token(&mut gradient, matrix.width, |token, blocks| {
            blocks.iter_mut().enumerate().for_each(|(block, into)| *into = *product.block(token, block));
        });
        gradient
    }
}

fn swapped(matrix: &Matrix) -> Matrix {
    Matrix { width: matrix.panels(), ..matrix.clone() }
}
