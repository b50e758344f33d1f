//! A time of day follows from a stated time by a period or a zone, or from its hour and minutes in words.

use super::date;
use super::quoted::Quotation;
use crate::vocabulary::units::Dimension;
use llm_core::__private::{Date, Quantity, Time};

const MINUTES_A_DAY: i32 = 24 * 60;

pub fn follows(own: Time, quotation: &Quotation<'_>) -> bool {
    let stated = quotation.times();
    let amounts = quotation.amounts();
    let periods = amounts.iter().filter_map(|amount| {
        let unit = amount.unit.filter(|unit| unit.dimension == Dimension::Time)?;
        Some((amount.values().next()? * unit.size / 60.0).round() as i32)
    });
    let period = periods.fold(0, i32::saturating_add) % MINUTES_A_DAY;
    let leads_here = |base: &Time| {
        let shift =
            own.offset_minutes.zip(base.offset_minutes).map_or(0, |(own, base)| i32::from(own - base));
        let moved = (minutes(own) - shift - minutes(*base)).rem_euclid(MINUTES_A_DAY);
        moved == period || moved + period == MINUTES_A_DAY
    };
    if !stated.is_empty() {
        return stated.iter().any(leads_here);
    }
    // `8 40 in the morning`
    let has_hour =
        [own.hour, own.hour % 12, own.hour % 12 + 12].into_iter().any(|hour| quotation.has_number(hour));
    let has_minutes = if own.minute == 0 { amounts.len() == 1 } else { quotation.has_number(own.minute) };
    let mut elsewhere = quotation.input.haystack.mentions().iter();
    (has_hour && has_minutes && period == 0)
        || (period != 0
            && elsewhere.any(|one| matches!(&one.quantity, Quantity::Time(base) if leads_here(base))))
}

/// The day and the time may stand apart, so the quotation need have only one of them.
pub fn follows_on(day: Date, own: Time, quotation: &Quotation<'_>) -> bool {
    let is_own_time =
        |quantity: &Quantity| matches!(quantity, Quantity::Time(time) if minutes(*time) == minutes(own));
    let is_stated = || quotation.input.haystack.mentions().iter().any(|one| is_own_time(&one.quantity));
    // A type that needs a time gets midnight for a day alone.
    let is_day_alone = minutes(own) == 0 && quotation.times().is_empty();
    match (date::follows(day, quotation), follows(own, quotation)) {
        (true, false) => is_day_alone || (quotation.times().is_empty() && is_stated()),
        (false, true) => quotation.dates().is_empty() && quotation.input.dates().contains(&day),
        (both, _) => both,
    }
}

fn minutes(time: Time) -> i32 {
    i32::from(time.hour) * 60 + i32::from(time.minute)
}
