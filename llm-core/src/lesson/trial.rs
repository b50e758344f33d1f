//! Holds what the model and the tagger made of a sample against its label.

use super::Curves;
use super::Sample;
use super::curve::Opinions;
use super::tagger::{Tagger, Tags};
use crate::DynamicType;
use crate::answer::Answer;
use crate::evidence::{Bar, Input};
use crate::regression::{FieldScore, Label, Score};
use serde_json::Value;

/// One sample, tried with no minimum of confidence by a model and a tagger that had not seen it.
pub struct Trial<'s> {
    label: &'s Value,
    input: Input,
    tags: Tags,
    /// `None` if the extraction failed.
    answer: Option<Answer>,
}

impl<'s> Trial<'s> {
    pub fn new(sample: &'s Sample, mut answer: Option<Answer>, tagger: &Tagger) -> Self {
        // The calibration will decide who keeps contested words.
        answer
            .iter_mut()
            .flat_map(|answer| answer.root.leaves())
            .for_each(|leaf| leaf.finding.reopen_contest());
        let input = Input::new(&sample.text);
        Self { label: &sample.value, tags: tagger.read(&input), input, answer }
    }

    /// The opinions of each value that stands, and whether the value is right.
    pub fn given(&self) -> Vec<(Opinions, bool)> {
        let (Some(mut answer), mut label) = (self.answer.clone(), Label::new(self.label)) else {
            return Vec::new();
        };
        let leaves = answer.root.leaves().into_iter();
        let leaves = leaves.filter(|leaf| leaf.finding.is_supported() && !leaf.text().is_empty());
        leaves
            .map(|leaf| {
                ([leaf.finding.probability, self.tags.chance(leaf)], label.take(&leaf.path, &leaf.to_json()))
            })
            .collect()
    }

    /// Likewise for those that only the tagger saw.
    pub fn missed(&self) -> Vec<(Opinions, bool)> {
        let (Some(mut answer), mut label) = (self.answer.clone(), Label::new(self.label)) else {
            return Vec::new();
        };
        let missed = self.tags.beyond(&mut answer);
        missed.map(|(leaf, chance)| ([None, Some(chance)], label.take(&leaf.path, &leaf.to_json()))).collect()
    }

    /// Makes the answer what it would have been with the finished lesson.
    pub fn review(&mut self, curves: Curves, ty: &DynamicType) {
        self.answer.iter_mut().for_each(|answer| answer.review(&self.input, &self.tags, curves, Some(ty)));
    }

    /// What a call would have returned. A required value that is withheld takes the whole record with it.
    fn value_at(&self, bar: Bar<'_>) -> Option<Value> {
        let mut answer = self.answer.clone()?;
        answer.root.leaves().into_iter().for_each(|leaf| bar.hold(leaf));
        Some(answer.prune(&self.input).ok()?.answer.root.to_json())
    }
}

/// How all the trials fare with a minimum of confidence.
pub fn score(trials: &[Trial<'_>], minimum: Option<f32>) -> FieldScore {
    let mut score = Score::default();
    let bar = Bar::default().raised_to(minimum);
    trials.iter().for_each(|trial| score.add(trial.label, &trial.value_at(bar).unwrap_or_default()));
    score.all
}
