//! All that a decision depends on besides the candidates. It is plain data.

mod curve;
mod leaks;

pub use curve::{Curves, Opinions};
pub use leaks::Leaks;

use crate::split::{self, LONG_TEXT};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Policy {
    pub job: Job,
    /// The answer is only a step, such as that for one piece of a text. Nothing is taken out of it, or missed in it.
    pub is_partial: bool,
    /// The one minimum for all values, in place of the threshold `doubtful`.
    pub min_confidence: Option<f32>,
    /// That minimum means nothing without the model's probabilities. A lesson that was learned with none has one that does.
    pub needs_probabilities: bool,
    /// What the examples in the prompt could leak into the answer.
    pub leaks: Option<Arc<Leaks>>,
    /// A lesson's curves from probabilities to the chance of being right.
    pub curves: Option<Curves>,
    /// Whether a lesson's tagger may give values that the model did not.
    pub tagger_adds: bool,
    pub thresholds: Thresholds,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Job {
    /// To extract what the input states.
    #[default]
    Extract,
    /// To follow the caller's own instructions. What has no trace is then the model's judgement.
    Instructed,
}

/// Each is a confidence, from 0 to 1.
#[derive(Clone, Copy)]
pub struct Thresholds {
    /// A value with less is a guess. Even a required one then gives up its words to a row.
    pub guess: f32,
    /// Words that were found, and have less, are mostly in the wrong field.
    pub doubtful: f32,
    /// A value with this much is likelier right than wrong. A tagger's value needs it, and so does one that was
    /// worked out. A result with less goes to a stronger model, if the client has one.
    pub likely: f32,
    /// A model that is this sure of two values with the same words means both.
    pub sure: f32,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { guess: 0.1, doubtful: 0.35, likely: 0.5, sure: 0.9 }
    }
}

impl Policy {
    /// The same, with a higher minimum if a caller asks for one.
    pub fn at_least(self, minimum: Option<f32>) -> Self {
        let min_confidence = self.min_confidence.into_iter().chain(minimum).reduce(f32::max);
        let is_by_tagger = self.curves.is_some_and(|curves| curves.hears_tagger() && !curves.hears_model());
        let needs_probabilities = self.needs_probabilities || (minimum > Some(0.0) && !is_by_tagger);
        Self { min_confidence, needs_probabilities, ..self }
    }

    /// The same, for a model that read all of a text at once. In a long one it is less sure of right values too.
    pub(crate) fn for_text(&self, text: &str) -> Self {
        let mut policy = self.clone();
        if self.curves.is_none() && text.len() > LONG_TEXT && split::tokens(text) > LONG_TEXT {
            policy.thresholds.doubtful = self.thresholds.guess;
        }
        policy
    }

    /// The confidence of a value of which no tagger has an opinion.
    pub(crate) fn calibrated(&self, probability: f32) -> f32 {
        self.curves.and_then(|curves| curves.chance(Some(probability), None)).unwrap_or(probability)
    }
}
