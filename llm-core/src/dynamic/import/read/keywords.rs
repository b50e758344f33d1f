//! Each keyword that constrains a value, in the spellings of drafts 4 to 2020-12.

use super::{Order, SchemaParser, Spot};
use crate::dynamic::import::ImportErrorKind::Unsupported;
use crate::dynamic::import::graph::{End, Members, Rule, Types, Values};
use crate::dynamic::import::pattern::Pattern;
use crate::dynamic::import::{Result, formats};
use crate::json::Json;
use crate::shape::{Limit, Number};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

const ENFORCED: &str = "type enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength \
    maxLength pattern format items prefixItems additionalItems minItems maxItems uniqueItems properties \
    patternProperties additionalProperties required propertyNames minProperties maxProperties dependencies \
    dependentRequired dependentSchemas $ref allOf anyOf oneOf not if then else";
const REFUSED: &str = "contains unevaluatedItems unevaluatedProperties $dynamicRef $recursiveRef \
    extends disallow divisibleBy";
const ANNOTATIONS: &str = "title description default examples definitions deprecated readOnly writeOnly \
    contentEncoding contentMediaType contentSchema";

fn is_among(key: &str, keywords: &str) -> bool {
    keywords.split(' ').any(|keyword| keyword == key)
}

pub fn is_constraint(key: &str) -> bool {
    is_among(key, ENFORCED) || is_among(key, REFUSED)
}

pub fn is_annotation(key: &str) -> bool {
    key.starts_with('$') || key.starts_with("x-") || is_among(key, ANNOTATIONS)
}

impl<'j> SchemaParser<'j> {
    pub(super) fn rules(&mut self, schema: &Spot<'j>) -> Result<Vec<Rule>> {
        let mut rules = Vec::new();
        for (key, spot) in schema.members()? {
            self.of_value(key, &spot, schema.json, &mut rules)?;
            self.of_schemas(key, &spot, schema, &mut rules)?;
        }
        rules.extend(self.items(schema)?);
        self.members(schema, &mut rules)?;
        Ok(rules)
    }

    /// Keywords that hold no schema.
    fn of_value(&mut self, key: &str, spot: &Spot<'j>, schema: &Json, rules: &mut Vec<Rule>) -> Result<()> {
        let end = if key.starts_with("min") || key.ends_with("Minimum") { End::Min } else { End::Max };
        let values = |listed| Rule::Values(Arc::new(Values::new(listed)));
        let flag = spot.json.scalar().as_bool();
        let rule = match key {
            "type" if spot.json.items().is_some() => Rule::Types(
                spot.items()?.try_fold(Types::NONE, |all, one| types(&one).map(|one| all.or(one)))?,
            ),
            "type" => Rule::Types(types(spot)?),
            "enum" => values(spot.items()?.map(|item| item.json.plain()).collect()),
            "const" => values(vec![spot.json.plain()]),
            "minimum" => bound(spot, end, schema.is_true_at("exclusiveMinimum"))?,
            "maximum" => bound(spot, end, schema.is_true_at("exclusiveMaximum"))?,
            "exclusiveMinimum" | "exclusiveMaximum" if flag.is_none() => bound(spot, end, true)?,
            "multipleOf" => {
                let unit = spot.json.scalar().as_number().filter(|unit| unit.as_f64() > Some(0.0));
                Rule::MultipleOf(unit.ok_or_else(|| spot.must_be("a number above 0"))?.clone())
            }
            "minLength" | "maxLength" => Rule::Count(Types::STRING, end, count(spot)?),
            "minItems" | "maxItems" => Rule::Count(Types::ARRAY, end, count(spot)?),
            "minProperties" | "maxProperties" => Rule::Count(Types::OBJECT, end, count(spot)?),
            "pattern" => Rule::Pattern(self.pattern(spot.text()?, spot)?),
            "format" | "x-format" => {
                let name = spot.json.scalar().as_str().unwrap_or_default();
                let bounds = formats::integer_bounds(name).into_iter().flatten().zip([End::Min, End::Max]);
                let limit = |whole| Limit { value: Number::Integer(whole), exclusive: false };
                rules.extend(bounds.map(|(whole, end)| Rule::Bound(end, limit(whole))));
                rules.extend(formats::named(name).map(Rule::Format));
                return Ok(());
            }
            "uniqueItems" if flag.ok_or_else(|| spot.must_be("true or false"))? => Rule::Unique,
            // In draft 3 a property says so itself, which `members` reads.
            "required" if flag.is_none() => required(spot)?,
            "unevaluatedItems" | "unevaluatedProperties" if flag == Some(true) => return Ok(()),
            _ if is_among(key, REFUSED) => {
                return Err(Unsupported.at(&spot.place, format!("`{key}` cannot be enforced")));
            }
            _ => return Ok(()),
        };
        rules.push(rule);
        Ok(())
    }

    fn of_schemas(
        &mut self,
        key: &str,
        spot: &Spot<'j>,
        schema: &Spot<'j>,
        rules: &mut Vec<Rule>,
    ) -> Result<()> {
        match key {
            "$ref" => rules.push(Rule::Also(self.reference(spot)?)),
            "allOf" => rules.extend(self.schemas(spot)?.into_iter().map(Rule::Also)),
            "anyOf" | "oneOf" => {
                rules.push(Rule::Choice { branches: self.schemas(spot)?, exclusive: key == "oneOf" })
            }
            "not" if spot.json.members().is_some_and(<[_]>::is_empty) => rules.push(Rule::Types(Types::NONE)),
            "not" => rules.push(Rule::Not(self.schema(spot)?)),
            "if" => rules.push(Rule::If {
                test: self.schema(spot)?,
                then: self.schema_at(schema, "then")?,
                otherwise: self.schema_at(schema, "else")?,
            }),
            "propertyNames" => {
                let text = vec![Rule::Types(Types::STRING), Rule::Also(self.schema(spot)?)];
                rules.push(Rule::Keys(self.add(spot, text)?));
            }
            "dependencies" | "dependentRequired" | "dependentSchemas" => self.dependencies(spot, rules)?,
            _ => {}
        }
        Ok(())
    }

    fn dependencies(&mut self, spot: &Spot<'j>, rules: &mut Vec<Rule>) -> Result<()> {
        for (key, then) in spot.members()? {
            let at = match then.json.items() {
                Some(_) => self.add(&then, vec![required(&then)?])?,
                None => self.schema(&then)?,
            };
            rules.push(Rule::Depends(key.into(), at));
        }
        Ok(())
    }

    fn items(&mut self, schema: &Spot<'j>) -> Result<Option<Rule>> {
        let (first, rest) = match schema.at("items").filter(|items| items.json.items().is_some()) {
            Some(first) => (Some(first), "additionalItems"),
            None => (schema.at("prefixItems"), "items"),
        };
        let first = first.map(|first| self.schemas(&first)).transpose()?.unwrap_or_default();
        let rest = self.schema_at(schema, rest)?;
        Ok((!first.is_empty() || rest.is_some()).then_some(Rule::Items { first, rest }))
    }

    fn members(&mut self, schema: &Spot<'j>, rules: &mut Vec<Rule>) -> Result<()> {
        let mut order = Vec::new();
        let mut named = BTreeMap::new();
        let mut patterned = Vec::new();
        let properties = schema.at("properties");
        let patterns = schema.at("patternProperties");
        for (key, spot) in properties.as_ref().map(Spot::members).transpose()?.into_iter().flatten() {
            if named.insert(key.to_owned(), self.schema(&spot)?).is_some() {
                return Err(spot.must_be("given only once"));
            }
            order.push(key.to_owned());
            rules.extend(spot.json.is_true_at("required").then(|| Rule::Required(vec![key.into()])));
        }
        for (key, spot) in patterns.as_ref().map(Spot::members).transpose()?.into_iter().flatten() {
            patterned.push((self.pattern(key, &spot)?, self.schema(&spot)?));
        }
        if self.order == Order::MayBeSorted && order.is_sorted() {
            follow_required(&mut order, schema.json);
        }
        let rest = self.schema_at(schema, "additionalProperties")?;
        if properties.is_some() || patterns.is_some() || rest.is_some() {
            rules.push(Rule::Members(Arc::new(Members { order, named, patterned, rest })));
        }
        Ok(())
    }

    fn pattern(&mut self, text: &str, spot: &Spot<'j>) -> Result<Arc<Pattern>> {
        let refuse = |cause| Unsupported.at(&spot.place, format!("the pattern cannot be enforced: {cause}"));
        self.patterns.pattern(text).map_err(refuse)
    }
}

/// Puts the required ones among sorted keys in the order of `required`. The others keep their places.
fn follow_required(keys: &mut [String], schema: &Json) {
    let listed = schema.at("required").and_then(Json::items).unwrap_or_default();
    let mut seen = HashSet::new();
    let mut required = Vec::new();
    for key in listed.iter().filter_map(|key| key.scalar().as_str()) {
        if keys.binary_search_by(|own| own.as_str().cmp(key)).is_ok() && seen.insert(key) {
            required.push(key);
        }
    }
    for (slot, key) in keys.iter_mut().filter(|key| seen.contains(key.as_str())).zip(required) {
        *slot = key.into();
    }
}

fn types(spot: &Spot<'_>) -> Result<Types> {
    Types::named(spot.text()?)
        .ok_or_else(|| spot.must_be("one of object, array, string, number, integer, boolean and null"))
}

fn bound(spot: &Spot<'_>, end: End, exclusive: bool) -> Result<Rule> {
    let number = spot.json.scalar().as_number();
    let value = number.and_then(|n| n.as_i128().map(Number::Integer).or(n.as_f64().map(Number::Float)));
    Ok(Rule::Bound(end, Limit { value: value.ok_or_else(|| spot.must_be("a number"))?, exclusive }))
}

fn count(spot: &Spot<'_>) -> Result<usize> {
    let count = spot.json.scalar().as_f64().filter(|count| *count >= 0.0 && count.fract() == 0.0);
    Ok(count.ok_or_else(|| spot.must_be("a whole number, 0 or more"))? as usize)
}

fn required(spot: &Spot<'_>) -> Result<Rule> {
    spot.items()?.map(|key| key.text().map(String::from)).collect::<Result<_>>().map(Rule::Required)
}
