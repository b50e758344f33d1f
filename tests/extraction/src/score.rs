//! Totals of the library's own scorer over records, with intervals. A failed record gives no values.

use llm_runtime::regression;
use llm_runtime::{Error, Extraction, Path, Segment};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What an extractor made of one record.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub id: String,
    /// `null` for a failure.
    pub value: Value,
    pub calls: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The model's CPU time, unless its replies were replayed.
    pub seconds: Option<f64>,
    /// The confidence of each value that has one, and whether the value is right.
    pub returned: Vec<(f32, bool)>,
    /// Likewise, with 0 for what the input lacks.
    pub withheld: Vec<(f32, bool)>,
}

impl Outcome {
    pub fn of(id: &str, result: &Result<Extraction<Value>, Error>) -> Self {
        let (value, calls, usage) = match result {
            Ok(done) => (done.value.clone(), done.attempts.len(), done.usage),
            Err(error) => (Value::Null, error.attempts.len(), error.usage),
        };
        let input_tokens = usage.input_tokens;
        let output_tokens = usage.output_tokens;
        Self { id: id.into(), value, calls, input_tokens, output_tokens, ..Self::default() }
    }

    pub fn rank(&mut self, done: &Extraction<Value>, label: &Value) {
        let score = regression::Score::default();
        let right = score.right_paths(label, &done.value);
        for evidence in done.evidence.iter().filter(|one| at(&done.value, &one.path) != "") {
            self.returned.extend(evidence.confidence.map(|own| (own, right.contains(&evidence.path))));
        }
        // Rows have moved up since a value was withheld, so only a plain field can be held against its label.
        for one in done.withheld.iter().filter(|one| one.value != "" && !one.path.pattern().contains("[]")) {
            let is_right = !score.right_paths(at(label, &one.path), &one.value).is_empty();
            self.withheld.push((one.confidence.unwrap_or(0.0), is_right));
        }
    }
}

fn at<'v>(value: &'v Value, path: &Path) -> &'v Value {
    path.segments().into_iter().fold(value, |value, segment| match segment {
        Segment::Index(index) => &value[index],
        Segment::Field(name) | Segment::Key(name) => &value[name],
    })
}

/// The sets count `false` as no value, so that a model gains nothing by saying no to everything.
fn without_false(value: &Value) -> Value {
    match value {
        Value::Bool(false) => Value::Null,
        Value::Array(items) => items.iter().map(without_false).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, value)| (key.clone(), without_false(value))).collect()
        }
        scalar => scalar.clone(),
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
        let mut score = regression::Score::default();
        score.add(&without_false(label), &without_false(&outcome.value));
        Self {
            right: score.all.right,
            given: score.all.given(),
            expected: score.all.expected(),
            has_failed: outcome.value.is_null(),
            calls: outcome.calls,
            tokens: [outcome.input_tokens, outcome.output_tokens],
        }
    }
}

/// Totals over records. Shares are in percent.
#[derive(Clone, Default)]
pub struct Score(pub Vec<Counts>);

impl Score {
    pub const HEADER: &str = "| Set | Extractor | Right | Wrong | Precision | Recall | F1 | Wholly right | Failed | Calls | Tokens in | Tokens out |\n|---|---|---|---|---|---|---|---|---|---|---|---|";

    pub fn precision(&self) -> f64 {
        100.0 * self.sum(|one| one.right) / self.sum(|one| one.given).max(1.0)
    }

    pub fn recall(&self) -> f64 {
        100.0 * self.sum(|one| one.right) / self.sum(|one| one.expected).max(1.0)
    }

    pub fn f1(&self) -> f64 {
        200.0 * self.sum(|one| one.right) / self.sum(|one| one.given + one.expected).max(1.0)
    }

    /// How many values the labels have.
    pub fn expected(&self) -> f64 {
        self.sum(|one| one.expected)
    }

    /// The cells of a row under [`HEADER`](Self::HEADER), after its two names.
    pub fn cells(&self) -> String {
        let mean = |count: fn(&Counts) -> usize| self.sum(count) / self.0.len().max(1) as f64;
        let wholly_right =
            mean(|one| usize::from(!one.has_failed && one.right == one.given && one.right == one.expected));
        let [precision, recall, f1] = [Self::precision, Self::recall, Self::f1]
            .map(|figure| with_interval(&self.0, |records| figure(&Self(records.into()))));
        let right = self.sum(|one| one.right);
        let wrong = self.sum(|one| one.given) - right;
        format!(
            "{right} | {wrong} | {precision} | {recall} | {f1} | {:.0} | {:.0} | {:.2} | {:.0} | {:.0}",
            100.0 * wholly_right,
            100.0 * mean(|one| usize::from(one.has_failed)),
            mean(|one| one.calls),
            mean(|one| one.tokens[0] as usize),
            mean(|one| one.tokens[1] as usize)
        )
    }

    fn sum(&self, count: fn(&Counts) -> usize) -> f64 {
        self.0.iter().map(count).sum::<usize>() as f64
    }
}

/// A figure over some records, with its 95% bootstrap interval.
pub fn with_interval<R: Copy>(records: &[R], figure: impl Fn(&[R]) -> f64) -> String {
    let mut random = fastrand::Rng::with_seed(0);
    let mut resample = || Vec::from_iter(records.iter().map(|_| records[random.usize(..records.len())]));
    let mut figures: Vec<f64> = (0..1000).map(|_| figure(&resample())).collect();
    figures.sort_by(f64::total_cmp);
    format!("{:.0} ({:.0} to {:.0})", figure(records), figures[25], figures[974])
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
    let outcome = |value| Outcome { value, ..Outcome::default() };
    let label = serde_json::json!({"tags": ["a", "b"], "total": 3, "name": "O'Neil"});
    let given = serde_json::json!({"tags": ["B", "b"], "total": 3.0, "name": "oneil.", "city": null});
    let score = Score(vec![Counts::of(&label, &outcome(given)), Counts::of(&label, &outcome(Value::Null))]);
    assert_eq!([score.precision(), score.recall(), score.f1()], [75.0, 37.5, 50.0]);
    assert_eq!(auroc(&[(0.9, true), (0.5, true), (0.5, false), (0.1, false)]), 0.875);
}
