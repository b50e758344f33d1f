//! The words that a model quoted, and the quantities in them.

use super::bearing::Bearing;
use crate::input::Input;
use crate::trace::kind::Trace;
use crate::vocabulary::scale;
use crate::vocabulary::units::{self, Unit};
use llm_core::__private::{Date, Digits, Mention, Quantity, Time, Words};
use std::ops::Range;

pub struct Quotation<'i> {
    pub input: &'i Input,
    pub place: Range<usize>,
}

/// One number of a quotation.
pub struct Amount<'i> {
    pub span: Range<usize>,
    /// `1.250` has two.
    pub readings: Vec<&'i Digits>,
    pub unit: Option<Unit>,
    pub is_percentage: bool,
}

impl<'i> Quotation<'i> {
    pub fn text(&self) -> &'i str {
        &self.input.text()[self.place.clone()]
    }

    /// The input's words, and which of them are quoted.
    pub fn words(&self) -> (&'i Words, Range<usize>) {
        let words = self.input.haystack.words();
        (words, words.touching(self.place.clone()))
    }

    pub fn mentions(&self) -> impl Iterator<Item = &'i Mention> + Clone {
        self.input.haystack.mentions_in(self.place.clone())
    }

    /// Each reading of each date.
    pub fn dates(&self) -> Vec<Date> {
        let date = |one: &Mention| if let Quantity::Date(date) = one.quantity { Some(date) } else { None };
        self.mentions().filter_map(date).collect()
    }

    /// Each reading of each time.
    pub fn times(&self) -> Vec<Time> {
        let time = |one: &Mention| if let Quantity::Time(time) = one.quantity { Some(time) } else { None };
        self.mentions().filter_map(time).collect()
    }

    /// The numbers that are no part of a date, a time or another number.
    pub fn amounts(&self) -> Vec<Amount<'i>> {
        // `1/2` and `3 o'clock` may be a date and a time, but are numbers too.
        let is_part = |number: &Range<usize>| {
            let around =
                number.start.saturating_sub(64).max(self.place.start)..(number.end + 64).min(self.place.end);
            let mut others = self.input.haystack.mentions_in(around).map(|other| &other.span);
            others.any(|other| other != number && other.start <= number.start && number.end <= other.end)
        };
        let mut amounts: Vec<Amount<'i>> = Vec::new();
        for Mention { span, quantity } in self.mentions() {
            let Quantity::Number(number) = quantity else { continue };
            match amounts.last_mut() {
                Some(last) if last.span == *span => last.readings.push(number),
                _ if is_part(span) => {}
                _ => amounts.push(Amount {
                    span: span.clone(),
                    readings: vec![number],
                    unit: units::after(self.input.haystack.words(), span),
                    is_percentage: scale::percentage(&self.input.haystack, span).is_some(),
                }),
            }
        }
        amounts
    }

    /// Whether one of its numbers is this one, be it a group in a date.
    pub fn has_number(&self, wanted: impl ToString) -> bool {
        let wanted = Digits::of(&wanted.to_string()).map(Quantity::Number);
        self.mentions().any(|mention| Some(&mention.quantity) == wanted.as_ref())
    }

    /// For a quantity that follows from the words, or does not.
    pub fn verdict(&self, follows: bool) -> Bearing {
        Bearing::Traces(match self.mentions().next() {
            _ if follows => Trace::Derived(self.place.clone()),
            Some(_) => Trace::Contradicted(self.place.clone()),
            None => Trace::Nowhere,
        })
    }
}

impl Amount<'_> {
    pub fn values(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.readings.iter().map(|reading| as_float(reading))
    }
}

pub fn as_float(number: &Digits) -> f64 {
    number.plain().and_then(|plain| plain.parse().ok()).unwrap_or(f64::NAN)
}
