//! A small model copies from its examples. Such a value must not pass as a translation or a judgement.

use super::{Lesson, Sample};
use crate::DynamicType;
use crate::answer::{Answer, Nature, Part};
use crate::evidence::Reason;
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
    pub fn of(ty: &DynamicType, examples: &[Sample]) -> Self {
        let mut own_values = HashSet::new();
        let mut texts = HashMap::<String, Vec<bool>>::new();
        for leaf in examples.iter().flat_map(|example| example.traced(ty).1) {
            let is_own = match leaf.finding.place {
                Some(_) => leaf.text().chars().count() > MAX_COMMON_CHARS,
                None => leaf.text().len() >= MIN_OWN_BYTES && !leaf.role.is_label,
            };
            own_values.extend(is_own.then(|| key(&leaf)));
            if leaf.role.nature == Nature::Text {
                texts.entry(leaf.path.pattern()).or_default().push(leaf.finding.place.is_some());
            }
        }
        texts.retain(|_, are_found| are_found.len() >= MIN_COPIED && !are_found.contains(&false));
        Self { own_values, copied_fields: texts.into_keys().collect() }
    }
}

impl Lesson {
    /// Withholds a value that the input lacks if an example has it, or if its field is always copied.
    /// That needs no second look.
    #[doc(hidden)]
    pub fn withhold_leaks(&self, answer: &mut Answer) {
        let Leaks { own_values, copied_fields } = &self.studied.leaks;
        for leaf in answer.root.leaves().into_iter().filter(|leaf| leaf.finding.place.is_none()) {
            let key = key(leaf);
            if own_values.contains(&key) || (leaf.finding.is_untraced() && copied_fields.contains(&key.0)) {
                leaf.finding.withhold(Reason::NotInInput);
            }
        }
    }
}

fn key(leaf: &Part) -> (String, String) {
    (leaf.path.pattern(), crate::answer::meaning(leaf).to_lowercase())
}
