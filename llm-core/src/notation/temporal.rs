/// The kinds of text that hold a date or a time, always in ISO 8601.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Temporal {
    /// A day of the calendar.
    Date,
    /// A time of day.
    Time,
    /// A date and a time, with no zone.
    DateTime,
    /// A date and a time that need an offset or a zone.
    Instant,
}

impl Temporal {
    /// What a fault says after it has given the layout.
    pub const FAULT: &str = "it is written another way, or there is no such day or time";

    /// How to write one.
    pub fn layout(self) -> &'static str {
        match self {
            Self::Date => "a date as YYYY-MM-DD",
            Self::Time => "a time as hh:mm:ss",
            Self::DateTime => "a date and time as YYYY-MM-DDThh:mm:ss, with no offset",
            Self::Instant => "a time as YYYY-MM-DDThh:mm:ssZ, or with an offset",
        }
    }

    /// Its `x-format` in a JSON Schema, where no standard `format` says it.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Date => "date",
            Self::Time => "partial-time",
            Self::DateTime => "partial-date-time",
            Self::Instant => "zoned-date-time",
        }
    }
}
