//! Chooses the samples that go into the prompt.

use super::Sample;
use crate::answer::Part;
use crate::pieces::tokens;
use crate::{DynamicType, schema};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// What the marks around an example's two turns take.
const TOKENS_OF_TURNS: usize = 10;

/// Positions of samples, the most telling first, that together fit in `budget` tokens.
///
/// A sample tells most if it has a field that few examples so far have, or lacks one that few lack.
/// The order depends on the samples alone, so every call opens with the same text, which servers cache.
pub fn examples(ty: &DynamicType, samples: &[Sample], mut budget: usize) -> Vec<usize> {
    let filled: Vec<BTreeSet<String>> =
        samples.iter().map(|sample| filled_fields(ty, &sample.value)).collect();
    let asking = schema::asking(ty, crate::Dialect::Local);
    let cost = |Sample { text, value }: &Sample| {
        tokens(text) + tokens(&asking.example(ty, value.clone())) + TOKENS_OF_TURNS
    };
    let mut left: Vec<(usize, usize)> = samples.iter().map(cost).enumerate().collect();
    // For each field, how many examples lack it, and how many have it.
    let mut shown: BTreeMap<&String, [u32; 2]> =
        filled.iter().flatten().map(|field| (field, [0; 2])).collect();
    let mut chosen = Vec::new();
    loop {
        left.retain(|(_, cost)| *cost <= budget);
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
        budget -= cost;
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
    add(&Part::of(ty.shape(), value), &mut fields);
    fields
}
