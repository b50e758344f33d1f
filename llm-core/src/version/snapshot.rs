use crate::schema::Schema;
use semver::Version;
use serde::{Deserialize, Serialize};

pub(super) const FORMAT: u32 = 1;

/// One version of a type's schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) format: u32,
    /// The type's name.
    pub name: String,
    /// Its `#[llm(version)]`.
    pub version: Version,
    /// Its JSON Schema.
    pub schema: Schema,
    /// Its lite schema.
    pub lite_schema: Schema,
}
