//! Times of day, alone or in a range.

mod clock;
mod range;

pub use clock::{Time, Times, read};
pub use range::read as read_range;
