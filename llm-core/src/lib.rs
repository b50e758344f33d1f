//! All that a user of the `LlmOutput` derive alone builds: shapes, schemas and repair.
//!
//! Depend on `llm-runtime`, which exports the public names and documents them.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[path = "private.rs"]
#[doc(hidden)]
pub mod __private;
#[expect(missing_docs, reason = "not public API")]
mod answer;
mod dynamic;
#[expect(missing_docs, reason = "not public API")]
mod json;
mod markdown;
#[expect(missing_docs, reason = "not public API")]
mod notation;
#[expect(missing_docs, reason = "not public API")]
mod output;
mod parse;
mod path;
#[expect(missing_docs, reason = "not public API")]
mod repair;
pub mod schema;
#[expect(missing_docs, reason = "not public API")]
mod search;
pub mod shape;
mod tape;
#[expect(missing_docs, reason = "not public API")]
mod tree;
mod verbatim;
pub mod version;

pub use dynamic::{ChoicesError, DynamicType, ImportError, ImportErrorKind};
pub use output::LlmOutput;
pub use output::partial::LlmPartial;
pub use path::{Path, Segment};
pub use repair::{
    Fault, FaultKind, ParseError, ParseErrorKind, ParseOptions, Parsed, Repair, RepairKind, RepairLevel,
    Repairs,
};
pub use shape::Dialect;
