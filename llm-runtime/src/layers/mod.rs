//! What is built over the attempt loop, which knows none of it. A call goes through these layers in turn:
//!
//! ```text
//! parts of the type -> tables -> pieces of the text -> fallback -> cache -> conversation
//! ```

#[cfg(feature = "cache")]
mod cache;
mod fallback;
mod parts;
mod pieces;
mod steps;
mod tables;

#[cfg(feature = "cache")]
pub use cache::Cache;
pub(crate) use fallback::{Decided, Job, PieceSize, Tier};
pub(crate) use parts::extract;
