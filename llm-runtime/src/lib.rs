//! Typed data from a language model: the value that the text states and where it says so, or an absence or an error that says why.
//!
//! ```
//! use llm_runtime::LlmOutput;
//!
//! /// A person described in free text.
//! #[derive(serde::Deserialize, LlmOutput)]
//! struct Profile {
//!     /// Full name.
//!     #[llm(length(min = 1, max = 50))]
//!     name: String,
//!     #[llm(range(min = 0, max = 150))]
//!     age: u8,
//! }
//!
//! let parsed = Profile::parse_repair("Sure! {name: '李雷', age: \"28\"}")?;
//! assert_eq!(parsed.value.age, 28);
//! assert!(Profile::parse_repair(r#"{"name": "李雷", "age": "about 30"}"#).is_err());
//! # Ok::<(), llm_runtime::ParseError>(())
//! ```
//!
//! [`LlmOutput`](trait@LlmOutput) has a type's schemas and `parse_repair`. With the default feature,
//! `Client::from_env("provider:model")?.extract::<Profile>(text).await` asks a model for one, and returns
//! what the text supports, with its [`evidence`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `client` (default) | `Client`, the providers and regression runs, with tokio and reqwest |
//! | `cache`, `redis` | `Cache`, in memory and in Redis |
//! | `metrics` | Counters and histograms through the `metrics` crate |
//! | `chrono`, `jiff`, `rust_decimal`, `url`, `uuid` | `LlmOutput` for that crate's types |
//!
//! The `docs` folder of the repository is the manual.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "client")]
mod call;
#[cfg(feature = "client")]
mod client;
#[cfg(feature = "client")]
mod clock;
#[cfg(feature = "client")]
mod conversation;
#[cfg(feature = "client")]
mod layers;
#[cfg(feature = "client")]
pub mod model;
#[cfg(feature = "client")]
mod outcome;
#[cfg(feature = "client")]
pub mod regression;
#[cfg(feature = "client")]
mod telemetry;

#[cfg(feature = "cache")]
pub use layers::Cache;
#[doc(inline)]
pub use llm_core::*;
pub use llm_derive::LlmOutput;

/// Schemas in each provider's dialect, and their versions.
pub mod schema {
    pub use llm_core::schema::{Schema, SchemaError};
    pub use llm_core::version::{Change, Diff, Impact, Registry, Snapshot, VersionError, check_snapshot};
}

#[cfg(feature = "client")]
pub use {
    call::Extract,
    client::Client,
    conversation::Tool,
    layers::{CrossCheck, Event, Learn, batch, cross_check},
    outcome::{Attempt, CacheUse, Cause, Error, Extraction},
};
