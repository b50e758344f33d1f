//! One time of day.

use crate::notation::token::Cursor;
use crate::notation::{chinese, english};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time {
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
    /// From UTC, if the text says.
    pub offset_minutes: Option<i16>,
}

/// The readings of one written time.
#[derive(Clone, Copy)]
pub struct Times<'t> {
    pub start: Cursor<'t>,
    pub end: Cursor<'t>,
    pub literal: Time,
    /// Twelve hours off, where the text leaves open which half of the day it means.
    pub other_half: Option<Time>,
    /// Whether a word such as `pm` says which half it is.
    pub names_half: bool,
}

/// What a clock shows.
#[derive(Clone, Copy)]
struct Clock {
    hour: u32,
    /// Negative in `ten to five`.
    minutes: i32,
    second: u32,
    half: Half,
}

#[derive(Clone, Copy, PartialEq)]
enum Half {
    Morning,
    Afternoon,
    /// Twelve is midnight, and the small hours follow it.
    Night,
    /// Eleven is before noon, and one is after it.
    Midday,
    Either,
    /// A clock of 24 hours.
    Neither,
}

impl Clock {
    fn new(hour: u32, minutes: i32) -> Self {
        Self { hour, minutes, second: 0, half: Half::Either }
    }

    fn times<'t>(self, offset_minutes: Option<i16>, start: Cursor<'t>, end: Cursor<'t>) -> Option<Times<'t>> {
        let hour = match (self.half, self.hour) {
            (_, 24..) | (Half::Morning, 13..) => return None,
            (Half::Morning | Half::Night, 12) => 0,
            (Half::Afternoon, hour @ 1..12) | (Half::Night, hour @ 5..12) | (Half::Midday, hour @ 1..6) => {
                hour + 12
            }
            (_, hour) => hour,
        };
        let at = |hour: u32| {
            let minutes = (hour as i32 * 60 + self.minutes).rem_euclid(24 * 60);
            Time {
                hour: (minutes / 60) as u8,
                minute: (minutes % 60) as u8,
                second: self.second as u8,
                offset_minutes,
            }
        };
        let is_open = self.half == Half::Either && (1..=12).contains(&hour) && offset_minutes.is_none();
        (self.minutes.abs() < 60 && self.second < 60).then(|| Times {
            start,
            end,
            literal: at(hour),
            other_half: is_open.then(|| at(hour + 12)),
            names_half: !matches!(self.half, Half::Either | Half::Neither),
        })
    }
}

pub fn read(start: Cursor<'_>) -> Option<Times<'_>> {
    if start.char().is_some() {
        return in_chinese(start);
    }
    let is_in_word = start.joined_back().is_some_and(|word| word.meaning().is_some() && word.text() != "T");
    if (start.is_figures() && start.next().is_figures()) || is_in_word || start.is_linked_back(":.") {
        return None;
    }
    let Some((mut clock, end)) = in_digits(start).or_else(|| in_english(start)) else {
        return in_chinese(start);
    };
    let (half, end) = half_after(end).unwrap_or((clock.half, end));
    clock.half = half;
    // In `10:00-12:00` the dash makes a range.
    let is_stamp = start.joined_back().is_some_and(|mark| mark.text() == "T")
        || start.next().linked(":").is_some_and(|minutes| minutes.next().linked(":").is_some());
    let (offset, end) = zone(end, is_stamp).map_or((None, end), |(offset, end)| (Some(offset), end));
    clock.times(offset, start, end)
}

/// `2`, `9.30` or `下午2`, which is a time only where it starts a range.
pub fn bare_hour(start: Cursor<'_>) -> Option<Times<'_>> {
    let (half, from) = half_before(start);
    let (hour, after) = count(from).or_else(|| chinese::small(from))?;
    let (minutes, end) = after.linked(".").and_then(|minutes| minutes.figures(2, 2)).unwrap_or((0, after));
    let is_attached = start
        .joined_back()
        .is_some_and(|before| before.is_alphanumeric() || before.mark("$€£¥#-/").is_some());
    Clock { half, ..Clock::new(hour, minutes as i32) }.times(None, start, end).filter(|_| !is_attached)
}

/// A number below a hundred, in digits or in English.
fn count(start: Cursor<'_>) -> Option<(u32, Cursor<'_>)> {
    let in_words = || english::small(start).filter(|(.., is_ordinal)| !is_ordinal);
    start.figures(1, 2).or_else(|| in_words().map(|(count, end, _)| (count, end)))
}

fn in_digits(start: Cursor<'_>) -> Option<(Clock, Cursor<'_>)> {
    let (hour, after) = start.figures(1, 2)?;
    let mut clock = Clock::new(hour, 0);
    let minutes = |marks| after.linked(marks)?.figures(2, 2);
    let in_french = || after.word(&["h"])?.figures(2, 2);
    let (minute, mut end) = if let Some(read) = minutes(":") {
        read
    } else if let Some(read) = in_french() {
        clock.half = Half::Neither;
        read
    } else {
        // `3.30` and `3` are times only if a word says so.
        let (minute, end) = minutes(".").unwrap_or((0, after));
        let has_hour_word = end.word(&["uhr"]).or(end.joined().and_then(|end| end.word(&["h"]))).is_some();
        if !has_hour_word && half_after(end).is_none() {
            return None;
        }
        clock.half = Half::Neither;
        (minute, end.skip_word(&["h"]))
    };
    clock.minutes = minute as i32;
    if let Some((second, after)) = end.linked(":").and_then(|second| second.figures(2, 2)) {
        clock.second = second;
        clock.half = Half::Neither;
        end = after.linked(".").map_or(after, Cursor::next);
    }
    let follows_date = start.joined_back().is_some_and(|mark| mark.text() == "T")
        || start.back().is_some_and(|day| day.is_linked_back("-"));
    if start.has_leading_zero() || follows_date || end.word(&["uhr"]).is_some() {
        clock.half = Half::Neither;
    }
    end.linked(":").is_none().then_some((clock, end.skip_word(&["uhr"])))
}

fn in_english(start: Cursor<'_>) -> Option<(Clock, Cursor<'_>)> {
    fn named(start: Cursor<'_>, minutes: i32) -> Option<(Clock, Cursor<'_>)> {
        let hour = start.word(&["noon", "midday"]).map(|_| 12).or(start.word(&["midnight"]).map(|_| 0))?;
        Some((Clock { half: Half::Neither, ..Clock::new(hour, minutes) }, start.next()))
    }
    let part = start.word(&["half"]).map(|end| (30, end)).or(start.word(&["quarter"]).map(|end| (15, end)));
    let Some((first, after)) = part.or_else(|| count(start)) else { return named(start, 0) };
    let link = after.skip_word(&["minutes"]);
    // `five to ten` is more often a range.
    let says_minutes = part.is_some() || link.at > after.at;
    let to = || link.word(&["to", "before"]).filter(|_| says_minutes).map(|hour| (-(first as i32), hour));
    if let Some((minutes, hour)) = link.word(&["past"]).map(|hour| (first as i32, hour)).or_else(to) {
        return named(hour, minutes)
            .or_else(|| count(hour).map(|(hour, end)| (Clock::new(hour, minutes), end)));
    }
    if part.is_some() {
        return None;
    }
    let oclock = after.word(&["oclock"]).or_else(|| after.word(&["o"])?.skip_mark("'").word(&["clock"]));
    if let Some(end) = oclock {
        return Some((Clock::new(first, 0), end));
    }
    let (minute, end) = count(after.skip_word(&["oh"]).skip_mark("-"))
        .filter(|(minute, _)| *minute >= 10 || after.word(&["oh"]).is_some())
        .filter(|_| !start.is_figures())
        .unwrap_or((0, after));
    let follows_at =
        start.back().is_some_and(|at| at.word(&["at"]).is_some()) && end.linked(".,:/").is_none();
    (half_after(end).is_some() || (follows_at && first <= 12) || (minute > 0 && first <= 12))
        .then_some((Clock::new(first, minute as i32), end))
}

/// `pm`, `p.m.` or `in the evening`.
fn half_after(start: Cursor<'_>) -> Option<(Half, Cursor<'_>)> {
    start.meaning()?;
    let dotted = |letter| {
        let end = start.word(&[letter])?.mark(".")?.word(&["m"])?;
        Some(end.joined().map_or(end, |end| end.skip_mark(".")))
    };
    let part = start.word(&["in"]).and_then(|the| the.word(&["the"])).or(start.word(&["at", "this"]));
    let part = |names| part?.word(names);
    let morning =
        start.word(&["am", "morgens", "vormittags"]).or_else(|| dotted("a")).or_else(|| part(&["morning"]));
    let afternoon = || {
        start
            .word(&["pm", "noon", "nachmittags", "abends"])
            .or_else(|| dotted("p"))
            .or_else(|| part(&["afternoon", "evening"]))
    };
    let night = || start.word(&["tonight", "midnight", "nachts"]).or_else(|| part(&["night"]));
    (morning.map(|end| (Half::Morning, end)))
        .or_else(|| afternoon().map(|end| (Half::Afternoon, end)))
        .or_else(|| night().map(|end| (Half::Night, end)))
}

/// `Z`, `UTC`, `GMT+8` or `+08:00`, in minutes.
fn zone(start: Cursor<'_>, is_stamp: bool) -> Option<(i16, Cursor<'_>)> {
    let named = start.word(&["utc", "gmt"]).or_else(|| start.joined()?.word(&["z"]));
    let sign = named.unwrap_or(start);
    let offset = || {
        let digits = sign.mark(if named.is_some() || is_stamp { "+-" } else { "+" })?.joined()?;
        let (hours, minutes, end) = match digits.figures(4, 4) {
            Some((both, end)) => (both / 100, both % 100, end),
            None => {
                let (hours, end) = digits.figures(if named.is_some() { 1 } else { 2 }, 2)?;
                let (minutes, end) =
                    end.linked(":").and_then(|minutes| minutes.figures(2, 2)).unwrap_or((0, end));
                (hours, minutes, end)
            }
        };
        let size = (hours * 60 + minutes) as i16;
        (hours <= 14 && minutes < 60 && end.linked(":").is_none())
            .then_some((if sign.char() == Some('-') { -size } else { size }, end))
    };
    offset().or(named.map(|end| (0, end)))
}

/// The half of the day that a Chinese or Japanese word names, and the place after it.
fn half_before(start: Cursor<'_>) -> (Half, Cursor<'_>) {
    let half = match (start.char(), start.next().char()) {
        (Some('上'), Some('午'))
        | (Some('早'), Some('上' | '晨'))
        | (Some('凌' | '清'), Some('晨'))
        | (Some('午'), Some('前')) => Half::Morning,
        (Some('下'), Some('午')) | (Some('傍'), Some('晚')) | (Some('午'), Some('後')) => {
            Half::Afternoon
        }
        (Some('晚'), Some('上' | '间'))
        | (Some('今' | '明' | '昨'), Some('晚'))
        | (Some('夜'), Some('里' | '间')) => Half::Night,
        (Some('中'), Some('午')) => Half::Midday,
        (Some('早'), _) => return (Half::Morning, start.next()),
        (Some('晚'), _) => return (Half::Night, start.next()),
        _ => return (Half::Either, start),
    };
    (half, start.next().next())
}

/// `下午三点半`, `15时30分` or `晚上8:30`.
fn in_chinese(start: Cursor<'_>) -> Option<Times<'_>> {
    let (half, from) = half_before(start);
    if let Some((clock, end)) = in_digits(from).filter(|_| half != Half::Either) {
        return Clock { half, ..clock }.times(None, start, end);
    }
    let (hour, unit) = chinese::small(from)?;
    let after = unit.mark("点點时時")?;
    let mut clock = Clock { half, ..Clock::new(hour, 0) };
    if half == Half::Either && unit.mark("时時").is_some() {
        clock.half = Half::Neither;
    }
    let mut end = after.skip_mark("钟鐘整");
    if let Some(after) = after.mark("半") {
        clock.minutes = 30;
        end = after;
    } else if let Some((count, unit)) = chinese::small(after).filter(|_| after.joined().is_some()) {
        (clock.minutes, end) = match unit.mark("刻") {
            Some(end) => (count.min(4) as i32 * 15, end),
            // `三点五` is a number.
            None if unit.at == after.at + 1
                && count < 10
                && unit.mark("分").is_none()
                && after.width() < 2 =>
            {
                return None;
            }
            None => (count.min(60) as i32, unit.skip_mark("分")),
        };
        if let Some((second, after)) =
            chinese::small(end).and_then(|(second, unit)| Some((second, unit.mark("秒")?)))
        {
            clock.second = second;
            end = after;
        }
    }
    clock.times(None, start, end)
}
