//! Readers propose values. Each gives candidates with their traces, and none decides anything.

mod refused;
mod reply;
mod second_look;
pub(crate) mod sums;
mod table;
mod tagger;

pub use reply::reply;
pub use second_look::SecondLook;
pub use table::{TableAnswer, Tables};
pub use tagger::Tagger;
