//! Days of the Gregorian calendar.

/// A real day of the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    pub year: Option<u16>,
    pub month: u8,
    pub day: u8,
}

impl Date {
    pub fn iso(self) -> Option<String> {
        Some(format!("{:04}-{:02}-{:02}", self.year?, self.month, self.day))
    }

    /// How many days it is after some day long ago.
    pub fn day_number(self) -> Option<i32> {
        // A year that starts in March has its leap day last. The calendar repeats every 400 years.
        let year = i32::from(self.year?) + 400 - i32::from(self.month < 3);
        let month = (i32::from(self.month) + 9) % 12;
        Some(365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + i32::from(self.day))
    }

    /// Sunday is 0.
    pub fn weekday(self) -> Option<usize> {
        Some((self.day_number()? as usize + 2) % 7)
    }

    pub fn new(year: Option<u32>, month: u32, day: u32) -> Option<Self> {
        let is_leap = year.is_none_or(|year| year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
        let days = match month {
            2 => 28 + u32::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => return None,
        };
        let year = year.map(|year| year as u16);
        (1..=days).contains(&day).then_some(Self { year, month: month as u8, day: day as u8 })
    }

    /// Another day of the same month.
    pub(super) fn on_day(self, day: u32) -> Option<Self> {
        Self::new(self.year.map(u32::from), self.month.into(), day)
    }

    pub(super) fn in_year(self, year: u16) -> Option<Self> {
        Self::new(Some(year.into()), self.month.into(), self.day.into())
    }
}
