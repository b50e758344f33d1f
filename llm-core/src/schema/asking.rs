//! A type as the client asks for it: the model may write `null` for a field, so that it never has to invent one.

use super::form::{Document, Form, Object, Type};
use super::{Schema, SchemaError, limits, listing, presence, render};
use crate::shape::{Basis, Dialect, Shape, Temporal};
use std::sync::{Arc, OnceLock};

/// What a request says of a type, in one dialect.
pub struct Asking {
    /// The type's name, if it has one.
    pub name: String,
    /// The schema of an answer.
    pub schema: Result<Schema, SchemaError>,
    /// The type's own schema, for the arguments of a tool.
    pub exact: Result<Schema, SchemaError>,
    /// The form in full, for a prompt.
    pub listing: String,
    /// The keys of the answer whose values are taken from the input as they are.
    pub standalone_fields: Arc<[String]>,
    shape: Shape,
    document: Document,
}

impl Asking {
    /// A value, as serde writes it, in the form that the model is asked for.
    pub fn example(&self, value: serde_json::Value) -> String {
        super::example::write(&self.shape, &self.document, value)
    }
}

/// One for each dialect, each built on first use.
#[derive(Default)]
pub(crate) struct Askings([OnceLock<Box<Asking>>; Dialect::LocalLite as usize + 1]);

impl Askings {
    /// `shape` must be the same each time.
    pub fn get(&self, shape: &Shape, dialect: Dialect) -> &Asking {
        self.0[dialect as usize].get_or_init(|| Box::new(Asking::new(shape, dialect)))
    }
}

impl Asking {
    fn new(shape: &Shape, dialect: Dialect) -> Self {
        let mut document = super::document(shape, dialect);
        if let (Some(_), Type::Object(wrapper)) = (dialect.root_key(shape), &mut document.root.ty) {
            wrapper.properties.iter_mut().for_each(|root| root.is_field = true);
        }
        presence::allow_not_stated(&mut document);
        let listing = listing::write(&document);
        if dialect == Dialect::Local {
            free_dates(&mut document.root);
            document.definitions.iter_mut().filter_map(|one| one.form.as_mut()).for_each(free_dates);
        }
        Self {
            name: shape.as_named().map(|named| named.name.to_string()).unwrap_or_default(),
            schema: limits::check(&document).map(|()| render::schema(&document)),
            exact: super::checked(shape, dialect),
            listing,
            standalone_fields: standalone_fields(&document.root),
            shape: shape.clone(),
            document,
        }
    }
}

/// A small model copies a date as the input has it, and a grammar would bend `03/14/2025` into `0314-05-25`.
/// So the prompt asks for the layout, and the grammar takes any text.
fn free_dates(form: &mut Form) {
    if form.limits.temporal == Some(Temporal::Date) {
        form.limits.format = None;
        form.limits.layout_pattern = None;
    }
    form.children_mut().into_iter().for_each(free_dates);
}

/// A judgement may rest on the fields before it, and the parts of an object or a list on each other.
fn standalone_fields(root: &Form) -> Arc<[String]> {
    let is_taken = |form: &Form| {
        matches!(form.ty, Type::String | Type::Integer { .. } | Type::Float | Type::Decimal)
            && form.basis.or(root.basis) != Some(Basis::Inferred)
    };
    let Type::Object(object @ Object { rest: None, .. }) = &root.ty else { return Arc::default() };
    let taken = object.properties.iter().filter(|one| one.is_field && is_taken(&one.form));
    taken.map(|one| one.name.clone()).collect()
}
