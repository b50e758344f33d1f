//! What each clue says for each field, learned by gradient ascent: a semi-Markov conditional random field.

use super::clues::Clues;
use super::lattice::{Lattice, Mark, Roles};
use std::collections::HashMap;

const PASSES: usize = 10;
const STEP: f32 = 0.05;
/// What marks the value of one field says a little for the others too.
const SHARED: f32 = 0.2;

/// A text to learn from.
pub struct Marked {
    pub clues: Vec<Clues>,
    /// For each of its values, the places that it may come from.
    pub values: Vec<Vec<Mark>>,
}

pub struct Weights {
    fields: usize,
    by_clue: HashMap<u64, Vec<Roles>>,
}

impl Weights {
    pub fn learn(fields: usize, texts: &[Marked]) -> Self {
        let mut weights = Self { fields, by_clue: HashMap::new() };
        texts.iter().cycle().take(PASSES * texts.len()).for_each(|text| weights.step_towards(text));
        weights
    }

    pub fn lattice(&self, clues: &[Clues]) -> Lattice {
        let mut scores = vec![Roles::default(); clues.len() * self.fields];
        for (scores, clues) in scores.chunks_mut(self.fields).zip(clues) {
            clues.iter().filter_map(|clue| self.by_clue.get(clue)).for_each(|own| add(scores, own, 1.0));
        }
        Lattice::new(self.fields, scores)
    }

    fn step_towards(&mut self, Marked { clues, values }: &Marked) {
        let lattice = self.lattice(clues);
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
        for (excess, clues) in excess.chunks_mut(self.fields).zip(clues) {
            let of_all: Roles = [0, 1, 2].map(|role| excess.iter().map(|roles| roles[role]).sum());
            excess.chunks_mut(1).for_each(|own| add(own, &[of_all], SHARED));
            for clue in clues {
                add(
                    self.by_clue.entry(*clue).or_insert_with(|| vec![Roles::default(); self.fields]),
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
