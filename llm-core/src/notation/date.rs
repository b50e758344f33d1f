//! Dates, in digits or with the name of a month.

use super::token::Cursor;
use super::vocabulary::Meaning;
use super::{chinese, english};

/// A real day of the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    pub year: Option<u16>,
    pub month: u8,
    pub day: u8,
}

impl Date {
    pub fn iso(self) -> Option<String> {
        Some(format!("{:04}-{:02}-{:02}", self.year?, self.month, self.day))
    }

    fn new(year: Option<u32>, month: u32, day: u32) -> Option<Self> {
        let is_leap = year.is_none_or(|year| year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
        let days = match month {
            2 => 28 + u32::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => return None,
        };
        let year = year.map(|year| year as u16);
        (1..=days).contains(&day).then_some(Self { year, month: month as u8, day: day as u8 })
    }
}

/// The different readings of one written date.
pub struct Dates<'t> {
    pub readings: [Option<Date>; 3],
    pub has_full_year: bool,
    pub end: Cursor<'t>,
}

impl<'t> Dates<'t> {
    fn new(mut readings: [Option<Date>; 3], has_full_year: bool, end: Cursor<'t>) -> Option<Self> {
        for at in 1..readings.len() {
            readings[at] = readings[at].filter(|date| !readings[..at].contains(&Some(*date)));
        }
        readings.iter().any(Option::is_some).then_some(Self { readings, has_full_year, end })
    }

    fn one(year: Option<u32>, month: u32, day: u32, end: Cursor<'t>) -> Option<Self> {
        Self::new([Date::new(year, month, day), None, None], year.is_some(), end)
    }
}

pub fn read(start: Cursor<'_>) -> Option<Dates<'_>> {
    if start.is_figures() && start.joined_back().is_some_and(|word| word.meaning().is_some()) {
        return None;
    }
    if !start.is_figures() {
        return month_first(start).or_else(|| day_first(start)).or_else(|| with_units(start));
    }
    if start.next().is_figures() && start.width() < 8 {
        return None;
    }
    in_digits(start).or_else(|| day_first(start)).or_else(|| year_first(start)).or_else(|| with_units(start))
}

/// As POSIX reads a year of two digits.
fn in_century(year: u32) -> Option<u32> {
    Some(year + if year < 69 { 2000 } else { 1900 })
}

fn in_digits(start: Cursor<'_>) -> Option<Dates<'_>> {
    if let Some((all, end)) = start.figures(8, 8) {
        let is_recent = |date: &Date| date.year.is_some_and(|year| (1900..2200).contains(&year));
        let first = all / 1_000_000;
        let second = all / 10_000 % 100;
        let year = Some(all % 10_000);
        let readings = match Date::new(Some(all / 10_000), all / 100 % 100, all % 100).filter(is_recent) {
            None => [Date::new(year, second, first), Date::new(year, first, second), None],
            iso => [iso, None, None],
        };
        let readings = readings.map(|date| date.filter(is_recent));
        return Dates::new(readings, true, end).filter(|_| end.linked(".").is_none());
    }
    let mark = match start.next().char()? {
        '-' => "-",
        '/' => "/",
        '.' => ".",
        _ => return None,
    };
    let (first, after) = start.figures(1, 4).filter(|_| !start.is_linked_back(mark))?;
    let (second, after) = after.next().figures(1, 2)?;
    let is_tight = start.next().linked(mark).is_some();
    let Some(last) = after.mark(mark).filter(|last| last.is_figures()) else {
        let readings = [Date::new(None, second, first), Date::new(None, first, second), None];
        return Dates::new(readings, false, after)
            .filter(|_| mark == "/" && is_tight && after.linked(".,").is_none());
    };
    let (third, end) = last.figures(1, 4).filter(|(_, end)| end.linked(mark).is_none())?;
    let either_way = |year| [Date::new(year, second, first), Date::new(year, first, second), None];
    match (start.width(), last.width()) {
        (4, 1 | 2) => Dates::one(Some(first), second, third, end),
        (1 | 2, 4) => Dates::new(either_way(Some(third)), true, end),
        (width @ (1 | 2), 2) if is_tight && last.joined().is_some() => {
            let mut readings = either_way(in_century(third));
            readings[2] = Date::new(in_century(first), second, third).filter(|_| width == 2);
            Dates::new(readings, false, end)
        }
        _ => None,
    }
}

fn month(start: Cursor<'_>) -> Option<(u32, Cursor<'_>)> {
    let Meaning::Month(month) = start.meaning()? else { return None };
    Some((month.into(), start.next()))
}

/// `15`, `15th` or `fifteenth`.
fn day(start: Cursor<'_>) -> Option<(u32, Cursor<'_>)> {
    let Some((day, end)) = start.figures(1, 2) else {
        return english::small(start).map(|(day, end, _)| (day, end));
    };
    let is_whole = end.linked(":.").or(end.linked(",").filter(|next| next.width() != 4)).is_none();
    is_whole.then_some((day, end.skip_word(&["st", "nd", "rd", "th", "er"]).skip_mark("º")))
}

/// The date, with the year that follows `end` if one does.
fn with_year(month: u32, day: u32, end: Cursor<'_>) -> Option<Dates<'_>> {
    let year = end.skip_mark(".").skip_mark(",-/").skip_word(&["de", "del", "of"]);
    if let Some((year, end)) = year.figures(4, 4).filter(|(year, _)| (1000..3000).contains(year)) {
        return Dates::one(Some(year), month, day, end);
    }
    let short = end.skip_mark(",").mark("'").or(end.joined().and_then(|end| end.mark("-/")));
    let Some((year, after)) =
        short.unwrap_or(end).figures(2, 2).filter(|(_, end)| end.linked(":.,").is_none())
    else {
        return Dates::one(None, month, day, end);
    };
    // After a space, or in `March 15-17`, the digits may be something else.
    let is_sure =
        short.is_some() && !end.back().is_some_and(|day| day.is_figures() && day.joined().is_none());
    let yearless = Date::new(None, month, day).filter(|_| !is_sure);
    Dates::new([Date::new(in_century(year), month, day), yearless, None], false, after)
}

fn day_first(start: Cursor<'_>) -> Option<Dates<'_>> {
    let (day, after) = day(start).filter(|_| !start.is_linked_back(".,:"))?;
    let (month, end) = month(after.skip_mark(".-/").skip_word(&["day"]).skip_word(&["of", "de"]))?;
    with_year(month, day, end)
}

fn month_first(start: Cursor<'_>) -> Option<Dates<'_>> {
    let (month, after) = month(start)?;
    let (day, end) = day(after.skip_mark(".-/").skip_word(&["the"]))?;
    with_year(month, day, end)
}

/// `2027-Mar-15`
fn year_first(start: Cursor<'_>) -> Option<Dates<'_>> {
    let (year, after) = start.figures(4, 4)?;
    let (month, after) = month(after.mark("-/.")?)?;
    let (day, end) = after.mark("-/.")?.figures(1, 2)?;
    Dates::one(Some(year), month, day, end)
}

/// `2027年3月15日`, in Chinese, Japanese or Korean.
fn with_units(start: Cursor<'_>) -> Option<Dates<'_>> {
    let spelled = || chinese::spelled(start).map(|(year, end)| (year, end.at - start.at, end));
    let year = start.figures(2, 4).map(|(year, end)| (year.into(), start.width(), end)).or_else(spelled);
    let (year, width, from) = match year.and_then(|(year, width, end)| Some((year, width, end.mark("年년")?)))
    {
        Some((year, 4, from)) => (Some(year as u32), 4, from),
        Some((year, 2, from)) => (in_century(year as u32), 2, from),
        _ => (None, 0, start),
    };
    let (month, after) = chinese::small(from)?;
    let (day, end) = chinese::small(after.mark("月월")?)?;
    Dates::new([Date::new(year, month, day), None, None], width == 4, end.skip_mark("日号號일"))
}
