//! Types as values.

mod choices;
mod import;
mod outline;
mod parts;
mod relax;

pub use choices::ChoicesError;
pub use import::{ImportError, ImportErrorKind};
pub use outline::{Outline, outline};
pub use parts::{in_halves, in_parts, with_only};
pub use relax::{for_pieces, for_tables};

use crate::repair::{ParseError, ParseOptions, Parsed};
use crate::schema::{self, Asking, Askings, Schema, SchemaError};
use crate::shape::{Dialect, Shape};
use serde_json::Value;
use std::sync::{Arc, OnceLock};

/// A type that is known only at run time. Clones are cheap.
#[derive(Clone)]
pub struct DynamicType(Arc<Inner>);

struct Inner {
    shape: Shape,
    askings: Askings,
    plain_schema: OnceLock<Schema>,
}

impl DynamicType {
    /// The name of the Rust type, or the `title` of the schema. Lists, maps and the like have none.
    pub fn name(&self) -> Option<&str> {
        self.shape().name()
    }

    /// As [`LlmOutput::json_schema`](crate::LlmOutput::json_schema).
    pub fn json_schema(&self) -> Schema {
        schema::write(self.shape(), Dialect::Standard)
    }

    /// As [`LlmOutput::lite_schema`](crate::LlmOutput::lite_schema).
    pub fn lite_schema(&self) -> Schema {
        schema::write(self.shape(), Dialect::Lite)
    }

    /// As [`LlmOutput::schema_for`](crate::LlmOutput::schema_for).
    pub fn schema_for(&self, dialect: Dialect) -> Result<Schema, SchemaError> {
        schema::checked(self.shape(), dialect)
    }

    /// As [`LlmOutput::type_listing`](crate::LlmOutput::type_listing).
    pub fn type_listing(&self, dialect: Dialect) -> String {
        schema::listing(self.shape(), dialect)
    }

    /// As [`LlmOutput::parse_repair`](crate::LlmOutput::parse_repair).
    pub fn parse_repair(&self, reply: &str) -> Result<Parsed<Value>, ParseError> {
        self.parse_repair_with(reply, &ParseOptions::default())
    }

    /// As [`LlmOutput::parse_repair_with`](crate::LlmOutput::parse_repair_with).
    pub fn parse_repair_with(
        &self,
        reply: &str,
        options: &ParseOptions<'_>,
    ) -> Result<Parsed<Value>, ParseError> {
        crate::parse::parse(self.shape(), reply, options)
    }

    pub(crate) fn new(shape: Shape) -> Self {
        Self(Arc::new(Inner { shape, askings: Askings::default(), plain_schema: OnceLock::new() }))
    }

    /// The same for a Rust type and for the type that its schema gives.
    pub(crate) fn plain_schema(&self) -> &Schema {
        self.0.plain_schema.get_or_init(|| {
            let schema = self.json_schema();
            schema.to_string().parse().map_or(schema, |imported: Self| imported.json_schema())
        })
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.0.shape
    }
}

/// How the client asks for a type.
pub fn asking(ty: &DynamicType, dialect: Dialect) -> &Asking {
    ty.0.askings.get(ty.shape(), dialect)
}

impl std::fmt::Debug for DynamicType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DynamicType").field("name", &self.name()).finish_non_exhaustive()
    }
}
