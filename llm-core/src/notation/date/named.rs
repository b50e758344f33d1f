//! Dates with the name of a month.

use super::written::{Order, Written, Year};
use crate::notation::token::Cursor;
use crate::notation::vocabulary::Meaning;
use crate::notation::{english, time};

/// `15 March 2027`
pub fn day_first(start: Cursor<'_>) -> Option<Written<'_>> {
    let (day, month, end) = day_and_month(start).filter(|_| !start.is_linked_back(".:"))?;
    // After digits and a comma, only a year shows that this is a cell of a row and not a fraction.
    with_year(start, Order::Day, month, day, end).filter(|date| date.has_year() || !start.is_linked_back(","))
}

/// `March 15, 2027`
pub fn month_first(start: Cursor<'_>) -> Option<Written<'_>> {
    let (month, after) = month(start)?;
    let (day, end) = day(after.skip_mark(".-/").skip_word(&["the"]))?;
    with_year(start, Order::Month, month, day, end)
}

/// `2027-Mar-15`
pub fn year_first(start: Cursor<'_>) -> Option<Written<'_>> {
    let (year, after) = start.figures(4, 4)?;
    let (month, after) = month(after.mark("-/.")?)?;
    let (day, end) = after.mark("-/.")?.figures(1, 2)?;
    Written::new(start, end).with(Order::Year, Year::Full(year), month, day).if_real()
}

/// `15`, `15th` or `fifteenth`.
pub fn day(start: Cursor<'_>) -> Option<(u32, Cursor<'_>)> {
    let Some((day, end)) = start.figures(1, 2) else {
        return english::small(start).map(|(day, end, _)| (day, end));
    };
    let is_whole = end.linked(":.").or(end.linked(",").filter(|next| next.width() != 4)).is_none();
    is_whole.then_some((day, end.skip_word(&["st", "nd", "rd", "th", "er"]).skip_mark("º")))
}

fn month(start: Cursor<'_>) -> Option<(u32, Cursor<'_>)> {
    let Meaning::Month(month) = start.meaning()? else { return None };
    Some((month.into(), start.next()))
}

fn day_and_month(start: Cursor<'_>) -> Option<(u32, u32, Cursor<'_>)> {
    let (day, after) = day(start)?;
    let (month, end) = month(after.skip_mark(".-/").skip_word(&["day"]).skip_word(&["of", "de"]))?;
    Some((day, month, end))
}

/// The year of four digits that follows a day and a month, which end at `end`.
pub fn full_year(end: Cursor<'_>) -> Option<(u32, Cursor<'_>)> {
    let year = end.skip_mark(".").skip_mark(",-/").skip_word(&["de", "del", "of"]);
    year.figures(4, 4).filter(|(year, _)| (1000..3000).contains(year))
}

/// The date `start..end`, with the year that follows it if one does.
fn with_year<'t>(
    start: Cursor<'t>,
    order: Order,
    month: u32,
    day: u32,
    end: Cursor<'t>,
) -> Option<Written<'t>> {
    let date = |year, end| Written::new(start, end).with(order, year, month, day);
    if let Some((year, after)) = full_year(end) {
        return date(Year::Full(year), after).if_real();
    }
    let date = match short_year(start, order, end) {
        Some((year, after, true)) => date(Year::Short(year), after),
        Some((year, after, false)) => date(Year::Short(year), after).with(order, Year::Absent, month, day),
        None => date(Year::Absent, end),
    };
    date.if_real()
}

/// A year of two digits after the date `start..end`, and whether they can be nothing else.
fn short_year<'t>(start: Cursor<'t>, order: Order, end: Cursor<'t>) -> Option<(u32, Cursor<'t>, bool)> {
    let after_apostrophe = end.skip_mark(".").skip_mark(",").mark("'");
    // `Mar-15-27` has a year, but `March 15-17` is a range.
    let is_hyphenated = order == Order::Day || start.next().mark("-/").is_some();
    let after_dash = end.joined().and_then(|end| end.mark("-/")).filter(|_| is_hyphenated);
    let marked = after_apostrophe.or(after_dash);
    let digits = marked.unwrap_or(end.skip_mark(".,"));
    let (year, after) = digits.figures(2, 2).filter(|_| !digits.starts_line())?;

    let is_in_number = after.linked(":.").is_some() || (marked.is_none() && after.linked(",").is_some());
    let starts_other = day_and_month(digits).is_some() || time::read(digits).is_some();
    // As in `March 3, 10 guests` and `March 3, 10, 17`.
    let goes_on = !after.starts_line() && (after.meaning().is_some() || after.char() == Some(','));
    let is_set_apart = marked.is_none() && digits.at > end.at;
    if is_in_number || starts_other || (is_set_apart && goes_on) {
        return None;
    }
    let ends_sentence = !is_set_apart && after.char() == Some('.');
    Some((year, after, marked.is_some() || ends_sentence))
}
