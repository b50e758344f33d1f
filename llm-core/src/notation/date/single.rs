//! Tries each way to write a date.

use super::written::Written;
use super::{named, numeric, units};
use crate::notation::token::Cursor;

/// The one date that starts at `start`.
pub fn read(start: Cursor<'_>) -> Option<Written<'_>> {
    if !start.is_figures() {
        return named::month_first(start)
            .or_else(|| named::day_first(start))
            .or_else(|| units::read(start, None));
    }
    let is_in_word = start.joined_back().is_some_and(|word| word.meaning().is_some());
    if is_in_word || (start.next().is_figures() && start.width() < 8) {
        return None;
    }
    numeric::read(start)
        .or_else(|| named::day_first(start))
        .or_else(|| named::year_first(start))
        .or_else(|| units::read(start, None))
}
