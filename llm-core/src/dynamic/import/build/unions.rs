//! `anyOf` and `oneOf`. Where the branches have labels, they become an enum that the lite form and repair know.

use super::conditions::Mention;
use super::{Builder, Built, Parts, scalars};
use crate::dynamic::import::graph::{Rule, Types};
use crate::shape::{Field, Kind, Presence, Shape, Struct, Tagging, Variant};
use std::collections::HashSet;

impl<'g> Builder<'g> {
    pub(super) fn choice(&mut self, parts: &Parts<'g>) -> Built {
        let Some((_, rule @ Rule::Choice { exclusive, .. })) = parts.choice() else { return Ok(None) };
        let branches = self.branches(parts)?;
        if only_narrow(parts, &branches) {
            let mut parts = parts.clone();
            parts.narrowing.push(rule);
            return self.in_place(&parts);
        }
        let mut shapes = Vec::new();
        for branch in &branches {
            let shape = if branches.len() == 1 { self.shared(branch) } else { self.in_place(branch) }?;
            let name = branch.nodes.iter().find_map(|node| node.name.clone().or(node.title.clone()));
            let name = name.unwrap_or_else(|| format!("form {}", shapes.len() + 1));
            shapes.extend(
                shape.map(|shape| self.annotated(shape, branch)).transpose()?.map(|shape| (name, shape)),
            );
        }
        self.join(shapes, &branches, exclusive.then_some(rule), parts.place)
    }

    fn join(
        &mut self,
        shapes: Vec<(String, Shape)>,
        branches: &[Parts<'g>],
        one_of: Option<&Rule>,
        place: &str,
    ) -> Built {
        let are_all_built = shapes.len() == branches.len();
        let are_typed = branches.iter().all(|branch| branch.types() != Types::ALL);
        let (shape, are_apart) = match &shapes[..] {
            [_, _, ..] if let Some(shape) = with_tag(&shapes) => (Some(shape), are_all_built),
            [_, _, ..] if let Some(shape) = with_labels(&shapes) => (Some(shape), are_all_built && are_typed),
            _ => (untagged(shapes), differ_in_type(branches)),
        };
        match (shape, one_of) {
            (Some(shape), Some(rule)) if !are_apart || matches!(shape.kind, Kind::Any) => {
                self.condition(shape, rule, place, Mention::Implied).map(Some)
            }
            (shape, _) => Ok(shape),
        }
    }
}

/// Whether the rules around a choice already name every key, so that the model can be shown one object.
fn only_narrow(parts: &Parts<'_>, branches: &[Parts<'_>]) -> bool {
    let keys: HashSet<&str> = parts.keys().collect();
    let outer = parts.rules.len() - 1;
    let members = parts.members().count();
    let narrows = |branch: &Parts<'_>| {
        // The outer rules come first. A branch that describes the insides of a value needs its own shape.
        let is_detailed = branch.members().skip(members).any(|own| own.named.len() > 1);
        branch.rules.len() > outer && !is_detailed && branch.keys().all(|key| keys.contains(key))
    };
    members > 0 && !keys.is_empty() && branches.len() > 1 && branches.iter().all(narrows)
}

fn differ_in_type(branches: &[Parts<'_>]) -> bool {
    let mut each = branches.iter().map(|branch| branch.types().without(Types::NULL));
    each.try_fold(Types::NONE, |seen, own| (!seen.meets(own)).then_some(seen.or(own))).is_some()
}

/// The first of these shapes that a value fits.
pub fn untagged(mut shapes: Vec<(String, Shape)>) -> Option<Shape> {
    if shapes.len() < 2 {
        return shapes.pop().map(|(_, shape)| shape);
    }
    let variants = shapes.into_iter().map(|(name, shape)| Variant::new(name).payload(shape));
    Some(Shape::choice_with(Tagging::Untagged, variants.collect()).without_serde())
}

fn record(shape: &Shape) -> Option<&Struct> {
    let Kind::Struct(record) = &shape.kind else { return None };
    shape.rules.as_ref().is_none_or(|rules| rules.has_only_sums()).then_some(record)
}

fn labels(shape: &Shape) -> Option<&[Variant]> {
    let Kind::Enum(choice) = &shape.kind else { return None };
    choice.is_labels().then_some(&choice.variants)
}

fn distinct(variants: Vec<Variant>) -> Option<Vec<Variant>> {
    let names: HashSet<&str> = variants.iter().map(|variant| &*variant.name).collect();
    (names.len() == variants.len()).then_some(variants)
}

/// Objects that one key tells apart: a discriminated union.
fn with_tag(shapes: &[(String, Shape)]) -> Option<Shape> {
    /// Each label gets a copy of its object.
    const MAX_LABELS: usize = 16;
    let variants = |tag: &Field| {
        let mut variants = Vec::new();
        for (_, shape) in shapes {
            let fields = &record(shape)?.fields;
            let at = fields
                .iter()
                .position(|field| field.name == tag.name && field.presence != Presence::Optional)?;
            let own = labels(&fields[at].shape).filter(|own| own.len() <= MAX_LABELS)?;
            variants.extend(own.iter().map(|label| (label, shape, at)));
        }
        let names: HashSet<&str> = variants.iter().map(|(label, ..)| &*label.name).collect();
        (names.len() == variants.len()).then_some(variants)
    };
    let (tag, variants) = record(&shapes[0].1)?.fields.iter().find_map(|tag| Some((tag, variants(tag)?)))?;
    let variants = variants.into_iter().map(|(label, shape, at)| {
        let mut payload = shape.clone();
        let tag =
            if let Kind::Struct(record) = &mut payload.kind { Some(record.fields.remove(at)) } else { None };
        let description = payload.description.take().or(tag.and_then(|tag| tag.shape.description));
        Variant { description, ..label.clone() }.payload(payload)
    });
    Some(Shape::choice_with(Tagging::Internal(tag.name.clone()), variants.collect()))
}

/// Labels, and objects with one key each: how serde writes an enum by default.
fn with_labels(shapes: &[(String, Shape)]) -> Option<Shape> {
    let mut variants = Vec::new();
    for (_, shape) in shapes {
        let description = shape.description.clone();
        match (
            labels(shape),
            record(shape)
                .filter(|record| record.deny_unknown && shape.rules.is_none())
                .map(|record| &record.fields[..]),
        ) {
            (Some([only]), _) => variants.push(Variant { description, ..only.clone() }),
            (Some(labels), _) => variants.extend_from_slice(labels),
            (_, Some([only])) if only.presence == Presence::Required && shape.basis().is_none() => variants
                .push(Variant { description, ..Variant::new(only.name.clone()) }.payload(only.shape.clone())),
            _ => return None,
        }
    }
    distinct(variants).map(scalars::external)
}
