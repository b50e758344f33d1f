//! Fractions: `1/2`, `1 1/2`, `1½`, `three quarters` and `四分之三`.

use crate::notation::digits::MILLIONTHS;
use crate::notation::token::Cursor;
use crate::notation::vocabulary::Meaning;
use crate::notation::{Digits, chinese, english};

pub struct Fraction<'t> {
    pub start: Cursor<'t>,
    pub end: Cursor<'t>,
    /// A third has none, since no decimal is equal to it.
    pub value: Option<Digits>,
    /// Whether the words can be nothing else, such as a date, a score or a count.
    pub is_certain: bool,
}

/// A fraction with no whole number before it.
struct Ratio<'t> {
    numerator: u32,
    denominator: u32,
    end: Cursor<'t>,
    is_certain: bool,
}

pub fn read(start: Cursor<'_>) -> Option<Fraction<'_>> {
    let mut first = start;
    let (whole, ratio) = match start.meaning() {
        // `a` is too common to be tried, so `a quarter` is found from its second word.
        Some(Meaning::Opener) => {
            first = start.back()?;
            (0, in_english(first).filter(|ratio| ratio.denominator == 4)?)
        }
        _ => mixed(start).or_else(|| Some((0, alone(start)?)))?,
    };
    let is_attached = start.is_linked_back(".:/") || start.joined_back().is_some_and(Cursor::is_alphanumeric);
    if start.is_figures() && is_attached {
        return None;
    }
    let denominator = u128::from(ratio.denominator);
    let total = (u128::from(whole) * denominator + u128::from(ratio.numerator)) * MILLIONTHS;
    let is_finite = total.checked_rem(denominator)? == 0;
    let value = is_finite.then(|| Digits::from_millionths(total / denominator));
    // `a quarter of a million`
    let scale = ratio.end.word(&["of"]).and_then(|article| article.word(&["a"]));
    let end = scale.filter(|scale| matches!(scale.meaning(), Some(Meaning::Scale(_)))).unwrap_or(ratio.end);
    Some(Fraction { start: first, end, value, is_certain: ratio.is_certain })
}

fn alone(start: Cursor<'_>) -> Option<Ratio<'_>> {
    match start.meaning() {
        Some(_) => in_english(start),
        None => with_slash(start).or_else(|| in_one_character(start)).or_else(|| in_chinese(start)),
    }
}

/// A whole number and the fraction that is added to it.
fn mixed(start: Cursor<'_>) -> Option<(u32, Ratio<'_>)> {
    let in_words =
        || english::small(start).filter(|(.., is_ordinal)| !is_ordinal).map(|(whole, end, _)| (whole, end));
    let (whole, after) = start.figures(1, 4).or_else(in_words).or_else(|| chinese::small(start))?;
    let certain = |ratio| Some((whole, Ratio { is_certain: true, ..ratio }));
    if let Some(rest) = after.word(&["and"]) {
        // The reader of English knows `two and a half`, with any scale after it.
        let is_half = rest.word(&["a"]).and_then(|half| half.word(&["half"])).is_some();
        return certain(in_english(rest).filter(|_| start.is_figures() || !is_half)?);
    }
    if let Some(rest) = after.mark("又") {
        return certain(in_chinese(rest)?);
    }
    let rest = after.linked("-").unwrap_or(after);
    if !start.is_figures() || !matches!(rest.gap()?, "" | " " | "\u{a0}" | "\u{202f}" | "\u{2009}") {
        return None;
    }
    if let Some(ratio) = in_one_character(rest) {
        return certain(ratio);
    }
    let is_usual = |ratio: &Ratio<'_>| {
        ratio.denominator == 3 || (ratio.denominator.is_power_of_two() && ratio.numerator % 2 == 1)
    };
    let ratio = with_slash(rest).filter(is_usual)?;
    // On a receipt, `2 1/2 CHICKEN` may be two halves.
    let is_before_name = ratio.end.text().starts_with(char::is_uppercase) && !ratio.end.starts_line();
    let may_be_count = start.width() > 2 || is_before_name;
    Some((whole, Ratio { is_certain: ratio.is_certain || !may_be_count, ..ratio }))
}

fn with_slash(start: Cursor<'_>) -> Option<Ratio<'_>> {
    #[rustfmt::skip]
    const MEASURES: &[&str] = &[
        "cup", "cups", "tsp", "tbsp", "tl", "teaspoon", "teaspoons", "tablespoon", "tablespoons",
        "lb", "lbs", "pound", "pounds", "oz", "ounce", "kg", "liter", "litre",
        "inch", "inches", "mile", "miles", "hour", "hours",
    ];
    let below = start.next().linked("/⁄")?;
    let (numerator, _) = start.figures(1, 2)?;
    let (denominator, end) = below.figures(1, 2).filter(|(_, end)| end.linked("/.:").is_none())?;
    // `2/20` is a date.
    let is_usual = denominator <= 10 || denominator.is_power_of_two();
    if numerator >= denominator || !is_usual || start.has_leading_zero() || below.has_leading_zero() {
        return None;
    }
    let has_measure = !end.starts_line() && end.word(MEASURES).or(end.mark("杯勺匙茶")).is_some();
    Some(Ratio { numerator, denominator, end, is_certain: has_measure || start.next().char() == Some('⁄') })
}

#[rustfmt::skip]
fn in_one_character(start: Cursor<'_>) -> Option<Ratio<'_>> {
    let (numerator, denominator) = match start.char()? {
        '½' => (1, 2),
        '⅓' => (1, 3), '⅔' => (2, 3),
        '¼' => (1, 4), '¾' => (3, 4),
        '⅕' => (1, 5), '⅖' => (2, 5), '⅗' => (3, 5), '⅘' => (4, 5),
        '⅙' => (1, 6), '⅚' => (5, 6),
        '⅛' => (1, 8), '⅜' => (3, 8), '⅝' => (5, 8), '⅞' => (7, 8),
        _ => return None,
    };
    Some(Ratio { numerator, denominator, end: start.next(), is_certain: true })
}

fn in_english(start: Cursor<'_>) -> Option<Ratio<'_>> {
    const PARTS: [(&str, &str, u32); 7] = [
        ("half", "halves", 2),
        ("third", "thirds", 3),
        ("quarter", "quarters", 4),
        ("fourth", "fourths", 4),
        ("fifth", "fifths", 5),
        ("eighth", "eighths", 8),
        ("tenth", "tenths", 10),
    ];
    let has_article = start.word(&["a"]).is_some();
    let numerator = match start.meaning()? {
        Meaning::Cardinal(count @ 1..=9) => u32::from(count),
        _ => has_article.then_some(1)?,
    };
    let part = start.next().skip_mark("-");
    let (denominator, end) = PARTS.into_iter().find_map(|(one, many, denominator)| {
        Some((denominator, part.word(&[if numerator == 1 { one } else { many }])?))
    })?;
    // `a third` is more often an ordinal, and `a quarter past` is a time.
    let is_ordinal = has_article && matches!(part.meaning(), Some(Meaning::Ordinal(_)));
    if numerator >= denominator || is_ordinal || end.word(&["past", "to"]).filter(|_| has_article).is_some() {
        return None;
    }
    // `the first three quarters of the year` and `one half pizza` are counts.
    let counts_periods =
        start.back().is_some_and(|before| before.word(&["first", "last", "past", "next"]).is_some());
    let is_hyphenated = part.at > start.at + 1;
    let is_certain = is_hyphenated || end.word(&["of"]).is_some() || (numerator > 1 && denominator != 4);
    (!counts_periods).then_some(Ratio { numerator, denominator, end, is_certain })
}

/// The denominator comes first. `百分之五` is a percentage, which is read as 5.
fn in_chinese(start: Cursor<'_>) -> Option<Ratio<'_>> {
    let (denominator, after) = chinese::small(start).filter(|(denominator, _)| *denominator < 100)?;
    let (numerator, end) = chinese::small(after.phrase("分之")?)?;
    Some(Ratio { numerator, denominator, end, is_certain: true })
}
