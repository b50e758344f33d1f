//! A value is right if it equals the label, apart from case and punctuation. Numbers compare by value,
//! and a list counts item by item, in any order. A failed record gives no values.

use llm_runtime::{Error, Extraction};
use serde::Deserialize;
use serde_json::Value;

/// What an extractor made of one record.
#[derive(Deserialize)]
pub struct Outcome {
    pub id: String,
    /// `null` for a failure.
    pub value: Value,
    pub calls: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Outcome {
    pub fn of(id: &str, result: &Result<Extraction<Value>, Error>) -> Self {
        let (value, calls, usage) = match result {
            Ok(done) => (done.value.clone(), done.attempts.len(), done.usage),
            Err(error) => (Value::Null, error.attempts.len(), error.usage),
        };
        Self {
            id: id.into(),
            value,
            calls,
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
        }
    }
}

/// Each scalar under `path`, as its path without positions and its value in the form that is compared.
pub fn values(path: &str, value: &Value) -> Vec<(String, String)> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(|item| values(&format!("{path}[]"), item)).collect(),
        Value::Object(members) => {
            let dot = if path.is_empty() { "" } else { "." };
            members.iter().flat_map(|(key, member)| values(&format!("{path}{dot}{key}"), member)).collect()
        }
        Value::String(text) if text.is_empty() => Vec::new(),
        Value::String(text) => {
            vec![(path.into(), text.to_lowercase().replace(|char: char| !char.is_alphanumeric(), ""))]
        }
        scalar => {
            vec![(path.into(), scalar.as_f64().map_or(scalar.to_string(), |number| number.to_string()))]
        }
    }
}

/// How one record went.
#[derive(Clone, Copy)]
pub struct Counts {
    right: usize,
    given: usize,
    expected: usize,
    has_failed: bool,
    calls: usize,
    tokens: [u64; 2],
}

impl Counts {
    pub fn of(label: &Value, outcome: &Outcome) -> Self {
        let (mut missed, given) = (values("", label), values("", &outcome.value));
        let expected = missed.len();
        for value in &given {
            missed.iter().position(|wanted| wanted == value).map(|at| missed.swap_remove(at));
        }
        let tokens = [outcome.input_tokens, outcome.output_tokens];
        Self {
            right: expected - missed.len(),
            given: given.len(),
            expected,
            has_failed: outcome.value.is_null(),
            calls: outcome.calls,
            tokens,
        }
    }
}

/// Totals over records. Shares are in percent.
#[derive(Clone, Default)]
pub struct Score(pub Vec<Counts>);

impl Score {
    pub const HEADER: &str = "| Set | Extractor | Precision | Recall | F1 | Wholly right | Failed | Calls | Tokens in | Tokens out |\n|---|---|---|---|---|---|---|---|---|---|";

    pub fn precision(&self) -> f64 {
        100.0 * self.sum(|one| one.right) / self.sum(|one| one.given).max(1.0)
    }

    pub fn recall(&self) -> f64 {
        100.0 * self.sum(|one| one.right) / self.sum(|one| one.expected).max(1.0)
    }

    pub fn f1(&self) -> f64 {
        200.0 * self.sum(|one| one.right) / self.sum(|one| one.given + one.expected).max(1.0)
    }

    /// The cells of a row under [`HEADER`](Self::HEADER), after its two names.
    pub fn cells(&self) -> String {
        let mean = |count: fn(&Counts) -> usize| self.sum(count) / self.0.len().max(1) as f64;
        let wholly_right =
            mean(|one| usize::from(!one.has_failed && one.right == one.given && one.right == one.expected));
        let [precision, recall, f1] =
            [Self::precision, Self::recall, Self::f1].map(|figure| self.with_interval(figure));
        format!(
            "{precision} | {recall} | {f1} | {:.0} | {:.0} | {:.2} | {:.0} | {:.0}",
            100.0 * wholly_right,
            100.0 * mean(|one| usize::from(one.has_failed)),
            mean(|one| one.calls),
            mean(|one| one.tokens[0] as usize),
            mean(|one| one.tokens[1] as usize)
        )
    }

    /// A figure with its 95% bootstrap interval.
    fn with_interval(&self, figure: fn(&Self) -> f64) -> String {
        let mut random = fastrand::Rng::with_seed(0);
        let mut resample = || Self(self.0.iter().map(|_| self.0[random.usize(..self.0.len())]).collect());
        let mut figures: Vec<f64> = (0..1000).map(|_| figure(&resample())).collect();
        figures.sort_by(f64::total_cmp);
        format!("{:.0} ({:.0} to {:.0})", figure(self), figures[25], figures[974])
    }

    fn sum(&self, count: fn(&Counts) -> usize) -> f64 {
        self.0.iter().map(count).sum::<usize>() as f64
    }
}

/// The chance that a right value has a higher confidence than a wrong one, given each with whether it is right.
pub fn auroc(values: &[(f32, bool)]) -> f64 {
    let of = |is_right: bool| values.iter().filter(move |value| value.1 == is_right).map(|value| value.0);
    let wins = of(true)
        .flat_map(|right| of(false).map(move |wrong| f64::from(right.total_cmp(&wrong) as i8 + 1) / 2.0));
    wins.sum::<f64>() / (of(true).count() * of(false).count()) as f64
}

#[test]
fn lists_count_item_by_item_and_a_failure_costs_recall() {
    let outcome = |value| Outcome { id: String::new(), value, calls: 1, input_tokens: 0, output_tokens: 0 };
    let label = serde_json::json!({"tags": ["a", "b"], "total": 3, "name": "O'Neil"});
    let given = serde_json::json!({"tags": ["B", "b"], "total": 3.0, "name": "oneil.", "city": null});
    let score = Score(vec![Counts::of(&label, &outcome(given)), Counts::of(&label, &outcome(Value::Null))]);
    assert_eq!([score.precision(), score.recall(), score.f1()], [75.0, 37.5, 50.0]);
    assert_eq!(auroc(&[(0.9, true), (0.5, true), (0.5, false), (0.1, false)]), 0.875);
}
