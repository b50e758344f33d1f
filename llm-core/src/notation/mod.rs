//! Numbers, dates and times as people write them. Repair and evidence share this one reader.

mod digits;

pub use digits::{Digits, Unreadable, Wanted};
