//! What is built over the attempt loop, which knows none of it. A call goes through these layers in turn:
//!
//! ```text
//! parts of the type -> tables -> pieces of the text -> fallback -> cache -> conversation
//! ```

mod batch;
#[cfg(feature = "cache")]
mod cache;
mod cross_check;
mod fallback;
mod learn;
mod parts;
mod pieces;
mod steps;
mod stream;
mod tables;

pub use batch::batch;
#[cfg(feature = "cache")]
pub use cache::Cache;
pub use cross_check::{CrossCheck, cross_check};
pub(crate) use fallback::{Decided, Job, Tier};
pub use learn::Learn;
pub(crate) use parts::extract;
pub(crate) use pieces::PieceSize;
pub use stream::Event;
