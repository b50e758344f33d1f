//! The values of `format` that are enforced. JSON Schema makes any other a mere annotation.

use crate::shape::Temporal;
use regex::Regex;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::LazyLock;

pub struct Format {
    pub name: &'static str,
    /// JSON Schema defines the name, so providers may know it.
    pub is_standard: bool,
    pub temporal: Option<Temporal>,
    /// For a format whose name does not tell a model how to write it.
    pub example: Option<&'static str>,
    pub allows: fn(&str) -> bool,
}

/// A function that says whether a whole text is these patterns in a row.
macro_rules! whole {
    ($($part:expr),*) => {
        |text: &str| {
            static REGEX: LazyLock<Option<Regex>> =
                LazyLock::new(|| Regex::new(&["^(?:", $($part,)* ")$"].concat()).ok());
            REGEX.as_ref().is_some_and(|regex| regex.is_match(text))
        }
    };
}

const DATE: &str = "[0-9]{4}-[0-9]{2}-[0-9]{2}";
const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)(\.[0-9]+)?";
const OFFSET: &str = "([Zz]|[+-]([01][0-9]|2[0-3]):[0-5][0-9])";
const HOST: &str = r"[0-9A-Za-z]([0-9A-Za-z-]{0,61}[0-9A-Za-z])?";
const WORD: &str = r"[0-9A-Za-z!#$%&'*+/=?^_`{|}~-]+";

const fn text(name: &'static str, allows: fn(&str) -> bool) -> Format {
    Format { name, is_standard: true, temporal: None, example: None, allows }
}

const fn dated(name: &'static str, temporal: Temporal, allows: fn(&str) -> bool) -> Format {
    Format { temporal: Some(temporal), ..text(name, allows) }
}

const fn shown(example: &'static str, is_standard: bool, format: Format) -> Format {
    Format { example: Some(example), is_standard, ..format }
}

static FORMATS: &[Format] = &[
    dated("date", Temporal::Date, |text| whole!(DATE)(text) && starts_with_day(text)),
    dated("date-time", Temporal::Instant, |text| {
        whole!(DATE, "[Tt]", TIME, OFFSET)(text) && starts_with_day(text)
    }),
    // The standard wants an offset, which a model would have to invent. Pydantic and Zod mean a time of day.
    shown("14:30:00", true, dated("time", Temporal::Time, whole!(TIME, OFFSET, "?"))),
    shown("14:30:00", false, dated("partial-time", Temporal::Time, whole!(TIME))),
    shown("2030-01-31T14:30:00", false, {
        dated("partial-date-time", Temporal::DateTime, |text| {
            whole!(DATE, "[Tt]", TIME)(text) && starts_with_day(text)
        })
    }),
    shown("2030-01-31T14:30:00+01:00[Europe/Paris]", false, {
        dated("zoned-date-time", Temporal::Instant, |text| {
            whole!(DATE, "[Tt]", TIME, OFFSET, r"?\[[0-9A-Za-z_/:+-]+\]")(text) && starts_with_day(text)
        })
    }),
    shown("P1DT2H30M", true, {
        text("duration", |text| {
            let date = whole!(
                "P([0-9]+Y)?([0-9]+M)?([0-9]+W)?([0-9]+D)?",
                r"(T([0-9]+H)?([0-9]+M)?([0-9]+(\.[0-9]+)?S)?)?"
            );
            date(text) && !text.ends_with(['P', 'T'])
        })
    }),
    text("uuid", whole!("[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}")),
    text("uri", whole!(r#"[A-Za-z][0-9A-Za-z+.-]*:[^\s\x00-\x1f"<>\\^`{|}]*"#)),
    text("email", whole!(WORD, r"(\.", WORD, ")*@", HOST, r"(\.", HOST, ")*")),
    text("hostname", |text| text.len() <= 253 && whole!(HOST, r"(\.", HOST, ")*")(text)),
    text("ipv4", |text| text.parse::<Ipv4Addr>().is_ok()),
    text("ipv6", |text| text.parse::<Ipv6Addr>().is_ok()),
];

pub fn named(name: &str) -> Option<&'static Format> {
    FORMATS.iter().find(|format| format.name == name)
}

/// The bounds that `int32`, `uint8` and the like stand for.
pub fn integer_bounds(name: &str) -> Option<[i128; 2]> {
    let bits = name.trim_start_matches('u').strip_prefix("int")?.parse().ok();
    let bits: u32 = bits.filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
    Some(if name.starts_with('u') { [0, (1 << bits) - 1] } else { [-1 << (bits - 1), (1 << (bits - 1)) - 1] })
}

/// Whether the calendar has the `YYYY-MM-DD` that the text starts with.
fn starts_with_day(text: &str) -> bool {
    let [year, month, day] =
        [0..4, 5..7, 8..10].map(|part| text.get(part).and_then(|digits| digits.parse().ok()).unwrap_or(0u32));
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day)
}
