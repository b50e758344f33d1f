//! Chooses the samples that go into the prompt.

use super::sample::Sample;
use crate::split::tokens;
use llm_core::__private::{Part, asking, shape_of};
use llm_core::{Dialect, DynamicType};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// What the marks around an example's two turns take.
const TOKENS_OF_TURNS: usize = 10;

/// How many of the examples that are most like its text a call gets. Each is read anew, where the fixed ones are cached.
pub const NEAREST: usize = 3;
/// More add little, and slow each token of a reply.
const MAX_FIXED: usize = 20;
/// The most that a lesson keeps to draw on, which holds its file to about 300 KB.
const MAX_KEPT_TOKENS: usize = 75_000;

/// Which samples a lesson keeps, and how it shows them.
pub struct Choice {
    /// Positions of samples, the fixed examples first.
    pub kept: Vec<usize>,
    pub fixed: usize,
    pub nearest_tokens: usize,
}

impl Choice {
    /// The nearest examples get the room that they typically need of a prompt's `budget`, and the fixed ones the rest.
    pub fn new(ty: &DynamicType, samples: &[Sample], budget: usize) -> Self {
        let costs: Vec<usize> = samples.iter().map(|sample| cost(ty, sample)).collect();
        let mut kept = most_telling(ty, samples, &costs, budget);
        let mean = kept.iter().map(|at| costs[*at]).sum::<usize>() / kept.len().max(1);
        let nearest_tokens = budget.min((NEAREST + 1) * mean);
        let mut room = budget - nearest_tokens;
        let fits = |at: &mut usize| room.checked_sub(costs[*at]).map(|left| room = left).is_some();
        let mut fixed: Vec<(usize, usize)> = kept.extract_if(.., fits).take(MAX_FIXED).enumerate().collect();
        // A model follows the last examples most, so the least telling must not gather there. Steps of 0.618 spread ranks evenly.
        fixed.sort_by_key(|(rank, _)| rank * 618 % 1000);
        let fixed: Vec<usize> = fixed.into_iter().map(|(_, at)| at).collect();
        Self { fixed: fixed.len(), kept: [fixed, kept].concat(), nearest_tokens }
    }
}

/// About how many tokens a sample takes in a prompt.
pub fn cost(ty: &DynamicType, Sample { text, value }: &Sample) -> usize {
    let answer = asking(ty, Dialect::Local).example(value.clone());
    tokens(text) + tokens(&answer) + TOKENS_OF_TURNS
}

/// A sample tells most if it has a field that few examples so far have, or lacks one that few lack.
/// The order depends on the samples alone, so every call opens with the same text, which servers cache.
fn most_telling(ty: &DynamicType, samples: &[Sample], costs: &[usize], most_each: usize) -> Vec<usize> {
    let filled: Vec<BTreeSet<String>> =
        samples.iter().map(|sample| filled_fields(ty, &sample.value)).collect();
    let mut left = Vec::from_iter(costs.iter().copied().enumerate());
    let mut room = MAX_KEPT_TOKENS;
    // For each field, how many examples lack it, and how many have it.
    let mut shown: BTreeMap<&String, [u32; 2]> =
        filled.iter().flatten().map(|field| (field, [0; 2])).collect();
    let mut chosen = Vec::new();
    loop {
        left.retain(|(_, cost)| *cost <= room.min(most_each));
        let worth = |&(at, cost): &(usize, usize)| {
            let news = shown
                .iter()
                .map(|(field, counts)| 1.0 / f64::from(1 + counts[usize::from(filled[at].contains(*field))]));
            news.sum::<f64>() / (cost as f64).sqrt()
        };
        let worths = left.iter().map(worth).enumerate().rev();
        let Some((best, _)) = worths.max_by(|one, other| one.1.total_cmp(&other.1)) else { return chosen };
        let (at, cost) = left.remove(best);
        shown.iter_mut().for_each(|(field, counts)| counts[usize::from(filled[at].contains(*field))] += 1);
        room -= cost;
        chosen.push(at);
    }
}

/// The fields in which a value has something. Each label of an enum or a boolean counts as a field of its own.
fn filled_fields(ty: &DynamicType, value: &Value) -> BTreeSet<String> {
    fn add(part: &Part, fields: &mut BTreeSet<String>) {
        if !part.text().is_empty() && !part.role.is_key {
            fields.insert(part.path.pattern() + if part.role.is_label { part.text() } else { "" });
        }
        part.parts().iter().for_each(|inner| add(inner, fields));
    }
    let mut fields = BTreeSet::new();
    add(&Part::of(shape_of(ty), value), &mut fields);
    fields
}
