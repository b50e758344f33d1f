//! Rules that syntax alone can check. Those that need types are in `expand::asserts`.

use crate::ast::{Body, Item, Name};
use crate::attr::Errors;
use std::collections::BTreeSet;

pub fn check(item: &Item, errors: &mut Errors) {
    no_empty_enum(item, errors);
    no_clashing_names(&item.body, errors);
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
