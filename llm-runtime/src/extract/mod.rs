//! The client, and the layers over its one attempt loop.

mod attempts;
mod batch;
#[cfg(feature = "cache")]
mod cache;
mod call;
mod client;
mod cross_check;
mod forced;
mod invention;
mod judge;
mod outcome;
mod plan;
mod prompt;
mod re_ask;
mod stream;
mod telemetry;
mod texts;
mod tool;
mod transport;

pub use batch::batch;
#[cfg(feature = "cache")]
pub use cache::Cache;
pub use call::Extract;
pub use client::Client;
pub use cross_check::{CrossCheck, cross_check};
pub use outcome::{Attempt, CacheUse, Cause, Error, Extraction};
pub use stream::Event;
pub use tool::Tool;
