//! Finds the texts that a model must be told to copy, once named types stand in their places.

use crate::schema::form::{Definition, Document, Form, Type};
use crate::shape::{Basis, Dialect};

pub fn apply(document: &mut Document) {
    let is_text = |definition: &Definition| {
        definition.form.as_ref().is_some_and(|form| form.ty == Type::String && form.basis.is_none())
    };
    let marker = Marker {
        texts: document.definitions.iter().map(is_text).collect(),
        is_standard: document.dialect == Dialect::Standard,
    };
    let kept = document.definitions.iter_mut().filter_map(|definition| definition.form.as_mut());
    kept.chain([&mut document.root]).for_each(|form| marker.visit(form, None));
}

struct Marker {
    /// For each definition, whether it is text that takes its basis from its use.
    texts: Vec<bool>,
    is_standard: bool,
}

impl Marker {
    fn visit(&self, form: &mut Form, outer: Option<Basis>) {
        let mut basis = form.basis.or(outer);
        // The description of an imported schema may have the words already.
        form.limits.verbatim = basis == Some(Basis::Verbatim)
            && !form.docs.iter().any(|doc| doc.contains("copied exactly from the input"))
            && match form.ty {
                // A date is converted, not copied. Stored snapshots have the words on dates too.
                Type::String => form.limits.temporal.is_none() || self.is_standard,
                Type::Ref(index) => self.texts[index],
                _ => false,
            };
        if self.is_standard && !matches!(form.ty, Type::List { .. }) {
            // The keyword on the whole says it.
            basis = None;
        }
        form.children_mut().into_iter().for_each(|child| self.visit(child, basis));
    }
}
