//! Chinese puts the rest of a number after its unit: `三块五`, `叁佰元伍角`, `一个半`.

use super::amount::Amount;
use crate::notation::digits::MILLIONTHS;
use crate::notation::token::Cursor;
use crate::notation::{Digits, chinese};

const TENTH: u128 = MILLIONTHS / 10;
const HUNDREDTH: u128 = MILLIONTHS / 100;

/// The amount with what follows its unit, and whether the words can mean nothing else.
pub fn read<'t>(amount: &Amount<'t>) -> Option<(Amount<'t>, bool)> {
    let unit = amount.end;
    let with = |value: u128, end| Amount::new(amount.start, end, Digits::from_millionths(value));
    unit.char().filter(|unit| !unit.is_ascii())?;
    if unit.mark("角毛").is_some() {
        // `五毛` is also five of that coin.
        let (cents, end) = jiao_and_fen(amount.start).filter(|_| unit.at == amount.start.at + 1)?;
        return (ends_price(end) || end.mark("整正").is_some()).then(|| (with(cents, end), false));
    }
    let rest = unit.mark("元圆圓块塊个個年天周岁歲斤米里吨倍碗杯瓶度")?.joined()?;
    let whole = amount.value.millionths().filter(|whole| whole.is_multiple_of(MILLIONTHS))?;
    if let Some(end) = chinese::half(rest) {
        return Some((with(whole.checked_add(MILLIONTHS / 2)?, end), true));
    }
    unit.mark("元圆圓块塊")?;
    let spelled_out = jiao_and_fen(rest.skip_mark("零")).or_else(|| fen(rest.mark("零")?));
    let (cents, end, is_certain) = match spelled_out {
        Some((cents, end)) => (cents, end, true),
        None => bare_tenths(unit, rest)?,
    };
    Some((with(whole.checked_add(cents)?, end), is_certain))
}

/// `伍角`, `伍角贰分` or `五毛二`
fn jiao_and_fen(start: Cursor<'_>) -> Option<(u128, Cursor<'_>)> {
    let (tenths, after) = digit(start)?;
    let after = after.mark("角毛").filter(|after| after.mark("形巾").is_none())?;
    let (hundredths, end) = after.joined().and_then(fen).unwrap_or((0, after));
    Some((tenths * TENTH + hundredths, end))
}

fn fen(start: Cursor<'_>) -> Option<(u128, Cursor<'_>)> {
    let (hundredths, after) = digit(start)?;
    let with_unit = after.mark("分").filter(|end| end.mark("钟鐘").is_none());
    Some((hundredths * HUNDREDTH, with_unit.or(ends_price(after).then_some(after))?))
}

/// The `五` of `三块五`. Before another word it may count that instead: `十块三个`, `五块一斤`.
fn bare_tenths<'t>(unit: Cursor<'t>, start: Cursor<'t>) -> Option<(u128, Cursor<'t>, bool)> {
    let (tenths, end) = digit(start)?;
    let is_certain = ends_price(end);
    let is_possible =
        unit.mark("块塊").is_some() && tenths > 1 && start.mark("两兩").is_none() && end.char().is_some();
    (is_certain || is_possible).then_some((tenths * TENTH, end, is_certain))
}

/// One digit that starts no longer number.
fn digit(start: Cursor<'_>) -> Option<(u128, Cursor<'_>)> {
    let digit = chinese::numeral(start).or_else(|| start.figures(1, 1).map(|(digit, _)| digit))?;
    let end = start.next();
    (chinese::power(end).is_none() && end.linked(".,:/-").is_none()).then_some((digit.into(), end))
}

fn ends_price(place: Cursor<'_>) -> bool {
    let is_word = place.meaning().is_some() || place.char().is_some_and(char::is_alphabetic);
    !is_word || place.joined().is_none() || place.mark("钱錢的了吧啊呢一每").is_some()
}
