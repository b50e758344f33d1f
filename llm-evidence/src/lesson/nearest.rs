//! Finds the samples that are most like a text. Showing a few of them last helps more than many fixed ones.

use llm_core::__private::Words;
use std::collections::{BTreeSet, HashMap};

/// Samples by their words. A word weighs more the fewer samples have it.
pub struct Index {
    holders: HashMap<String, Vec<usize>>,
    /// The weight of each sample's words together.
    weights: Vec<f64>,
}

impl Index {
    pub fn new<'t>(texts: impl Iterator<Item = &'t str>) -> Self {
        let mut holders = HashMap::<_, Vec<_>>::new();
        let mut weights = Vec::new();
        let all: Vec<BTreeSet<String>> = texts.map(words).collect();
        for (at, words) in all.iter().enumerate() {
            words.iter().for_each(|word| holders.entry(word.clone()).or_default().push(at));
        }
        weights.extend(
            all.iter().map(|words| words.iter().map(|word| weight(&holders[word], all.len())).sum::<f64>()),
        );
        Self { holders, weights }
    }

    /// The positions of the samples that share any word with a text, the most alike first.
    pub fn like(&self, text: &str) -> impl Iterator<Item = usize> {
        let mut shared = vec![0.0; self.weights.len()];
        for holders in words(text).iter().filter_map(|word| self.holders.get(word)) {
            holders.iter().for_each(|at| shared[*at] += weight(holders, self.weights.len()));
        }
        // A long sample shares some words with any text.
        let likeness = |at: usize| shared[at] / (1.0 + self.weights[at]).sqrt();
        let mut alike: Vec<usize> = (0..shared.len()).filter(|at| shared[*at] > 0.0).collect();
        alike.sort_by(|one, other| likeness(*other).total_cmp(&likeness(*one)));
        alike.into_iter()
    }
}

fn weight(holders: &[usize], samples: usize) -> f64 {
    ((samples + 1) as f64 / holders.len() as f64).ln()
}

fn words(text: &str) -> BTreeSet<String> {
    Words::of(text).without_marks().map(|(_, word)| word.into()).collect()
}
