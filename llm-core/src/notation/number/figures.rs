//! Numbers written in digits, within a text.

use super::amount::Amount;
use super::scale;
use crate::notation::currency::POINT_SIGNS;
use crate::notation::token::{Cursor, digit};
use crate::notation::{Digits, chinese, date, is_currency_code, time};

/// No real number is longer.
const MAX_BYTES: usize = 200;

/// Reads the digits at `start`, with all that separators link to them.
pub fn read<'t>(start: Cursor<'t>, found: &mut Vec<Amount<'t>>) -> Cursor<'t> {
    if let Some(end) = spaced(start, found) {
        return end;
    }
    let end = run_end(start);
    // Commas with no space around them also part the cells of a row.
    let in_row = start.joined_back().is_some_and(|mark| mark.text() == "," && mark.joined().is_some())
        || (end.joined().is_some() && end.text() == "," && end.next().joined().is_some());
    let after = number(start, end, found);
    if let Some(whole) = found.last_mut().filter(|_| in_row && after.is_some()) {
        // Its commas may be those of the row, so they say nothing of other numbers.
        whole.decimal_mark = None;
    }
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
    after.unwrap_or(end)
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
fn spaced<'t>(start: Cursor<'t>, found: &mut Vec<Amount<'t>>) -> Option<Cursor<'t>> {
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

/// Adds `start..end` as one number, and gives the place after any word that scales it.
fn number<'t>(start: Cursor<'t>, end: Cursor<'t>, found: &mut Vec<Amount<'t>>) -> Option<Cursor<'t>> {
    if start.span_to(end).len() > MAX_BYTES || is_in_word(start, end) {
        return None;
    }
    let mut amount = if end.at > start.at + 1 {
        with_separators(start, end)?
    } else if let Some(point) = start.joined_back().filter(|point| is_leading_point(*point)) {
        Amount::new(point, end, value(start, end, Some(point.at)))
    } else {
        Amount::new(start, end, value(start, end, None))
    };
    match chinese::with_units(&amount.value, end) {
        Some((value, after)) => amount = Amount::new(amount.start, after, value),
        None => amount.scale = scale::read(amount.start, end),
    }
    let after = amount.after_scale();
    found.push(amount);
    Some(after)
}

/// Tries both a decimal point and a decimal comma.
fn with_separators<'t>(start: Cursor<'t>, end: Cursor<'t>) -> Option<Amount<'t>> {
    let only = |mark, value| Amount { decimal_mark: Some(mark), ..Amount::new(start, end, value) };
    Some(match (with_decimal_mark(start, end, '.'), with_decimal_mark(start, end, ',')) {
        (Some(value), Some(other)) if value == other || currency_uses_point(start, end) => {
            Amount::new(start, end, value)
        }
        (Some(value), with_comma @ Some(_)) => Amount { with_comma, ..Amount::new(start, end, value) },
        (Some(value), None) => only('.', value),
        (None, value) => only(',', value?),
    })
}

/// Brazil's `R$` has a decimal comma, and pesos, which share the dollar's sign, are written `$15.000`.
fn currency_uses_point(start: Cursor<'_>, end: Cursor<'_>) -> bool {
    let Some(sign) = start.joined_back() else { return false };
    let country = sign.joined_back().filter(|word| word.meaning().is_some());
    let is_dollar =
        country.is_none_or(|country| country.word(&["us", "hk", "nt", "nz", "au", "a", "s"]).is_some());
    let may_be_pesos =
        start.next().char() == Some('.') && end.back().is_some_and(|last| last.text() == "000");
    sign.mark(POINT_SIGNS).is_some() || (sign.char() == Some('$') && is_dollar && !may_be_pesos)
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
            && scale::exponent(end).is_none())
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
pub fn value(start: Cursor<'_>, end: Cursor<'_>, point: Option<usize>) -> Digits {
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
