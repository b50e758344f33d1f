//! Dates: in digits, with the name of a month or with Chinese units, alone or in a range.

mod calendar;
mod era;
mod named;
mod numeric;
mod order;
mod range;
mod single;
mod units;
mod written;

pub use calendar::Date;
pub use order::narrow;
pub use range::read as read_range;
pub use single::read;
pub use written::Written;
