//! The ways to say that a number is negative.

use super::amount::Amount;
use crate::notation::token::Cursor;
use crate::notation::vocabulary::Meaning;
use crate::notation::{Digits, Mention, currency, is_currency_code};

/// Adds the readings of an amount, with its scale and the sign that the text around it gives.
pub fn add_readings(amount: Amount<'_>, found: &mut Vec<Mention>) {
    let end = amount.after_scale();
    let with_currency = currency::before(amount.start).unwrap_or(amount.start);
    let minus = minus(amount.start, end).or_else(|| minus(with_currency, end));
    let below_zero = below_zero(end);
    let open = bracket(with_currency, amount.end).or_else(|| bracket(with_currency, end));
    // Accountants write a negative amount as `(45.00)`, `45.00-` or `△45`, but those have other uses too.
    let has_triangle = with_currency.back().is_some_and(|before| before.mark("△▲").is_some());
    let may_be_negative =
        open.is_some() || has_trailing_minus(end) || has_triangle || ends_cold_range(amount.start);
    let is_negative = minus.is_some() || below_zero.is_some();
    let is_either = minus.map_or(may_be_negative && !is_negative, follows_plus);

    // A span never holds half of a pair of brackets.
    let scale_is_outside = amount.end.char() == Some(')') && end.at > amount.end.at;
    let start = minus.or(open.filter(|_| scale_is_outside)).unwrap_or(amount.start);
    let mut add = |value: Digits, end: Cursor<'_>| {
        let span = start.span_to(below_zero.unwrap_or(end));
        if is_either && !value.is_zero() {
            found.push(Mention::number(span.clone(), value.clone()));
            found.push(Mention::number(span, value.negated()));
        } else {
            found.push(Mention::number(span, if is_negative { value.negated() } else { value }));
        }
    };
    for value in [Some(amount.value), amount.with_comma].into_iter().flatten() {
        let Some(scale) = amount.scale else {
            add(value, amount.end);
            continue;
        };
        if scale.is_optional {
            add(value.clone(), amount.end);
        }
        add(value.times_ten_to(scale.power), scale.end);
    }
}

/// The place after `degrees below zero`, if that follows the number that ends at `end`.
pub fn below_zero(end: Cursor<'_>) -> Option<Cursor<'_>> {
    let place = end.skip_mark("°º℃℉");
    place.meaning()?;
    let place =
        place.skip_word(&["degrees", "degree", "grad"]).skip_word(&["c", "f", "celsius", "fahrenheit"]);
    place.word(&["below", "unter"])?.word(&["zero", "null"])
}

/// The opening bracket, if `start..end` stands alone in a pair, or with only its currency or `%`.
fn bracket<'t>(start: Cursor<'t>, end: Cursor<'t>) -> Option<Cursor<'t>> {
    let open = start.back().filter(|open| open.char() == Some('('))?;
    let end = end.skip_mark(".");
    // A whole percentage in brackets is a rate: `VAT (20%)`.
    let percent = end.mark("%").filter(|_| start.next().linked(".,").is_some());
    currency::after(end).or(percent).unwrap_or(end).mark(")").and(Some(open))
}

/// `45.00-`, `45,00 €-` or `45,00-€`
fn has_trailing_minus(end: Cursor<'_>) -> bool {
    let dash = end.next().mark("-").and_then(|_| currency::after(end)).unwrap_or(end);
    let Some(after) = dash.joined().and_then(|dash| dash.mark("-")) else { return false };
    after.joined().is_none() || after.mark(",;|)\"").is_some() || currency::after(after).is_some()
}

/// The `10` of `零下5到10度`, which may be ten below zero too.
fn ends_cold_range(start: Cursor<'_>) -> bool {
    /// `零下`, and a number of up to three tokens.
    const REACH: usize = 5;
    let link = start.back().filter(|link| link.mark("到至~").is_some());
    let backwards = std::iter::successors(link.and_then(Cursor::back), |place| place.back());
    backwards.take(REACH).any(|place| place.phrase("零下").is_some())
}

/// `+/-5` and `plus or minus 5`
fn follows_plus(sign: Cursor<'_>) -> bool {
    let Some(before) = sign.back() else { return false };
    let is_plus = |place: Cursor<'_>| place.mark("+正").or(place.word(&["plus"])).is_some();
    is_plus(before)
        || (before.mark("/").or(before.word(&["or"])).is_some() && before.back().is_some_and(is_plus))
}

/// The minus sign or word before the number `start..end`.
fn minus<'t>(start: Cursor<'t>, end: Cursor<'t>) -> Option<Cursor<'t>> {
    let sign = start.back()?;
    if sign.char() == Some('下') {
        return sign.back().filter(|zero| zero.char() == Some('零'));
    }
    // A true minus sign is never a bullet, so a space may follow it.
    let is_spaced_sign = sign.text() == "−" && start.joined().is_none() && !start.starts_line();
    if is_spaced_sign || sign.word(&["minus", "negative"]).or(sign.mark("负負")).is_some() {
        // Not in `ten minus three` or `胜3负2`.
        let is_number = |before: Cursor<'_>| {
            before.is_figures() || matches!(before.meaning(), Some(Meaning::Cardinal(_)))
        };
        return Some(sign).filter(|sign| sign.starts_line() || !sign.back().is_some_and(is_number));
    }
    start.joined().and(sign.mark("-"))?;
    let joins = sign.joined_back().is_some_and(|before| is_joined_by_dash(before, start, end));
    (!joins).then_some(sign)
}

/// Whether the dash between the token `before` and the number `start..end` makes a name or a range.
fn is_joined_by_dash(before: Cursor<'_>, start: Cursor<'_>, end: Cursor<'_>) -> bool {
    /// A longer unit is not looked for.
    const MAX_UNIT: usize = 3;
    // `100美元-150美元` and `5 EUR-9 EUR`
    let repeats_unit = || {
        let mut backwards = std::iter::successors(before.back(), |place| place.back()).take(MAX_UNIT);
        let mut forwards = std::iter::successors(Some(end), |place| Some(place.next())).take(MAX_UNIT);
        backwards.any(Cursor::is_figures) && forwards.any(|place| place.text() == before.text())
    };
    let follows_figures = before.joined_back().is_some_and(Cursor::is_figures);
    match before.char() {
        None => !is_currency_code(before.text()) || repeats_unit(),
        Some('-' | ')' | '%') => true,
        Some('$') => follows_figures,
        Some('。' | '、') => false,
        Some(mark) if mark.is_ascii() => false,
        // Chinese numerals say `负`, so the dash of `两万-三万` is no sign.
        Some(_) => follows_figures || start.char().is_some_and(char::is_alphabetic) || repeats_unit(),
    }
}
