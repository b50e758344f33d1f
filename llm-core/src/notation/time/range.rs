//! Ranges of times, which say `pm` or `Uhr` only once.

use super::clock::{self, Time, Times};
use crate::notation::link::Link;
use crate::notation::token::Cursor;

const DAY: i32 = 24 * 60;
/// In minutes. What would last longer may be no range: `moved from 4 to 2pm`.
const LONG: i32 = 9 * 60;

/// The time at `start`, and the one that ends its range if there is one.
pub fn read(start: Cursor<'_>) -> Option<(Times<'_>, Option<Times<'_>>)> {
    let whole = clock::read(start);
    let mut first = whole.or_else(|| clock::bare_hour(start))?;
    let linked = Link::of_range(start, first.end).and_then(|(link, next)| Some((link, clock::read(next)?)));
    let Some((link, mut second)) = linked else { return Some((whole?, None)) };

    if second.names_half {
        let end = second.literal;
        settle(&mut first, link, |start| minutes_between(start, end));
    } else if first.names_half {
        let start = first.literal;
        settle(&mut second, link, |end| minutes_between(start, end));
    } else if whole.is_none() && second.other_half.is_none() {
        // `9-17 Uhr` is on a clock of 24 hours.
        first.other_half = None;
    }
    if whole.is_none() {
        first.end = second.end;
    }
    Some((first, Some(second)))
}

/// Keeps the half of the day that makes the range shorter: `11-1pm` starts in the morning.
fn settle(times: &mut Times<'_>, link: Link, length: impl Fn(Time) -> i32) {
    let Some(other) = times.other_half else { return };
    let nearer = std::cmp::min_by_key(times.literal, other, |time| length(*time));
    if link == Link::Dash || link == Link::SpacedDash || length(nearer) <= LONG {
        times.literal = nearer;
        times.other_half = None;
    }
}

/// From one minute to a whole day, since a range is never empty.
fn minutes_between(start: Time, end: Time) -> i32 {
    let minutes = |time: Time| i32::from(time.hour) * 60 + i32::from(time.minute);
    (minutes(end) - minutes(start) - 1).rem_euclid(DAY) + 1
}
