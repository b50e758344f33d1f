//! Holds what a model made of a sample against its label.

use super::Curve;
use crate::answer::Answer;
use crate::evidence::{Bar, Input};
use crate::regression::{FieldScore, Label, Score};
use serde_json::Value;

/// One sample, tried with no minimum of confidence.
pub struct Trial<'s> {
    pub label: &'s Value,
    /// `None` if the extraction failed.
    pub answer: Option<Answer>,
}

impl Trial<'_> {
    /// The confidence of each value that has one, and whether the value is right.
    pub fn confidences(&self) -> Vec<(f32, bool)> {
        let (Some(mut answer), mut label) = (self.answer.clone(), Label::new(self.label)) else {
            return Vec::new();
        };
        let leaves = answer.root.leaves().into_iter().filter(|leaf| !leaf.text().is_empty());
        leaves
            .filter_map(|leaf| Some((leaf.finding.probability?, label.take(&leaf.path, &leaf.to_json()))))
            .collect()
    }

    /// What a call would have returned. A required value that is withheld takes the whole record with it.
    fn value_at(&self, bar: Bar) -> Option<Value> {
        let mut answer = self.answer.clone()?;
        answer.root.leaves().into_iter().for_each(|leaf| bar.hold(leaf));
        Some(answer.prune(&Input::default()).ok()?.answer.root.to_json())
    }
}

/// How all the trials fare with a minimum of confidence.
pub fn score(trials: &[Trial<'_>], curve: Curve, minimum: Option<f32>) -> FieldScore {
    let (mut score, bar) = (Score::default(), Bar { minimum, curve: Some(curve) });
    trials.iter().for_each(|trial| score.add(trial.label, &trial.value_at(bar).unwrap_or_default()));
    score.all
}
