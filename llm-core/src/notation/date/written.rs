//! One date as a text has it, with all that it may mean.

use super::calendar::Date;
use crate::notation::token::Cursor;

/// The part that a date starts with.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Day,
    Month,
    Year,
}

/// What a date says of its year.
#[derive(Clone, Copy, PartialEq)]
pub enum Year {
    Absent,
    /// Two digits, which leave the century open.
    Short(u32),
    Full(u32),
    /// The `count`th year of an era whose first year follows the year `base`.
    OfEra {
        base: u32,
        count: u32,
    },
}

#[derive(Clone, Copy)]
pub struct Reading {
    pub date: Date,
    pub order: Order,
}

pub struct Written<'t> {
    pub start: Cursor<'t>,
    pub end: Cursor<'t>,
    pub year: Year,
    /// The mark between the parts, if they are all digits.
    pub separator: Option<char>,
    pub readings: Vec<Reading>,
}

impl<'t> Written<'t> {
    /// A date with no readings yet.
    pub(super) fn new(start: Cursor<'t>, end: Cursor<'t>) -> Self {
        Self { start, end, year: Year::Absent, separator: None, readings: Vec::new() }
    }

    /// Adds this day in each year that `year` may mean, if the calendar has it.
    pub(super) fn with(mut self, order: Order, year: Year, month: u32, day: u32) -> Self {
        let years: &[Option<u32>] = match year {
            Year::Absent => &[None],
            Year::Short(year) => &[Some(2000 + year), Some(1900 + year)],
            Year::Full(year) => &[Some(year)],
            Year::OfEra { base, count } => &[Some(base + count)],
        };
        let dates = years.iter().filter_map(|year| Date::new(*year, month, day));
        self.readings.extend(dates.map(|date| Reading { date, order }));
        if year != Year::Absent {
            self.year = year;
        }
        self
    }

    pub(super) fn if_real(self) -> Option<Self> {
        (!self.readings.is_empty()).then_some(self)
    }

    pub(super) fn may_be(&self, order: Order) -> bool {
        self.readings.iter().any(|reading| reading.order == order)
    }

    pub fn has_year(&self) -> bool {
        self.year != Year::Absent
    }

    pub fn has_full_year(&self) -> bool {
        matches!(self.year, Year::Full(_))
    }

    /// The days that it may mean, each once.
    pub fn dates(&self) -> impl Iterator<Item = Date> {
        self.readings.iter().enumerate().filter_map(|(at, reading)| {
            let is_new = self.readings[..at].iter().all(|earlier| earlier.date != reading.date);
            is_new.then_some(reading.date)
        })
    }
}
