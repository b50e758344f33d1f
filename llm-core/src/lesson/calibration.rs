//! What to expect of a model, from how it did on samples that were not in its prompt.

use super::Curves;
use super::trial::{self, Trial};
use crate::DynamicType;
use crate::evidence::DOUBTFUL;
use crate::regression::FieldScore;
use serde::{Deserialize, Serialize};
use std::fmt;

/// How many minimums are tried, which keeps the work linear.
const MAX_MINIMUMS: usize = 200;

/// What a lesson's model did on the samples, each time with a prompt that did not have that sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Calibration {
    /// The precision that was asked for.
    pub asked_precision: Option<f64>,
    /// Whether it can be kept.
    pub outlook: Outlook,
    /// Values with a lower confidence are withheld. `None` if no precision was asked for.
    pub min_confidence: Option<f32>,
    /// The share of the returned values that were right.
    pub precision: Estimate,
    /// The share of the labels' values that were returned.
    pub recall: Estimate,
    /// How many samples were tried.
    pub samples: usize,
    /// How many values were returned for them.
    pub values: usize,
    #[serde(flatten)]
    pub(super) curves: Curves,
}

/// Whether a lesson keeps the precision that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outlook {
    /// None was asked for.
    NotAsked,
    /// It was reached, on enough values to show it.
    Promised,
    /// It was reached, but on too few values to promise it.
    TooFewSamples,
    /// No minimum reaches it. The lesson has the one with the best precision that the samples show.
    OutOfReach,
}

/// A share from 0 to 1, with its 95% Wilson interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// What was measured.
    pub share: f64,
    /// The low end.
    pub low: f64,
    /// The high end.
    pub high: f64,
}

impl Calibration {
    pub(super) fn new(ty: &DynamicType, mut trials: Vec<Trial<'_>>, asked_precision: Option<f64>) -> Self {
        let [given, missed] =
            [Trial::given, Trial::missed].map(|of| Vec::from_iter(trials.iter().flat_map(of)));
        let curves = Curves::fit(&given, &missed);
        trials.iter_mut().for_each(|trial| trial.review(curves, ty));
        let (min_confidence, outlook) = match asked_precision {
            Some(asked) => {
                let (minimum, outlook) = minimum_for(asked, &trials);
                (Some(minimum), outlook)
            }
            None => (None, Outlook::NotAsked),
        };
        let score = trial::score(&trials, min_confidence);
        let [precision, recall] = [score.given(), score.expected()].map(|of| Estimate::new(score.right, of));
        Self {
            asked_precision,
            outlook,
            min_confidence,
            precision,
            recall,
            samples: trials.len(),
            values: score.given(),
            curves,
        }
    }

    pub(super) fn is_in_range(&self) -> bool {
        self.curves.is_in_range() && self.min_confidence.is_none_or(|minimum| (0.0..=1.0).contains(&minimum))
    }
}

/// The lowest minimum that reaches a precision.
fn minimum_for(asked: f64, trials: &[Trial<'_>]) -> (f32, Outlook) {
    let mut chances: Vec<f32> =
        trials.iter().flat_map(Trial::given).filter_map(|([own, _], _)| own).collect();
    // A precision that is easily kept is no reason to return what is very likely wrong.
    chances.retain(|chance| *chance >= DOUBTFUL);
    chances.sort_by(f32::total_cmp);
    let spread = chances.iter().step_by(chances.len() / MAX_MINIMUMS + 1).copied();
    let tried: Vec<_> = spread
        .chain(chances.is_empty().then_some(DOUBTFUL))
        .map(|minimum| (minimum, trial::score(trials, Some(minimum))))
        .collect();
    // The count alone would stop just above whichever wrong value happened to be the likeliest. The curve does not.
    let reaches = |(minimum, score): &&(f32, FieldScore)| {
        let kept = &chances[chances.partition_point(|chance| chance < minimum)..];
        let expected: f64 = kept.iter().copied().map(f64::from).sum();
        score.given() > 0
            && score.right as f64 >= asked * score.given() as f64
            && expected >= asked * kept.len() as f64
    };
    let low = |score: &FieldScore| Estimate::new(score.right, score.given()).low;
    match tried.iter().find(reaches) {
        Some((minimum, score)) if score.given() >= values_needed(asked) => (*minimum, Outlook::Promised),
        Some((minimum, _)) => (*minimum, Outlook::TooFewSamples),
        None => {
            let best = tried.iter().rev().max_by(|one, other| low(&one.1).total_cmp(&low(&other.1)));
            let is_few = tried[0].1.expected() < values_needed(asked);
            (
                best.map_or(0.0, |best| best.0),
                if is_few { Outlook::TooFewSamples } else { Outlook::OutOfReach },
            )
        }
    }
}

/// Among this many values, a model that errs twice as often as allowed is seen to err 19 times in 20.
fn values_needed(precision: f64) -> usize {
    (1.5 / (1.0 - precision)).round() as usize
}

impl Estimate {
    fn new(count: usize, of: usize) -> Self {
        const Z: f64 = 1.96;
        let count = count as f64;
        let of = of as f64;
        let share = count / of.max(1.0);
        let half_width = Z * (count * (1.0 - share) + Z * Z / 4.0).sqrt();
        let [low, high] = [-half_width, half_width].map(|end| (count + Z * Z / 2.0 + end) / (of + Z * Z));
        let [share, low, high] = [share, low, high].map(|figure| (figure * 1000.0).round().abs() / 1000.0);
        Self { share, low, high }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0}% ({:.0} to {:.0})", 100.0 * self.share, 100.0 * self.low, 100.0 * self.high)
    }
}

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { precision, recall, samples, values, .. } = self;
        write!(
            f,
            "On {samples} samples it returned {values} values: precision {precision}, recall {recall}."
        )?;
        let (Some(asked), Some(minimum)) = (self.asked_precision, self.min_confidence) else { return Ok(()) };
        write!(f, "\nValues with a confidence below {minimum:.2} are withheld. ")?;
        let percent = (asked * 1e4).round() / 100.0;
        match self.outlook {
            Outlook::Promised => write!(f, "Expect a precision of {percent}% on texts like these."),
            Outlook::TooFewSamples => write!(
                f,
                "Nothing is promised: the samples are too few. To show a precision of {percent}%, at least {} values must be returned.",
                values_needed(asked)
            ),
            _ => write!(
                f,
                "Nothing is promised: this model does not reach a precision of {percent}% on these samples."
            ),
        }
    }
}
