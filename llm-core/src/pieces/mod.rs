//! Cuts a long text into pieces, and merges what a model says of each into one answer.
//!
//! ```text
//! text -> split -> an answer for each piece -> merge -> disputes -> the model decides -> merge -> one answer
//! ```
//!
//! Nothing here asks a model. A [`Reading`] says what to ask in each round, and `llm-runtime` asks it.

mod claim;
mod dispute;
mod items;
mod layout;
mod merge;
mod names;
mod passages;
mod reading;
mod relax;
mod rest;
mod short_forms;
mod size;
mod split;

pub use reading::{Reading, Round};
pub use rest::Rest;
pub use size::{piece_tokens, tokens};
pub use split::{Piece, split};
