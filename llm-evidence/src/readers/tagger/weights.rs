//! What each feature says for each field, learned by gradient ascent: a semi-Markov conditional random field.

use super::features::Features;
use super::lattice::{Lattice, Mark, Roles};
use std::collections::HashMap;

const PASSES: usize = 10;
const STEP: f32 = 0.05;
/// What marks the value of one field says a little for the others too.
const SHARED: f32 = 0.2;

/// A text to learn from.
pub struct Labelled {
    pub features: Vec<Features>,
    /// For each of its values, the places that it may come from.
    pub values: Vec<Vec<Mark>>,
}

pub struct Weights {
    fields: usize,
    by_feature: HashMap<u64, Vec<Roles>>,
}

impl Weights {
    pub fn learn(fields: usize, texts: &[Labelled]) -> Self {
        let mut weights = Self { fields, by_feature: HashMap::new() };
        texts.iter().cycle().take(PASSES * texts.len()).for_each(|text| weights.step_towards(text));
        weights
    }

    pub fn lattice(&self, features: &[Features]) -> Lattice {
        let mut scores = vec![Roles::default(); features.len() * self.fields];
        for (scores, features) in scores.chunks_mut(self.fields).zip(features) {
            features
                .iter()
                .filter_map(|feature| self.by_feature.get(feature))
                .for_each(|own| add(scores, own, 1.0));
        }
        Lattice::new(self.fields, scores)
    }

    fn step_towards(&mut self, Labelled { features, values }: &Labelled) {
        let lattice = self.lattice(features);
        let mut excess = lattice.roles();
        for places in values {
            // A total may stand on a receipt three times. The places that already look like one get the credit.
            let chances: Vec<f32> = places.iter().map(|mark| lattice.chance(mark) + 1e-6).collect();
            let sum: f32 = chances.iter().sum();
            for (Mark { field, words }, chance) in places.iter().zip(chances) {
                let roles = words.clone().map(|word| (word, 1)).chain([(words.start, 0), (words.end - 1, 2)]);
                roles.for_each(|(word, role)| excess[word * self.fields + field][role] -= chance / sum);
            }
        }
        for (excess, features) in excess.chunks_mut(self.fields).zip(features) {
            let of_all: Roles = [0, 1, 2].map(|role| excess.iter().map(|roles| roles[role]).sum());
            excess.chunks_mut(1).for_each(|own| add(own, &[of_all], SHARED));
            for feature in features {
                add(
                    self.by_feature.entry(*feature).or_insert_with(|| vec![Roles::default(); self.fields]),
                    excess,
                    -STEP,
                );
            }
        }
    }
}

fn add(sums: &mut [Roles], figures: &[Roles], times: f32) {
    sums.as_flattened_mut().iter_mut().zip(figures.as_flattened()).for_each(|(sum, one)| *sum += times * one);
}
