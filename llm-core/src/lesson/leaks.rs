//! A small model copies from its examples. Such a value must not pass as a translation or a judgement.

use super::{Lesson, Sample};
use crate::answer::{Answer, Part};
use crate::evidence::{Input, Reason};
use crate::{DynamicType, ParseOptions};
use std::collections::HashSet;

/// A value this short, such as a count, is as likely to be worked out again as to be copied.
const MAX_COMMON_CHARS: usize = 2;
/// A judgement this long does not come out the same twice.
const MIN_OWN_BYTES: usize = 24;

/// The values that belong to one example, each with its field.
pub struct Shown(HashSet<(String, String)>);

impl Shown {
    /// A short value that is not in its own example's text, as `Sweden` is not in `aus Schweden`, may well be right again.
    pub fn in_examples(ty: &DynamicType, examples: &[Sample]) -> Self {
        let mut shown = HashSet::new();
        for Sample { text, value } in examples {
            let read =
                Answer::examine(ty, &value.to_string(), &[], &ParseOptions::default(), &Input::new(text));
            let Ok(mut answer) = read else { continue };
            let is_own = |leaf: &&mut Part| match leaf.finding.place {
                Some(_) => leaf.text().chars().count() > MAX_COMMON_CHARS,
                None => leaf.text().len() >= MIN_OWN_BYTES && !leaf.role.is_label,
            };
            shown.extend(answer.root.leaves().into_iter().filter(is_own).map(|leaf| key(leaf)));
        }
        Self(shown)
    }
}

impl Lesson {
    /// Withholds the values that an example has and the input lacks.
    #[doc(hidden)]
    pub fn withhold_leaks(&self, answer: &mut Answer) {
        let leaves = answer.root.leaves().into_iter();
        let leaks = leaves.filter(|leaf| leaf.finding.place.is_none() && self.shown.0.contains(&key(leaf)));
        leaks.for_each(|leaf| leaf.finding.withhold(Reason::NotInInput));
    }
}

fn key(leaf: &Part) -> (String, String) {
    (leaf.path.pattern(), crate::answer::meaning(leaf).to_lowercase())
}
