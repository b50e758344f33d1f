//! Labelled samples, and the checks that they must pass.

use super::error::{LessonError, Misfit};
use crate::candidate::Candidate;
use crate::input::Input;
use crate::readers;
use llm_core::{DynamicType, ParseOptions, RepairKind};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::HashMap;

/// An input with its right value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The input.
    pub text: String,
    /// The right value, as JSON.
    pub value: Value,
}

impl Sample {
    /// Its text, and the leaves of its value with their traces there.
    pub(super) fn traced(&self, ty: &DynamicType) -> (Input, Vec<Candidate>) {
        let input = Input::new(&self.text);
        let answer = readers::reply(ty, &self.value.to_string(), &[], &ParseOptions::default(), &input);
        let leaves = answer.iter().flat_map(|answer| answer.root.leaves()).cloned().collect();
        (input, leaves)
    }
}

/// The samples with their values as a call would return them. A label may be spelled loosely, but nothing in it may be lost.
pub fn fitted(ty: &DynamicType, mut samples: Vec<Sample>) -> Result<Vec<Sample>, LessonError> {
    let fit = |sample: &mut Sample| {
        let parsed = ty.parse_repair(&sample.value.to_string()).map_err(|error| error.to_string())?;
        let loses = [RepairKind::ExtraKey, RepairKind::Fallback, RepairKind::Unwrap];
        if let Some(loss) = parsed.repairs.iter().find(|repair| loses.contains(&repair.kind)) {
            return Err(format!("the type has no place for what is at `{}`", loss.path));
        }
        sample.value = parsed.value;
        Ok(())
    };
    let misfit = |(index, sample)| Some(Misfit { index, reason: fit(sample).err()? });
    let misfits: Vec<Misfit> = samples.iter_mut().enumerate().filter_map(misfit).collect();
    if misfits.is_empty() { Ok(samples) } else { Err(LessonError::Misfits(misfits)) }
}

/// A sample whose twin is in the prompt would make the model look better than it is.
pub fn without_repeats(samples: Vec<Sample>) -> Result<Vec<Sample>, LessonError> {
    let mut values = HashMap::new();
    let mut kept = Vec::new();
    let mut misfits = Vec::new();
    for (index, sample) in samples.iter().enumerate() {
        match values.insert(sample.text.trim(), &sample.value) {
            None => kept.push(sample.clone()),
            Some(earlier) if *earlier == sample.value => {}
            Some(_) => misfits.push(Misfit {
                index,
                reason: "an earlier sample has the same text and another value".into(),
            }),
        }
    }
    match misfits[..] {
        [] if kept.is_empty() => Err(LessonError::NoSamples),
        [] => Ok(kept),
        _ => Err(LessonError::Misfits(misfits)),
    }
}
