use crate::shape::Shape;
use crate::shape::std_types::{parsed, scalar};
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime, civil};

parsed!(Timestamp, Some("date-time"));
parsed!(ZonedDateTime, None, "2030-01-31T14:30:00+01:00[Europe/Paris]");
parsed!(Span, None, "P1DT2H30M");
parsed!(SignedDuration, None, "PT2H30M");

// jiff reads a civil value out of a longer one and drops the time or the offset, so patterns rule those out.
scalar!(civil::Date, Text, 160, Shape::parsed::<Self>(Some("date")).pattern("^[0-9]{4}-[0-9]{2}-[0-9]{2}$"));
scalar!(
    civil::Time,
    Text,
    160,
    Shape::parsed::<Self>(None).pattern("^[0-9]{2}:[0-9:.]+$").example("14:30:00")
);
scalar!(civil::DateTime, Text, 160, {
    Shape::parsed::<Self>(None)
        .pattern("^[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:.]+$")
        .example("2030-01-31T14:30:00")
});
