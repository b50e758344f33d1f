//! The plan for learning a lesson. It sends nothing itself.

use super::calibration::Calibration;
use super::choose::Choice;
use super::error::LessonError;
use super::sample::{Sample, fitted, without_repeats};
use super::stored::{Contents, FORMAT, Lesson, policy};
use super::trial::Trial;
use crate::decide::Answered;
use crate::readers::Tagger;
use llm_core::DynamicType;

/// The fixed examples are left out of the prompt in this many groups, so that each can be tried too.
const FOLDS: usize = 4;
/// Likewise the tagger is learned this many times, each time without the samples that it is then tried on.
const TAGGER_FOLDS: usize = 10;

/// Samples, and the lesson that is being made of them.
pub struct Trainer {
    /// The lesson's examples come first, in its order.
    samples: Vec<Sample>,
    precision: Option<f64>,
    lesson: Lesson,
}

impl Trainer {
    /// With the 1,500 tokens of a text and its reply, this fits the 4,096 that small servers allow by default.
    pub const EXAMPLE_TOKENS: usize = 2_500;

    /// Checks the samples, and chooses the examples.
    pub fn new(
        ty: &DynamicType,
        samples: Vec<Sample>,
        model: String,
        hint: String,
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
        let fixed = self.lesson.fixed_examples();
        let size = fixed.div_ceil(FOLDS);
        let trials = self.samples.iter().enumerate().rev().map(|(at, sample)| {
            let fold = if at < fixed { at / size * size..(at / size + 1) * size } else { 0..0 };
            (at, sample.text.as_str(), self.lesson.without(at, fold))
        });
        trials.collect()
    }

    /// The lesson, from each sample's position and what the model said of it, if it gave an answer.
    pub fn finish(&self, mut answers: Vec<(usize, Option<Answered>)>) -> Lesson {
        answers.sort_by_key(|(at, _)| *at);
        let ty = &self.lesson.ty;
        let mut trials = Vec::new();
        for fold in 0..TAGGER_FOLDS {
            let others =
                self.lesson.examples().iter().enumerate().filter(|(at, _)| at % TAGGER_FOLDS != fold);
            let tagger = Tagger::learn(&Vec::from_iter(others.map(|(_, example)| example.traced(ty))));
            let own = answers.extract_if(.., |(at, _)| *at % TAGGER_FOLDS == fold);
            trials.extend(
                own.map(|(at, answer)| {
                    Trial::new(ty, &self.samples[at], answer, &tagger, self.lesson.hint())
                }),
            );
        }
        let uncalibrated = policy(&self.lesson, self.lesson.model());
        self.lesson.with_calibration(Some(Calibration::new(&trials, uncalibrated, self.precision)))
    }
}
