//! Facts about a value and the input. Finding one decides nothing.
//!
//! [`trace`] finds all that code can find alone. [`bearing`] adds what the words that a model quotes can show.

mod as_written;
mod cut_number;
mod implied;
mod kind;
mod near_miss;
mod paraphrase;
mod place;
mod quotation;
mod restated;
mod search;

pub use as_written::readings;
pub use cut_number::is_cut;
pub use kind::Trace;
pub use quotation::{Bearing, bearing};
pub use search::trace;
