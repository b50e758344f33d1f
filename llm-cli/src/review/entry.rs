//! A record in the form that the page's script reads. `page/types.d.ts` is the other side of it.
//!
//! JavaScript rounds numbers and counts text in UTF-16. So numbers and ids go as text, and spans in its units.
//!
//! Its JSON must stay as it is, since `released` finds stored corrections by a digest of it. Add to `Shown` instead.

use super::units::Units;
use crate::results::{Evidence, Record, Trace};
use llm_runtime::{Path, Segment};
use serde::Serialize;
use serde_json::Value;
use std::collections::HashMap;

#[derive(Serialize)]
pub struct Entry<'r> {
    /// As JSON.
    id: &'r str,
    text: Option<&'r str>,
    schema: usize,
    value: Option<Node<'r>>,
    error: Option<&'r str>,
    withheld: Vec<LeftOut<'r>>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Node<'r> {
    Array {
        items: Vec<Option<Node<'r>>>,
    },
    Object {
        members: Vec<(&'r str, Option<Node<'r>>)>,
    },
    #[serde(untagged)]
    Leaf {
        kind: &'static str,
        text: String,
        found: Option<Found<'r>>,
    },
}

#[derive(Serialize)]
struct Found<'r> {
    /// Its support, or why it is withheld.
    verdict: &'r str,
    span: Option<[usize; 2]>,
    page: Option<usize>,
    confidence: Option<f32>,
    doubtful: bool,
}

#[derive(Serialize)]
struct LeftOut<'r> {
    path: &'r str,
    text: String,
    found: Found<'r>,
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

impl<'r> Entry<'r> {
    pub fn of(record: &'r Record, schema: usize) -> Self {
        let evidence = record.evidence.iter().map(|evidence| (&evidence.path[..], evidence)).collect();
        let spans = record.traces().filter_map(|trace| trace.span.as_ref());
        let places = Places { evidence, units: Units::of(record.text.as_deref().unwrap_or_default(), spans) };
        let value = record.value.as_ref().or_else(|| record.error.as_ref()?.rest.as_ref());
        let withheld = record.withheld.iter().map(|one| LeftOut {
            path: &one.path,
            text: plain(&one.value),
            found: places.found(&one.reason, &one.trace, true),
        });
        Self {
            id: record.id.as_ref().map_or("null", |id| id.get()),
            text: record.text.as_deref(),
            schema,
            value: value.and_then(|value| places.node(value, &mut Vec::new())),
            error: record.error.as_ref().map(|error| &error.message[..]),
            withheld: withheld.collect(),
        }
    }
}

struct Places<'r> {
    evidence: HashMap<&'r str, &'r Evidence>,
    units: Units,
}

impl<'r> Places<'r> {
    fn found(&self, verdict: &'r str, trace: &Trace, doubtful: bool) -> Found<'r> {
        let span = trace.span.as_ref().and_then(|span| self.units.span(span));
        Found { verdict, span, page: trace.page, confidence: trace.confidence, doubtful }
    }

    fn node(&self, value: &'r Value, path: &mut Vec<Segment>) -> Option<Node<'r>> {
        let mut inside = |segment, value| {
            path.push(segment);
            let node = self.node(value, path);
            path.pop();
            node
        };
        let kind = match value {
            Value::Null => return None,
            Value::Array(items) => {
                let items = items.iter().enumerate().map(|(at, item)| inside(Segment::Index(at), item));
                return Some(Node::Array { items: items.collect() });
            }
            Value::Object(members) => {
                let members =
                    members.iter().map(|(key, value)| (&key[..], inside(Segment::Field(key.clone()), value)));
                return Some(Node::Object { members: members.collect() });
            }
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
        };
        let evidence = self.evidence.get(&Path::from_iter(path.clone()).to_string()[..]);
        let found = evidence.map(|one| self.found(&one.support, &one.trace, one.is_doubtful()));
        Some(Node::Leaf { kind, text: plain(value), found })
    }
}
