//! Numbers in Chinese numerals, alone or mixed with digits.

use super::digits::{Digits, MILLIONTHS as ONE};
use super::token::Cursor;

/// No real number has more characters.
const MAX_LENGTH: usize = 40;

pub fn numeral(place: Cursor<'_>) -> Option<u32> {
    Some(match place.char()? {
        '零' | '〇' | '○' => 0,
        '一' | '壹' => 1,
        '二' | '两' | '兩' | '贰' | '貳' | '俩' => 2,
        '三' | '叁' | '參' | '仨' => 3,
        '四' | '肆' => 4,
        '五' | '伍' => 5,
        '六' | '陆' | '陸' => 6,
        '七' | '柒' => 7,
        '八' | '捌' => 8,
        '九' | '玖' => 9,
        _ => return None,
    })
}

fn unit(place: Cursor<'_>) -> Option<u128> {
    // Kilograms, kilometres, kilowatts, kilocalories and percentages.
    let starts_word = |rest| place.next().mark(rest).is_some();
    Some(match place.char()? {
        '十' | '拾' => 10,
        '百' | '佰' if place.next().phrase("分之").is_none() => 100,
        '千' | '仟' if !starts_word("克米瓦卡") => 1_000,
        '万' | '萬' => 10_000,
        '亿' | '億' => 100_000_000,
        _ => return None,
    })
}

/// The power of ten of a unit such as `万`.
pub fn power(place: Cursor<'_>) -> Option<i32> {
    unit(place).map(|unit| unit.ilog10() as i32)
}

/// The place after `半`, unless it starts a word such as `半径`.
pub fn half(place: Cursor<'_>) -> Option<Cursor<'_>> {
    place.mark("半").filter(|after| after.mark("导導径徑岛島夜决決自成").is_none())
}

pub fn read(start: Cursor<'_>) -> Option<(Digits, Cursor<'_>)> {
    if let Some(end) = half(start.skip_mark("一")) {
        // Not in `下半年` or `三点半`.
        let is_in_word = start.back().is_some_and(|before| before.mark("上下前后後点點时時").is_some());
        return (!is_in_word).then(|| (Digits::from_millionths(ONE / 2), end));
    }
    if start.phrase("零下").is_some() {
        return None;
    }
    let (mut value, mut end) = whole(start)?;
    if let Some(first) = end.mark("点點") {
        let mut place = first;
        let mut worth = ONE / 10;
        let mut fraction = 0;
        while let (Some(digit), 1..) = (numeral(place), worth) {
            fraction += u128::from(digit) * worth;
            worth /= 10;
            place = place.next();
        }
        // `三点五十` and `三点一刻` are times.
        if place.at > first.at && place.mark("十刻").is_none() {
            (value, end) = sum(Some(value + fraction), place)?;
        }
    }
    // `三四个` is three or four, and `二〇二七` is one number.
    if end.at == start.at + 1 && numeral(end).is_some() {
        let (spelled, after) = spelled(start)?;
        if after.at > start.at + 2 && unit(after).is_none() {
            value = u128::from(spelled) * ONE;
            end = after;
        }
    }
    Some((Digits::from_millionths(value), end))
}

/// Digit by digit, as years are written.
pub fn spelled(start: Cursor<'_>) -> Option<(u64, Cursor<'_>)> {
    let mut value = 0;
    let mut end = start;
    while let Some(digit) = numeral(end).filter(|_| end.at < start.at + 18) {
        value = value * 10 + u64::from(digit);
        end = end.next();
    }
    (end.at > start.at).then_some((value, end))
}

/// A part of a date or a time, in digits or numerals.
pub fn small(start: Cursor<'_>) -> Option<(u32, Cursor<'_>)> {
    start.figures(1, 2).or_else(|| {
        let (value, end) =
            whole(start.mark("零〇").filter(|next| numeral(*next).is_some()).unwrap_or(start))?;
        Some((u32::try_from(value / ONE).ok()?, end))
    })
}

/// `1.2万` or `3万5千`, given the digits that it starts with and the place after them.
pub fn with_units<'t>(lead: &Digits, after: Cursor<'t>) -> Option<(Digits, Cursor<'t>)> {
    unit(skip_more(after)).filter(|_| !after.starts_line())?;
    sum(Some(lead.millionths()?), after).map(|(value, end)| (Digits::from_millionths(value), end))
}

/// `20多万` is "more than 200,000", with the "more" inside the number.
fn skip_more(place: Cursor<'_>) -> Cursor<'_> {
    place.mark("多余餘").filter(|next| unit(*next) >= Some(10_000)).unwrap_or(place)
}

/// In millionths.
fn whole(start: Cursor<'_>) -> Option<(u128, Cursor<'_>)> {
    match numeral(start) {
        Some(digit) => sum(Some(u128::from(digit) * ONE), start.next()),
        None => start.mark("十拾").and_then(|_| sum(Some(ONE), start)),
    }
}

/// Reads on from a first digit, which `pending` holds until a unit multiplies it.
fn sum(mut pending: Option<u128>, start: Cursor<'_>) -> Option<(u128, Cursor<'_>)> {
    // `large` is what 万 and 亿 have multiplied, and `section` what came since.
    let mut large = 0u128;
    let mut section = 0u128;
    let mut last_unit = u128::MAX;
    // What a last digit counts: a thousand in `两万五`, and one in `两万零五`.
    let mut worth = 1;
    let mut place = start;
    let mut end = start;
    let mut before_pending = start;
    while place.at < start.at + MAX_LENGTH && (place.at == start.at || place.joined().is_some()) {
        place = skip_more(place);
        if let Some(unit) = unit(place) {
            if unit >= 10_000 {
                let lower = large % (unit * ONE);
                let count = (lower + section).checked_add(pending.take().unwrap_or(0))?;
                let count = if count == 0 && unit > last_unit { std::mem::take(&mut large) } else { count };
                if count == 0 {
                    break;
                }
                large = count.checked_mul(unit)?.checked_add(large.saturating_sub(lower))?;
                section = 0;
            } else if unit >= last_unit {
                // The next number of `三十四十` starts with its digit.
                return Some((
                    large.checked_add(section)?,
                    if pending.is_some() { before_pending } else { end },
                ));
            } else {
                section = pending.take().unwrap_or(ONE).checked_mul(unit)?.checked_add(section)?;
            }
            last_unit = unit;
            worth = unit / 10;
        } else if pending.is_some() {
            break;
        } else if numeral(place) == Some(0) {
            worth = 1;
            place = place.next();
            continue;
        } else if let Some(digits) = numeral(place).or(place.figures(1, 4).map(|(digits, _)| digits)) {
            pending = Some(u128::from(digits) * ONE);
            before_pending = end;
            worth = if place.width() > 1 { 1 } else { worth };
        } else {
            break;
        }
        place = place.next();
        end = place;
    }
    Some((pending.unwrap_or(0).checked_mul(worth)?.checked_add(large)?.checked_add(section)?, end))
}
