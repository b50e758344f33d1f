use crate::output::std_types::{parsed, scalar};
use crate::shape::{Shape, Temporal};
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime, civil};

scalar!(Timestamp, Text, 128, Shape::parsed::<Self>(Some("date-time")).dated(Temporal::Instant));
scalar!(ZonedDateTime, Text, 128, {
    Shape::parsed::<Self>(None).dated(Temporal::Instant).example("2030-01-31T14:30:00+01:00[Europe/Paris]")
});
parsed!(Span, None, "P1DT2H30M");
parsed!(SignedDuration, None, "PT2H30M");

// jiff reads a civil value out of a longer one and drops the time or the offset, so patterns rule those out.
scalar!(civil::Date, Text, 160, {
    Shape::parsed::<Self>(Some("date")).laid_out(Temporal::Date, "^[0-9]{4}-[0-9]{2}-[0-9]{2}$")
});
scalar!(civil::Time, Text, 160, {
    Shape::parsed::<Self>(None).laid_out(Temporal::Time, "^[0-9]{2}:[0-9:.]+$").example("14:30:00")
});
scalar!(civil::DateTime, Text, 160, {
    Shape::parsed::<Self>(None)
        .laid_out(Temporal::DateTime, "^[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:.]+$")
        .example("2030-01-31T14:30:00")
});
