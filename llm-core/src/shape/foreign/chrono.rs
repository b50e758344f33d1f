use crate::shape::Shape;
use crate::shape::std_types::{parsed, scalar};
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};

parsed!(DateTime<Utc>, Some("date-time"));
parsed!(DateTime<FixedOffset>, Some("date-time"));
// chrono reads `03-02-27` as a day in the year 3, so the year must have four digits.
scalar!(NaiveDate, Text, 128, Shape::parsed::<Self>(Some("date")).pattern("^[0-9]{4}-"));
// JSON Schema's `date-time` and `time` need an offset, which these two refuse.
scalar!(
    NaiveDateTime,
    Text,
    128,
    Shape::parsed::<Self>(None).pattern("^[0-9]{4}-").example("2030-01-31T14:30:00")
);
parsed!(NaiveTime, None, "14:30:00");
