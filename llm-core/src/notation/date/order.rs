//! Settles `06/04/2027` by the other dates of the text, such as `25/03/2027`.

use super::written::{Order, Written, Year};

/// What the dates with one separator show.
#[derive(Default)]
struct Proof {
    day_before_month: bool,
    month_before_day: bool,
    /// These two are of short years, since a year of four digits shows its own place.
    year_first: bool,
    year_last: bool,
}

/// Drops the readings in an order that other dates with the same separator rule out, and none needs.
pub fn narrow(dates: &mut [Written<'_>]) {
    for separator in ['/', '.', '-'] {
        let has_separator = |date: &Written<'_>| date.separator == Some(separator);
        let mut proof = Proof::default();
        for date in dates.iter().filter(|date| has_separator(date)) {
            proof.add(date);
        }
        for date in dates.iter_mut().filter(|date| has_separator(date)) {
            if date.readings.iter().any(|reading| proof.allows(reading.order, date.year)) {
                date.readings.retain(|reading| proof.allows(reading.order, date.year));
            }
        }
    }
}

impl Proof {
    fn add(&mut self, date: &Written<'_>) {
        let is_short = matches!(date.year, Year::Short(_));
        // `24/7` and `1.13.20` may be no dates at all.
        let may_be_version = is_short && date.separator == Some('.') && date.start.width() == 1;
        if !date.has_year() || may_be_version {
            return;
        }
        let day_first = date.may_be(Order::Day);
        let month_first = date.may_be(Order::Month);
        self.day_before_month |= day_first && !month_first;
        self.month_before_day |= month_first && !day_first;
        self.year_first |= is_short && !day_first && !month_first;
        self.year_last |= is_short && !date.may_be(Order::Year);
    }

    fn allows(&self, order: Order, year: Year) -> bool {
        let starts_with_year = matches!(year, Year::Short(_)) && self.year_first && !self.year_last;
        match order {
            Order::Year => self.year_first || !self.year_last,
            _ if starts_with_year => false,
            Order::Day => self.day_before_month || !self.month_before_day,
            Order::Month => self.month_before_day || !self.day_before_month,
        }
    }
}
