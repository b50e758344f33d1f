//! Values against labels, which seldom have the very spelling of the text.

use super::FieldScore;
use crate::notation::Digits;
use crate::{Path, Segment};
use serde::Serialize;
use serde_json::{Number, Value};
use std::collections::{BTreeMap, HashMap};
use unicode_normalization::UnicodeNormalization;

/// The leaves of the right value for one input.
///
/// A leaf equals its label apart from case and punctuation. Numbers compare by value, and the items of a
/// list in any order. `null` and empty text are no value.
#[derive(Clone, Debug)]
pub struct Label(HashMap<(String, String), usize>);

impl Label {
    /// From the right value as JSON.
    pub fn new(value: &Value) -> Self {
        let mut counts = HashMap::new();
        each_leaf(value, &Path::default(), &mut |path, leaf| {
            *counts.entry((field(path), meaning(leaf))).or_default() += 1;
        });
        Self(counts)
    }

    /// Whether the label has this leaf. It is then used up, so an item that is given twice is right once.
    pub fn take(&mut self, path: &Path, leaf: &Value) -> bool {
        let left = self.0.get_mut(&(field(path), meaning(leaf))).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_some()
    }
}

/// Precision, recall and F1 against [labels](Label), field by field. It displays as a Markdown table.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// By a path such as `rows[].qty`.
    pub fields: BTreeMap<String, FieldScore>,
    /// All fields together.
    pub all: FieldScore,
}

impl Score {
    /// Counts in one value. Give `null` for a failure, which costs recall.
    pub fn add(&mut self, label: &Value, value: &Value) {
        let mut label = Label::new(label);
        let mut fields = HashMap::<_, FieldScore>::new();
        each_leaf(value, &Path::default(), &mut |path, leaf| {
            let counts = fields.entry(field(path)).or_default();
            *if label.take(path, leaf) { &mut counts.right } else { &mut counts.invented } += 1;
        });
        for ((field, _), left) in label.0 {
            fields.entry(field).or_default().missing += left;
        }
        for (field, counts) in fields {
            // A value that stands in the place of an expected one is wrong, and not also invented.
            let wrong = counts.missing.min(counts.invented);
            for sum in [self.fields.entry(field).or_default(), &mut self.all] {
                sum.right += counts.right;
                sum.wrong += wrong;
                sum.missing += counts.missing - wrong;
                sum.invented += counts.invented - wrong;
            }
        }
    }
}

fn each_leaf(value: &Value, path: &Path, visit: &mut impl FnMut(&Path, &Value)) {
    match value {
        Value::Null => {}
        Value::String(text) if text.is_empty() => {}
        Value::Array(items) => {
            (0..).zip(items).for_each(|(at, item)| each_leaf(item, &path.child(Segment::Index(at)), visit));
        }
        Value::Object(members) => {
            for (key, member) in members {
                each_leaf(member, &path.child(Segment::Field(key.clone())), visit);
            }
        }
        leaf => visit(path, leaf),
    }
}

/// The path without positions. The key of a map stays, since a value under another key is wrong.
fn field(path: &Path) -> String {
    path.segments().into_iter().fold(String::new(), |field, segment| match segment {
        Segment::Index(_) => field + "[]",
        Segment::Field(name) | Segment::Key(name) if field.is_empty() => name.clone(),
        Segment::Field(name) | Segment::Key(name) => format!("{field}.{name}"),
    })
}

/// A text that two leaves share if they are equal.
fn meaning(leaf: &Value) -> String {
    let text = leaf.as_str().map_or_else(|| leaf.to_string(), String::from);
    // A decimal is a number in a string, and its sign and point are no mere punctuation.
    match text.parse::<Number>().ok().and_then(|_| Digits::of(&text)?.plain()) {
        Some(number) if number.contains('.') => number.trim_end_matches('0').trim_end_matches('.').into(),
        Some(number) => number,
        None => text.to_lowercase().nfc().filter(|char| char.is_alphanumeric()).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn case_and_punctuation_do_not_count_and_numbers_compare_by_value() {
        let equals = |label, leaf| Label::new(&label).take(&Path::default(), &leaf);
        assert!(equals(json!("O'Neil"), json!("oneil.")) && equals(json!("北京，朝阳"), json!("北京朝阳")));
        assert!(equals(json!(300), json!(300.0)) && equals(json!(12.5), json!("12.50")));
        assert!(!equals(json!("1.5"), json!("15")) && !equals(json!(-5), json!(5)));
        assert!(!equals(json!(9_007_199_254_740_993_u64), json!(9_007_199_254_740_992_u64)));
    }

    #[test]
    fn lists_count_item_by_item_and_a_failure_costs_recall() {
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
