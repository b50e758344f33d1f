//! Says in words what a form has no keyword for.

use super::form::{Form, Type};
use crate::shape::Limits;

/// Notes, limits and examples, as short phrases.
pub fn phrases(form: &Form, limits: &Limits, examples: &[serde_json::Value]) -> Vec<String> {
    let unit = match form.ty {
        Type::String => "characters",
        Type::List { .. } => "items",
        _ => "keys",
    };
    let mut phrases = form.notes.clone();
    phrases.extend(matches!(form.ty, Type::List { unique: true, .. }).then(|| "no repeats".into()));
    phrases.extend(limits.range_in_words());
    phrases.extend(limits.formulas.iter().map(|formula| format!("equal to {formula}")));
    phrases.extend(limits.length_in_words(unit));
    phrases.extend(limits.format.map(format));
    phrases.extend(limits.patterns.iter().map(|pattern| format!("matching {pattern}")));
    phrases.extend(limits.verbatim.then(|| "copied exactly from the input".into()));
    phrases.extend(examples.iter().map(|example| format!("such as {example}")));
    phrases
}

fn format(name: &str) -> String {
    match name {
        "date" => "a date as YYYY-MM-DD".into(),
        "date-time" => "a time as YYYY-MM-DDThh:mm:ssZ, or with an offset".into(),
        "uri" => "an absolute URL".into(),
        name => format!("in {name} format"),
    }
}

/// `label: meaning` for each label that has one.
pub fn meanings(form: &Form) -> Vec<String> {
    let Type::Labels(labels) = &form.ty else { return Vec::new() };
    labels.iter().filter_map(|label| Some(format!("{}: {}", label.text, label.doc.as_ref()?))).collect()
}

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
