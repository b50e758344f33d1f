//! What to expect of a model, from how it did on samples that were not in its prompt.

use super::trial::Trial;
use crate::policy::{Curves, Policy};
use crate::score::FieldScore;
use serde::{Deserialize, Serialize};
use std::fmt;

/// How many minimums are tried, which keeps the work linear.
const MAX_MINIMUMS: usize = 200;

/// What a lesson's model did on the samples, each time with examples or an adapter that had not seen that sample.
///
/// All figures but [`agreement`](Self::agreement) count only the samples that a person confirmed.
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
    /// The F1 against the samples that a model labelled, if there were any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agreement: Option<f64>,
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
    /// An earlier release learned the lesson, with a scorer that took some wrong values for right. Its examples, tagger
    /// and minimum work as they did, but its precision and recall may be too high. Learn it again to know them.
    Unverified,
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
    /// Each trial comes with whether a person confirmed its sample. `policy` is that of a call with the lesson, as long as
    /// it has no calibration. This also gives the F1 on all trials, with no minimum for a precision.
    pub(super) fn new(
        all: Vec<(Trial<'_>, bool)>,
        policy: Policy,
        asked_precision: Option<f64>,
    ) -> (Self, f64) {
        let proposed = Vec::from_iter(all.iter().flat_map(|(trial, _)| trial.proposed(&policy)));
        let only_tagged = Vec::from_iter(all.iter().flat_map(|(trial, _)| trial.only_tagged(&policy)));
        let curves = Curves::fit(&proposed, &only_tagged);
        let policy = Policy { curves: Some(curves), ..policy };
        let f1 = all.iter().map(|(trial, _)| trial.score(&policy)).sum::<FieldScore>().f1().unwrap_or(1.0);
        let (confirmed, taught): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|(_, is_confirmed)| *is_confirmed);
        let trials = &Vec::from_iter(confirmed.into_iter().map(|(trial, _)| trial));
        let chosen = asked_precision.map(|asked| minimum_for(asked, trials, &policy));
        let min_confidence = chosen.map(|(minimum, _)| minimum);
        let outlook = chosen.map_or(Outlook::NotAsked, |(_, outlook)| outlook);
        let policy = policy.at_least(min_confidence);
        let score: FieldScore = trials.iter().map(|trial| trial.score(&policy)).sum();
        let [precision, recall] = [score.given(), score.expected()].map(|of| Estimate::new(score.right, of));
        let agreement = taught.iter().map(|(trial, _)| trial.score(&policy)).sum::<FieldScore>().f1();
        let calibration = Self {
            asked_precision,
            outlook,
            min_confidence,
            precision,
            recall,
            samples: trials.len(),
            values: score.given(),
            agreement: agreement.map(|f1| (f1 * 1000.0).round() / 1000.0),
            curves,
        };
        (calibration, f1)
    }

    pub(super) fn is_in_range(&self) -> bool {
        self.curves.is_in_range() && self.min_confidence.is_none_or(|minimum| (0.0..=1.0).contains(&minimum))
    }
}

/// The lowest minimum that reaches a precision.
fn minimum_for(asked: f64, trials: &[Trial<'_>], policy: &Policy) -> (f32, Outlook) {
    let confidences: Vec<Vec<f32>> = trials.iter().map(|trial| trial.confidences(policy)).collect();
    // A precision that is easily kept is no reason to return what is very likely wrong.
    let doubtful = policy.thresholds.doubtful;
    let mut chances =
        Vec::from_iter(confidences.iter().flatten().copied().filter(|chance| *chance >= doubtful));
    chances.sort_by(f32::total_cmp);
    let mut minimums = Vec::from_iter(chances.iter().step_by(chances.len() / MAX_MINIMUMS + 1).copied());
    minimums.extend(chances.is_empty().then_some(doubtful));
    let mut tried = Vec::from_iter(minimums.into_iter().map(|minimum| (minimum, FieldScore::default())));
    for (trial, own) in trials.iter().zip(&confidences) {
        // Minimums that withhold the same values of a trial give it the same score.
        let below = |minimum: f32| own.iter().filter(|own| **own < minimum).count();
        for alike in tried.chunk_by_mut(|one, next| below(one.0) == below(next.0)) {
            let score = trial.score(&policy.clone().at_least(Some(alike[0].0)));
            alike.iter_mut().for_each(|(_, sum)| *sum = [*sum, score].into_iter().sum());
        }
    }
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
        if self.outlook == Outlook::Unverified {
            if let Some(minimum) = self.min_confidence {
                write!(f, "Values with a confidence below {minimum:.2} are withheld. ")?;
            }
            return f.write_str(
                "Nothing is promised: an earlier release measured it, and took some wrong values for right. Learn it again.",
            );
        }
        let Self { precision, recall, samples, values, .. } = self;
        if let Some(agreement) = self.agreement {
            writeln!(
                f,
                "It agrees with the teacher at an F1 of {:.0}%, which does not say how often both are wrong.",
                100.0 * agreement
            )?;
        }
        match samples {
            0 => f.write_str("No person has confirmed a sample, so its precision is not known.")?,
            _ => write!(
                f,
                "On {samples} samples it returned {values} values: precision {precision}, recall {recall}."
            )?,
        }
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
