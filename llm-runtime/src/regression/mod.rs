//! Runs a type over sample inputs and reports how it fares.
//!
//! ```
//! use llm_runtime::regression::{self, Sample};
//! use llm_runtime::{Client, model::Scripted};
//!
//! # tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
//! let client = Client::new(Scripted::new(["[1, 2]"]));
//! let samples = [Sample { input: "one and two".into(), expected: Some(serde_json::json!([1, 2])) }];
//! let report = regression::run(samples, 4, |input| client.extract::<Vec<u8>>(input)).await;
//! println!("{report}");
//! report.check(None).unwrap();
//! # });
//! ```

mod fields;
mod table;

pub use fields::FieldScore;

use crate::model::Usage;
use crate::{Cause, Error, Extract, Extraction, LlmOutput, RepairKind};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::Duration;
use tokio::time::Instant;

/// An input, and what should come of it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    /// The text to extract from.
    pub input: String,
    /// The right value as JSON, if it is known. Fields that it leaves out are not scored.
    #[serde(default)]
    pub expected: Option<Value>,
}

/// How one sample went. [`run`] makes these; make your own to score another extractor alike.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The value as JSON, or `None` for a failure.
    pub value: Option<Value>,
    /// Requests made.
    pub calls: usize,
    /// The kind of each attempt's error.
    pub errors: Vec<&'static str>,
    /// The path of each fault, in all attempts.
    pub faults: Vec<String>,
    /// The kind of each repair.
    pub repairs: Vec<RepairKind>,
    /// Tokens of all attempts.
    pub usage: Usage,
    /// From start to end.
    pub latency: Duration,
}

/// Totals over samples. It displays as Markdown tables.
#[derive(Clone, Debug, Default)]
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
    /// Faults and accuracy, by a path such as `rows[].qty`.
    pub fields: BTreeMap<String, FieldScore>,
    latencies: Vec<Duration>,
}

/// A run that failed too often, or had no samples.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{failures} of {samples} samples ended without a value, and at most {}% may", allowed * 100.0)]
pub struct TooManyFailures {
    failures: usize,
    samples: usize,
    allowed: f64,
}

/// Makes the call that `extract` gives for each sample's input, at most `concurrency` at once.
pub async fn run<T: LlmOutput + Serialize + Send>(
    samples: impl IntoIterator<Item = Sample>,
    concurrency: usize,
    extract: impl Fn(String) -> Extract<T>,
) -> Report {
    let calls =
        stream::iter(samples).map(|Sample { input, expected }| ((expected, Instant::now()), extract(input)));
    let add = async |mut report: Report, ((expected, started), result): ((Option<Value>, Instant), _)| {
        report.add(expected.as_ref(), &Outcome::new(&result, started.elapsed()));
        report
    };
    crate::batch(calls, concurrency).fold(Report::default(), add).await
}

impl Outcome {
    /// The outcome of one of our own extractions.
    pub fn new<T: Serialize>(result: &Result<Extraction<T>, Error>, latency: Duration) -> Self {
        let (attempts, usage) = result
            .as_ref()
            .map_or_else(|error| (&error.attempts, error.usage), |done| (&done.attempts, done.usage));
        let mut causes: Vec<&Cause> = attempts.iter().filter_map(|attempt| attempt.error.as_ref()).collect();
        causes.extend(
            result.as_ref().err().map(|error| &error.cause).filter(|cause| causes.last() != Some(cause)),
        );
        let faults = causes
            .iter()
            .flat_map(|cause| if let Cause::Parse(error) = cause { error.faults.as_slice() } else { &[] });
        // Through text, an `f32` equals the same digits in a file of samples.
        let as_json = |done: &Extraction<T>| {
            serde_json::to_string(&done.value)
                .and_then(|json| serde_json::from_str(&json))
                .unwrap_or_default()
        };
        Self {
            value: result.as_ref().ok().map(as_json),
            calls: attempts.len(),
            errors: causes.iter().map(|cause| cause.kind()).collect(),
            faults: faults.map(|fault| fault.path.clone()).collect(),
            repairs: result.iter().flat_map(|done| done.repairs.iter()).map(|repair| repair.kind).collect(),
            usage,
            latency,
        }
    }
}

impl Report {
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
        outcome
            .faults
            .iter()
            .for_each(|path| self.fields.entry(fields::without_indexes(path)).or_default().faults += 1);
        if let Some(expected) = expected {
            let is_right =
                fields::score(&mut self.fields, "", expected, outcome.value.as_ref().unwrap_or(&Value::Null));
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

    /// Fails above a failure rate, which is 1% unless one is given, and if nothing was run.
    pub fn check(&self, max_failure_rate: Option<f64>) -> Result<(), TooManyFailures> {
        let allowed = max_failure_rate.unwrap_or(0.01);
        let passes = self.samples > 0 && self.failure_rate() <= allowed;
        if passes {
            Ok(())
        } else {
            Err(TooManyFailures { failures: self.failures, samples: self.samples, allowed })
        }
    }
}
