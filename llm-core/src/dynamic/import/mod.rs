//! JSON Schema to shape.
//!
//! `read` turns the keywords into a graph of rules, and `build` turns those into shapes. A rule that no
//! shape can express becomes a condition on the shape, which `validate` enforces and `write` shows.

mod build;
mod formats;
mod graph;
mod pattern;
mod read;
mod size;
mod source;
mod validate;
mod vocabulary;
mod write;

use super::DynamicType;
use serde::Serialize;
use std::str::FromStr;

/// The bytes of a schema's text.
const MAX_BYTES: usize = 2 << 20;
/// The schemas in a document.
const MAX_SCHEMAS: usize = 10_000;
/// Schemas inside each other, with references followed.
const MAX_DEPTH: usize = 100;
/// Roughly the bytes of a schema with every reference written out in place, as providers are sent it.
const MAX_EXPANDED: usize = 8 << 20;

/// Why a JSON Schema cannot be used as a type.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ImportError {
    /// The kind of obstacle.
    pub kind: ImportErrorKind,
    /// A JSON Pointer into the schema, such as `#/properties/rows/contains`.
    pub place: String,
    /// What stands in the way.
    pub reason: String,
}

impl std::fmt::Display for ImportError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "cannot use the schema at `{}`: {}", self.place, self.reason)
    }
}

impl std::error::Error for ImportError {}

/// The kind of an [`ImportError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ImportErrorKind {
    /// It is not a JSON Schema, or no value can fit it.
    Invalid,
    /// It has a constraint that cannot be enforced, or refers to another document.
    Unsupported,
    /// It is too large or too deep.
    Limit,
}

type Result<T, E = ImportError> = std::result::Result<T, E>;

impl ImportErrorKind {
    fn at(self, place: &str, reason: impl Into<String>) -> ImportError {
        ImportError { kind: self, place: place.into(), reason: reason.into() }
    }
}

impl ImportError {
    fn too_deep(place: &str) -> Self {
        ImportErrorKind::Limit.at(place, format!("it nests deeper than the limit of {MAX_DEPTH} schemas"))
    }

    fn too_expanded(place: &str) -> Self {
        let reason = "with its references and alternatives written out, it passes the size limit of";
        ImportErrorKind::Limit.at(place, format!("{reason} {} MiB", MAX_EXPANDED >> 20))
    }
}

impl DynamicType {
    /// The type that a JSON Schema describes, from a `serde_json::Value` or anything else that serialises as one.
    ///
    /// Models write properties in the schema's order, which a `Value` has lost: its keys are sorted. The
    /// order of `required` then stands in. To keep the order of a file, [`parse`](str::parse) its text instead.
    ///
    /// ```
    /// use llm_runtime::DynamicType;
    /// use serde_json::json;
    ///
    /// let schema = json!({"properties": {"guests": {"type": "integer", "minimum": 1}}});
    /// let booking = DynamicType::from_json_schema(&schema)?;
    /// assert_eq!(booking.parse_repair("{guests: '2'}")?.value, json!({"guests": 2}));
    /// assert!(booking.parse_repair("{guests: 0}").is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_json_schema(schema: &(impl Serialize + ?Sized)) -> Result<Self, ImportError> {
        import(&source::text(schema)?, read::Order::MayBeSorted)
    }
}

/// Reads the text of a JSON Schema, and keeps the order of its properties.
impl FromStr for DynamicType {
    type Err = ImportError;

    fn from_str(text: &str) -> Result<Self, ImportError> {
        import(text, read::Order::AsWritten)
    }
}

fn import(text: &str, order: read::Order) -> Result<DynamicType> {
    let document = source::parse(text)?;
    let root = source::root(&document)?;
    let (shape, definitions) = build::shapes(read::graph(&root, order)?)?;
    size::check(&shape, &definitions)?;
    let shape = shape.linked(definitions);
    build::check_sums(&shape)?;
    Ok(DynamicType::new(match root.name {
        Some(name) => shape.renamed(name.into(), root.version.map(String::from)),
        None => shape,
    }))
}
