use std::fmt::{self, Display};

/// The constraints that can be told to a model.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Limits {
    pub min: Option<Limit>,
    pub max: Option<Limit>,
    /// Characters, items or entries.
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    /// Each must match somewhere in the text.
    pub patterns: Vec<super::Name>,
    /// A JSON Schema `format`; a validator enforces it.
    pub format: Option<&'static str>,
    pub temporal: Option<super::Temporal>,
    /// A pattern that the layout of a date or time implies; a validator enforces it.
    pub layout_pattern: Option<&'static str>,
    /// The model is told to copy the text. Only a form has it set; a shape has its [`Basis`](super::Basis).
    pub verbatim: bool,
    /// The formulas that a number equals. Only a form has them; a shape has them on the record.
    pub formulas: Vec<String>,
    pub conditions: Vec<std::sync::Arc<Condition>>,
    /// No value fits.
    pub never: bool,
}

/// A constraint of a JSON Schema that has no field above; a validator enforces it.
#[derive(PartialEq)]
pub(crate) struct Condition {
    pub keywords: crate::json::Object,
    /// What the model is told, unless the rest of the shape says as much.
    pub words: Option<String>,
    /// Roughly the size of the keywords.
    pub bytes: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Limit {
    pub value: Number,
    pub exclusive: bool,
}

/// A bound of a [`range`](super::Shape::range).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A whole number.
    Integer(i128),
    /// Any other.
    Float(f64),
}

impl Limits {
    pub fn range_in_words(&self) -> Option<String> {
        let end = |limit: Option<Limit>, words: [&str; 2]| {
            limit.map(|limit| format!("{} {}", words[usize::from(limit.exclusive)], limit.value))
        };
        match (self.min, self.max) {
            (Some(min), Some(max)) if !min.exclusive && !max.exclusive => {
                Some(format!("{} to {}", min.value, max.value))
            }
            (min, max) => {
                let ends = end(min, ["at least", "above"]).into_iter().chain(end(max, ["at most", "below"]));
                ends.reduce(|min, max| format!("{min} and {max}"))
            }
        }
    }

    pub fn length_in_words(&self, units: &str) -> Option<String> {
        let (count, last) = match (self.min_length, self.max_length) {
            (Some(min), Some(max)) if min == max => (format!("exactly {min}"), min),
            (Some(min), Some(max)) => (format!("{min} to {max}"), 0),
            (Some(min), None) => (format!("at least {min}"), min),
            (None, Some(max)) => (format!("at most {max}"), max),
            (None, None) => return None,
        };
        Some(format!("{count} {}", if last == 1 { units.trim_end_matches('s') } else { units }))
    }

    /// In JSON Schema `\d`, `\w` and `\b` are ASCII; in Rust they are not unless told so.
    pub fn rust_pattern(pattern: &str) -> String {
        let mut ascii = String::new();
        let mut chars = pattern.chars();
        while let Some(char) = chars.next() {
            match (char, if char == '\\' { chars.next() } else { None }) {
                (_, Some('d')) => ascii.push_str("[0-9]"),
                (_, Some('D')) => ascii.push_str("[^0-9]"),
                (_, Some('w')) => ascii.push_str("[0-9A-Za-z_]"),
                (_, Some('W')) => ascii.push_str("[^0-9A-Za-z_]"),
                (_, Some('b')) if !chars.as_str().starts_with('{') => ascii.push_str(r"(?-u:\b)"),
                (char, escaped) => ascii.extend([char].into_iter().chain(escaped)),
            }
        }
        ascii
    }
}

impl Number {
    pub(crate) const fn as_f64(self) -> f64 {
        match self {
            Self::Integer(whole) => whole as f64,
            Self::Float(float) => float,
        }
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(whole) => whole.fmt(f),
            Self::Float(float) => float.fmt(f),
        }
    }
}

impl From<i64> for Number {
    fn from(whole: i64) -> Self {
        Self::Integer(whole.into())
    }
}

impl From<i32> for Number {
    fn from(whole: i32) -> Self {
        Self::Integer(whole.into())
    }
}

impl From<f64> for Number {
    fn from(float: f64) -> Self {
        Self::Float(float)
    }
}
