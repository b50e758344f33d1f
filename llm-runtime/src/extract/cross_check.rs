use super::{Error, Extract, Extraction};
use crate::LlmOutput;
use crate::shape::Shape;
use llm_core::internal::Kind;
use llm_core::internal::member;
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeSet;

/// What two models made of one input.
#[derive(Clone, Debug)]
pub enum CrossCheck<T> {
    /// They agree, apart from what was left out. Either value will do.
    Agreed([Extraction<T>; 2]),
    /// They differ, so a person should look.
    Differ {
        /// Both values.
        extractions: [Extraction<T>; 2],
        /// Where they differ, such as `rows[1].qty`; empty text stands for the whole value.
        paths: Vec<String>,
    },
    /// One or both gave no value.
    Failed([Result<Extraction<T>, Error>; 2]),
}

/// Runs two extractions at once, and compares their values.
///
/// `ignore` names what may differ, such as free text: `"summary"`, or `"rows[].note"` for each item of a list.
pub async fn cross_check<T: LlmOutput + Serialize + Send>(
    first: Extract<T>,
    second: Extract<T>,
    ignore: &[&str],
) -> CrossCheck<T> {
    let extractions = match futures_util::future::join(first, second).await {
        (Ok(first), Ok(second)) => [first, second],
        (first, second) => return CrossCheck::Failed([first, second]),
    };
    let mut comparison = Comparison { ignore, paths: Vec::new() };
    match extractions.each_ref().map(|extraction| serde_json::to_value(&extraction.value)) {
        [Ok(first), Ok(second)] => {
            comparison.values(llm_core::internal::of::<T>(), [&first, &second], "", "")
        }
        // What cannot be written as JSON cannot be shown to agree.
        _ => comparison.paths.push(String::new()),
    }
    if comparison.paths.is_empty() {
        CrossCheck::Agreed(extractions)
    } else {
        CrossCheck::Differ { extractions, paths: comparison.paths }
    }
}

struct Comparison<'a> {
    ignore: &'a [&'a str],
    paths: Vec<String>,
}

impl Comparison<'_> {
    /// `pattern` is `path` without its indexes.
    fn values(&mut self, shape: &Shape, values: [&Value; 2], path: &str, pattern: &str) {
        if values[0] == values[1] || self.ignore.contains(&pattern) || self.ignore.contains(&path) {
            return;
        }
        match (values, &shape.core().kind) {
            ([Value::Object(first), Value::Object(second)], _) => {
                for key in first.keys().chain(second.keys()).collect::<BTreeSet<_>>() {
                    let [path, pattern] = [path, pattern]
                        .map(|outer| if outer.is_empty() { key.clone() } else { format!("{outer}.{key}") });
                    self.values(member(shape, key), values.map(|object| &object[key]), &path, &pattern);
                }
            }
            ([Value::Array(first), Value::Array(second)], kind) if first.len() == second.len() => {
                let (item, is_set) = if let Kind::List { item, unique } = kind {
                    (&**item, *unique)
                } else {
                    (Shape::any(), false)
                };
                let [first, second] = [first, second].map(|items| {
                    let mut items: Vec<&Value> = items.iter().collect();
                    if is_set {
                        items.sort_by_cached_key(|item| item.to_string());
                    }
                    items
                });
                for (index, pair) in first.into_iter().zip(second).enumerate() {
                    self.values(item, pair.into(), &format!("{path}[{index}]"), &format!("{pattern}[]"));
                }
            }
            _ => self.paths.push(path.into()),
        }
    }
}
