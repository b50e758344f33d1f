//! Each keyword that constrains a value, in the spellings of drafts 4 to 2020-12.

use super::{Location, Order, SchemaParser};
use crate::dynamic::import::ImportErrorKind::Unsupported;
use crate::dynamic::import::graph::{End, Members, Rule, Types, Values};
use crate::dynamic::import::pattern::Pattern;
use crate::dynamic::import::vocabulary::{REFUSED, is_among};
use crate::dynamic::import::{Result, formats};
use crate::json::Json;
use crate::shape::{Limit, Number};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

impl<'j> SchemaParser<'j> {
    pub(super) fn rules(&mut self, schema: &Location<'j>) -> Result<Vec<Rule>> {
        let mut rules = Vec::new();
        for (key, location) in schema.members()? {
            self.of_value(key, &location, schema.json, &mut rules)?;
            self.of_schemas(key, &location, schema, &mut rules)?;
        }
        rules.extend(self.items(schema)?);
        self.members(schema, &mut rules)?;
        Ok(rules)
    }

    /// Keywords that hold no schema.
    fn of_value(
        &mut self,
        key: &str,
        location: &Location<'j>,
        schema: &Json,
        rules: &mut Vec<Rule>,
    ) -> Result<()> {
        let end = if key.starts_with("min") || key.ends_with("Minimum") { End::Min } else { End::Max };
        let values = |listed| Rule::Values(Arc::new(Values::new(listed)));
        let flag = location.json.scalar().as_bool();
        let rule = match key {
            "type" if location.json.items().is_some() => Rule::Types(
                location.items()?.try_fold(Types::NONE, |all, one| types(&one).map(|one| all.or(one)))?,
            ),
            "type" => Rule::Types(types(location)?),
            "enum" => values(location.items()?.map(|item| item.json.plain()).collect()),
            "const" => values(vec![location.json.plain()]),
            "minimum" => bound(location, end, schema.is_true_at("exclusiveMinimum"))?,
            "maximum" => bound(location, end, schema.is_true_at("exclusiveMaximum"))?,
            "exclusiveMinimum" | "exclusiveMaximum" if flag.is_none() => bound(location, end, true)?,
            "multipleOf" => {
                let unit = location.json.scalar().as_number().filter(|unit| unit.as_f64() > Some(0.0));
                Rule::MultipleOf(unit.ok_or_else(|| location.must_be("a number above 0"))?.clone())
            }
            "minLength" | "maxLength" => Rule::Count(Types::STRING, end, count(location)?),
            "minItems" | "maxItems" => Rule::Count(Types::ARRAY, end, count(location)?),
            "minProperties" | "maxProperties" => Rule::Count(Types::OBJECT, end, count(location)?),
            "pattern" => Rule::Pattern(self.pattern(location.text()?, location)?),
            "format" | "x-format" => {
                let name = location.json.scalar().as_str().unwrap_or_default();
                let bounds = formats::integer_bounds(name).into_iter().flatten().zip([End::Min, End::Max]);
                let limit = |whole| Limit { value: Number::Integer(whole), exclusive: false };
                rules.extend(bounds.map(|(whole, end)| Rule::Bound(end, limit(whole))));
                rules.extend(formats::named(name).map(Rule::Format));
                return Ok(());
            }
            "uniqueItems" if flag.ok_or_else(|| location.must_be("true or false"))? => Rule::Unique,
            // In draft 3 a property says so itself, which `members` reads.
            "required" if flag.is_none() => required(location)?,
            "unevaluatedItems" | "unevaluatedProperties" if flag == Some(true) => return Ok(()),
            _ if is_among(key, REFUSED) => {
                return Err(Unsupported.at(&location.place, format!("`{key}` cannot be enforced")));
            }
            _ => return Ok(()),
        };
        rules.push(rule);
        Ok(())
    }

    fn of_schemas(
        &mut self,
        key: &str,
        location: &Location<'j>,
        schema: &Location<'j>,
        rules: &mut Vec<Rule>,
    ) -> Result<()> {
        match key {
            "$ref" => rules.push(Rule::Also(self.reference(location)?)),
            "allOf" => rules.extend(self.schemas(location)?.into_iter().map(Rule::Also)),
            "anyOf" | "oneOf" => {
                rules.push(Rule::Choice { branches: self.schemas(location)?, exclusive: key == "oneOf" })
            }
            "not" if location.json.members().is_some_and(<[_]>::is_empty) => {
                rules.push(Rule::Types(Types::NONE))
            }
            "not" => rules.push(Rule::Not(self.schema(location)?)),
            "if" => rules.push(Rule::If {
                test: self.schema(location)?,
                then: self.schema_at(schema, "then")?,
                otherwise: self.schema_at(schema, "else")?,
            }),
            "propertyNames" => {
                let text = vec![Rule::Types(Types::STRING), Rule::Also(self.schema(location)?)];
                rules.push(Rule::Keys(self.add(location, text)?));
            }
            "dependencies" | "dependentRequired" | "dependentSchemas" => {
                self.dependencies(location, rules)?
            }
            _ => {}
        }
        Ok(())
    }

    fn dependencies(&mut self, location: &Location<'j>, rules: &mut Vec<Rule>) -> Result<()> {
        for (key, then) in location.members()? {
            let at = match then.json.items() {
                Some(_) => self.add(&then, vec![required(&then)?])?,
                None => self.schema(&then)?,
            };
            rules.push(Rule::Depends(key.into(), at));
        }
        Ok(())
    }

    fn items(&mut self, schema: &Location<'j>) -> Result<Option<Rule>> {
        let (first, rest) = match schema.at("items").filter(|items| items.json.items().is_some()) {
            Some(first) => (Some(first), "additionalItems"),
            None => (schema.at("prefixItems"), "items"),
        };
        let first = first.map(|first| self.schemas(&first)).transpose()?.unwrap_or_default();
        let rest = self.schema_at(schema, rest)?;
        Ok((!first.is_empty() || rest.is_some()).then_some(Rule::Items { first, rest }))
    }

    fn members(&mut self, schema: &Location<'j>, rules: &mut Vec<Rule>) -> Result<()> {
        let mut order = Vec::new();
        let mut named = HashMap::new();
        let mut patterned = Vec::new();
        let properties = schema.at("properties");
        let patterns = schema.at("patternProperties");
        for (key, location) in properties.as_ref().map(Location::members).transpose()?.into_iter().flatten() {
            if named.insert(key.to_owned(), self.schema(&location)?).is_some() {
                return Err(location.must_be("given only once"));
            }
            order.push(key.to_owned());
            rules.extend(location.json.is_true_at("required").then(|| Rule::Required(vec![key.into()])));
        }
        for (key, location) in patterns.as_ref().map(Location::members).transpose()?.into_iter().flatten() {
            patterned.push((self.pattern(key, &location)?, self.schema(&location)?));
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

    fn pattern(&mut self, text: &str, location: &Location<'j>) -> Result<Arc<Pattern>> {
        let refuse =
            |cause| Unsupported.at(&location.place, format!("the pattern cannot be enforced: {cause}"));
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

fn types(location: &Location<'_>) -> Result<Types> {
    Types::named(location.text()?)
        .ok_or_else(|| location.must_be("one of object, array, string, number, integer, boolean and null"))
}

fn bound(location: &Location<'_>, end: End, exclusive: bool) -> Result<Rule> {
    let number = location.json.scalar().as_number();
    let value = number.and_then(|n| n.as_i128().map(Number::Integer).or(n.as_f64().map(Number::Float)));
    Ok(Rule::Bound(end, Limit { value: value.ok_or_else(|| location.must_be("a number"))?, exclusive }))
}

fn count(location: &Location<'_>) -> Result<usize> {
    let count = location.json.scalar().as_f64().filter(|count| *count >= 0.0 && count.fract() == 0.0);
    Ok(count.ok_or_else(|| location.must_be("a whole number, 0 or more"))? as usize)
}

fn required(location: &Location<'_>) -> Result<Rule> {
    location.items()?.map(|key| key.text().map(String::from)).collect::<Result<_>>().map(Rule::Required)
}
