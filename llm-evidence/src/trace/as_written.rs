//! A date or a number that the model copied as the input writes it, such as `03/04/27` or `36,000`.

use crate::input::Input;
use llm_core::__private::{Date, Mention, Nature, Part, Quantity, Temporal, WordKind};
use std::ops::Range;

/// A date with no year may be in any year that the input names, unless it names more than this.
const MAX_YEARS: usize = 4;

/// Each value of a leaf's type that the words at a place can be, given the rest of the input.
pub fn readings<Note>(leaf: &Part<Note>, input: &Input, place: &Range<usize>) -> Vec<String> {
    let mentions = input.haystack.mentions_in(place.clone());
    let mut readings = Vec::new();
    match leaf.role.nature {
        Nature::Number { is_whole } => {
            for Mention { quantity, .. } in mentions.filter(|mention| is_all_of(place, mention, input)) {
                let Quantity::Number(number) = quantity else { continue };
                readings.extend(if is_whole { number.whole() } else { number.plain() });
            }
        }
        Nature::Temporal(Temporal::Date) => {
            let date = |mention: &Mention| {
                if let Quantity::Date(date) = mention.quantity { Some(date) } else { None }
            };
            let dates = mentions.filter(|mention| is_all_of(place, mention, input)).filter_map(date);
            readings.extend(with_years(dates.collect(), input).into_iter().filter_map(Date::iso));
        }
        _ => {}
    }
    readings
}

/// Whether a place has nothing else but marks, and the time of day after a date.
fn is_all_of(place: &Range<usize>, mention: &Mention, input: &Input) -> bool {
    let times = input.haystack.mentions_in(mention.span.end..place.end);
    let times = times
        .filter(|time| matches!((&mention.quantity, &time.quantity), (Quantity::Date(_), Quantity::Time(_))));
    let spans = Vec::from_iter(times.chain([mention]).map(|one| &one.span));
    let words = input.haystack.words();
    words.all[words.touching(place.clone())]
        .iter()
        .all(|word| word.kind == WordKind::Mark || spans.iter().any(|span| span.contains(&word.bytes.start)))
}

/// The years that the input writes in full settle a year that is short or left out.
fn with_years(dates: Vec<Date>, input: &Input) -> Vec<Date> {
    let years = input.haystack.full_years();
    let mut all = Vec::new();
    for date in dates {
        let in_year = |year: &u16| Date::new(Some((*year).into()), date.month.into(), date.day.into());
        match date.year {
            None if years.len() <= MAX_YEARS => all.extend(years.iter().filter_map(in_year)),
            None => {}
            Some(_) => all.push(date),
        }
    }
    let is_named = |date: &Date| date.year.is_some_and(|year| years.contains(&year));
    if all.iter().any(is_named) {
        all.retain(is_named);
    }
    all
}
