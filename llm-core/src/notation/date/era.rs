//! Years that count from the start of a Japanese era, or of the Republic of China.

use super::written::Year;
use crate::notation::token::Cursor;

/// The year before the first of the Republic of China.
const REPUBLIC: u32 = 1911;

/// The year before the first of the era that is named at `start`, and the place after the name.
pub fn read(start: Cursor<'_>) -> Option<(u32, Cursor<'_>)> {
    let Some(first) = start.char() else { return initial(start) };
    let (name, base) = match first {
        '令' => ("令和", 2018),
        '平' => ("平成", 1988),
        '昭' => ("昭和", 1925),
        '大' => ("大正", 1911),
        '明' => ("明治", 1867),
        '民' => return Some((REPUBLIC, start.next().mark("國国")?)),
        '中' => return Some((REPUBLIC, start.next().mark("華华")?.mark("民")?.mark("國国")?)),
        _ => return None,
    };
    Some((base, start.phrase(name)?))
}

/// Japanese forms give an era by its initial: `H28.4.18`.
fn initial(start: Cursor<'_>) -> Option<(u32, Cursor<'_>)> {
    let base = match start.text() {
        "R" => 2018,
        "H" => 1988,
        "S" => 1925,
        _ => return None,
    };
    Some((base, start.next().joined()?))
}

/// A year of three digits is of the Republic of China, even if the text does not say so.
pub fn unnamed(count: u32) -> Option<Year> {
    (100..150).contains(&count).then_some(Year::OfEra { base: REPUBLIC, count })
}
