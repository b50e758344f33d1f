//! A small model copies from its examples. Such a value must not pass as a translation or a judgement.

use crate::candidate::Candidate;
use crate::equality::field_key;
use crate::trace::Trace;
use llm_core::__private::{Nature, Part};
use std::collections::{HashMap, HashSet};

/// A value this short, such as a count, is as likely to be worked out again as to be copied.
const MAX_COMMON_CHARS: usize = 2;
/// A judgement this long does not come out the same twice.
const MIN_OWN_BYTES: usize = 24;
/// So many values show that a field is always copied from its text.
const MIN_COPIED: usize = 5;

/// What tells a value that the input lacks from one that a model has worked out.
pub struct Leaks {
    /// The values that belong to one example, each with its field.
    own_values: HashSet<(String, String)>,
    /// The text fields that no example rewords.
    copied_fields: HashSet<String>,
}

impl Leaks {
    /// A short value that is not in its own example's text, as `Sweden` is not in `aus Schweden`, may well be right again.
    pub fn of(values_of_examples: impl Iterator<Item = Candidate>) -> Self {
        let mut own_values = HashSet::new();
        let mut texts = HashMap::<String, Vec<bool>>::new();
        for leaf in values_of_examples {
            let is_own = match leaf.note.trace.place() {
                Some(_) => leaf.text().chars().count() > MAX_COMMON_CHARS,
                None => leaf.text().len() >= MIN_OWN_BYTES && !leaf.role.is_label,
            };
            own_values.extend(is_own.then(|| field_key(&leaf)));
            if leaf.role.nature == Nature::Text {
                texts.entry(leaf.path.pattern()).or_default().push(leaf.note.trace.place().is_some());
            }
        }
        texts.retain(|_, are_found| are_found.len() >= MIN_COPIED && !are_found.contains(&false));
        Self { own_values, copied_fields: texts.into_keys().collect() }
    }

    /// Whether the input lacks a value, while an example has it or its field is always copied.
    pub fn explains<Note>(&self, leaf: &Part<Note>, trace: &Trace) -> bool {
        if trace.place().is_some() {
            return false;
        }
        let key = field_key(leaf);
        self.own_values.contains(&key) || (trace.is_lacking() && self.copied_fields.contains(&key.0))
    }
}
