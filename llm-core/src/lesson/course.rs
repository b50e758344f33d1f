//! The plan for learning a lesson. It sends nothing itself.

use super::choose::Choice;
use super::trial::Trial;
use super::{Calibration, Contents, FORMAT, Lesson, LessonError, Misfit, Sample, Tagger};
use crate::answer::Answer;
use crate::{DynamicType, RepairKind};
use std::collections::HashMap;

/// The fixed examples are left out of the prompt in this many groups, so that each can be tried too.
const FOLDS: usize = 4;
/// Likewise the tagger is learned this many times, each time without the samples that it is then tried on.
const TAGGER_FOLDS: usize = 10;

/// Samples, and the lesson that is being made of them.
pub struct Course {
    /// The lesson's examples come first, in its order.
    samples: Vec<Sample>,
    precision: Option<f64>,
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
        let Choice { kept, fixed: fixed_examples, nearest_tokens } =
            Choice::new(ty, &samples, example_tokens);
        let mut others: Vec<Option<Sample>> = samples.into_iter().map(Some).collect();
        let examples: Vec<Sample> = kept.iter().filter_map(|at| others[*at].take()).collect();
        let samples = examples.iter().cloned().chain(others.into_iter().flatten()).collect();
        let format = FORMAT;
        let calibration = None;
        let schema = ty.json_schema();
        let contents =
            Contents { format, model, calibration, hint, schema, fixed_examples, nearest_tokens, examples };
        Ok(Self { samples, precision, lesson: Lesson::new(ty, contents) })
    }

    /// Each sample's position and text, with a lesson that lacks it. Prompts that open alike come together.
    pub fn trials(&self) -> Vec<(usize, &str, Lesson)> {
        let fixed = self.lesson.contents.fixed_examples;
        let size = fixed.div_ceil(FOLDS);
        let trials = self.samples.iter().enumerate().rev().map(|(at, sample)| {
            let fold = if at < fixed { at / size * size..(at / size + 1) * size } else { 0..0 };
            (at, sample.text.as_str(), Lesson { trial: Some((at, fold)), ..self.lesson.clone() })
        });
        trials.collect()
    }

    /// The lesson, from each sample's position and its answer, if it got one.
    pub fn finish(&self, mut answers: Vec<(usize, Option<Answer>)>) -> Lesson {
        answers.sort_by_key(|(at, _)| *at);
        let ty = &self.lesson.ty;
        let mut trials = Vec::new();
        for fold in 0..TAGGER_FOLDS {
            let others =
                self.lesson.examples().iter().enumerate().filter(|(at, _)| at % TAGGER_FOLDS != fold);
            let tagger = Tagger::learn(ty, others.map(|(_, example)| example));
            let own = answers.extract_if(.., |(at, _)| *at % TAGGER_FOLDS == fold);
            trials.extend(own.map(|(at, answer)| Trial::new(&self.samples[at], answer, &tagger)));
        }
        let calibration = Some(Calibration::new(ty, trials, self.precision));
        Lesson {
            contents: Contents { calibration, ..Contents::clone(&self.lesson.contents) }.into(),
            ..self.lesson.clone()
        }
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
