//! Makes a text field a set of labels.

use super::DynamicType;
use crate::shape::{Enum, Id, Kind, Limits, Rules, Shape, Tagging, Variant};
use std::collections::HashSet;

/// Why a field cannot take the labels that it was given.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ChoicesError {
    /// The path that was given.
    pub path: String,
    /// What stands in the way.
    pub reason: String,
}

impl std::fmt::Display for ChoicesError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "cannot give choices to `{}`: {}", self.path, self.reason)
    }
}

impl std::error::Error for ChoicesError {}

impl DynamicType {
    /// A copy in which the text at `path` must be one of `labels`.
    ///
    /// A path is written as `category`, `rows[].unit` or, for the values of a map, `units.*`. It names
    /// text, or an `Option`, list or newtype of text. A label that is given twice counts once.
    pub fn with_choices(
        &self,
        path: &str,
        labels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, ChoicesError> {
        let error = |reason: String| ChoicesError { path: path.into(), reason };
        let mut seen = HashSet::new();
        let labels: Vec<String> =
            labels.into_iter().map(Into::into).filter(|label: &String| seen.insert(label.clone())).collect();
        if labels.is_empty() {
            return Err(error("the list of labels is empty".into()));
        }
        let mut shape = self.shape().clone();
        let mut search = Search { labels: &labels, open: Vec::new() };
        match search.visit(&mut shape, path) {
            Ok(true) => Ok(Self::new(shape)),
            Ok(false) => Err(error("the type has no such field; write a path as in `rows[].unit`".into())),
            Err(reason) => Err(error(reason)),
        }
    }
}

struct Search<'a> {
    labels: &'a [String],
    /// The named types on the way here, each with the length of the path that was left.
    open: Vec<(Id, usize)>,
}

impl Search<'_> {
    /// Whether `path` leads anywhere from `shape`. In an enum it may lead into several variants.
    fn visit(&mut self, shape: &mut Shape, path: &str) -> Result<bool, String> {
        match &mut shape.kind {
            Kind::Named(named) if self.open.contains(&(named.id, path.len())) => Ok(false),
            Kind::Named(named) => {
                let mut definition = named.definition().clone();
                self.open.push((named.id, path.len()));
                let found = self.visit(&mut definition, path)?;
                self.open.pop();
                if found {
                    // Other uses of the named type stay as they are.
                    named.redefine(definition);
                }
                Ok(found)
            }
            Kind::Option(inner) => self.visit(inner, path),
            Kind::List { item, .. } if path.is_empty() => self.visit(item, path),
            Kind::String if path.is_empty() => self.relabel(shape).map(|()| true),
            _ if path.is_empty() => Err("the field is not free text".into()),
            Kind::List { item, .. } => self.under("[]", item, path),
            Kind::Map { value, .. } => self.under("*", value, path),
            Kind::Struct(record) => {
                let mut found = false;
                for field in &mut record.fields {
                    found |= self.under(&field.name, &mut field.shape, path)?;
                }
                for part in &mut record.flattened {
                    found |= self.visit(part, path)?;
                }
                Ok(found)
            }
            Kind::Enum(choice) => self.variants(choice, path),
            _ => Ok(false),
        }
    }

    fn variants(&mut self, choice: &mut Enum, path: &str) -> Result<bool, String> {
        let content = choice.own_keys().nth(1).map(String::from);
        let is_external = choice.tagging() == Tagging::External;
        let mut found = false;
        for Variant { name, payload, untagged, .. } in &mut choice.variants {
            let Some(payload) = payload else { continue };
            found |= match content.as_deref().or(is_external.then_some(name)).filter(|_| !*untagged) {
                Some(key) => self.under(key, payload, path)?,
                None => self.visit(payload, path)?,
            };
        }
        Ok(found)
    }

    /// Goes into `inner` if the path starts with its key.
    fn under(&mut self, key: &str, inner: &mut Shape, path: &str) -> Result<bool, String> {
        let rest = path.strip_prefix(key).and_then(|rest| match rest.strip_prefix('.') {
            Some(rest) => Some(rest).filter(|rest| !rest.is_empty()),
            None => Some(rest).filter(|rest| rest.is_empty() || rest.starts_with('[')),
        });
        rest.map_or(Ok(false), |rest| self.visit(inner, rest))
    }

    fn relabel(&self, text: &mut Shape) -> Result<(), String> {
        if let Some(rules) = &mut text.rules {
            if let Some(label) = self.labels.iter().find(|label| !rules.allows_text(label)) {
                return Err(format!("the label {label:?} breaks the field's length or pattern"));
            }
            **rules = Rules { limits: Limits::default(), regexes: Vec::new(), ..(**rules).clone() };
        }
        let variants = self.labels.iter().cloned().map(Variant::new).collect();
        text.kind = Shape::choice_with(Tagging::External, variants).kind;
        text.examples.clear();
        Ok(())
    }
}
