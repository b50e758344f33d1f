//! A date follows from a stated date: by a period, by a word such as `tomorrow`, or as a day of a stated month.

use super::bearing::Bearing;
use super::quoted::Quotation;
use crate::input::Input;
use crate::trace::kind::Trace;
use crate::vocabulary::days::{DAY_WORDS, DayWord};
use crate::vocabulary::units::{self, DAY, Dimension, MONTH};
use llm_core::__private::{Date, Quantity, WordKind, month_named};

/// How many of the input's dates, on each side of a value, it is tried against.
const MAX_BASES: usize = 64;
/// As in `5 tháng 3 năm 2027`.
const MAX_MONTH_WORDS: usize = 5;
/// `next Friday` is no more days away than this.
const MAX_WEEKDAY_DAYS: i32 = 14;

/// No model knows the year of `next Friday` unless it is told.
pub fn could_follow(own: Date, input: &Input) -> bool {
    const MAX_YEARS_AWAY: u16 = 100;
    let year = own.year.unwrap_or_default();
    let mut near = input
        .haystack
        .years()
        .range(year.saturating_sub(MAX_YEARS_AWAY)..=year.saturating_add(MAX_YEARS_AWAY));
    near.next().is_some()
        || input.text().contains(&year.to_string())
        || (!is_usual(own) && !input.dates().is_empty())
}

/// A server's grammar bends `03/14/2025` into the year 314.
fn is_usual(date: Date) -> bool {
    date.year.is_some_and(|year| (1900..2100).contains(&year))
}

pub fn bearing(own: Date, quotation: &Quotation<'_>) -> Bearing {
    let follows = follows(own, quotation);
    // The model has pointed at one date, and at nothing but its label, and miscopied it.
    if let ([only], false) = (&quotation.dates()[..], follows)
        && let Some(mention) = quotation.mentions().find(|mention| mention.quantity == Quantity::Date(*only))
        && let (Some(text), Some(own_text)) = (only.iso(), own.iso())
    {
        let before = &quotation.input.text()[quotation.place.start..mention.span.start];
        let after = &quotation.input.text()[mention.span.end..quotation.place.end];
        let is_alone = (before.trim().is_empty() || before.trim_end().ends_with([':', '：']))
            && !after.contains(char::is_alphabetic);
        let is_swapped = (own.year, own.month, own.day) == (only.year, only.day, only.month);
        let is_bent = is_usual(*only) && !is_usual(own);
        if is_alone && (is_swapped || is_bent || strsim::osa_distance(&text, &own_text) == 1) {
            return Bearing::Corrects(text, Trace::Converted(mention.span.clone()));
        }
    }
    quotation.verdict(follows)
}

pub fn follows(own: Date, quotation: &Quotation<'_>) -> bool {
    let stated = quotation.dates();
    let years = quotation.input.haystack.years();
    let year = own.year.unwrap_or_default();
    // `5 January` in a letter of December is in the next year.
    let is_year_known = years.range(year.saturating_sub(1)..=year.saturating_add(1)).next().is_some();
    let in_own_year = |date: &Date| Date { year: date.year.or(own.year.filter(|_| is_year_known)), ..*date };
    let mut bases = Vec::from_iter(stated.iter().map(in_own_year));
    if bases.contains(&own) {
        return true;
    }
    if stated.is_empty() {
        let all = quotation.input.dates();
        bases.extend(all.range(..own).rev().take(MAX_BASES).chain(all.range(own..).take(MAX_BASES)));
    }
    let moves = moves(quotation);
    (stated.is_empty() && is_spelled_out(own, quotation))
        || bases.iter().any(|base| moves.iter().any(|one| one.leads(*base, own) == Some(true)))
}

/// Whether the words have its year, and all that they say of its month and day fits.
fn is_spelled_out(own: Date, quotation: &Quotation<'_>) -> bool {
    let (words, within) = quotation.words();
    let named = Vec::from_iter(within.clone().filter_map(|at| month_named(words.text(at))));
    let has_year = own.year.is_some_and(|year| quotation.has_number(year));
    let has_month = named.contains(&own.month) || has_month_in_digits(own, quotation.text());
    let is_first_or_last = own.day == 1 || is_last_of_month(own);
    // A month in a language that code does not know stands between its day and its year.
    let position = |number: u16| within.clone().find(|at| words.text(*at).parse() == Ok(number));
    let has_unknown_month =
        position(own.day.into()).zip(own.year.and_then(position)).is_some_and(|(day, year)| {
            day.abs_diff(year) <= MAX_MONTH_WORDS
                && (day.min(year)..day.max(year)).any(|at| words.all[at].kind == WordKind::Letters)
        });
    let is_year_alone = quotation.amounts().len() == 1 && matches!((own.month, own.day), (1, 1) | (12, 31));
    (has_month && is_first_or_last && (has_year || named.is_empty()))
        || (has_year && named.is_empty() && (has_unknown_month || is_year_alone))
}

/// `2017.03`, `3/2017` and `2017年3月`.
fn has_month_in_digits(own: Date, text: &str) -> bool {
    let groups = text.split(|char: char| !char.is_ascii_digit()).filter(|group| !group.is_empty());
    let numbers = Vec::from_iter(groups.map(|group| group.parse::<u16>().ok()));
    let month = Some(own.month.into());
    numbers.windows(2).any(|pair| pair == [own.year, month] || pair == [month, own.year])
}

fn is_last_of_month(date: Date) -> bool {
    Date::new(date.year.map(u32::from), date.month.into(), u32::from(date.day) + 1).is_none()
}

/// A way from one day to another.
enum Move {
    Days(i32),
    WorkingDays(i32),
    Months(i32),
    Word(DayWord),
}

fn moves(quotation: &Quotation<'_>) -> Vec<Move> {
    let (words, within) = quotation.words();
    let day_words = Vec::from_iter(DAY_WORDS.find(words, within.clone()).into_iter().map(|(word, _)| word));
    let has = |wanted: DayWord| day_words.contains(&wanted);
    let direction = if has(DayWord::Earlier) { -1.0 } else { 1.0 };
    let mut periods = Vec::new();
    for amount in quotation.amounts() {
        let size = match amount.unit {
            Some(unit) => (unit.dimension == Dimension::Time).then_some(unit.size),
            None => (has(DayWord::Net) || has(DayWord::WorkingDays)).then_some(DAY),
        };
        periods.extend(amount.values().filter_map(|count| Some((count, size?))));
    }
    // `next week`, `in a month`
    if periods.is_empty()
        && day_words.iter().all(|word| *word == DayWord::Earlier)
        && quotation.dates().is_empty()
    {
        let units = units::among(words, within).into_iter().filter(|unit| unit.dimension == Dimension::Time);
        periods.extend(units.map(|unit| (1.0, unit.size)));
    }
    let period = |(count, size): (f64, f64)| match (direction * count * size / DAY).round() as i32 {
        _ if size >= MONTH => Move::Months((direction * count * size / MONTH).round() as i32),
        days if has(DayWord::WorkingDays) => Move::WorkingDays(days),
        days => Move::Days(days),
    };
    periods.into_iter().map(period).chain(day_words.iter().copied().map(Move::Word)).collect()
}

impl Move {
    fn leads(&self, from: Date, to: Date) -> Option<bool> {
        let days = to.day_number()? - from.day_number()?;
        let months = |to: Date| {
            Some(
                (i32::from(to.year?) - i32::from(from.year?)) * 12 + i32::from(to.month)
                    - i32::from(from.month),
            )
        };
        Some(match *self {
            Self::Days(count) => count != 0 && days == count,
            Self::WorkingDays(count) => {
                let weekday = from.weekday()? as i32;
                let is_working = |day: &i32| !matches!((weekday + day) % 7, 0 | 6);
                (1..=366).contains(&days)
                    && is_working(&days)
                    && (1..=days).filter(is_working).count() as i32 == count
            }
            Self::Months(count) => {
                let is_same_day = to.day == from.day || (to.day < from.day && is_last_of_month(to));
                // A year from 1 March may also end on the last of February.
                let ends_before = match from.day {
                    1 => is_last_of_month(to) && months(to)? + 1 == count,
                    day => to.day + 1 == day && months(to)? == count,
                };
                count != 0 && ((is_same_day && months(to)? == count) || ends_before)
            }
            Self::Word(DayWord::Offset(offset)) => days == offset,
            Self::Word(DayWord::Weekday(weekday)) => {
                to.weekday()? == weekday && days.abs() <= MAX_WEEKDAY_DAYS
            }
            Self::Word(DayWord::EndOfMonth) => is_last_of_month(to) && (0..=1).contains(&months(to)?),
            Self::Word(DayWord::Earlier | DayWord::Net | DayWord::WorkingDays) => false,
        })
    }
}
