//! Says whether a value keeps a rule, exactly as JSON Schema does.

use super::MAX_DEPTH;
use super::graph::{Decimal, End, Graph, NodeId, Rule, Types, canonical};
use crate::shape::{Limit, Number};
use serde_json::Value;
use std::cmp::Ordering;
use std::collections::HashSet;

pub struct Validator<'g> {
    graph: &'g Graph,
    /// How many more rules may be tried. At 0, no verdict counts.
    pub steps: usize,
    depth: usize,
}

impl<'g> Validator<'g> {
    pub fn new(graph: &'g Graph, steps: usize) -> Self {
        Self { graph, steps, depth: 0 }
    }

    pub fn fits(&mut self, at: NodeId, value: &Value) -> bool {
        if self.depth > MAX_DEPTH {
            self.steps = 0;
        }
        self.depth += 1;
        let fits = self.graph.nodes[at].rules.iter().all(|rule| self.satisfies(rule, value));
        self.depth -= 1;
        fits
    }

    pub fn satisfies(&mut self, rule: &Rule, value: &Value) -> bool {
        self.steps = self.steps.saturating_sub(1);
        match (rule, value) {
            _ if self.steps == 0 => false,
            (Rule::Types(types), _) => types.has(Types::of(value)),
            (Rule::Values(values), _) => values.contains(value),
            (Rule::Bound(end, limit), Value::Number(number)) => is_within(number, *end, *limit),
            (Rule::MultipleOf(unit), Value::Number(number)) => is_multiple(number, unit),
            (&Rule::Count(types, end, limit), _) if types == Types::of(value) => {
                let count = match value {
                    Value::String(text) => text.chars().count(),
                    Value::Array(items) => items.len(),
                    _ => value.as_object().map_or(0, |members| members.len()),
                };
                if end == End::Min { count >= limit } else { count <= limit }
            }
            (Rule::Pattern(pattern), Value::String(text)) => pattern.is_in(text),
            (Rule::Format(format), Value::String(text)) => (format.allows)(text),
            (Rule::Items { first, rest }, Value::Array(items)) => {
                first.iter().chain(rest.iter().cycle()).zip(items).all(|(at, item)| self.fits(*at, item))
            }
            (Rule::Unique, Value::Array(items)) => {
                items.iter().map(canonical).collect::<HashSet<_>>().len() == items.len()
            }
            (Rule::Members(rules), Value::Object(members)) => {
                members.iter().all(|(key, value)| rules.under(key).into_iter().all(|at| self.fits(at, value)))
            }
            (Rule::Required(keys), Value::Object(members)) => {
                keys.iter().all(|key| members.contains_key(key))
            }
            (Rule::Keys(at), Value::Object(members)) => {
                members.keys().all(|key| self.fits(*at, &key.as_str().into()))
            }
            (Rule::Depends(key, at), Value::Object(members)) => {
                !members.contains_key(key) || self.fits(*at, value)
            }
            (Rule::Also(at), _) => self.fits(*at, value),
            (Rule::Choice { branches, exclusive }, _) => {
                let mut fitting = branches.iter().filter(|at| self.fits(**at, value));
                fitting.next().is_some() && !(*exclusive && fitting.next().is_some())
            }
            (Rule::Not(at), _) => !self.fits(*at, value),
            (Rule::If { test, then, otherwise }, _) => {
                let next = if self.fits(*test, value) { then } else { otherwise };
                next.is_none_or(|at| self.fits(at, value))
            }
            // The rule is about another type.
            _ => true,
        }
    }
}

fn is_within(number: &serde_json::Number, end: End, limit: Limit) -> bool {
    let order = match (number.as_i128(), limit.value) {
        (Some(whole), Number::Integer(bound)) => Some(whole.cmp(&bound)),
        _ => number.as_f64().partial_cmp(&Some(limit.value.as_f64())),
    };
    match order {
        Some(Ordering::Equal) => !limit.exclusive,
        order => order == Some(if end == End::Min { Ordering::Greater } else { Ordering::Less }),
    }
}

/// In decimal, so that 19.99 is a multiple of 0.01.
fn is_multiple(number: &serde_json::Number, unit: &serde_json::Number) -> bool {
    let number = Decimal::of(number);
    let unit = Decimal::of(unit);
    let shifted = |rest: u128, _| rest * 10 % unit.digits;
    number.digits == 0
        || (number.exponent >= unit.exponent
            && (unit.exponent..number.exponent).fold(number.digits % unit.digits, shifted) == 0)
}
