//! How an extractor fares on samples.

use crate::usage::Usage;
use crate::{DynamicType, RepairKind};
use llm_evidence::FieldScore;
use llm_evidence::equality::pairs;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::Duration;

/// An input, and what should come of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    /// The text to extract from.
    pub input: String,
    /// The right value as JSON, if it is known. Fields that it leaves out are not scored.
    #[serde(default)]
    pub expected: Option<Value>,
}

/// How one sample went. Make your own to score another extractor alike.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcome {
    /// The value as JSON, or `None` for a failure.
    pub value: Option<Value>,
    /// Requests made.
    pub calls: usize,
    /// The kind of each attempt's error.
    pub errors: Vec<&'static str>,
    /// The [pattern](crate::Path::pattern) of each fault's path, such as `rows[].qty`, in all attempts.
    pub faults: Vec<String>,
    /// The kind of each repair.
    pub repairs: Vec<RepairKind>,
    /// Tokens of all attempts.
    pub usage: Usage,
    /// From start to end.
    pub latency: Duration,
}

/// Totals over samples. It displays as Markdown tables.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Samples run.
    pub samples: usize,
    /// Those that ended without a value.
    pub failures: usize,
    /// Those that gave a value with no failed attempt.
    pub first_try: usize,
    /// Those with an expected value.
    pub scored: usize,
    /// Those of them with every field right.
    pub wholly_right: usize,
    /// Requests made.
    pub calls: usize,
    /// Their tokens.
    pub usage: Usage,
    /// Failed attempts, by kind.
    pub errors: BTreeMap<&'static str, usize>,
    /// Repairs, by kind.
    pub repairs: BTreeMap<RepairKind, usize>,
    /// Faults and accuracy, by a path such as `rows[].qty`, or `prices.*` in a map.
    pub fields: BTreeMap<String, FieldScore>,
    latencies: Vec<Duration>,
    #[serde(skip)]
    ty: Option<DynamicType>,
    #[serde(skip)]
    min_accuracy: Option<f64>,
}

/// A run that failed too often, was right too seldom, or had no samples.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[error("{0}")]
pub struct TooManyFailures(String);

impl Outcome {
    /// The outcome of one of the client's extractions.
    pub fn new<T, E>(result: &Result<T, E>, latency: Duration) -> Self
    where
        Self: for<'r> From<&'r T> + for<'r> From<&'r E>,
    {
        Self { latency, ..result.as_ref().map_or_else(Self::from, Self::from) }
    }
}

impl Report {
    /// An empty report that knows the type, and so its decimals, sets and maps. The default one compares plain JSON.
    pub fn of(ty: &DynamicType) -> Self {
        Self { ty: Some(ty.clone()), ..Self::default() }
    }

    /// Counts one sample in.
    pub fn add(&mut self, expected: Option<&Value>, outcome: &Outcome) {
        self.samples += 1;
        self.failures += usize::from(outcome.value.is_none());
        self.first_try += usize::from(outcome.value.is_some() && outcome.errors.is_empty());
        self.calls += outcome.calls;
        self.usage = [self.usage, outcome.usage].into_iter().sum();
        self.latencies.push(outcome.latency);
        outcome.errors.iter().for_each(|kind| *self.errors.entry(kind).or_default() += 1);
        outcome.repairs.iter().for_each(|kind| *self.repairs.entry(*kind).or_default() += 1);
        outcome.faults.iter().for_each(|path| self.fields.entry(path.clone()).or_default().faults += 1);
        if let Some(expected) = expected {
            let mut pairs =
                pairs(self.ty.as_ref(), [expected, outcome.value.as_ref().unwrap_or(&Value::Null)]);
            pairs.retain(|pair| pair.given[0].is_some());
            pairs.iter().for_each(|pair| pair.count(self.fields.entry(pair.path.pattern()).or_default()));
            let is_right = pairs.iter().all(|pair| pair.is_same && !pair.is_moved);
            self.scored += 1;
            self.wholly_right += usize::from(is_right && outcome.value.is_some());
        }
    }

    /// The share of samples that ended without a value, from 0 to 1.
    pub fn failure_rate(&self) -> f64 {
        self.failures as f64 / self.samples.max(1) as f64
    }

    /// The latency that `percent` of the samples stayed within.
    pub fn latency(&self, percent: u8) -> Duration {
        let mut sorted = self.latencies.clone();
        sorted.sort_unstable();
        let rank = (sorted.len() * usize::from(percent.min(100))).div_ceil(100);
        sorted.get(rank.saturating_sub(1)).copied().unwrap_or_default()
    }

    /// Makes [`check`](Self::check) ask that this share of the scored samples, from 0 to 1, is wholly right.
    pub fn min_accuracy(self, share: f64) -> Self {
        Self { min_accuracy: Some(share), ..self }
    }

    /// Fails above a failure rate, which is 1% unless one is given, and if nothing was run. It also fails below the
    /// [`min_accuracy`](Self::min_accuracy), or without one if samples were scored and none is wholly right.
    pub fn check(&self, max_failure_rate: Option<f64>) -> Result<(), TooManyFailures> {
        let Self { samples, failures, scored, wholly_right, .. } = self;
        let allowed = max_failure_rate.unwrap_or(0.01);
        let is_reliable = *samples > 0 && self.failure_rate() <= allowed;
        let (is_accurate, wanted) = match self.min_accuracy {
            Some(share) => {
                (*wholly_right as f64 / *scored.max(&1) as f64 >= share, format!("{}%", share * 100.0))
            }
            None => (*scored == 0 || *wholly_right > 0, "one".into()),
        };
        Err(TooManyFailures(match (is_reliable, is_accurate) {
            (true, true) => return Ok(()),
            (false, _) => format!(
                "{failures} of {samples} samples ended without a value, and at most {}% may",
                allowed * 100.0
            ),
            (_, false) => format!(
                "{wholly_right} of {scored} scored samples are wholly right, and at least {wanted} must be"
            ),
        }))
    }
}
