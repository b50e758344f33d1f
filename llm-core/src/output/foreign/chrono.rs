use crate::output::std_types::scalar;
use crate::shape::{Shape, Temporal};
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};

/// chrono reads `03-02-27` as a day in the year 3, so the year must have four digits.
const FULL_YEAR: &str = "^[0-9]{4}-";

scalar!(DateTime<Utc>, Text, 128, Shape::parsed::<Self>(Some("date-time")).dated(Temporal::Instant));
scalar!(DateTime<FixedOffset>, Text, 128, Shape::parsed::<Self>(Some("date-time")).dated(Temporal::Instant));
scalar!(NaiveDate, Text, 128, Shape::parsed::<Self>(Some("date")).laid_out(Temporal::Date, FULL_YEAR));
// JSON Schema's `date-time` and `time` need an offset, which these two refuse.
scalar!(NaiveDateTime, Text, 128, {
    Shape::parsed::<Self>(None).laid_out(Temporal::DateTime, FULL_YEAR).example("2030-01-31T14:30:00")
});
scalar!(NaiveTime, Text, 128, Shape::parsed::<Self>(None).dated(Temporal::Time).example("14:30:00"));
