//! Values against labels, field by field.

#![warn(missing_docs)]

use crate::equality::{Pair, pairs};
use llm_core::__private::cell;
use llm_core::{DynamicType, Path, Segment};
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt;

/// Precision, recall and F1 against labels, field by field. It displays as a Markdown table.
///
/// A value is right if it equals its label, apart from case and from punctuation that carries no meaning.
/// Numbers compare by value. Rows are paired one to one, in any order. `null` and empty text are no value.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// By a path such as `rows[].qty`.
    pub fields: BTreeMap<String, FieldScore>,
    /// All fields together.
    pub all: FieldScore,
    #[serde(skip)]
    ty: Option<DynamicType>,
}

/// How one field fared.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct FieldScore {
    /// Faults at this field, in all attempts.
    pub faults: usize,
    /// The expected value came.
    pub right: usize,
    /// Another value came.
    pub wrong: usize,
    /// None came, though one was expected.
    pub missing: usize,
    /// One came, though none was expected.
    pub invented: usize,
    /// None came, and none was expected.
    pub rightly_absent: usize,
}

impl FieldScore {
    /// How many values came.
    pub fn given(&self) -> usize {
        self.right + self.wrong + self.invented
    }

    /// How many values were expected.
    pub fn expected(&self) -> usize {
        self.right + self.wrong + self.missing
    }

    /// The share that was as expected, from 0 to 1, if any was scored.
    pub fn accuracy(&self) -> Option<f64> {
        let good = self.right + self.rightly_absent;
        share(good, good + self.wrong + self.missing + self.invented)
    }

    /// The share of the values that came which are right, if any came.
    pub fn precision(&self) -> Option<f64> {
        share(self.right, self.given())
    }

    /// The share of the expected values that came, if any was expected.
    pub fn recall(&self) -> Option<f64> {
        share(self.right, self.expected())
    }

    /// The harmonic mean of precision and recall, if any value came or was expected.
    pub fn f1(&self) -> Option<f64> {
        share(2 * self.right, self.given() + self.expected())
    }
}

impl Score {
    /// An empty score that knows the type, and so its texts, labels and tuples. The default one compares plain JSON.
    pub fn of(ty: &DynamicType) -> Self {
        Self { ty: Some(ty.clone()), ..Self::default() }
    }

    /// Counts in one value. Give `null` for a failure, which costs recall.
    pub fn add(&mut self, label: &Value, value: &Value) {
        for pair in pairs(self.ty.as_ref(), [label, value]) {
            if pair.given.contains(&Some(true)) {
                pair.count(self.fields.entry(field(&pair.path)).or_default());
                pair.count(&mut self.all);
            }
        }
    }

    /// The paths of those leaves of a value that are right.
    pub fn right_paths(&self, label: &Value, value: &Value) -> Vec<Path> {
        let pairs = pairs(self.ty.as_ref(), [label, value]).into_iter();
        pairs.filter(|pair| pair.is_same && pair.given[1] == Some(true)).map(|pair| pair.path).collect()
    }
}

impl std::iter::Sum for FieldScore {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, one| Self {
            faults: sum.faults + one.faults,
            right: sum.right + one.right,
            wrong: sum.wrong + one.wrong,
            missing: sum.missing + one.missing,
            invented: sum.invented + one.invented,
            rightly_absent: sum.rightly_absent + one.rightly_absent,
        })
    }
}

impl Pair {
    /// Counts it in, with the first value as the expected one.
    pub fn count(&self, score: &mut FieldScore) {
        *match self.given.map(|given| given == Some(true)) {
            [false, false] => &mut score.rightly_absent,
            [false, true] => &mut score.invented,
            [true, false] => &mut score.missing,
            [true, true] if self.is_same => &mut score.right,
            [true, true] => &mut score.wrong,
        } += 1;
    }
}

fn share(part: usize, all: usize) -> Option<f64> {
    (all > 0).then(|| part as f64 / all as f64)
}

/// The path without positions. The key of a map stays, since a value under another key is wrong.
fn field(path: &Path) -> String {
    path.segments().into_iter().fold(String::new(), |field, segment| match segment {
        Segment::Index(_) => field + "[]",
        Segment::Field(name) | Segment::Key(name) if field.is_empty() => name.clone(),
        Segment::Field(name) | Segment::Key(name) => format!("{field}.{name}"),
    })
}

/// A share as a table shows it.
pub fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| Field | Precision | Recall | F1 | Right | Wrong | Missing | Invented |")?;
        writeln!(f, "|---|---|---|---|---|---|---|---|")?;
        let fields = self.fields.iter().map(|(path, field)| (path.as_str(), field));
        for (path, field) in fields.chain([("(all)", &self.all)]) {
            let name = cell(if path.is_empty() { "(root)" } else { path });
            let shares = [field.precision(), field.recall(), field.f1()].map(percent);
            let counts = [field.right, field.wrong, field.missing, field.invented].map(|n| n.to_string());
            writeln!(f, "| {name} | {} | {} |", shares.join(" | "), counts.join(" | "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    /// Right, wrong, missing and invented.
    fn counts(label: Value, value: Value) -> [usize; 4] {
        let mut score = Score::default();
        score.add(&label, &value);
        [score.all.right, score.all.wrong, score.all.missing, score.all.invented]
    }

    #[test]
    fn numbers_compare_by_value_and_signs_and_points_count() {
        assert_eq!(counts(json!([300, 12.5, "O'Neil"]), json!([300.0, "12.50", "oneil."])), [3, 0, 0, 0]);
        let label =
            json!({"a": "-5 °C", "b": "A+", "c": "1.5 mg", "d": "$12.50", "e": 9_007_199_254_740_993_u64});
        let value =
            json!({"a": "5 °C", "b": "A-", "c": "15 mg", "d": "$1,250", "e": 9_007_199_254_740_992_u64});
        assert_eq!(counts(label, value), [0, 5, 0, 0]);
    }

    #[test]
    fn a_cell_counts_only_in_its_own_row() {
        let row = |part, qty| json!({"part": part, "qty": qty});
        let label = || json!([row("bolts", 2), row("nuts", 90)]);
        assert_eq!(counts(label(), json!([row("bolts", 90), row("nuts", 2)])), [2, 2, 0, 0]);
        assert_eq!(counts(label(), json!([row("nuts", 90), row("bolts", 2)])), [4, 0, 0, 0]);
        assert_eq!(counts(label(), json!([row("nuts", 9)])), [1, 1, 2, 0]);
        assert_eq!(counts(label(), json!([row("bolts", 3), row("bolts", 2), row("nuts", 90)])), [4, 0, 0, 2]);
    }

    #[test]
    fn a_long_list_that_lacks_its_first_row_keeps_the_others() {
        let rows = |from: u32, unit| {
            Value::from_iter((from..3_000).map(|id| json!({"id": id, "qty": 1, "unit": unit})))
        };
        assert_eq!(counts(rows(0, "kg"), rows(1, "g")), [5_998, 2_999, 3, 0]);
    }

    #[test]
    fn an_item_that_is_given_twice_is_right_once_and_a_failure_costs_recall() {
        let label = json!({"tags": ["a", "b"], "total": 3, "name": "Li"});
        let mut score = Score::default();
        score.add(&label, &json!({"tags": ["B", "b"], "total": 3.0, "name": "li", "city": null}));
        score.add(&label, &Value::Null);
        assert_eq!([score.all.precision(), score.all.recall(), score.all.f1()], [0.75, 0.375, 0.5].map(Some));
        assert_eq!(
            score.fields["tags[]"],
            FieldScore { right: 1, wrong: 1, missing: 2, ..Default::default() }
        );
    }
}
