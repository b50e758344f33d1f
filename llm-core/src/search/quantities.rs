//! Finds numbers, dates and times in the text, however they are spelled there.

use super::Haystack;
use super::quotes::Places;
use crate::notation::{self, Date, Digits, Mention, Quantity, Time};
use crate::shape::Temporal;
use crate::tree::{Nature, Part};
use std::collections::HashMap;
use std::ops::Range;

/// A date and its time are at most this many bytes apart.
const MAX_APART: usize = 64;

/// What a leaf says, if it is a quantity. A date-time says two things.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Stated {
    Number(Digits),
    Date(Date),
    Time(Time),
    DateTime(Date, Time),
}

impl Stated {
    pub fn of<Note>(leaf: &Part<Note>) -> Option<Self> {
        let text = leaf.text();
        let temporal = match leaf.role.nature {
            Nature::Number { .. } => return Digits::of(text).map(Self::Number),
            Nature::Temporal(temporal) => temporal,
            // Text can be a number or a date in its plainest spelling. The zeros before a code such as `007` matter.
            _ if text.parse::<serde_json::Number>().is_ok() => return Digits::of(text).map(Self::Number),
            _ if matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _]) => Temporal::Date,
            _ if matches!(text.as_bytes(), [_, _, b':', _, _] | [_, _, b':', _, _, b':', _, _]) => {
                Temporal::Time
            }
            _ => return None,
        };
        let time = |text: &str| {
            let mut times = notation::mentions(text).into_iter().filter(|mention| mention.span.start == 0);
            times.find_map(
                |mention| if let Quantity::Time(time) = mention.quantity { Some(time) } else { None },
            )
        };
        let date = || {
            Some(Date {
                year: Some(text.get(..4)?.parse().ok()?),
                month: text.get(5..7)?.parse().ok()?,
                day: text.get(8..10)?.parse().ok()?,
            })
        };
        // The hour is as written: the reader also offers the afternoon for a time such as 10:30.
        let exact = |text: &str| Some(Time { hour: text.get(..2)?.parse().ok()?, ..time(text)? });
        match temporal {
            Temporal::Date => date().map(Self::Date),
            Temporal::Time => exact(text).map(Self::Time),
            Temporal::DateTime | Temporal::Instant => Some(Self::DateTime(date()?, exact(text.get(11..)?)?)),
        }
    }

    pub fn date(&self) -> Option<Date> {
        if let Self::Date(date) | Self::DateTime(date, _) = self { Some(*date) } else { None }
    }
}

/// The input's quantities by value.
pub struct Quantities<'i> {
    haystack: &'i Haystack,
    /// Those of one value stand together, in the order of the text.
    sorted: Vec<&'i Mention>,
    known: HashMap<Stated, Places>,
}

/// The same for every spelling of one quantity. A time's offset does not count.
fn sort_key(quantity: &Quantity) -> impl Ord {
    match quantity {
        Quantity::Number(number) => (number.value(), None, None),
        Quantity::Date(date) => (None, Some(*date), None),
        Quantity::Time(time) => (None, None, Some(Time { offset_minutes: None, ..*time })),
    }
}

impl<'i> Quantities<'i> {
    pub fn new(haystack: &'i Haystack) -> Self {
        let mut sorted: Vec<&Mention> = haystack.mentions().iter().collect();
        sorted.sort_by_key(|mention| sort_key(&mention.quantity));
        Self { haystack, sorted, known: HashMap::new() }
    }

    pub fn find(&mut self, wanted: &Stated) -> Places {
        if let Some(places) = self.known.get(wanted) {
            return places.clone();
        }
        let places: Places = match wanted {
            Stated::Number(number) => self.of(Quantity::Number(number.clone())).into(),
            Stated::Date(date) => self.dates(*date).into(),
            Stated::Time(time) => self.times(*time).into(),
            Stated::DateTime(date, time) => {
                let times = self.times(*time);
                let with_time = |date: &Range<usize>| {
                    let time = times.get(times.partition_point(|time| time.end + MAX_APART < date.start))?;
                    let both = date.start.min(time.start)..date.end.max(time.end);
                    (time.start <= date.end + MAX_APART && self.haystack.is_one_text(&both)).then_some(both)
                };
                self.dates(*date).iter().filter_map(with_time).collect()
            }
        };
        self.known.insert(wanted.clone(), places.clone());
        places
    }

    fn of(&self, quantity: Quantity) -> Vec<Range<usize>> {
        let key = sort_key(&quantity);
        let of = |mention: &&'i Mention| sort_key(&mention.quantity);
        let from = &self.sorted[self.sorted.partition_point(|mention| of(mention) < key)..];
        from.iter().take_while(|mention| of(mention) == key).map(|mention| mention.span.clone()).collect()
    }

    /// A day without a year is of a year that the text names elsewhere.
    fn dates(&self, date: Date) -> Vec<Range<usize>> {
        let places = self.of(Quantity::Date(date));
        if places.is_empty() && date.year.is_some_and(|year| self.haystack.years().contains(&year)) {
            return self.of(Quantity::Date(Date { year: None, ..date }));
        }
        places
    }

    fn times(&self, time: Time) -> Vec<Range<usize>> {
        let mut places = self.of(Quantity::Time(time));
        places.retain(|place| {
            stated_offset(self.haystack, place)
                .zip(time.offset_minutes)
                .is_none_or(|(stated, own)| stated == own)
        });
        places
    }
}

/// The offset from UTC that some bytes of the text state.
pub fn stated_offset(haystack: &Haystack, bytes: &Range<usize>) -> Option<i16> {
    haystack.mentions_in(bytes.clone()).find_map(|mention| {
        if let Quantity::Time(time) = mention.quantity { time.offset_minutes } else { None }
    })
}
