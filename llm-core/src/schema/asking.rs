//! A type as the client asks for it: the model may write `null` for any field, so that it never has to invent one.

use super::form::Document;
use super::outline::{self, Keys};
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
    /// The keys alone, for a server that enforces the form.
    pub keys: Keys,
    #[expect(dead_code)]
    pub(super) document: Document,
}

/// One for each dialect, each built on first use.
#[derive(Default)]
pub(crate) struct Askings([OnceLock<Box<Asking>>; Dialect::LocalLite as usize + 1]);

/// How to ask for a type.
pub fn asking(ty: &DynamicType, dialect: Dialect) -> &Asking {
    ty.askings().0[dialect as usize].get_or_init(|| {
        let shape = ty.shape();
        let mut document = super::document(shape, dialect);
        // The words say what the type wants, and one sentence of the prompt says what `null` means.
        let (listing, keys) = (listing::write(&document), outline::write(&document));
        presence::allow_not_stated(&mut document);
        Box::new(Asking {
            name: shape.as_named().map(|named| named.name.to_string()).unwrap_or_default(),
            schema: limits::check(&document).map(|()| render::schema(&document)),
            exact: super::checked(shape, dialect),
            listing,
            keys,
            document,
        })
    })
}
