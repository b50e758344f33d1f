//! Numbers written in digits, within a text.

use super::currency::{POINT_SIGNS, SIGNS};
use super::token::{Cursor, digit};
use super::vocabulary::Meaning;
use super::{Digits, Mention, chinese, date, is_currency_code, time};

/// No real number is longer.
const MAX_BYTES: usize = 200;

/// One group of digits in a date or a time.
pub fn group<'t>(start: Cursor<'t>, found: &mut Vec<Mention>) -> Option<Cursor<'t>> {
    found.push(Mention::number(start.span_to(start.next()), value(start, start.next(), None)));
    Some(start.next())
}

/// Reads the digits at `start`, with all that separators link to them.
pub fn read<'t>(start: Cursor<'t>, found: &mut Vec<Mention>) -> Option<Cursor<'t>> {
    if let Some(end) = spaced(start, found) {
        return Some(end);
    }
    let end = run_end(start);
    // Commas with no space around them also part the cells of a row.
    let in_row = start.joined_back().is_some_and(|mark| mark.text() == "," && mark.joined().is_some())
        || (end.joined().is_some() && end.text() == "," && end.next().joined().is_some());
    let after = number(start, end, found);
    if after.is_none() || in_row {
        let mut cell = start;
        let mut place = start.next();
        while cell.at < end.at && (cell.at > start.at || place.at < end.at) {
            if place.at == end.at || place.char() == Some(',') {
                number(cell, place, found);
                cell = place.next();
            }
            place = place.next().next();
        }
    }
    after.or(Some(end))
}

fn run_end(start: Cursor<'_>) -> Cursor<'_> {
    let mut end = start.next();
    // Between ASCII digits, a full-width comma is that of a Chinese sentence.
    while let Some(next) = end.linked(".,'_").filter(|next| end.text() != "，" || !next.text().is_ascii()) {
        if end.char() == Some(',') && starts_date_or_time(next) {
            break;
        }
        end = next.next();
    }
    end
}

/// Whether the digits after a comma start another cell of a row, as in `2.50,2026-01-05`.
fn starts_date_or_time(place: Cursor<'_>) -> bool {
    let is_time = place.next().linked(":").is_some() && time::read(place).is_some();
    is_time || date::read(place).is_some_and(|date| date.has_year())
}

/// Reads `1 300,55`. Gives its end, unless the groups may as well be numbers of their own: `2 300.00`.
fn spaced<'t>(start: Cursor<'t>, found: &mut Vec<Mention>) -> Option<Cursor<'t>> {
    let is_group = |place: Cursor<'_>| {
        place.width() == 3 && matches!(place.gap(), Some(" " | "\u{a0}" | "\u{202f}" | "\u{2009}"))
    };
    let goes_on = is_group(start) && start.back().is_some_and(|before| (1..=3).contains(&before.width()));
    if !is_group(start.next()) || start.width() > 3 || goes_on {
        return None;
    }
    let mut last = start;
    let mut is_sure = false;
    while is_group(last.next()) {
        last = last.next();
        is_sure |= last.text().starts_with('0') || last.gap() != Some(" ");
    }
    is_sure |= last.next().linked(",").is_some() || (last.at > start.at + 1 && start.width() < 3);
    number(start, run_end(last), found).filter(|_| is_sure)
}

/// Adds the readings of `start..end` as one number, and gives the place after any word that scales it.
fn number<'t>(start: Cursor<'t>, end: Cursor<'t>, found: &mut Vec<Mention>) -> Option<Cursor<'t>> {
    if start.span_to(end).len() > MAX_BYTES || is_in_word(start, end) {
        return None;
    }
    let mut first = start;
    let mut readings = [None, None];
    if end.at > start.at + 1 {
        let sign =
            start.joined_back().filter(|sign| sign.joined_back().is_none_or(|word| word.meaning().is_none()));
        let uses_point = sign.is_some_and(|sign| sign.mark("$").or(sign.mark(POINT_SIGNS)).is_some());
        readings[0] = with_decimal_mark(start, end, '.');
        if readings[0].is_none() || !uses_point {
            readings[1] =
                with_decimal_mark(start, end, ',').filter(|other| Some(other) != readings[0].as_ref());
        }
    } else if let Some(point) = start.joined_back().filter(|point| is_leading_point(*point)) {
        first = point;
        readings[0] = Some(value(start, end, Some(point.at)));
    } else {
        readings[0] = Some(value(start, end, None));
    }
    let lead = readings.iter().flatten().next()?;
    if let Some((value, after)) = chinese::with_units(lead, end) {
        signed(first, after, value, found);
        return Some(after);
    }
    let (power, after, may_be_unit) = scale(end).unwrap_or((0, end, false));
    for reading in readings.into_iter().flatten() {
        if may_be_unit {
            signed(first, end, reading.clone(), found);
        }
        signed(first, after, reading.times_ten_to(power), found);
    }
    Some(after)
}

fn is_leading_point(point: Cursor<'_>) -> bool {
    point.char() == Some('.') && point.joined_back().is_none_or(|before| before.mark("$£€-+(=:").is_some())
}

/// Whether letters make the digits part of a name, as in `T0395` or `4F2A`. A unit may follow.
fn is_in_word(start: Cursor<'_>, end: Cursor<'_>) -> bool {
    let is_name = |word: Cursor<'_>| {
        word.meaning().is_some() && word.word(&["x"]).is_none() && !is_currency_code(word.text())
    };
    start.joined_back().is_some_and(is_name)
        || (end.joined().is_some_and(is_name)
            && end.next().joined().is_some_and(Cursor::is_figures)
            && end.word(&["m", "cm", "km", "ft"]).is_none()
            && exponent(end).is_none())
}

fn exponent(end: Cursor<'_>) -> Option<(i32, Cursor<'_>)> {
    let sign = end.joined()?.word(&["e"])?.joined()?;
    let (power, after) = sign.skip_mark("+-").joined()?.figures(1, 3)?;
    let power = if sign.char() == Some('-') { -(power as i32) } else { power as i32 };
    (!after.joined().is_some_and(Cursor::is_alphanumeric)).then_some((power, after))
}

/// The power of ten that follows a number, its end, and whether it may be a unit instead, as `m` may.
fn scale(end: Cursor<'_>) -> Option<(i32, Cursor<'_>, bool)> {
    if let Meaning::Scale(power) = end.meaning()? {
        return Some((power.into(), end.next(), false));
    }
    let (power, may_be_unit) = match end.text() {
        "k" | "K" if end.joined().is_some() => (3, end.text() == "K"),
        "m" | "M" if end.joined().is_some() => (6, true),
        "B" if end.joined().is_some() => (9, true),
        "mn" | "Mio" | "Millionen" | "millions" | "millones" => (6, false),
        "bn" | "Mrd" | "Milliarden" | "milliards" => (9, false),
        _ => return exponent(end).map(|(power, after)| (power, after, false)),
    };
    Some((power, end.next(), may_be_unit))
}

/// The value, if `mark` is the decimal mark and any other separator groups digits in a known way.
fn with_decimal_mark(start: Cursor<'_>, end: Cursor<'_>, mark: char) -> Option<Digits> {
    let point = end.back()?.back().filter(|point| point.char() == Some(mark));
    let whole_end = point.unwrap_or(end).at;
    let mut place = start.next();
    let mut separator = None;
    // The width of the groups between the first and the last, and that of the last.
    let mut inner = None;
    let mut last = None;
    while place.at < whole_end {
        let own = place.char().unwrap_or(' ');
        place = place.skip_mark(".,'_");
        if own == mark || *separator.get_or_insert(own) != own {
            return None;
        }
        if last.replace(place.width()).is_some_and(|width| *inner.get_or_insert(width) != width) {
            return None;
        }
        place = place.next();
    }
    let is_known = match (separator, inner, last) {
        (None, ..) => true,
        _ if start.text().starts_with('0') => false,
        (_, None | Some(3), Some(3)) => start.width() <= 3,
        (Some(','), Some(2), Some(3)) => start.width() <= 2,
        (Some(','), None | Some(4), Some(4)) => start.width() <= 4 && last_is_zeros(end),
        _ => false,
    };
    is_known.then(|| value(start, end, point.map(|point| point.at)))
}

/// Chinese groups round numbers by four; `2019,2020` is something else.
fn last_is_zeros(end: Cursor<'_>) -> bool {
    end.back().is_some_and(|last| last.text().ends_with("00"))
}

/// The digits of `start..end`, of which those after the token at `point` are the fraction.
fn value(start: Cursor<'_>, end: Cursor<'_>, point: Option<usize>) -> Digits {
    let mut digits = String::new();
    let mut place = start;
    let mut places = 0;
    while place.at < end.at {
        digits.extend(place.text().chars().filter_map(digit).map(|digit| char::from(b'0' + digit)));
        places += if point.is_some_and(|point| place.at > point) { place.width() as i32 } else { 0 };
        place = place.next();
    }
    Digits::new(digits, -places)
}

/// Adds the number at `start..end` with the sign that the text around it gives.
pub fn signed(start: Cursor<'_>, end: Cursor<'_>, value: Digits, found: &mut Vec<Mention>) {
    let is_currency = |place: &Cursor<'_>| {
        place.mark(SIGNS).is_some() || (place.meaning().is_some() && is_currency_code(place.text()))
    };
    let amount = start.back().filter(is_currency).unwrap_or(start);
    if let Some(sign) = minus(start).or_else(|| minus(amount)) {
        return found.push(Mention::number(sign.span_to(end), value.negated()));
    }
    // Accountants write a negative amount as `(45.00)` or `45.00-`, but so are asides and dashes written.
    let in_brackets = end.char() == Some(')') && amount.back().is_some_and(|open| open.char() == Some('('));
    let trails = end.char() == Some('-') && end.joined().is_some() && end.next().joined().is_none();
    let negative = ((in_brackets || trails) && !value.is_zero()).then(|| value.clone().negated());
    found.push(Mention::number(start.span_to(end), value));
    if let Some(negative) = negative {
        found.push(Mention::number(start.span_to(end), negative));
    }
}

/// The minus sign or word before `start`. A dash that joins or ranges two things is none.
fn minus(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let sign = start.back()?;
    if sign.word(&["minus", "negative"]).or(sign.mark("负負")).is_some() {
        // Not in `ten minus three` or `三胜负二`.
        let follows_number = |before: Cursor<'_>| {
            before.is_figures() || matches!(before.meaning(), Some(Meaning::Cardinal(_)))
        };
        return Some(sign).filter(|sign| !sign.back().is_some_and(follows_number));
    }
    if sign.char() == Some('下') {
        return sign.back().filter(|zero| zero.char() == Some('零'));
    }
    start.joined().and(sign.mark("-"))?;
    let joins = sign.joined_back().is_some_and(|before| match before.char() {
        None => !is_currency_code(before.text()),
        Some('-' | ')' | '%') => true,
        // A unit, as in `100元-150元` and `5€-9€`.
        Some(mark) => {
            !mark.is_ascii() && !"。、".contains(mark) && before.joined_back().is_some_and(Cursor::is_figures)
        }
    });
    (!joins).then_some(sign)
}
