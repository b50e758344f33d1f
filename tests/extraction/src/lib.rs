//! Labelled sets, and scores on them.

pub mod command;
mod data;
pub mod process;
mod score;

pub use data::{Record, Set, lines};
pub use score::{Counts, Outcome, Score, auroc, with_interval};

/// The tutorial's code compiles. It is here because it needs the engine.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/tutorial.md")]
struct Tutorial;
