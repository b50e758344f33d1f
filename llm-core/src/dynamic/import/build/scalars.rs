use super::conditions::Mention;
use super::{Builder, Built, Parts};
use crate::dynamic::import::Result;
use crate::dynamic::import::formats::Format;
use crate::dynamic::import::graph::{End, Rule, Types};
use crate::shape::{Kind, Limit, Number, Shape, Tagging, Temporal, Variant};
use serde_json::Value;
use std::ops::Bound;

/// Beside a known format, a longer pattern only spells the format out, as Zod's do.
const MAX_TOLD_PATTERN: usize = 60;

impl<'g> Builder<'g> {
    pub(super) fn scalar(&mut self, parts: &Parts<'g>, types: Types) -> Built {
        let shape = match types {
            Types::STRING => return self.text(parts),
            Types::BOOLEAN => Shape::new(Kind::Bool),
            Types::INTEGER => bounded(Shape::new(Kind::JSON_INTEGER), parts),
            _ => bounded(Shape::new(Kind::Float { max: f64::MAX }), parts),
        };
        // A float's bounds are compared as floats, which cannot tell large integers apart.
        let is_exact = |limit: &Limit| types == Types::INTEGER || limit.value.as_f64().abs() < 2f64.powi(53);
        let expressed = |rule: &Rule| matches!(rule, Rule::Bound(_, limit) if is_exact(limit));
        self.with_conditions(shape, parts, types, expressed).map(Some)
    }

    fn text(&mut self, parts: &Parts<'g>) -> Built {
        if let Some(Rule::Values(values)) = parts.rules.iter().find(|rule| matches!(rule, Rule::Values(_))) {
            let mut labels = Vec::new();
            for value in &values.listed {
                if let Value::String(label) = value
                    && self.allows(parts, value)?
                {
                    labels.push(Variant::new(label.clone()));
                }
            }
            return Ok((!labels.is_empty()).then(|| external(labels)));
        }
        let mut shape = Shape::new(Kind::String).counted(parts.counts(Types::STRING));
        let format =
            parts.rules.iter().find_map(|rule| if let Rule::Format(one) = rule { Some(*one) } else { None });
        if let Some(format) = format {
            shape = formatted(shape, format);
        }
        shape = self.patterns(shape, parts, format)?;
        let expressed = |rule: &Rule| match rule {
            Rule::Format(one) => format.is_some_and(|format| format.name == one.name),
            rule => matches!(rule, Rule::Count(..) | Rule::Pattern(_)),
        };
        self.with_conditions(shape, parts, Types::STRING, expressed).map(Some)
    }

    fn patterns(&mut self, mut shape: Shape, parts: &Parts<'g>, format: Option<&Format>) -> Result<Shape> {
        for rule in &parts.rules {
            let Rule::Pattern(pattern) = rule else { continue };
            let is_layout = ["^[0-9]{", r"^\d{"].iter().any(|start| pattern.text.starts_with(start));
            let is_implied = format.is_some_and(|format| {
                pattern.text.len() > MAX_TOLD_PATTERN || (format.temporal.is_some() && is_layout)
            });
            if is_implied || !pattern.lookaheads.is_empty() {
                let told = if is_implied { Mention::Implied } else { Mention::InWords };
                shape = self.condition(shape, rule, parts.place, told)?;
            } else {
                let rules = shape.rules.get_or_insert_default();
                rules.limits.patterns.push(pattern.text.clone().into());
                rules.regexes.push(pattern.regex.clone());
            }
        }
        Ok(shape)
    }
}

/// Labels, and objects whose one key is a label.
pub fn external(variants: Vec<Variant>) -> Shape {
    let with_data: Vec<_> =
        variants.iter().filter(|one| one.payload.is_some()).map(|one| one.name.clone()).collect();
    // serde also reads `{"label": null}` as a label, and so repair lets it through.
    Shape::choice_with(Tagging::External, variants).checked(move |value: &Value| {
        let is_label = |key: &String| with_data.iter().all(|name| name != key);
        let is_in_object = value.as_object().is_some_and(|members| members.keys().any(is_label));
        is_in_object.then(|| "a label must be a plain string".into())
    })
}

fn formatted(mut shape: Shape, format: &'static Format) -> Shape {
    let limits = &mut shape.rules.get_or_insert_default().limits;
    limits.format = format.is_standard.then_some(format.name);
    limits.temporal = format.temporal;
    shape.examples.extend(format.example.map(Value::from));
    shape.checked(move |text: &String| {
        (!(format.allows)(text)).then(|| match format.temporal {
            Some(_) => Temporal::FAULT.into(),
            None => format!("it is not in {} format", format.name),
        })
    })
}

/// What `rust_decimal::Decimal` is written as. Its value is a string of digits, so that none is lost.
pub fn decimal(parts: &Parts<'_>) -> Option<Shape> {
    let is_ours =
        |rule: &&Rule| matches!(rule, Rule::Pattern(pattern) if pattern.text == Kind::DECIMAL_PATTERN);
    let is_decimal = parts.types().without(Types::NULL) == Types::NUMBER.or(Types::STRING)
        && parts.rules.iter().any(is_ours)
        && parts.rules.iter().all(|rule| is_ours(rule) || matches!(rule, Rule::Types(_) | Rule::Bound(..)));
    is_decimal.then(|| bounded(Shape::new(Kind::Decimal), parts))
}

fn bounded(mut shape: Shape, parts: &Parts<'_>) -> Shape {
    for rule in &parts.rules {
        let &&Rule::Bound(end, mut limit) = rule else { continue };
        // Grammars read only whole bounds on an integer.
        if let (Kind::Integer { .. }, Number::Float(float)) = (&shape.kind, limit.value) {
            let whole = if end == End::Min { float.ceil() } else { float.floor() };
            limit =
                Limit { value: Number::Integer(whole as i128), exclusive: limit.exclusive && whole == float };
        }
        let bound = if limit.exclusive { Bound::Excluded(limit.value) } else { Bound::Included(limit.value) };
        let range = if end == End::Min { (bound, Bound::Unbounded) } else { (Bound::Unbounded, bound) };
        shape = shape.range::<Number>(range);
    }
    shape
}
