//! Typed data from a language model: the value that the model meant, or an error that says why.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "client")]
mod extract;
mod json;
mod markdown;
#[cfg(feature = "client")]
pub mod model;
#[cfg(feature = "client")]
pub mod regression;
mod repair;
pub mod schema;
pub mod shape;
mod tape;

#[cfg(feature = "cache")]
pub use extract::Cache;
#[cfg(feature = "client")]
pub use extract::{
    Attempt, CacheUse, Cause, Client, CrossCheck, Error, Event, Extract, Extraction, Tool, batch, cross_check,
};
pub use llm_derive::LlmOutput;
pub use repair::{
    Fault, ParseError, ParseErrorKind, ParseOptions, Parsed, Repair, RepairKind, RepairLevel, Repairs,
};
pub use shape::{Dialect, LlmOutput};

#[doc(hidden)]
pub mod __private {
    pub use crate::shape::compile_time::*;
}
