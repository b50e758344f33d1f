//! The part of `llm-runtime` that needs no network: shapes, schemas, repair and evidence.
//!
//! Depend on `llm-runtime`, which re-exports it.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod answer;
mod dynamic;
pub mod evidence;
#[expect(missing_docs, reason = "not public API")]
mod json;
pub mod lesson;
mod markdown;
mod notation;
#[expect(missing_docs, reason = "not public API")]
mod output;
mod parse;
mod path;
mod pieces;
pub mod regression;
mod repair;
pub mod schema;
pub mod shape;
mod tape;
mod usage;
pub mod version;

pub use dynamic::{ChoicesError, DynamicType, ImportError, ImportErrorKind};
pub use output::LlmOutput;
pub use path::{Path, Segment};
pub use pieces::Rest;
pub use repair::{
    Fault, FaultKind, ParseError, ParseErrorKind, ParseOptions, Parsed, Repair, RepairKind, RepairLevel,
    Repairs,
};
pub use shape::Dialect;

/// What generated code uses.
#[doc(hidden)]
pub mod __private {
    pub use crate::output::compile_time::*;
}

/// What the client of `llm-runtime` uses. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::answer::{Answer, differences};
    pub use crate::dynamic::asking;
    pub use crate::json::{Json, Object, schema_json};
    pub use crate::object;
    pub use crate::repair::stream::{Items, Preview};
    pub use crate::schema::Asking;
    pub use crate::usage::Usage;

    pub fn shape_of(ty: &crate::DynamicType) -> &crate::shape::Shape {
        ty.shape()
    }

    pub mod pieces {
        pub use crate::pieces::{Piece, Reading, Round, piece_tokens, split, tokens};
    }
}
