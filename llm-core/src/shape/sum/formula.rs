//! The syntax tree of a formula, and its text.

use super::decimal::Decimal;
use std::fmt::{self, Display};

#[derive(Clone)]
pub enum Formula {
    Number(Decimal),
    Field(FieldPath),
    /// `sum(…)`: the formula inside, added up over the rows of one list.
    Rows(Box<Formula>),
    Terms(Vec<(Sign, Formula)>),
    Factors(Vec<Formula>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Plus,
    Minus,
}

/// The way from a record to a number.
#[derive(Clone)]
pub struct FieldPath {
    /// They end at the number, or at the list that `row` goes on from.
    pub steps: Vec<Step>,
    pub row: Option<RowPath>,
}

/// The way from an item of a list to a number.
#[derive(Clone)]
pub struct RowPath {
    /// The item itself may be `null`.
    pub is_optional: bool,
    pub steps: Vec<Step>,
}

#[derive(Clone, PartialEq)]
pub struct Step {
    pub name: String,
    pub is_optional: bool,
}

impl Formula {
    /// Every path in it, from left to right.
    pub fn paths(&self) -> Vec<&FieldPath> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Field(path) => vec![path],
            Self::Rows(inner) => inner.paths(),
            Self::Terms(terms) => terms.iter().flat_map(|(_, term)| term.paths()).collect(),
            Self::Factors(factors) => factors.iter().flat_map(Self::paths).collect(),
        }
    }

    /// The steps to each list that it goes through.
    pub fn lists(&self) -> impl Iterator<Item = &[Step]> {
        self.paths().into_iter().filter(|path| path.row.is_some()).map(|path| path.steps.as_slice())
    }

    fn write_bracketed(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if matches!(self, Self::Terms(_)) { write!(f, "({self})") } else { self.fmt(f) }
    }
}

impl FieldPath {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let in_row = self.row.iter().flat_map(|row| &row.steps);
        self.steps.iter().chain(in_row).map(|step| step.name.as_str())
    }
}

/// Whether a name can hold this character without quotes.
pub fn is_name_char(char: char) -> bool {
    char.is_alphanumeric() || char == '_'
}

impl Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Field(path) => path.fmt(f),
            Self::Rows(inner) => write!(f, "sum({inner})"),
            Self::Terms(terms) => terms.iter().enumerate().try_for_each(|(position, (sign, term))| {
                f.write_str(match (position, sign) {
                    (0, Sign::Plus) => "",
                    (0, Sign::Minus) => "-",
                    (_, Sign::Plus) => " + ",
                    (_, Sign::Minus) => " - ",
                })?;
                term.write_bracketed(f)
            }),
            Self::Factors(factors) => factors.iter().enumerate().try_for_each(|(position, factor)| {
                f.write_str(if position == 0 { "" } else { " * " })?;
                factor.write_bracketed(f)
            }),
        }
    }
}

impl Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, name) in self.names().enumerate() {
            f.write_str(if position == 0 { "" } else { "." })?;
            if name.starts_with(|char: char| !char.is_ascii_digit()) && name.chars().all(is_name_char) {
                f.write_str(name)?;
            } else {
                write!(f, "`{}`", name.replace('`', "``"))?;
            }
        }
        Ok(())
    }
}
