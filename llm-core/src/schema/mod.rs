//! Schemas in each provider's dialect, and their versions.
//!
//! A shape is lowered to a form, its named types are inlined or kept, and the form is written out
//! as JSON Schema or as a listing for a prompt.

mod asking;
mod example;
mod fit;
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
mod version;
mod words;

pub(crate) use asking::Askings;
pub use version::{Change, Diff, Impact, Registry, Snapshot, VersionError, check_snapshot};
#[doc(hidden)]
pub use {
    asking::{Asking, asking},
    fit::Fit,
};

use crate::json::{Json, Object};
use crate::shape::{Dialect, Shape};
use form::Document;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::sync::{Arc, OnceLock};

/// A JSON Schema that serialises with its properties in declaration order.
///
/// `{}` displays it compactly and `{:#}` indented.
#[derive(Clone)]
pub struct Schema(Arc<(Json, OnceLock<String>)>);

impl Schema {
    fn new(root: Object) -> Self {
        Self(Arc::new((root.into(), OnceLock::new())))
    }

    fn json(&self) -> &Json {
        &self.0.0
    }

    pub(crate) fn text(&self) -> &str {
        self.0.1.get_or_init(|| serde_json::to_string(self.json()).unwrap_or_default())
    }
}

/// A type that a provider cannot express.
#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize)]
#[error("the {dialect:?} dialect cannot express `{path}`: {reason}")]
#[non_exhaustive]
pub struct SchemaError {
    /// The dialect that was asked for.
    pub dialect: Dialect,
    /// The field, from the root type's name, such as `Order.rows[].note`.
    pub path: String,
    /// What stands in the way, and what to do.
    pub reason: String,
}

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

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer).map(Self::new)
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl From<&Schema> for serde_json::Value {
    fn from(schema: &Schema) -> Self {
        serde_json::to_value(schema).unwrap_or_default()
    }
}

impl From<Schema> for serde_json::Value {
    fn from(schema: Schema) -> Self {
        Self::from(&schema)
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            return f.write_str(&serde_json::to_string_pretty(self).map_err(|_| fmt::Error)?);
        }
        f.write_str(self.text())
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
