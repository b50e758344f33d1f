//! Holds what the model and the tagger made of a sample against its label. It decides just as a later call does.

use super::sample::Sample;
use crate::decide::{Answered, Decision, Leaf, Pieces, Read, Status, decide, unproposed};
use crate::equality::field_key;
use crate::input::Input;
use crate::policy::{Opinions, Policy};
use crate::readers::Tagger;
use crate::report::Reason;
use crate::score::{FieldScore, Score};
use llm_core::DynamicType;
use serde_json::Value;
use std::collections::HashSet;

/// One sample, tried by a model and a tagger that had not seen it.
pub struct Trial<'s> {
    ty: &'s DynamicType,
    sample: &'s Sample,
    input: Input,
    /// `None` if the extraction failed.
    answered: Option<Answered>,
}

impl<'s> Trial<'s> {
    pub fn new(
        ty: &'s DynamicType,
        sample: &'s Sample,
        mut answered: Option<Answered>,
        tagger: Option<&Tagger>,
        hint: &str,
    ) -> Self {
        let mut input = Input::new(&sample.text);
        input.hint(hint);
        if let (Some(answered), Some(tagger)) = (&mut answered, tagger) {
            add_tags(answered, tagger, &input);
        }
        Self { ty, sample, input, answered }
    }

    /// The opinions of each value that the input supports, and whether the value is right.
    pub fn proposed(&self, policy: &Policy) -> Vec<(Opinions, bool)> {
        let Some(Decision { answer, .. }) = self.unfiltered(policy) else { return Vec::new() };
        let right: HashSet<_> =
            Score::of(self.ty).right_paths(&self.sample.value, &answer.root.to_json()).into_iter().collect();
        // Which of two rivals keeps its words depends on the calibration, so both count here.
        let stands = |leaf: &&Leaf| {
            matches!(leaf.note.status, Status::Supported(_) | Status::Withheld(Reason::Contested))
                && !leaf.text().is_empty()
        };
        let opinions =
            |leaf: &Leaf| ([leaf.note.confidence, leaf.note.tagger_chance], right.contains(&leaf.path));
        answer.root.leaves().into_iter().filter(stands).map(opinions).collect()
    }

    /// Likewise for the values that only the tagger saw.
    pub fn only_tagged(&self, policy: &Policy) -> Vec<(Opinions, bool)> {
        let Some(Answered::Whole(candidates)) = &self.answered else { return Vec::new() };
        let Some(Decision { answer, .. }) = self.unfiltered(policy) else { return Vec::new() };
        let label: HashSet<_> = self.sample.traced(self.ty).1.iter().map(field_key).collect();
        let contested = answer
            .root
            .leaves()
            .into_iter()
            .filter(|leaf| leaf.note.status == Status::Withheld(Reason::Contested));
        let contested: HashSet<_> = contested.map(field_key).collect();
        let tagged = unproposed(&answer, &candidates.tags).map(|(leaf, chance)| (field_key(leaf), chance));
        tagged
            .filter(|(key, _)| !contested.contains(key))
            .map(|(key, chance)| ([None, Some(chance)], label.contains(&key)))
            .collect()
    }

    /// The confidence of each value that would stand if there were no minimum.
    pub fn confidences(&self, policy: &Policy) -> Vec<f32> {
        let evidence = self.unfiltered(policy).into_iter().flat_map(|decision| decision.evidence);
        evidence.filter_map(|one| one.confidence).collect()
    }

    /// How the value that a call would return fares. A required value that is withheld takes the whole record with it.
    pub fn score(&self, policy: &Policy) -> FieldScore {
        let value = self.decide(policy).and_then(|decision| decision.build().ok());
        let mut score = Score::of(self.ty);
        score.add(&self.sample.value, &value.unwrap_or(Value::Null));
        score.all
    }

    fn unfiltered(&self, policy: &Policy) -> Option<Decision> {
        self.decide(&Policy { is_partial: true, min_confidence: Some(0.0), ..policy.clone() })
    }

    fn decide(&self, policy: &Policy) -> Option<Decision> {
        let read = match self.answered.as_ref()? {
            Answered::Whole(candidates) => Read::Whole(candidates),
            Answered::InPieces(pieces) => Read::InPieces(pieces),
            Answered::InSteps(steps) => Read::InSteps(steps),
        };
        Some(decide(self.ty, &self.input, read, policy))
    }
}

fn add_tags(answered: &mut Answered, tagger: &Tagger, input: &Input) {
    match answered {
        Answered::Whole(candidates) => candidates.add_tags(tagger.read(input)),
        Answered::InPieces(Pieces { cuts, readings, .. }) => {
            for (piece, reading) in cuts.iter().zip(readings) {
                let Some(reading) = reading else { continue };
                reading.candidates.add_tags(tagger.read(&Input::new(&piece.text(input.text()))));
            }
        }
        Answered::InSteps(steps) => {
            steps.parts.iter_mut().for_each(|part| add_tags(&mut part.answered, tagger, input))
        }
    }
}
