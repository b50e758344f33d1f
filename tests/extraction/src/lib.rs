//! Labelled sets, and scores on them.

mod data;
mod score;

pub use data::{Record, Set, lines};
pub use score::{Counts, Outcome, Score, auroc, values};
