use super::Shape;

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

impl Shape {
    /// The kind of date or time that this text holds. Ask the [`core`](Self::core) of a shape.
    pub(crate) fn temporal(&self) -> Option<Temporal> {
        self.rules.as_ref()?.limits.temporal
    }

    #[cfg(any(feature = "chrono", feature = "jiff"))]
    pub(crate) fn dated(self, temporal: Temporal) -> Self {
        self.constrain(|rules| rules.limits.temporal = Some(temporal))
    }

    /// Narrows a date or time whose own parser takes too much. Only schemas show the pattern:
    /// prompts and faults give the layout.
    #[cfg(any(feature = "chrono", feature = "jiff"))]
    pub(crate) fn laid_out(self, temporal: Temporal, pattern: &'static str) -> Self {
        let regex = regex::Regex::new(pattern);
        let shape = self.dated(temporal).constrain(|rules| rules.limits.layout_pattern = Some(pattern));
        shape.checked(move |text: &String| {
            let fits = regex.as_ref().is_ok_and(|regex| regex.is_match(text));
            (!fits).then(|| Temporal::FAULT.into())
        })
    }
}
