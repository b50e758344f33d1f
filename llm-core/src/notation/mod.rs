//! Numbers, dates and times as people write them. Repair and evidence share this one reader.

mod chars;
mod chinese;
mod currency;
mod date;
mod digits;
mod english;
mod iso;
mod link;
mod number;
mod temporal;
#[cfg(test)]
mod tests;
mod time;
mod token;
mod vocabulary;

pub use chars::{is_blank, is_invisible, plain};
pub use currency::is_currency_code;
pub use date::Date;
pub use digits::{Digits, Wanted};
pub use iso::to_iso;
pub use temporal::Temporal;
pub use time::Time;
pub use vocabulary::month as month_named;

use number::Numbers;
use std::ops::Range;
use token::Cursor;

/// One reading of some words of a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    /// Bytes of the text as given, on character boundaries.
    pub span: Range<usize>,
    pub quantity: Quantity,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    Number(Digits),
    Date(Date),
    Time(Time),
}

/// Why a text is not the one number, date or time that was asked for.
pub enum Unreadable {
    /// It has two readings, as `1,234` and `03/04/2027` have.
    EitherWay,
    Other,
}

/// Every reading of every number, date and time, in the order of their starts. Part of a number or of
/// a word is none, but the groups of digits in a date or a time are numbers too.
pub fn mentions(text: &str) -> Vec<Mention> {
    let tokens = token::split(text);
    let mut dates = Vec::new();
    let mut times = Vec::new();
    let mut numbers = Numbers::default();
    // The first token that is not part of a date, a time or a number that was already read.
    let mut after_date = 0;
    let mut after_time = 0;
    let mut after_number = 0;
    for (at, token) in tokens.iter().enumerate() {
        if at < after_number || !token.may_start_mention() {
            continue;
        }
        let start = Cursor::new(text, &tokens, at);
        let is_free = at >= after_date.max(after_time);
        // `1/4-1/2 cup` first looks like a range of days.
        let may_be_fraction = is_free || start.next().char() == Some('/');
        if may_be_fraction && let Some(end) = numbers.read_fraction(start) {
            after_number = end.at;
            continue;
        }
        // In `Table 5 March 15, 2027`, the date starts inside what looked like one.
        let may_start_date = is_free || (at >= after_time && token.is_month());
        let stands = |date: &date::Written<'_>| is_free || (date.has_full_year() && date.end.at > after_date);
        if may_start_date
            && let Some(range) = date::read_range(start)
            && range.first().is_some_and(stands)
        {
            after_date = range.last().map_or(at, |last| last.end.at);
            dates.extend(range);
        } else if is_free && let Some((first, second)) = time::read_range(start) {
            after_time = second.unwrap_or(first).end.at;
            times.push(first);
            times.extend(second);
        }
        let is_group = start.is_figures() && at < after_date.max(after_time);
        let end = if is_group { Some(numbers.read_group(start)) } else { numbers.read(start) };
        after_number = end.map_or(0, |end| end.at);
    }

    date::narrow(&mut dates);
    let mut found = Vec::new();
    for date in dates {
        found.extend(Mention::all(date.start.span_to(date.end), date.dates().map(Quantity::Date)));
    }
    for time in times {
        let readings = [Some(time.literal), time.other_half].into_iter().flatten();
        found.extend(Mention::all(time.start.span_to(time.end), readings.map(Quantity::Time)));
    }
    numbers.finish(text, &mut found);
    found.sort_by_key(|mention| mention.span.start);
    found
}

impl Mention {
    fn all(span: Range<usize>, readings: impl Iterator<Item = Quantity>) -> impl Iterator<Item = Self> {
        readings.map(move |quantity| Self { span: span.clone(), quantity })
    }

    fn number(span: Range<usize>, digits: Digits) -> Self {
        Self { span, quantity: Quantity::Number(digits) }
    }
}
