use super::{Builder, Built, Parts};
use crate::dynamic::import::Result;
use crate::dynamic::import::graph::{Members, NodeId, Rule, Types};
use crate::repair::names;
use crate::shape::{Field, Kind, Presence, Shape};
use std::collections::HashSet;

impl<'g> Parts<'g> {
    pub fn members(&self) -> impl Iterator<Item = &'g Members> {
        self.rules
            .iter()
            .filter_map(|rule| if let Rule::Members(members) = rule { Some(&**members) } else { None })
    }

    fn required(&self) -> impl Iterator<Item = &'g str> {
        let lists = self
            .rules
            .iter()
            .filter_map(|rule| if let Rule::Required(keys) = rule { Some(keys) } else { None });
        lists.flatten().map(String::as_str)
    }

    /// Every key that the rules name, perhaps more than once.
    pub fn keys(&self) -> impl Iterator<Item = &'g str> {
        self.members().flat_map(|members| &members.order).map(String::as_str).chain(self.required())
    }
}

impl<'g> Builder<'g> {
    pub(super) fn object(&mut self, parts: &Parts<'g>) -> Built {
        let required: HashSet<&str> = parts.required().collect();
        // A key that a condition calls for needs a field, or it would be dropped as unknown.
        let (called_for, watched) = self.keys_of_conditions(parts)?;
        let is_counted = parts.counts(Types::OBJECT) != (None, None);
        let mut fields = Vec::new();
        let mut sums = Vec::new();
        let mut seen = HashSet::new();
        for key in parts.keys().chain(called_for).filter(|key| seen.insert(*key)) {
            self.spend(parts.rules.len(), parts.place)?;
            let schemas: Vec<NodeId> = parts.members().flat_map(|members| members.under(key)).collect();
            let own_sums = self.sums_of(key, &schemas)?;
            let presence = match key {
                _ if required.contains(key) => Presence::Required,
                // Filling it in would change the verdict of a condition, or of its sum.
                _ if is_counted || watched.contains(key) || !own_sums.is_empty() => Presence::Optional,
                _ => Presence::Default,
            };
            sums.extend(own_sums);
            match self.shape(&schemas)? {
                None if presence == Presence::Required => return Ok(None),
                shape => fields.push(self.field(key, shape, &schemas, presence)?),
            }
        }
        Ok(Some(sums.into_iter().fold(self.with_rest(fields, parts)?, Shape::with_sum)))
    }

    /// The keys that conditions may call for, and all those that they look at.
    fn keys_of_conditions(&mut self, parts: &Parts<'g>) -> Result<(Vec<&'g str>, HashSet<&'g str>)> {
        let mut called_for = Vec::new();
        let mut watched = HashSet::new();
        let mut waiting: Vec<(&Rule, bool)> = parts.rules.iter().map(|rule| (*rule, false)).collect();
        while let Some((rule, is_negated)) = waiting.pop() {
            let is_negated = is_negated || matches!(rule, Rule::Not(_));
            let mut keys = if let Rule::Depends(key, _) = rule { vec![key.as_str()] } else { Vec::new() };
            for at in rule.in_place() {
                let inner = self.parts(&[at])?;
                keys.extend(inner.keys());
                waiting.extend(inner.rules.into_iter().map(|rule| (rule, is_negated)));
            }
            self.spend(keys.len(), parts.place)?;
            called_for.extend(keys.iter().filter(|_| !is_negated));
            watched.extend(keys);
        }
        Ok((called_for, watched))
    }

    /// `Presence::Default` holds only if the schemas have a default that fits them.
    fn field(
        &mut self,
        key: &str,
        shape: Option<Shape>,
        schemas: &[NodeId],
        presence: Presence,
    ) -> Result<Field> {
        let parts = self.parts(schemas)?;
        let mut shape = shape.unwrap_or_else(Shape::never);
        // Generators make a title out of the key, and that is no news.
        let title =
            parts.nodes.first().and_then(|node| node.title.clone()).filter(|title| !names::same(title, key));
        shape.description = shape.description.take().or(title.map(Into::into));
        let mut field = Field::new(key.to_owned(), shape);
        field.presence = if presence == Presence::Required { presence } else { Presence::Optional };
        // A default that breaks its own schema, such as `null` for a string, only says "optional".
        if let Some(default) = parts.nodes.iter().find_map(|node| node.default.as_ref())
            && presence == Presence::Default
            && self.allows(&parts, default)?
        {
            field.presence = Presence::Default;
            field.default = Some(Box::new(default.clone()));
        }
        Ok(field)
    }

    /// A record, a map, or a record with a map beside its fields.
    fn with_rest(&mut self, mut fields: Vec<Field>, parts: &Parts<'g>) -> Result<Shape> {
        let mut keys = Vec::new();
        let mut values = Vec::new();
        let mut is_declared = false;
        for members in parts.members() {
            is_declared |= members.rest.is_some() || !members.patterned.is_empty();
            match &members.patterned[..] {
                [] => values.extend(members.rest),
                [(_, only)] if self.parts(members.rest.as_slice())?.types() == Types::NONE => {
                    values.push(*only)
                }
                _ => {}
            }
        }
        let is_map = fields.is_empty();
        for rule in parts.rules.iter().filter(|_| is_map) {
            keys.extend(if let Rule::Keys(at) = rule { Some(*at) } else { None });
        }
        let key = if keys.is_empty() { Some(Shape::text().clone()) } else { self.shape(&keys)? };
        let map = key
            .zip(self.shape(&values)?)
            .map(|(key, value)| Shape::new(Kind::Map { key: Box::new(key), value: Box::new(value) }));
        let shape = match map {
            Some(map) if is_map => map.counted(parts.counts(Types::OBJECT)),
            Some(map) if is_declared => Shape::record(fields).flatten(map),
            // As in a derived type, a key that the schema does not speak of is not part of the answer.
            Some(_) => Shape::record(fields),
            None => {
                fields.retain(|field| !field.shape.is_never());
                Shape::record(fields).deny_unknown_fields()
            }
        };
        let has_length = matches!(shape.kind, Kind::Map { .. });
        self.with_conditions(shape, parts, Types::OBJECT, |rule| match rule {
            Rule::Members(members) => members.patterned.is_empty(),
            Rule::Required(_) => true,
            Rule::Keys(_) => is_map,
            Rule::Count(..) => has_length,
            _ => false,
        })
    }
}
