//! A type as the client asks for it: the model may write `null` for any field, so that it never has to invent one.

use super::form::{Document, Type};
use super::{Schema, SchemaError, limits, listing, presence, render};
use crate::DynamicType;
use crate::shape::Dialect;
use std::sync::OnceLock;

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
    document: Document,
}

impl Asking {
    /// A value, as serde writes it, in the form that the model is asked for.
    pub fn example(&self, ty: &DynamicType, value: serde_json::Value) -> String {
        super::example::write(ty.shape(), &self.document, value)
    }
}

/// One for each dialect, each built on first use.
#[derive(Default)]
pub(crate) struct Askings([OnceLock<Box<Asking>>; Dialect::LocalLite as usize + 1]);

/// How to ask for a type.
pub fn asking(ty: &DynamicType, dialect: Dialect) -> &Asking {
    ty.askings().0[dialect as usize].get_or_init(|| {
        let shape = ty.shape();
        let mut document = super::document(shape, dialect);
        if let (Some(_), Type::Object(wrapper)) = (dialect.root_key(shape), &mut document.root.ty) {
            wrapper.properties.iter_mut().for_each(|root| root.is_field = true);
        }
        presence::allow_not_stated(&mut document);
        Box::new(Asking {
            name: shape.as_named().map(|named| named.name.to_string()).unwrap_or_default(),
            schema: limits::check(&document).map(|()| render::schema(&document)),
            exact: super::checked(shape, dialect),
            listing: listing::write(&document),
            document,
        })
    })
}
