//! The words that code knows: for money, units, scales, counts and days.
//!
//! They can only add support. A value whose words are not here is withheld, and never replaced.

pub mod counts;
pub mod currency;
pub mod days;
mod lexicon;
pub mod scale;
pub mod sign;
pub mod units;
