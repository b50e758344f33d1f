//! Numbers in English words.

use super::digits::{Digits, MILLIONTHS as ONE};
use super::token::Cursor;
use super::vocabulary::Meaning::{Cardinal, Dozen, Ordinal, Scale};

/// The start, the end and the value of the number. It starts earlier in `a million` and `2 dozen`.
pub fn read(start: Cursor<'_>) -> Option<(Cursor<'_>, Cursor<'_>, Digits)> {
    if start.joined_back().is_some_and(Cursor::is_figures) {
        return None;
    }
    let (value, end) = number(start).filter(|(_, end)| !end.joined().is_some_and(Cursor::is_figures))?;
    let multiplier = start.back().and_then(|before| match start.meaning()? {
        Scale(_) | Dozen if before.word(&["a"]).is_some() => Some((before, 1)),
        Dozen if !before.is_linked_back(".,/") && !start.starts_line() => {
            Some((before, before.figures(1, 3)?.0))
        }
        _ => None,
    });
    let (first, times) = multiplier.unwrap_or((start, 1));
    Some((first, end, Digits::from_millionths(value * u128::from(times))))
}

/// A number below a hundred, and whether it is an ordinal.
pub fn small(start: Cursor<'_>) -> Option<(u32, Cursor<'_>, bool)> {
    let unit = start.next().joined().and_then(|dash| dash.mark("-")).unwrap_or(start.next());
    let is_wrapped = unit.gap().is_some_and(|gap| gap.len() > 2 && gap.matches('\n').count() > 1);
    Some(match (start.meaning()?, unit.meaning().filter(|_| !is_wrapped)) {
        (Cardinal(tens @ 20..), Some(Cardinal(ones @ 1..=9))) => ((tens + ones).into(), unit.next(), false),
        (Cardinal(tens @ 20..), Some(Ordinal(ones @ 1..=9))) => ((tens + ones).into(), unit.next(), true),
        (Cardinal(value), _) => (value.into(), start.next(), false),
        (Ordinal(value), _) => (value.into(), start.next(), true),
        _ => return None,
    })
}

/// A sum of parts with falling scales: `two million`, `three hundred thousand`, `and five`.
fn number(start: Cursor<'_>) -> Option<(u128, Cursor<'_>)> {
    let mut total = 0;
    let mut end = start;
    let mut ceiling = u8::MAX;
    loop {
        let from = if end.at == start.at { start } else { end.skip_word(&["and"]) };
        let Some((value, after, is_ordinal)) = part(from, end.at == start.at) else { break };
        match after.meaning().filter(|_| !is_ordinal) {
            Some(Scale(power)) if power < ceiling => {
                total += value * 10u128.pow(power.into());
                end = after.next();
                ceiling = power;
            }
            // The next number of `one thousand and two thousand`.
            Some(Scale(_)) => break,
            Some(Dozen) if total == 0 => return Some((value * 12, after.next())),
            _ => return Some((total + value, after)),
        }
    }
    (end.at > start.at).then_some((total, end))
}

/// What a scale can multiply, and whether it is an ordinal.
fn part(start: Cursor<'_>, is_first: bool) -> Option<(u128, Cursor<'_>, bool)> {
    if let Some(after) = start.word(&["half"]).filter(|_| is_first) {
        let scale = after.skip_word(&["a"]);
        let is_scaled = matches!(scale.meaning(), Some(Scale(_) | Dozen));
        return after.word(&["past"]).is_none().then_some((
            ONE / 2,
            if is_scaled { scale } else { after },
            false,
        ));
    }
    let bare_scale =
        || (is_first && matches!(start.meaning(), Some(Scale(_) | Dozen))).then_some((1, start, false));
    let (mut whole, mut end, mut is_ordinal) = small(start).or_else(bare_scale)?;
    if !is_ordinal && end.skip_mark("-").meaning() == Some(Scale(2)) {
        whole *= 100;
        end = end.skip_mark("-").next();
        let rest = small(end.skip_word(&["and"])).filter(|(_, after, _)| after.meaning() != Some(Scale(2)));
        if let Some((rest, after, ordinal)) = rest {
            whole += rest;
            end = after;
            is_ordinal = ordinal;
        }
    }
    let mut value = u128::from(whole) * ONE;
    if let Some(after) = end.word(&["and"]).and_then(|place| place.word(&["a"])?.word(&["half"])) {
        return Some((value + ONE / 2, after, false));
    }
    if let Some(mut place) = end.word(&["point"]) {
        let mut worth = ONE / 10;
        while let (Some(Cardinal(digit @ 0..=9)), 1..) = (place.meaning(), worth) {
            value += u128::from(digit) * worth;
            worth /= 10;
            place = place.next();
            end = place;
        }
    }
    Some((value, end, is_ordinal))
}
