//! The plan for learning a lesson. It sends nothing itself.

use super::adapter::Adapter;
use super::calibration::Calibration;
use super::choose::Choice;
use super::error::LessonError;
use super::sample::{Sample, fitted, without_repeats};
use super::stored::{Contents, FORMAT, Lesson, policy};
use super::trial::Trial;
use crate::decide::Answered;
use crate::readers::Tagger;
use llm_core::DynamicType;
use std::collections::HashSet;
use std::sync::OnceLock;

/// The fixed examples are left out of the prompt in this many groups, so that each can be tried too.
const FOLDS: usize = 4;
/// Likewise the tagger is learned this many times, each time without the samples that it is then tried on.
const TAGGER_FOLDS: usize = 10;
/// And so is an adapter, which takes far longer.
const ADAPTER_FOLDS: usize = 3;
/// Once so many samples have been tried on adapters, more would cost time and tell little. A precision may need more.
const ENOUGH_TRIALS: usize = 60;
/// The tagger is run beside an adapter only if it adds this much F1.
const MIN_TAGGER_GAIN: f64 = 0.005;

/// What the user asks of a lesson.
#[derive(Clone)]
pub struct Options {
    pub hint: String,
    pub example_tokens: usize,
    pub precision: Option<f64>,
}

impl Default for Options {
    fn default() -> Self {
        // With the 1,500 tokens of a text and its reply, this fits the 4,096 that small servers allow by default.
        Self { hint: String::new(), example_tokens: 2_500, precision: None }
    }
}

/// Samples, and the lesson that is being made of them.
pub struct Trainer {
    /// The lesson's examples come first, in its order.
    samples: Vec<Sample>,
    /// The texts that a person has labelled. A model has labelled the others.
    confirmed: HashSet<String>,
    precision: Option<f64>,
    lesson: Lesson,
    /// One for each of the tagger's folds.
    taggers: OnceLock<Vec<Tagger>>,
}

/// Each sample's position, and what the model said of it, if it gave an answer.
pub type Answers = Vec<(usize, Option<Answered>)>;

/// The positions of the samples to train an adapter on, and of those to try it on.
pub struct Fold {
    pub trained: Vec<usize>,
    pub tried: Vec<usize>,
}

impl Trainer {
    /// Checks the samples, and chooses the examples. A person's label takes the place of a model's for the same text.
    pub fn new(
        ty: &DynamicType,
        samples: Vec<Sample>,
        model_labelled: Vec<Sample>,
        model: String,
        Options { hint, example_tokens, precision }: Options,
    ) -> Result<Self, LessonError> {
        LessonError::check_precision(precision)?;
        let confirmed = HashSet::from_iter(samples.iter().map(|sample| sample.text.trim().to_owned()));
        let count = samples.len();
        let mut samples = fitted(ty, [samples, model_labelled].concat())?;
        let mut seen = confirmed.clone();
        let model_labelled = samples.split_off(count);
        samples.extend(model_labelled.into_iter().filter(|sample| seen.insert(sample.text.trim().into())));
        let samples = without_repeats(samples)?;

        let Choice { kept, fixed: fixed_examples, nearest_tokens } =
            Choice::new(ty, &samples, example_tokens);
        let mut others: Vec<Option<Sample>> = samples.into_iter().map(Some).collect();
        let examples: Vec<Sample> = kept.iter().filter_map(|at| others[*at].take()).collect();
        let samples = examples.iter().cloned().chain(others.into_iter().flatten()).collect();
        let contents = Contents {
            format: FORMAT,
            model,
            calibration: None,
            hint,
            schema: ty.json_schema(),
            fixed_examples,
            nearest_tokens,
            examples,
            adapter: None,
        };
        Ok(Self {
            samples,
            confirmed,
            precision,
            lesson: Lesson::new(ty, contents),
            taggers: OnceLock::new(),
        })
    }

    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// Each sample's position, with a lesson whose examples lack it. Prompts that open alike come together.
    pub fn trials(&self) -> Vec<(usize, Lesson)> {
        let fixed = self.lesson.fixed_examples();
        let size = fixed.div_ceil(FOLDS);
        let trials = (0..self.samples.len()).rev().map(|at| {
            let fold = if at < fixed { at / size * size..(at / size + 1) * size } else { 0..0 };
            (at, self.lesson.without(at, fold))
        });
        trials.collect()
    }

    /// Each confirmed sample is tried once if a precision was asked for.
    pub fn folds(&self) -> Vec<Fold> {
        let (confirmed, others): (Vec<usize>, Vec<usize>) =
            (0..self.samples.len()).partition(|at| self.is_confirmed(*at));
        let needed = if self.precision.is_some() { confirmed.len() } else { 0 }.max(ENOUGH_TRIALS);
        let size = self.samples.len().div_ceil(ADAPTER_FOLDS);
        let count = needed.min(self.samples.len()).div_ceil(size);
        // The samples are in order of how telling they are, so each fold takes some from everywhere.
        let spread = |all: Vec<usize>| {
            Vec::from_iter(
                (0..ADAPTER_FOLDS).flat_map(|at| all.iter().copied().skip(at).step_by(ADAPTER_FOLDS)),
            )
        };
        let order = [spread(confirmed), spread(others)].concat();
        let fold = |tried: &[usize]| Fold {
            trained: order.iter().copied().filter(|at| !tried.contains(at)).collect(),
            tried: tried.into(),
        };
        order.chunks(size).take(count).map(fold).collect()
    }

    /// A lesson for trying an adapter on samples that it was not trained on.
    pub fn trying(&self, adapter: Adapter) -> Lesson {
        self.lesson.with_adapter(Some(adapter))
    }

    /// The lesson of examples, from the answers to its [`trials`](Self::trials).
    pub fn finish(&self, answers: &Answers) -> Lesson {
        self.lesson.with_calibration(Some(self.calibrate(answers, true).0))
    }

    /// The calibration for an adapter, if it did better than the examples did on the same samples.
    pub fn better_calibration(
        &self,
        with_adapters: &Answers,
        with_examples: &Answers,
    ) -> Option<Calibration> {
        let tried = HashSet::<usize>::from_iter(with_adapters.iter().map(|(at, _)| *at));
        let with_examples = with_examples.iter().filter(|(at, _)| tried.contains(at)).cloned().collect();
        let (_, to_beat) = self.calibrate(&with_examples, true);
        let alone = self.calibrate(with_adapters, false);
        let tagged = self.calibrate(with_adapters, true);
        let (calibration, f1) = if tagged.1 >= alone.1 + MIN_TAGGER_GAIN { tagged } else { alone };
        (f1 > to_beat).then_some(calibration)
    }

    pub fn finish_with(&self, adapter: Adapter, calibration: Calibration) -> Lesson {
        self.trying(adapter).with_calibration(Some(calibration))
    }

    fn is_confirmed(&self, at: usize) -> bool {
        self.confirmed.contains(self.samples[at].text.trim())
    }

    fn tagger_without(&self, sample: usize) -> &Tagger {
        let learn = |fold| {
            let others =
                self.lesson.examples().iter().enumerate().filter(|(at, _)| at % TAGGER_FOLDS != fold);
            Tagger::learn(&Vec::from_iter(others.map(|(_, example)| example.traced(&self.lesson.ty))))
        };
        &self.taggers.get_or_init(|| (0..TAGGER_FOLDS).map(learn).collect())[sample % TAGGER_FOLDS]
    }

    /// With the F1 on all samples.
    fn calibrate(&self, answers: &Answers, has_tagger: bool) -> (Calibration, f64) {
        let trial = |(at, answer): &(usize, Option<Answered>)| {
            let tagger = has_tagger.then(|| self.tagger_without(*at));
            let trial =
                Trial::new(&self.lesson.ty, &self.samples[*at], answer.clone(), tagger, self.lesson.hint());
            (trial, self.is_confirmed(*at))
        };
        // Answers come in any order, and sums of floats depend on it.
        let mut answers = Vec::from_iter(answers);
        answers.sort_by_key(|(at, _)| *at);
        let trials = answers.into_iter().map(trial).collect();
        Calibration::new(trials, policy(&self.lesson, self.lesson.model()), self.precision)
    }
}
