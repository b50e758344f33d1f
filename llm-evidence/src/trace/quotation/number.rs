//! A number follows from a quotation by a step that code can redo: arithmetic, a known unit or a small count.

use super::arithmetic;
use super::bearing::Bearing;
use super::count::{MAX_COUNT, counts};
use super::quoted::{Amount, Quotation, as_float};
use crate::input::Input;
use crate::trace::cut_number::left_of;
use crate::trace::kind::Trace;
use crate::vocabulary::units::{self, DAY, Dimension, Unit};
use crate::vocabulary::{scale, sign};
use llm_core::__private::{Date, Digits, Nature, Part, Time, WordKind};

/// A rounded result is no further off than this share of the exact one.
const MAX_ROUNDING: f64 = 0.02;

pub fn could_follow(own: &Digits, field: &str, input: &Input) -> bool {
    let is_count = own.whole().is_some() && (0.0..=MAX_COUNT).contains(&as_float(own));
    match as_float(own) {
        // Any text with numbers has two whose quotient or difference is 1, so only a word can show that.
        1.0 if units::of_field(field).is_empty() => input.has_word_for_one(),
        _ => is_count || !input.haystack.mentions().is_empty() || !units::of_field(field).is_empty(),
    }
}

pub fn bearing<Note>(leaf: &Part<Note>, own: &Digits, quotation: &Quotation<'_>) -> Bearing {
    let amounts = quotation.amounts();
    let field = quotation.input.field_words(leaf);
    let is_slip = amounts.iter().flat_map(|amount| &amount.readings).any(|stated| is_slip_of(own, stated));
    let steps = Steps::of(quotation, &amounts, &field, is_slip);

    let has_sign =
        amounts.iter().any(|amount| sign::is_negative_in_words(&quotation.input.haystack, &amount.span));
    let unsigned = (leaf.text().starts_with('-') && has_sign).then(|| own.clone().negated());
    let powers = Vec::from_iter(scale::of_field(&field).into_iter().chain([0]));
    let mut spellings = [own.clone()].into_iter().chain(unsigned);
    let follows =
        spellings.any(|own| powers.iter().any(|power| steps.lead_to(&own.clone().times_ten_to(*power))));

    // The model has pointed at one number, and miscopied a digit of it or been stopped at a separator.
    if let ([amount @ Amount { readings, span, .. }], false) = (&amounts[..], follows)
        && let [only] = readings[..]
        && let Some(text) =
            if leaf.role.nature == (Nature::Number { is_whole: true }) { only.whole() } else { only.plain() }
        && ((is_slip && is_bare(quotation, amount, &field))
            || left_of(&quotation.input.text()[span.clone()]).as_ref() == Some(own))
    {
        return Bearing::Corrects(text, Trace::Converted(span.clone()));
    }
    quotation.verdict(follows)
}

/// Whether one digit is changed, or two are swapped, in a number that has more than one.
fn is_slip_of(own: &Digits, stated: &Digits) -> bool {
    let (Some((own_sign, own, own_size)), Some((sign, stated, size))) = (own.value(), stated.value()) else {
        return false;
    };
    let width = own.len().max(stated.len()).max(size.max(0) as usize);
    let [own, stated] = [own, stated].map(|digits| format!("{digits:0<width$}"));
    (own_sign, own_size) == (sign, size) && width > 1 && strsim::osa_distance(&own, &stated) == 1
}

/// Whether the words say nothing more about an amount, which code might not understand.
fn is_bare(quotation: &Quotation<'_>, amount: &Amount<'_>, field: &str) -> bool {
    let (words, within) = quotation.words();
    let is_own =
        |at: usize| words.all[at].kind == WordKind::Mark || amount.span.contains(&words.all[at].bytes.start);
    within.into_iter().all(is_own) || amount.unit.is_some_and(|unit| units::of_field(field).contains(&unit))
}

/// All that can be worked out from a quotation.
#[derive(Default)]
struct Steps {
    /// Right to the cent.
    exact: Vec<f64>,
    /// Right to the places that the model wrote.
    rounded: Vec<f64>,
}

impl Steps {
    /// Beside a likely slip, a step must use every number, or it would too often hit the slip by chance.
    fn of(quotation: &Quotation<'_>, amounts: &[Amount<'_>], field: &str, is_slip: bool) -> Self {
        let mut steps = Self::default();
        let wanted = units::of_field(field);
        // One text writes all its numbers in one way.
        for is_first_reading in [true, false] {
            let read = |amount: &Amount<'_>| {
                if is_first_reading { amount.values().next() } else { amount.values().next_back() }
            };
            let values = Vec::from_iter(amounts.iter().filter_map(read));
            let terms = Vec::from_iter(
                values.iter().zip(amounts).map(|(value, amount)| (*value, amount.is_percentage)),
            );
            steps.exact.extend(arithmetic::of_all(&terms));
            if terms.len() == 2 || !is_slip {
                let [exact, rounded] = arithmetic::of_pairs(&terms);
                steps.exact.extend(exact);
                steps.rounded.extend(rounded);
            }
            for unit in &wanted {
                steps.rounded.extend(conversions(quotation, amounts, &values, *unit));
            }
        }
        steps.rounded.extend(periods(&quotation.dates(), &quotation.times()));
        steps.exact.extend(counts(quotation, amounts));
        steps
    }

    fn lead_to(&self, own: &Digits) -> bool {
        let places = own.value().map_or(0, |(_, digits, size)| (digits.len() as i32 - size).max(0));
        let own = as_float(own);
        let is_within = |result: f64, places: i32| {
            let off = (own - result).abs();
            off <= 0.500_001 * 10_f64.powi(-places) && off <= MAX_ROUNDING * result.abs()
        };
        self.exact.iter().any(|result| is_within(*result, places.max(2)))
            || self.rounded.iter().any(|result| is_within(*result, places))
    }
}

/// The amounts in the field's unit: each alone, all together as in `5 ft 10 in`, and one that is paid by a period.
fn conversions(quotation: &Quotation<'_>, amounts: &[Amount<'_>], values: &[f64], wanted: Unit) -> Vec<f64> {
    let convert = |(amount, value): (&Amount<'_>, &f64)| amount.unit?.convert(*value, wanted);
    let converted = Vec::from_iter(amounts.iter().zip(values).filter_map(convert));
    let is_other = |amount: &Amount<'_>| amount.unit.is_some_and(|unit| unit != wanted);
    let mut results = Vec::new();
    if amounts.iter().any(is_other) && !converted.is_empty() {
        results.push(converted.iter().sum());
        results.extend(converted);
    }
    let (words, within) = quotation.words();
    for unit in units::among(words, within).into_iter().filter(|unit| *unit != wanted) {
        match (amounts, values) {
            // `an hour`
            ([], _) => results.extend(unit.convert(1.0, wanted)),
            ([Amount { unit: None, .. }], [rate]) if unit.dimension == Dimension::Time => {
                let times = wanted.convert(1.0, unit).into_iter();
                results.extend(times.flat_map(|times| [times, times.round()]).map(|times| rate * times));
            }
            _ => {}
        }
    }
    results
}

/// How long it is from one quoted date or time to another, in each usual unit.
fn periods(dates: &[Date], times: &[Time]) -> Vec<f64> {
    const MAX_READINGS: usize = 8;
    let mut results = Vec::new();
    let dates = &dates[..dates.len().min(MAX_READINGS)];
    for (from, to) in dates.iter().flat_map(|from| dates.iter().map(move |to| (from, to))) {
        // A period with no year is the same in any year but a leap year.
        let day = |date: &Date, other: &Date| Date { year: date.year.or(other.year).or(Some(2001)), ..*date };
        let [from, to] = [day(from, to), day(to, from)];
        let days = f64::from(to.day_number().unwrap_or_default() - from.day_number().unwrap_or_default());
        if days > 0.0 {
            let months = ((days + 2.0) * DAY / units::MONTH).floor();
            results.extend([days, days + 1.0, days / 7.0, months, (months / 12.0).floor()]);
        }
    }
    let minutes = Vec::from_iter(
        times.iter().take(MAX_READINGS).map(|time| f64::from(time.hour) * 60.0 + f64::from(time.minute)),
    );
    for span in
        minutes.iter().flat_map(|from| minutes.iter().map(move |to| to - from)).filter(|span| *span > 0.0)
    {
        results.extend([span, span / 60.0]);
    }
    results.retain(|result| *result > 0.0);
    results
}
