//! Adam, with a warm-up, a linear decay and clipped gradients.

use crate::network::Lora;
use rayon::prelude::*;

const LEARNING_RATE: f32 = 1e-3;
/// The share of the steps over which the rate rises.
const WARM_UP: f32 = 0.1;
const MAX_GRADIENT_NORM: f32 = 1.0;
/// How slowly the running means of the gradient and of its square forget.
const BETAS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;
const CHUNK: usize = 1 << 14;

pub struct Adam {
    moments: Vec<[f32; 2]>,
    step: usize,
    steps: usize,
}

impl Adam {
    pub fn new(lora: &Lora, steps: usize) -> Self {
        Self { moments: vec![[0.0; 2]; lora.numbers().len()], step: 0, steps }
    }

    /// `sums` has the gradients of `count` losses, and is left at zero.
    pub fn update(&mut self, lora: &mut Lora, sums: &mut Lora, count: usize) {
        self.step += 1;
        let done = self.step as f32 / (self.steps + 1) as f32;
        let rate = LEARNING_RATE * (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP));
        let squares: Vec<f32> =
            sums.numbers().par_chunks(CHUNK).map(|sums| sums.iter().map(|x| x * x).sum()).collect();
        let norm = squares.iter().sum::<f32>().sqrt();
        let scale = (count as f32).max(norm / MAX_GRADIENT_NORM).recip();
        let corrections = BETAS.map(|beta| (1.0 - beta.powi(self.step as i32)).recip());
        let chunks = lora.numbers_mut().par_chunks_mut(CHUNK).zip(sums.numbers_mut().par_chunks_mut(CHUNK));
        chunks.zip(self.moments.par_chunks_mut(CHUNK)).for_each(|((parameters, sums), moments)| {
            for ((parameter, sum), [mean, square]) in parameters.iter_mut().zip(sums).zip(moments) {
                let gradient = std::mem::take(sum) * scale;
                *mean += (1.0 - BETAS[0]) * (gradient - *mean);
                *square += (1.0 - BETAS[1]) * (gradient * gradient - *square);
                *parameter -= rate * *mean * corrections[0] / ((*square * corrections[1]).sqrt() + EPSILON);
            }
        });
    }
}
