//! Schemas in each provider's dialect.
//!
//! A shape is lowered to a form, its named types are inlined or kept, and the form is written out
//! as JSON Schema or as a listing for a prompt.

mod asking;
mod example;
mod form;
mod inline;
mod keywords;
mod limits;
mod listing;
mod lite;
mod lower;
mod pattern;
mod presence;
mod render;
mod words;

pub use crate::json::Schema;
pub use asking::Asking;
pub(crate) use asking::Askings;

use crate::shape::{Dialect, Shape};
use form::Document;
use serde::Serialize;

/// A type that a provider cannot express.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SchemaError {
    /// The dialect that was asked for.
    pub dialect: Dialect,
    /// The field, from the root type's name, such as `Order.rows[].note`.
    pub path: String,
    /// What stands in the way, and what to do.
    pub reason: String,
}

impl std::fmt::Display for SchemaError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the {:?} dialect cannot express `{}`: {}", self.dialect, self.path, self.reason)
    }
}

impl std::error::Error for SchemaError {}

fn document(shape: &Shape, dialect: Dialect) -> Document {
    let mut document = lower::document(shape, dialect);
    inline::apply(&mut document);
    presence::apply(&mut document);
    if dialect.is_lite() {
        lite::simplify(&mut document.root);
    }
    if dialect.is_local() {
        presence::keep_order(&mut document);
    }
    document
}

pub(crate) fn write(shape: &Shape, dialect: Dialect) -> Schema {
    render::schema(&document(shape, dialect))
}

pub(crate) fn checked(shape: &Shape, dialect: Dialect) -> Result<Schema, SchemaError> {
    let document = document(shape, dialect);
    limits::check(&document)?;
    Ok(render::schema(&document))
}

pub(crate) fn listing(shape: &Shape, dialect: Dialect) -> String {
    listing::write(&document(shape, dialect))
}
