//! The gradient for a batch of examples. What their prompts open with is read once, in both directions.

use crate::network::{Activations, Backward, KvCache, KvGradient, Lora, Network, Pass, Sequence};
use std::ops::Range;

/// The default model keeps 1.2 MB for each token of a pass. The earlier passes of a longer text are computed twice.
const MAX_PASS_TOKENS: usize = if cfg!(test) { 40 } else { 512 };

/// A prompt, and the reply that the loss is on.
pub struct Example {
    pub tokens: Vec<u32>,
    pub prompt_len: usize,
}

pub struct Gradients<'n> {
    network: &'n Network,
    backward: Backward<'n>,
    /// For the opening, and for the rest of an example.
    activations: [Activations; 2],
    pub sums: Lora,
}

/// The tokens of an example at some positions. A cache holds those before them.
struct Stretch<'e> {
    example: &'e Example,
    positions: Range<usize>,
    adapter: &'e Lora,
    /// Which of the activations it uses.
    slot: usize,
}

impl<'n> Gradients<'n> {
    pub fn new(network: &'n Network) -> std::io::Result<Self> {
        Ok(Self {
            network,
            backward: Backward::new(network)?,
            activations: [Activations::kept(), Activations::kept()],
            sums: Lora::zeros(network.modules()),
        })
    }

    /// Adds to the sums, and gives the loss of all the replies' tokens together.
    pub fn add(&mut self, batch: &[&Example], adapter: &Lora) -> f32 {
        let config = &self.network.config;
        let Some(first) = batch.first() else { return 0.0 };
        let shared = |other: &&Example| {
            let own = &other.tokens[..other.prompt_len - 1];
            own.iter().zip(&first.tokens).take_while(|(own, first)| own == first).count()
        };
        let shared = batch.iter().map(shared).min().unwrap_or(0);
        let opening = Stretch { example: first, positions: 0..shared, adapter, slot: 0 };
        let mut opening_cache = KvCache::default();
        let mut opening_gradient = KvGradient::zeros(config, shared);
        self.forward(&opening, &mut opening_cache);
        let mut loss = 0.0;
        for example in batch {
            let rest = Stretch { example, positions: shared..example.tokens.len() - 1, adapter, slot: 1 };
            let mut kv_cache = opening_cache.clone();
            let mut kv_gradient = KvGradient::zeros(config, example.tokens.len());
            self.forward(&rest, &mut kv_cache);
            loss += self.backward(&rest, kv_cache, &mut kv_gradient);
            opening_gradient.add(&kv_gradient);
        }
        loss + self.backward(&opening, opening_cache, &mut opening_gradient)
    }

    /// Leaves the activations of the stretch's last pass.
    fn forward(&mut self, stretch: &Stretch<'_>, kv_cache: &mut KvCache) {
        stretch.passes().rev().for_each(|positions| self.pass(stretch, positions, kv_cache));
    }

    fn backward(
        &mut self,
        stretch: &Stretch<'_>,
        mut kv_cache: KvCache,
        kv_gradient: &mut KvGradient,
    ) -> f32 {
        let mut loss = 0.0;
        for positions in stretch.passes() {
            if kv_cache.len() > positions.end {
                kv_cache.truncate(positions.start);
                self.pass(stretch, positions.clone(), &mut kv_cache);
            }
            let predicting = stretch.predicting(&positions);
            let pass = Pass {
                activations: &self.activations[stretch.slot],
                kv_cache: &kv_cache,
                adapter: stretch.adapter,
                targets: &stretch.example.tokens[predicting.start + 1..predicting.end + 1],
            };
            loss += self.backward.run(&pass, kv_gradient, &mut self.sums);
        }
        loss
    }

    fn pass(&mut self, stretch: &Stretch<'_>, positions: Range<usize>, kv_cache: &mut KvCache) {
        let sequence = Sequence {
            kv_cache,
            logit_indices: stretch
                .predicting(&positions)
                .map(|position| position - positions.start)
                .collect(),
            tokens: stretch.example.tokens[positions].into(),
            adapter: Some(stretch.adapter),
        };
        self.network.forward(&mut [sequence], &mut self.activations[stretch.slot]);
    }
}

impl Stretch<'_> {
    /// The positions of each pass, the last first.
    fn passes(&self) -> impl DoubleEndedIterator<Item = Range<usize>> + use<> {
        let Range { start, end } = self.positions;
        (0..end - start).step_by(MAX_PASS_TOKENS).map(move |later| {
            let end = end - later;
            start.max(end.saturating_sub(MAX_PASS_TOKENS))..end
        })
    }

    /// Those of some positions that a token of the reply follows.
    fn predicting(&self, positions: &Range<usize>) -> Range<usize> {
        (self.example.prompt_len - 1).clamp(positions.start, positions.end)..positions.end
    }
}
