//! Rewrites a text that is one date or time, and nothing else, in ISO 8601.

use super::token::{self, Cursor};
use super::{Temporal, Unreadable, date, time, vocabulary};

/// No date and time is longer.
const MAX_BYTES: usize = 128;

/// Nothing is made up or dropped: not a century, a time of day or a zone.
pub fn to_iso(text: &str, wanted: Temporal) -> Result<String, Unreadable> {
    if text.len() > MAX_BYTES {
        return Err(Unreadable::Other);
    }
    let tokens = token::split(text);
    let mut place = Cursor::new(text, &tokens, 0);
    let mut iso = String::new();
    if wanted != Temporal::Time {
        place = write_date(place, &mut iso)?;
    }
    if matches!(wanted, Temporal::DateTime | Temporal::Instant) {
        iso.push('T');
        place = place.skip_mark(",").skip_word(&["t", "at", "um"]);
    }
    if wanted != Temporal::Date {
        place = write_time(place, wanted == Temporal::Instant, &mut iso)?;
    }
    place.skip_mark(".。").kind().is_none().then_some(iso).ok_or(Unreadable::Other)
}

fn write_date<'t>(start: Cursor<'t>, iso: &mut String) -> Result<Cursor<'t>, Unreadable> {
    let named = vocabulary::weekday(start.text());
    let start = if named.is_some() { start.next().skip_mark(",.") } else { start };
    let dates = date::read(start.skip_word(&["the"])).filter(|dates| dates.has_full_year());
    let dates = dates.ok_or(Unreadable::Other)?;
    let mut readings = dates.dates();
    match (readings.next(), readings.next()) {
        (_, Some(_)) => Err(Unreadable::EitherWay),
        (Some(date), _) if named.is_none() || named == date.weekday() => {
            iso.extend(date.iso());
            Ok(dates.end)
        }
        _ => Err(Unreadable::Other),
    }
}

fn write_time<'t>(start: Cursor<'t>, has_zone: bool, iso: &mut String) -> Result<Cursor<'t>, Unreadable> {
    let times = time::read(start).filter(|times| times.literal.offset_minutes.is_some() == has_zone);
    let time::Times { literal: time, other_half, end, .. } = times.ok_or(Unreadable::Other)?;
    // `10:00` is how a clock of 24 hours is written, but `3:30` and `ten o'clock` are not.
    if other_half.is_some() && !(start.width() == 2 && start.next().linked(":").is_some()) {
        return Err(Unreadable::EitherWay);
    }
    iso.push_str(&format!("{:02}:{:02}:{:02}", time.hour, time.minute, time.second));
    let seconds = start.next().linked(":").and_then(|minutes| minutes.next().linked(":"));
    if let Some(fraction) = seconds.and_then(|seconds| seconds.next().linked(".")) {
        iso.extend([".", fraction.text()]);
    }
    if let Some(offset) = time.offset_minutes {
        let sign = if offset < 0 { '-' } else { '+' };
        iso.push_str(&format!("{sign}{:02}:{:02}", offset.abs() / 60, offset.abs() % 60));
    }
    Ok(end)
}
