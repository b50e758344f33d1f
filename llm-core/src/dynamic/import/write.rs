//! A rule as keywords of JSON Schema 2020-12, with what it refers to written out in place.

use super::ImportErrorKind::Unsupported;
use super::graph::{End, Graph, NodeId, Rule, Types};
use super::{ImportError, MAX_DEPTH, Result};
use crate::json::{Json, Object, object};
use crate::shape::Number;
use serde_json::Value;

pub struct Writer<'a> {
    pub graph: &'a Graph,
    /// Of the schema that has the rule.
    pub place: &'a str,
    /// How many more bytes may be written, roughly.
    pub budget: &'a mut usize,
    pub open: Vec<NodeId>,
}

impl Writer<'_> {
    pub fn rule(&mut self, rule: &Rule) -> Result<Object> {
        let mut out = Object::default();
        match rule {
            Rule::Types(Types::NONE) => out.set("not", object! {}),
            Rule::Types(types) => out.set("type", Value::from_iter(types.each().map(|(name, _)| name))),
            Rule::Values(values) => out.set("enum", values.listed.clone()),
            Rule::Bound(end, limit) => out.set(
                [["minimum", "exclusiveMinimum"], ["maximum", "exclusiveMaximum"]][*end as usize]
                    [usize::from(limit.exclusive)],
                match limit.value {
                    Number::Integer(whole) => serde_json::Number::from_i128(whole),
                    Number::Float(float) => serde_json::Number::from_f64(float),
                },
            ),
            Rule::MultipleOf(unit) => out.set("multipleOf", unit.clone()),
            Rule::Count(types, end, count) => {
                let what = match *types {
                    Types::STRING => "Length",
                    Types::ARRAY => "Items",
                    _ => "Properties",
                };
                out.set(format!("{}{what}", if *end == End::Min { "min" } else { "max" }), *count);
            }
            Rule::Pattern(pattern) => out.set("pattern", pattern.text.as_str()),
            Rule::Format(format) => out.set("format", format.name),
            Rule::Items { first, rest } => {
                out.set_some("prefixItems", (!first.is_empty()).then(|| self.all(first)).transpose()?);
                self.set(&mut out, "items", *rest)?;
            }
            Rule::Unique => out.set("uniqueItems", true),
            Rule::Members(members) => {
                let named = self.keyed(members.order.iter().map(|key| (key, members.named[key])))?;
                let patterned = self.keyed(members.patterned.iter().map(|(key, at)| (&key.text, *at)))?;
                out.set_some("properties", named);
                out.set_some("patternProperties", patterned);
                self.set(&mut out, "additionalProperties", members.rest)?;
            }
            Rule::Required(keys) => out.set("required", keys.clone()),
            Rule::Keys(at) => out.set("propertyNames", self.node(*at)?),
            Rule::Depends(key, at) => out.set_some("dependentSchemas", self.keyed([(key, *at)].into_iter())?),
            Rule::Also(at) => out.set("allOf", self.all(&[*at])?),
            Rule::Choice { branches, exclusive } => {
                out.set(if *exclusive { "oneOf" } else { "anyOf" }, self.all(branches)?)
            }
            Rule::Not(at) => out.set("not", self.node(*at)?),
            Rule::If { test, then, otherwise } => {
                out.set("if", self.node(*test)?);
                self.set(&mut out, "then", *then)?;
                self.set(&mut out, "else", *otherwise)?;
            }
        }
        let own = out.0.iter().map(|(_, json)| json.scalar().to_string().len()).sum();
        self.spend(own)?;
        Ok(out)
    }

    fn node(&mut self, at: NodeId) -> Result<Object> {
        if self.open.contains(&at) {
            let reason = "a recursive schema under `not`, `if`, `patternProperties` or a `oneOf` whose branches may overlap cannot be enforced; give the branches a tag, or use `anyOf`";
            return Err(Unsupported.at(self.place, reason));
        }
        if self.open.len() >= MAX_DEPTH {
            return Err(ImportError::too_deep(self.place));
        }
        self.spend(0)?;
        self.open.push(at);
        let mut out = Object::default();
        let mut apart = Vec::new();
        for rule in &self.graph.nodes[at].rules {
            let keywords = self.rule(rule)?;
            if keywords.0.iter().any(|(key, _)| key == "allOf" || out.get_mut(key).is_some()) {
                apart.push(Json::from(keywords));
            } else {
                out.0.extend(keywords.0);
            }
        }
        out.set_some("allOf", (!apart.is_empty()).then_some(Json::List(apart)));
        self.open.pop();
        Ok(out)
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        let left = self.budget.checked_sub(bytes + super::size::SCHEMA_BYTES);
        *self.budget = left.ok_or_else(|| ImportError::too_expanded(self.place))?;
        Ok(())
    }

    fn set(&mut self, out: &mut Object, key: &'static str, at: Option<NodeId>) -> Result<()> {
        out.set_some(key, at.map(|at| self.node(at)).transpose()?);
        Ok(())
    }

    fn all(&mut self, all: &[NodeId]) -> Result<Json> {
        all.iter().map(|at| self.node(*at)).collect()
    }

    fn keyed<'k>(&mut self, all: impl Iterator<Item = (&'k String, NodeId)>) -> Result<Option<Object>> {
        let mut out = Vec::new();
        for (key, at) in all {
            self.spend(key.len())?;
            out.push((key.clone().into(), self.node(at)?.into()));
        }
        Ok((!out.is_empty()).then_some(Object(out)))
    }
}
