//! Rules that no shape expresses. They are checked on the finished value, and told to the model in words.

use super::{Builder, Parts};
use crate::dynamic::import::Result;
use crate::dynamic::import::graph::{End, Rule, Types};
use crate::dynamic::import::validate::Validator;
use crate::dynamic::import::write::Writer;
use crate::json::Json;
use crate::shape::{Condition, Rejection, Shape};
use crate::tape::Reader;
use serde::Deserialize;
use serde_json::Value;
use std::sync::Arc;

/// Whether the model hears of a condition before it breaks it.
#[derive(Clone, Copy, PartialEq)]
pub enum Mention {
    InWords,
    /// The shape already says as much.
    Implied,
}

impl<'g> Builder<'g> {
    /// Adds a condition for each rule about values of these types that the shape has not `expressed`.
    pub(super) fn with_conditions(
        &mut self,
        mut shape: Shape,
        parts: &Parts<'g>,
        types: Types,
        expressed: impl Fn(&Rule) -> bool,
    ) -> Result<Shape> {
        for rule in &parts.rules {
            let applies = rule.subject().is_none_or(|subject| subject.meets(types));
            if applies && !matches!(rule, Rule::Types(_)) && !expressed(rule) {
                shape = self.condition(shape, rule, parts.place, Mention::InWords)?;
            }
        }
        Ok(shape)
    }

    pub(super) fn condition(
        &mut self,
        mut shape: Shape,
        rule: &Rule,
        place: &str,
        mention: Mention,
    ) -> Result<Shape> {
        let before = self.budget;
        let mut writer = Writer { graph: self.graph, place, budget: &mut self.budget, open: Vec::new() };
        let keywords = writer.rule(rule)?;
        let words = words(rule, &Json::from(keywords.clone()));
        let graph = self.graph.clone();
        let rule = rule.clone();
        let fault = format!("it must be {words}");
        let rules = shape.rules.get_or_insert_default();
        rules.validators.push(Arc::new(move |reader: Reader<'_>| {
            let value =
                Value::deserialize(reader).map_err(|error| Rejection::Unreadable(error.to_string()))?;
            // The rule was written out within the limits, so checking it needs none of its own.
            let is_valid = Validator::new(&graph, usize::MAX).satisfies(&rule, &value);
            if is_valid { Ok(()) } else { Err(Rejection::Invalid(fault.clone())) }
        }));
        let words = (mention == Mention::InWords).then_some(words);
        rules.limits.conditions.push(Arc::new(Condition { keywords, words, bytes: before - self.budget }));
        Ok(shape)
    }
}

/// What completes "it must be".
fn words(rule: &Rule, keywords: &Json) -> String {
    match rule {
        Rule::Values(values) => {
            format!("one of {}", values.listed.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
        }
        Rule::MultipleOf(unit) => format!("a multiple of {unit}"),
        Rule::Pattern(pattern) => format!("a string matching {}", pattern.text),
        Rule::Unique => "a list with no repeats".into(),
        Rule::Count(Types::OBJECT, End::Min, count) => format!("an object with {count} or more keys"),
        Rule::Count(Types::OBJECT, End::Max, count) => format!("an object with {count} or fewer keys"),
        _ => format!("valid under the JSON Schema {}", serde_json::to_string(keywords).unwrap_or_default()),
    }
}
