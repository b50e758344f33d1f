//! The plan for learning a lesson. It sends nothing itself.

use super::trial::Trial;
use super::{Calibration, Contents, FORMAT, Lesson, LessonError, Misfit, Sample, choose};
use crate::answer::Answer;
use crate::{DynamicType, RepairKind};
use std::collections::HashMap;

/// The examples are left out of the prompt in this many groups, so that each can be tried too.
const FOLDS: usize = 4;

/// Samples, and the lesson that is being made of them.
pub struct Course {
    samples: Vec<Sample>,
    precision: Option<f64>,
    /// Where its examples are among the samples.
    chosen: Vec<usize>,
    lesson: Lesson,
}

impl Course {
    /// With the 1,500 tokens of a text and its reply, this fits the 4,096 that small servers allow by default.
    pub const EXAMPLE_TOKENS: usize = 2_500;

    /// Checks the samples, and chooses the examples.
    pub fn new(
        ty: &DynamicType,
        samples: Vec<Sample>,
        [model, hint]: [String; 2],
        example_tokens: usize,
        precision: Option<f64>,
    ) -> Result<Self, LessonError> {
        if let Some(precision) = precision.filter(|precision| !(*precision > 0.0 && *precision < 1.0)) {
            return Err(LessonError::Precision(precision));
        }
        let samples = without_repeats(fitted(ty, samples)?)?;
        let chosen = choose::examples(ty, &samples, example_tokens);
        let examples = chosen.iter().map(|at| samples[*at].clone()).collect();
        let contents =
            Contents { format: FORMAT, model, calibration: None, hint, schema: ty.json_schema(), examples };
        Ok(Self { samples, precision, chosen, lesson: Lesson::new(ty, contents) })
    }

    /// Each sample's position and text, with a lesson that lacks it. Those with like prompts come together.
    pub fn trials(&self) -> Vec<(usize, &str, Lesson)> {
        let others = (0..self.samples.len()).filter(|at| !self.chosen.contains(at));
        let mut trials: Vec<_> = others.map(|at| (at, self.lesson.clone())).collect();
        for fold in self.chosen.chunks(self.chosen.len().div_ceil(FOLDS).max(1)).rev() {
            let examples =
                self.chosen.iter().filter(|at| !fold.contains(at)).map(|at| self.samples[*at].clone());
            let contents =
                Contents { examples: examples.collect(), ..Contents::clone(&self.lesson.contents) };
            let lesson = Lesson::new(&self.lesson.ty, contents);
            trials.extend(fold.iter().map(|at| (*at, lesson.clone())));
        }
        trials.into_iter().map(|(at, lesson)| (at, self.samples[at].text.as_str(), lesson)).collect()
    }

    /// The lesson, from each sample's position and its answer, if it got one.
    pub fn finish(&self, mut answers: Vec<(usize, Option<Answer>)>) -> Lesson {
        answers.sort_by_key(|(at, _)| *at);
        let trials: Vec<_> = answers
            .into_iter()
            .map(|(at, answer)| Trial { label: &self.samples[at].value, answer })
            .collect();
        let calibration = Some(Calibration::new(&trials, self.precision));
        Lesson::new(&self.lesson.ty, Contents { calibration, ..Contents::clone(&self.lesson.contents) })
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
fn without_repeats(samples: Vec<Sample>) -> Result<Vec<Sample>, LessonError> {
    let (mut values, mut kept, mut misfits) = (HashMap::new(), Vec::new(), Vec::new());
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
