//! Every number, date and time in a text. With these, the page reads a selection just as the library would.

use super::units::Units;
use llm_runtime::__private::{Quantity, Time, mentions};
use serde::Serialize;

/// Each is its start and its end in UTF-16, and one reading of it as JSON has it.
#[derive(Default, Serialize)]
pub struct Mentions {
    numbers: Vec<(usize, usize, String)>,
    dates: Vec<(usize, usize, String)>,
    times: Vec<(usize, usize, String)>,
}

impl Mentions {
    pub fn of(text: &str) -> Self {
        let found = mentions(text);
        let units = Units::of(text, found.iter().map(|mention| &mention.span));
        let mut all = Self::default();
        for mention in found {
            let (list, reading) = match mention.quantity {
                Quantity::Number(number) => (&mut all.numbers, number.plain()),
                Quantity::Date(date) => (&mut all.dates, date.iso()),
                Quantity::Time(time) => (&mut all.times, Some(iso(time))),
            };
            list.extend(
                units.span(&mention.span).zip(reading).map(|([start, end], reading)| (start, end, reading)),
            );
        }
        all
    }
}

fn iso(Time { hour, minute, second, offset_minutes }: Time) -> String {
    let offset = offset_minutes.map(|offset| {
        let sign = if offset < 0 { '-' } else { '+' };
        format!("{sign}{:02}:{:02}", offset.abs() / 60, offset.abs() % 60)
    });
    format!("{hour:02}:{minute:02}:{second:02}{}", offset.unwrap_or_default())
}
