//! Labelled sets, and scores on them.

mod data;
pub mod process;
mod score;

pub use data::{Record, Set, lines};
pub use score::{Counts, Outcome, Score, auroc, with_interval};
