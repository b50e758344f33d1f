//! Numbers, dates and times as people write them. Repair and evidence share this one reader.

mod chars;
mod chinese;
mod currency;
mod date;
mod digits;
mod english;
mod figures;
mod iso;
mod link;
#[cfg(test)]
mod tests;
mod time;
mod token;
mod vocabulary;

pub use chars::{is_blank, is_invisible, plain};
pub use currency::{has_currency, is_code as is_currency_code};
pub use date::Date;
pub use digits::{Digits, Wanted};
pub use iso::to_iso;
pub use time::Time;

use std::ops::Range;
use token::{Cursor, Kind};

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
    let mut found = Vec::new();
    let mut dates = Vec::new();
    // The first token that is not part of a date, a time or a number that was already read.
    let mut after_date = 0;
    let mut after_time = 0;
    let mut after_number = 0;
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.may_start_mention()) {
        let start = Cursor::new(text, &tokens, at);
        if at >= after_number && at >= after_time {
            // In `Table 5 March 15, 2027`, the date starts inside what looked like one.
            let stands =
                |date: &date::Written| at >= after_date || (date.has_full_year() && date.end.at > after_date);
            let may_start = at >= after_date || token.is_month();
            let range = if may_start { date::read_range(start) } else { None };
            if let Some(range) = range.filter(|range| range.first().is_some_and(stands)) {
                after_date = range.last().map_or(at, |last| last.end.at);
                dates.extend(range);
            } else if let Some((first, second)) = time::read_range(start).filter(|_| at >= after_date) {
                for times in [Some(first), second].into_iter().flatten() {
                    let span = times.start.span_to(times.end);
                    let readings =
                        [Some(times.literal), times.other_half].into_iter().flatten().map(Quantity::Time);
                    found.extend(readings.map(|quantity| Mention { span: span.clone(), quantity }));
                    after_time = times.end.at;
                }
            }
        }
        if at < after_number {
            continue;
        }
        let end = match token.kind {
            Kind::Figures if at < after_date.max(after_time) => figures::group(start, &mut found),
            Kind::Figures => figures::read(start, &mut found),
            Kind::Word(_) => english::read(start, &mut found),
            Kind::Mark(_) => chinese::read(start, &mut found),
        };
        after_number = end.map_or(0, |end| end.at);
    }
    date::narrow(&mut dates);
    let mut all = Vec::new();
    for date in &dates {
        let span = date.start.span_to(date.end);
        all.extend(date.dates().map(|date| Mention { span: span.clone(), quantity: Quantity::Date(date) }));
    }
    all.append(&mut found);
    all.sort_by_key(|mention| mention.span.start);
    all
}

impl Mention {
    fn number(span: Range<usize>, digits: Digits) -> Self {
        Self { span, quantity: Quantity::Number(digits) }
    }
}
