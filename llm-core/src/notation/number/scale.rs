//! The words and letters that multiply a number in digits: `million`, `Mio.`, `k`, `e3`.

use super::amount::Scale;
use crate::notation::token::Cursor;
use crate::notation::vocabulary::Meaning;
use crate::notation::{chinese, currency, plain};

/// The scale of the number at `start..end`.
pub fn read<'t>(start: Cursor<'t>, end: Cursor<'t>) -> Option<Scale<'t>> {
    if end.is_figures() || end.char().is_some_and(|mark| mark.is_ascii() && mark != ')' && mark != '-') {
        return None;
    }
    // `$(2.7) million` has its scale outside the brackets, and `a $5-million loan` after a hyphen.
    let open = end
        .mark(")")
        .and_then(|_| currency::before(start).unwrap_or(start).back())
        .filter(|open| open.char() == Some('('));
    let place = if open.is_some() { end.next() } else { end };
    let word =
        place.joined().and_then(|dash| dash.mark("-")?.joined()).filter(|word| word.meaning().is_some());
    let word = word.unwrap_or(place);
    let certain = |(power, end)| Scale { power, end, is_optional: false, is_shared: false };
    if let Some(power) = power_of(word) {
        // `3 hundred thousand`
        let larger = power_of(word.next()).filter(|larger| power == 2 && *larger > power);
        return Some(certain(
            larger.map_or((power, word.next()), |larger| (power + larger, word.next().next())),
        ));
    }
    place.meaning().filter(|_| !place.starts_line())?;
    let has_currency =
        || currency::belongs_to(start, place.next()) || open.and_then(currency::before).is_some();
    exponent(end).map(certain).or_else(|| abbreviation(end, place, has_currency))
}

/// The power of ten of a word that is always a scale.
pub fn power_of(word: Cursor<'_>) -> Option<i32> {
    let Some(meaning) = word.meaning() else { return chinese::power(word).filter(|_| !word.starts_line()) };
    if let Meaning::Scale(power) = meaning {
        return Some(power.into());
    }
    Some(match word.text() {
        "Tsd" | "Tausend" | "TEUR" | "TCHF" | "kEUR" | "KEUR" => 3,
        "mn" | "Mn" | "mln" | "Mio" | "mio" | "MEUR" | "Millionen" | "millions" | "millones" | "millón"
        | "milioni" | "milione" | "milhões" | "miljoen" => 6,
        "bn" | "Bn" | "bln" | "mld" | "Mrd" | "Milliarde" | "Milliarden" | "milliard" | "milliards"
        | "miliardi" | "miljard" => 9,
        _ => return None,
    })
}

/// A letter or two at `place`. Away from money, most are also units: `1.8m`, `2700K`, `60W`.
fn abbreviation<'t>(
    end: Cursor<'t>,
    place: Cursor<'t>,
    has_currency: impl Fn() -> bool,
) -> Option<Scale<'t>> {
    let letters: String =
        Some(place.text()).filter(|word| word.chars().nth(2).is_none())?.chars().map(plain).collect();
    let (power, needs_currency) = match letters.as_str() {
        "k" | "K" => (3, false),
        "w" | "W" => (4, false),
        "m" | "M" | "MM" => (6, false),
        "mm" | "MN" => (6, true),
        "B" => (9, false),
        "b" | "BN" => (9, true),
        // `5 T€` are thousands, and `$5T` trillions.
        "T" if place.next().joined().is_some_and(|sign| sign.char() == Some('€')) => (3, true),
        "T" | "tn" if place.joined().is_some() => (12, true),
        _ => return None,
    };
    let is_joined = place.joined().is_some();
    let is_optional = if !has_currency() {
        (is_joined && !needs_currency).then_some(letters != "k")?
    } else if is_joined || currency::after(place.next()).is_some() {
        false
    } else if letters == "w" {
        // `$5 w/ coupon`
        return None;
    } else {
        // After a price and a space, a letter may be a size or a tax code. No price has just one decimal.
        !end.back().is_some_and(|last| last.width() == 1 && last.is_linked_back(".,"))
    };
    Some(Scale { power, end: place.next(), is_optional, is_shared: false })
}

/// The `e-3` of `1.5e-3`.
pub fn exponent(end: Cursor<'_>) -> Option<(i32, Cursor<'_>)> {
    let sign = end.joined()?.word(&["e"])?.joined()?;
    let (power, after) = sign.skip_mark("+-").joined()?.figures(1, 3)?;
    let power = if sign.char() == Some('-') { -(power as i32) } else { power as i32 };
    (!after.joined().is_some_and(Cursor::is_alphanumeric)).then_some((power, after))
}
