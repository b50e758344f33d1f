use serde_json::Value;
use std::collections::BTreeMap;

/// How one field fared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
    /// The share that was as expected, from 0 to 1, if any was scored.
    pub fn accuracy(&self) -> Option<f64> {
        let good = self.right + self.rightly_absent;
        let all = good + self.wrong + self.missing + self.invented;
        (all > 0).then(|| good as f64 / all as f64)
    }
}

/// Scores each leaf, and tells whether all were as expected. List items are paired by position.
pub fn score(fields: &mut BTreeMap<String, FieldScore>, path: &str, expected: &Value, got: &Value) -> bool {
    let pairs: Vec<(String, &Value, &Value)> = match (expected, got) {
        (Value::Object(members), Value::Object(_) | Value::Null) if !members.is_empty() => members
            .iter()
            .map(|(key, value)| {
                (format!("{path}{}{key}", if path.is_empty() { "" } else { "." }), value, &got[key])
            })
            .collect(),
        (Value::Array(items), Value::Array(_) | Value::Null) if expected != got || !items.is_empty() => (0
            ..items.len().max(got.as_array().map_or(0, Vec::len)))
            .map(|at| (format!("{path}[]"), &expected[at], &got[at]))
            .collect(),
        _ => {
            let field = fields.entry(path.into()).or_default();
            let is_same =
                expected == got || ((expected.is_f64() || got.is_f64()) && expected.as_f64() == got.as_f64());
            *match (expected, got) {
                (Value::Null, Value::Null) => &mut field.rightly_absent,
                _ if is_same => &mut field.right,
                (Value::Null, _) => &mut field.invented,
                (_, Value::Null) => &mut field.missing,
                _ => &mut field.wrong,
            } += 1;
            return is_same;
        }
    };
    pairs.into_iter().filter(|(path, expected, got)| !score(fields, path, expected, got)).count() == 0
}

/// `rows[].qty` for `rows[1].qty`.
pub fn without_indexes(path: &str) -> String {
    let mut parts = path.split('[');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |all, part| {
        format!("{all}[{}", part.trim_start_matches(|char: char| char.is_ascii_digit()))
    })
}
