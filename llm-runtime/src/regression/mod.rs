//! Runs a type over sample inputs and reports how it fares. `docs/production.md` has an example.

mod report;
#[cfg(feature = "client")]
mod run;
mod table;

pub use llm_evidence::{FieldScore, Score};
pub use report::{Outcome, Report, Sample, TooManyFailures};
#[cfg(feature = "client")]
pub use run::run;
