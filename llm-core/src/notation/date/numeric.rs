//! Dates that are all digits: `2027-03-15`, `15.03.27`, `3/15` and `20270315`.

use super::era;
use super::written::{Order, Written, Year};
use crate::notation::token::Cursor;

pub fn read(start: Cursor<'_>) -> Option<Written<'_>> {
    if start.width() == 8 {
        return compact(start);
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
    let written = |end| Written { separator: start.next().char(), ..Written::new(start, end) };
    let either_way = |year, end| {
        written(end).with(Order::Day, year, second, first).with(Order::Month, year, first, second)
    };

    let Some(last) = after.mark(mark).filter(|last| last.is_figures()) else {
        return match mark {
            "/" if is_tight && after.linked(".,").is_none() => either_way(Year::Absent, after).if_real(),
            "." if is_tight && is_german_day(start, after) => {
                written(after.next()).with(Order::Day, Year::Absent, second, first).if_real()
            }
            _ => None,
        };
    };
    let (third, end) = last.figures(1, 4).filter(|(_, end)| end.linked(mark).is_none())?;
    let is_tight = is_tight && last.joined().is_some();
    let year_first = |year| written(end).with(Order::Year, year, second, third);
    let date = match (start.width(), last.width()) {
        (4, 1 | 2) => year_first(Year::Full(first)),
        (1 | 2, 4) => either_way(Year::Full(third), end),
        (1, 2) if is_tight => either_way(Year::Short(third), end),
        (2, 2) if is_tight => {
            either_way(Year::Short(third), end).with(Order::Year, Year::Short(first), second, third)
        }
        // Without its zeros, as in `110.5.2`, it is more likely a version.
        (3, 2) if is_tight && mark != "-" => year_first(era::unnamed(first)?),
        _ => return None,
    };
    date.if_real()
}

/// Whether `start..end` is a day and a month, as in `am 15.03.`, and not an amount that ends a sentence.
fn is_german_day(start: Cursor<'_>, end: Cursor<'_>) -> bool {
    let Some(after) = end.joined().and_then(|dot| dot.mark(".")) else { return false };
    let opens_range = after.mark("-").or(after.word(&["bis"])).is_some_and(Cursor::is_figures);
    let is_announced = start.back().is_some_and(|before| {
        let closes_range =
            before.char() == Some('-') && before.back().is_some_and(|dot| dot.char() == Some('.'));
        closes_range || before.word(&["am", "vom", "bis", "zum", "den", "ab", "seit"]).is_some()
    });
    opens_range || is_announced
}

/// Eight digits. If they can be read as ISO 8601, they are.
fn compact(start: Cursor<'_>) -> Option<Written<'_>> {
    let (all, end) = start.figures(8, 8).filter(|(_, end)| end.linked(".").is_none())?;
    let recent = |year| (1900..2200).contains(&year).then_some(Year::Full(year));
    let iso = recent(all / 10_000).and_then(|year| {
        Written::new(start, end).with(Order::Year, year, all / 100 % 100, all % 100).if_real()
    });
    iso.or_else(|| {
        let first = all / 1_000_000;
        let second = all / 10_000 % 100;
        let year = recent(all % 10_000)?;
        Written::new(start, end)
            .with(Order::Day, year, second, first)
            .with(Order::Month, year, first, second)
            .if_real()
    })
}
