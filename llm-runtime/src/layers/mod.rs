//! What is built over the attempt loop, which knows none of it.

mod batch;
#[cfg(feature = "cache")]
mod cache;
mod cross_check;
mod fallback;
mod learn;
mod pieces;
mod stream;

pub use batch::batch;
#[cfg(feature = "cache")]
pub use cache::Cache;
pub use cross_check::{CrossCheck, cross_check};
pub(crate) use fallback::{Decided, Job, Tier};
pub use learn::Learn;
pub(crate) use pieces::{PieceSize, extract};
pub use stream::Event;
