//! Rules that syntax alone can check. Those that need types are in `expand::asserts`.

use crate::ast::{Body, Field, Item, Name};
use crate::attr::{Errors, Formula};
use std::collections::BTreeSet;

pub fn check(item: &Item, errors: &mut Errors) {
    no_empty_enum(item, errors);
    no_clashing_names(&item.body, errors);
    formulas_name_fields(&item.body, errors);
}

/// Whether the type asks for a partial type, and can have one.
pub fn has_partial(item: &Item, errors: &mut Errors) -> bool {
    let Some(span) = item.attrs.partial else { return false };
    let obstacle = match &item.body {
        _ if item.is_converted => "this type is made from another, which must be whole",
        Body::Enum { variants, .. } if variants.iter().any(|variant| variant.untagged) => {
            "with fields absent, nothing tells untagged variants apart"
        }
        _ => return true,
    };
    errors.at(span, format!("{obstacle}: remove `partial`"));
    false
}

fn formulas_name_fields(body: &Body, errors: &mut Errors) {
    match body {
        Body::Enum { variants, .. } => {
            variants.iter().for_each(|variant| formulas_name_fields(&variant.body, errors))
        }
        Body::Record { fields, .. } => {
            for field in fields {
                if let Some(formula) = &field.slot.attrs.equals {
                    operands_are_other_fields(formula, field, fields, errors);
                }
            }
        }
        _ => {
            for formula in body.slots().iter().filter_map(|slot| slot.attrs.equals.as_ref()) {
                errors.at(
                    formula.span,
                    "`equals` needs other fields to name: use it in a struct with named fields",
                );
            }
        }
    }
}

fn operands_are_other_fields(formula: &Formula, own: &Field, fields: &[Field], errors: &mut Errors) {
    let others = fields.iter().filter(|other| other.rust_name != own.rust_name);
    let others: Vec<String> = others.map(|other| format!("`{}`", other.rust_name)).collect();
    for operand in formula.all_operands() {
        let name = &operand.first;
        let message = match Field::named(fields, operand) {
            Some(_) if *name != own.rust_name => continue,
            Some(_) => format!("`{name}` is in its own formula: name only other fields"),
            None if others.is_empty() => format!("there is no field `{name}`"),
            None => format!("there is no field `{name}`: the others are {}", others.join(", ")),
        };
        errors.at(name.span(), message);
    }
}

fn no_empty_enum(item: &Item, errors: &mut Errors) {
    if matches!(&item.body, Body::Enum { variants, .. } if variants.is_empty()) {
        errors.at(
            item.ident.span(),
            "a model cannot choose from an empty enum: add a variant that is not skipped",
        );
    }
}

fn no_clashing_names(body: &Body, errors: &mut Errors) {
    let names: Vec<&Name> = match body {
        Body::Record { fields, .. } => fields
            .iter()
            .filter(|f| !f.flatten)
            .flat_map(|f| [&f.name].into_iter().chain(&f.aliases))
            .collect(),
        Body::Enum { variants, .. } => {
            variants.iter().for_each(|variant| no_clashing_names(&variant.body, errors));
            variants
                .iter()
                .filter(|v| !v.untagged)
                .flat_map(|v| [&v.name].into_iter().chain(&v.aliases))
                .collect()
        }
        _ => return,
    };
    let mut seen = BTreeSet::new();
    for Name { text, span } in names {
        if !seen.insert(text) {
            errors.at(
                *span,
                format!(
                    "the name `{text}` is already taken: give one of the two another `rename` or `alias`"
                ),
            );
        }
    }
}
