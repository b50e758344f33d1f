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
//! what the text supports, with its `evidence`.
//!
//! | Feature | Adds |
//! |---|---|
//! | `client` (default) | `Client`, the providers and regression runs, with tokio and reqwest |
//! | `evidence` (with `client`) | The modules `evidence`, `lesson` and `regression`, with no network |
//! | `batch-api` | `model::Batched`, for the batch APIs of OpenAI and Anthropic |
//! | `cache`, `redis` | `Cache`, in memory and in Redis |
//! | `metrics` | Counters and histograms through the `metrics` crate |
//! | `chrono`, `jiff`, `rust_decimal`, `url`, `uuid` | `LlmOutput` for that crate's types |
//!
//! The `docs` folder of the repository is the manual.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "client")]
mod batch;
#[cfg(feature = "client")]
mod call;
#[cfg(feature = "client")]
mod client;
#[cfg(feature = "client")]
mod clock;
#[cfg(feature = "client")]
mod conversation;
#[cfg(feature = "client")]
mod cross_check;
#[cfg(feature = "client")]
mod layers;
#[cfg(feature = "client")]
mod learn;
#[cfg(feature = "client")]
pub mod model;
#[cfg(feature = "client")]
mod outcome;
#[cfg(feature = "evidence")]
pub mod regression;
#[cfg(feature = "client")]
mod spawn;
#[cfg(feature = "client")]
mod stream;
#[cfg(feature = "client")]
mod telemetry;
#[cfg(feature = "evidence")]
mod usage;

#[cfg(feature = "cache")]
pub use layers::Cache;
pub use llm_core::{
    ChoicesError, Dialect, DynamicType, Fault, FaultKind, ImportError, ImportErrorKind, LlmOutput,
    LlmPartial, ParseError, ParseErrorKind, ParseOptions, Parsed, Path, Repair, RepairKind, RepairLevel,
    Repairs, Segment,
};
pub use llm_derive::LlmOutput;
#[cfg(feature = "evidence")]
pub use llm_evidence::{Document, Heading, Rest, Table};
#[cfg(feature = "client")]
pub use {
    batch::batch,
    call::Extract,
    client::Client,
    conversation::Tool,
    cross_check::{CrossCheck, cross_check},
    learn::Learn,
    outcome::{Attempt, CacheUse, Cause, Error, Extraction},
    stream::Event,
};

/// What the derive's output uses. It may change in any release.
#[doc(hidden)]
pub use llm_core::__private;

/// Schemas in each provider's dialect, and their versions.
pub mod schema {
    pub use llm_core::schema::{Schema, SchemaError};
    pub use llm_core::version::{Change, Diff, Impact, Registry, Snapshot, VersionError, check_snapshot};
}

/// The one description of a type that schemas, prompts, repair and evidence all read.
///
/// The derive builds a [`Shape`](shape::Shape) for you. Build one yourself for a type with its own `Deserialize`:
///
/// ```
/// use llm_runtime::{LlmOutput, shape::Shape};
///
/// #[derive(serde::Deserialize)]
/// struct Sku(String);
///
/// impl LlmOutput for Sku {
///     fn shape() -> Shape {
///         String::shape().pattern("^[A-Z]{2}-[0-9]+$").description("A stock code.")
///     }
/// }
///
/// assert!(Sku::parse_repair(r#""AB-12""#).is_ok());
/// assert!(Sku::parse_repair(r#""12""#).is_err());
/// ```
pub mod shape {
    pub use llm_core::LlmOutput;
    pub use llm_core::shape::{Dialect, Field, Number, Shape, Tagging, Variant};
}

/// What supports each value of a result, and where the input says so.
///
/// Code finds the evidence. A text, a number or a date that has no trace in the input is withheld.
///
/// ```
/// use llm_runtime::evidence::{self, Support};
///
/// #[derive(serde::Deserialize, llm_runtime::LlmOutput)]
/// struct Person {
///     name: String,
///     age: Option<u8>,
/// }
///
/// let input = "Tom Berg lives in Oslo.";
/// let done = evidence::read::<Person>(r#"{"name": "Tom Berg", "age": 30}"#, input)?;
/// assert_eq!((done.value.name.as_str(), done.value.age), ("Tom Berg", None));
/// assert_eq!(done.evidence[0].support, Support::Quoted);
/// assert_eq!(done.evidence[0].span.as_ref().map(|span| &input[span.bytes.clone()]), Some("Tom Berg"));
/// assert_eq!(done.withheld[0].path, "age");
/// # Ok::<(), evidence::EvidenceError>(())
/// ```
#[cfg(feature = "evidence")]
pub mod evidence {
    pub use llm_evidence::{
        Evidence, EvidenceError, NotStated, Reason, Source, Span, Support, Supported, Token, Withheld, read,
        read_as,
    };
}

/// What a model learns from a few labelled samples: examples for its prompt or an adapter, and how far to trust its values.
#[cfg(feature = "evidence")]
pub mod lesson {
    pub use llm_evidence::lesson::{
        Adapter, Calibration, Estimate, Lesson, LessonError, Misfit, Outlook, Sample,
    };
}
