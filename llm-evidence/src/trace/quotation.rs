//! What a quotation from the input shows of the value that it is given for.

use super::Trace;
use llm_core::__private::{
    Date, Digits, Haystack, Mention, Nature, Part, Quantity, Stated, Temporal, WordKind, Words, has_currency,
    on_one_line,
};
use std::ops::Range;

/// A date is worked out from one that is no more years away than this.
const MAX_YEARS_AWAY: u16 = 100;

/// How a quotation bears on the value that it is given for.
pub enum Bearing {
    Traces(Trace),
    /// The value is a slip, and this is what the words say.
    Corrects(String, Trace),
}

pub fn bearing<Note>(leaf: &Part<Note>, is_bent: bool, input: &Haystack, place: Range<usize>) -> Bearing {
    match (leaf.role.nature, Stated::of(leaf)) {
        (Nature::Number { .. }, Some(Stated::Number(own))) => number(leaf, &own, is_bent, input, place),
        (Nature::Temporal(_), Some(wanted)) if let Some(own) = wanted.date() => {
            date(leaf, own, is_bent, input, place)
        }
        (Nature::Text, _) if leaf.role.is_verbatim || is_bent => {
            Bearing::Corrects(on_one_line(&input.text()[place.clone()]), Trace::Quoted(place))
        }
        _ => Bearing::Traces(Trace::RestsOn(place)),
    }
}

fn number<Note>(
    leaf: &Part<Note>,
    own: &Digits,
    is_bent: bool,
    input: &Haystack,
    place: Range<usize>,
) -> Bearing {
    let stated: Vec<(&Digits, &Range<usize>)> = input
        .mentions_in(place.clone())
        .filter_map(
            |Mention { span, quantity }| {
                if let Quantity::Number(number) = quantity { Some((number, span)) } else { None }
            },
        )
        .collect();
    let is_whole = leaf.role.nature == Nature::Number { is_whole: true };
    let Some((_, first)) = stated.first() else { return Bearing::Traces(Trace::RestsOn(place)) };
    if let ([(only, span)], true) = (&stated[..], is_bent)
        && let Some(text) = if is_whole { only.whole() } else { only.plain() }
    {
        return Bearing::Corrects(text, Trace::Converted((*span).clone()));
    }
    let value =
        |number: &Digits| number.plain().and_then(|plain| plain.parse::<f64>().ok()).unwrap_or(f64::NAN);
    let is_own = |other: f64| (value(own) - other).abs() <= other.abs() * 1e-9;
    let values = stated.iter().map(|(number, _)| value(number));
    // Cents, percentages, sums and products can be checked.
    let is_worked_out = values.clone().any(|one| is_own(one * 100.0) || is_own(one / 100.0))
        || is_own(values.clone().sum())
        || is_own(values.product());
    // A unit after a number may have been converted. An amount of money, or a bare number, says what it says.
    let has_unit = input.text()[first.end..place.end]
        .contains(|char: char| char.is_alphabetic() || "°%/\"'′″".contains(char))
        && !stated.iter().any(|(_, span)| has_currency(input.text(), (*span).clone()));
    if is_worked_out || has_unit {
        Bearing::Traces(Trace::Derived(place))
    } else {
        Bearing::Traces(Trace::Contradicted(place))
    }
}

fn date<Note>(leaf: &Part<Note>, own: Date, is_bent: bool, input: &Haystack, place: Range<usize>) -> Bearing {
    let mut stated: Vec<(Date, &Range<usize>)> = input
        .mentions_in(place.clone())
        .filter_map(
            |Mention { span, quantity }| {
                if let Quantity::Date(date) = quantity { Some((*date, span)) } else { None }
            },
        )
        .collect();
    let is_possible = is_possible(own, input) && !is_bent;
    let Some(&(_, first)) = stated.first() else {
        let has_words = input.text()[place.clone()].contains(char::is_alphabetic);
        return if is_possible && has_words {
            Bearing::Traces(Trace::Derived(place))
        } else {
            Bearing::Traces(Trace::Nowhere)
        };
    };
    // One word is a label, as in `Date: 3 May`. More may be a rule, as in `30 days after 3 May`.
    let before = &input.text()[place.start..first.start];
    let after = &input.text()[first.end..place.end];
    let is_date_alone = half_words(if before.trim_end().ends_with([':', '：']) { "" } else { before })
        + half_words(after)
        <= 2;
    let is_whole_day = leaf.role.nature == Nature::Temporal(Temporal::Date);
    if is_possible && !(is_date_alone && is_whole_day) {
        return Bearing::Traces(Trace::Derived(place));
    }
    // Of several readings, the model may have shown which it means, and only got the year wrong.
    if stated.iter().any(|(date, _)| (date.month, date.day) == (own.month, own.day)) {
        stated.retain(|(date, _)| (date.month, date.day) == (own.month, own.day));
    }
    match stated[..] {
        [(date, span)]
            if is_whole_day
                && is_date_alone
                && let Some(iso) = date.iso() =>
        {
            Bearing::Corrects(iso, Trace::Converted(span.clone()))
        }
        _ => Bearing::Traces(Trace::Contradicted(place)),
    }
}

/// Whether a model can have worked a date out. None knows the year of "next Friday" unless it is told.
pub fn is_possible(date: Date, input: &Haystack) -> bool {
    let year = date.year.unwrap_or_default();
    input
        .years()
        .range(year.saturating_sub(MAX_YEARS_AWAY)..=year.saturating_add(MAX_YEARS_AWAY))
        .next()
        .is_some()
}

/// A Chinese word is mostly two characters.
fn half_words(text: &str) -> usize {
    let halves = |kind| match kind {
        WordKind::Letters => 2,
        WordKind::Syllable => 1,
        WordKind::Digits | WordKind::Mark => 0,
    };
    Words::of(text).all.iter().map(|word| halves(word.kind)).sum()
}
