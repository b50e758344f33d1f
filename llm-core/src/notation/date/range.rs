//! Ranges and lists of days, which write a shared month or year only once.

use super::written::{Order, Reading, Written, Year};
use super::{named, single, units};
use crate::notation::link::Link;
use crate::notation::token::Cursor;
use crate::notation::vocabulary::{Meaning, weekday};
use crate::notation::{chinese, time};

/// A longer list is read in parts, so that the time stays linear.
const MAX_DAYS: usize = 8;

/// The date at `start` and those that are linked to it. The span of each takes in the words that it borrows.
pub fn read(start: Cursor<'_>) -> Option<Vec<Written<'_>>> {
    let mut dates = match single::read(start) {
        Some(date) => vec![date],
        None => days_before_month(start)?,
    };
    let mut links = vec![Link::And; dates.len() - 1];
    while dates.len() < MAX_DAYS
        && let Some((link, next)) = dates.last().and_then(following)
    {
        links.push(link);
        dates.push(next);
    }
    for (at, link) in links.iter().enumerate().rev() {
        if let [first, second, ..] = &mut dates[at..] {
            borrow_year(first, second, *link);
        }
    }
    for (at, link) in links.iter().enumerate() {
        if let [first, second, ..] = &mut dates[at..] {
            borrow_year(second, first, *link);
        }
    }
    Some(dates)
}

/// The link after a day, past what may stand around it: `14日(周一)至18日`, `3rd to Friday the 5th`.
fn link_after(end: Cursor<'_>) -> Option<(Link, Cursor<'_>)> {
    let (link, mut next) = Link::read(end.skip_mark(".").skip_aside())?;
    if weekday(next.text()).is_some() {
        next = next.next().skip_mark(".").skip_mark(",");
    }
    let next_year = next.mark("次翌明").and_then(|year| year.mark("年"));
    Some((link, next_year.unwrap_or(next).skip_word(&["the"])))
}

/// `3-5 March`, `3., 4. und 5. März` or `3.-5.3.2027`.
fn days_before_month(start: Cursor<'_>) -> Option<Vec<Written<'_>>> {
    if start.joined_back().is_some_and(|before| before.is_alphanumeric() || before.char() == Some('-')) {
        return None;
    }
    let mut days = Vec::new();
    let mut place = start;
    let (link, mut last) = loop {
        let (day, end) = named::day(place).filter(|_| days.len() < MAX_DAYS)?;
        let slash = end.mark(".").and_then(|slash| slash.mark("/")).map(|next| (Link::And, next));
        let (link, next) = slash.or_else(|| link_after(end))?;
        days.push((place, day));
        if let Some(last) = single::read(next) {
            // `Room 3, 5 March` is no list, and `3 - 05/03/2027` are two cells.
            let is_plain = end.char() == Some('.') || matches!(link, Link::Dash | Link::To);
            let fits = last.separator.is_none() || (is_plain && last.has_year());
            break Some((link, last)).filter(|_| fits && link != Link::Comma)?;
        }
        place = next;
    };
    last.readings.retain(|reading| reading.order == Order::Day);
    let mut dates = Vec::new();
    for (start, day) in days {
        let fits = |reading: &Reading| link == Link::To || day < reading.date.day.into();
        let readings = on_day(&last, day, fits);
        dates.push(Written { start, readings, separator: None, ..last }.if_real()?);
    }
    dates.push(last);
    Some(dates)
}

/// The date that is linked to the end of `previous`.
fn following<'t>(previous: &Written<'t>) -> Option<(Link, Written<'t>)> {
    let (link, start) = link_after(previous.end)?;
    let in_same_era = match previous.year {
        Year::OfEra { base, .. } => units::read(start, Some(base)),
        _ => None,
    };
    let next = in_same_era
        .or_else(|| single::read(start))
        .or_else(|| dotted_month_and_day(previous, link, start))
        .or_else(|| day_after_month(previous, link, start))?;
    // Two whole dates have nothing to share.
    let shares = !previous.has_year() || !next.has_full_year() || next.start.at < start.at;
    shares.then_some((link, next))
}

/// The end of `2027.6.28-7.2`.
fn dotted_month_and_day<'t>(previous: &Written<'t>, link: Link, start: Cursor<'t>) -> Option<Written<'t>> {
    let (month, after) = start.figures(1, 2)?;
    let (day, end) = after.linked(".")?.figures(1, 2)?;
    let starts_with_year = previous.separator == Some('.') && previous.start.width() == 4;
    let fits = starts_with_year && matches!(link, Link::Dash | Link::To);
    Written::new(start, end).with(Order::Month, Year::Absent, month, day).if_real().filter(|_| fits)
}

/// The end of `March 3-5, 2027` or of `6月14日至18日`.
fn day_after_month<'t>(previous: &Written<'t>, link: Link, start: Cursor<'t>) -> Option<Written<'t>> {
    let (day, end) = named::day(start).or_else(|| chinese::small(start))?;
    let with_unit = end.mark(units::DAY_UNITS);
    let has_suffix = start.is_figures() && end.at > start.at + 1;
    let year = named::full_year(end).filter(|_| !previous.has_year());
    let is_plainly_day = with_unit.is_some() || has_suffix || year.is_some();
    let may_be_day = || {
        let fits_digits = previous.separator.is_none() || matches!(link, Link::Dash | Link::To);
        fits_digits && time::read(start).is_none() && !counts_something(link, end)
    };
    if !is_plainly_day && !may_be_day() {
        return None;
    }
    let fits = |reading: &Reading| {
        let ends_in_day =
            reading.order == Order::Year || (reading.order == Order::Month && !previous.has_year());
        ends_in_day && (link == Link::To || day > reading.date.day.into())
    };
    let end = with_unit.unwrap_or(end);
    let mut date = Written { end, readings: on_day(previous, day, fits), separator: None, ..*previous };
    if let Some((year, end)) = year {
        let reading = date.readings.first()?;
        date = Written::new(previous.start, end).with(
            reading.order,
            Year::Full(year),
            reading.date.month.into(),
            day,
        );
    }
    date.if_real()
}

/// Whether what follows a bare number at `end` shows that it is no day, as in `March 3 - 20 guests`.
fn counts_something(link: Link, end: Cursor<'_>) -> bool {
    let goes_on_list = Link::read(end).is_some_and(|(link, _)| link.is_list());
    if goes_on_list || link == Link::Comma {
        return !goes_on_list;
    }
    if end.starts_line() {
        return false;
    }
    match (end.meaning(), end.char()) {
        (Some(Meaning::Scale(_)), _) => true,
        (Some(_), _) if end.joined().is_some() => true,
        (Some(_), _) => {
            let is_preposition = end.word(&["at", "in", "for", "from", "on", "of", "with"]).is_some();
            !is_preposition && !matches!(link, Link::Dash | Link::To)
        }
        (_, Some(mark)) => mark.is_alphabetic() || "%€°".contains(mark) || end.linked("/-").is_some(),
        _ => false,
    }
}

/// The readings of `date` that fit, each moved to another day of its month.
fn on_day(date: &Written<'_>, day: u32, fits: impl Fn(&Reading) -> bool) -> Vec<Reading> {
    let moved = |reading: &Reading| Some(Reading { date: reading.date.on_day(day)?, ..*reading });
    date.readings.iter().filter(|reading| fits(reading)).filter_map(moved).collect()
}

/// Gives a date with no year that of its neighbour, or the next one if New Year lies between them.
fn borrow_year<'t>(date: &mut Written<'t>, lender: &Written<'t>, link: Link) {
    if date.has_year() || !lender.has_year() {
        return;
    }
    let is_first = date.end.at < lender.end.at;
    let are_digits = date.separator.is_some() && lender.separator.is_some();
    let mut readings = Vec::new();
    for own in &date.readings {
        let has_same_order = |other: &&Reading| (own.order == Order::Day) == (other.order == Order::Day);
        for other in lender.readings.iter().filter(|other| !are_digits || has_same_order(other)) {
            let Some(year) = other.date.year else {
                readings.push(*own);
                continue;
            };
            let (from, to) = if is_first { (own.date, other.date) } else { (other.date, own.date) };
            let runs_back = (from.month, from.day) > (to.month, to.day);
            // `from 5 June to 3 May 2027` may tell of a date that was brought forward.
            let may_run_back = link.is_list() || (link == Link::To && from.month < to.month + 3);
            let same_year = Some(year).filter(|_| !runs_back || may_run_back);
            let next_year = year.checked_add_signed(if is_first { -1 } else { 1 }).filter(|_| runs_back);
            let dates = [same_year, next_year].into_iter().filter_map(|year| own.date.in_year(year?));
            readings.extend(dates.map(|date| Reading { date, ..*own }));
        }
    }
    if readings.is_empty() {
        return;
    }
    // A comma may also part two dates that have nothing to do with each other.
    if link == Link::Comma {
        readings.append(&mut date.readings);
    }
    date.readings = readings;
    date.year = lender.year;
    if is_first {
        date.end = lender.end;
    } else {
        date.start = lender.start;
    }
}
