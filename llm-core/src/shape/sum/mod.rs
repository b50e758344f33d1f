//! Declared sums: a field of a record that must equal a formula over the others.
//!
//! `parse` reads the text, `resolve` looks up its names in the record, and `evaluate` works it out.

mod decimal;
mod evaluate;
mod formula;
mod parse;
mod resolve;

pub use evaluate::Operand;
pub(crate) use resolve::Naming;

use super::{Kind, Name, Shape};
use decimal::{Decimal, Tie};
use formula::Formula;
use resolve::Resolver;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// A model drops the zeros of `119.00`. So up to this many places, the operands say how a field was printed.
const CENT_PLACES: usize = 2;

/// A field and the formula that it equals, with the names that JSON has. It displays as the formula.
#[derive(Clone)]
pub struct Sum {
    field: Name,
    /// The field is an integer, so it has no places to drop.
    is_whole: bool,
    formula: Arc<Formula>,
}

/// What came of checking a [`Sum`].
#[derive(Clone, Debug, PartialEq)]
pub struct Figures {
    /// Whether the field equals the formula.
    pub holds: bool,
    /// The field's value.
    pub stated: String,
    /// The formula's result, rounded to the places at which the two were compared.
    pub computed: String,
}

impl Sum {
    /// What a JSON Schema calls it.
    pub(crate) const KEYWORD: &str = "x-equals";

    /// The key of the field that has the formula.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// The keys that lead from the record to each operand that is not in a list.
    pub fn operands(&self) -> impl Iterator<Item = Vec<&str>> {
        let paths = self.formula.paths().into_iter();
        paths.filter(|path| path.row.is_none()).map(|path| path.names().collect())
    }

    /// The keys that lead to every operand, in a list or not. The position in a list is left out.
    pub fn paths(&self) -> impl Iterator<Item = Vec<&str>> {
        self.formula.paths().into_iter().map(|path| path.names().collect())
    }

    /// The keys of the record that it reads, with its own.
    pub(crate) fn fields(&self) -> impl Iterator<Item = &str> {
        self.paths().filter_map(|path| path.first().copied()).chain([self.field()])
    }

    /// Whether it adds up the rows of a list.
    pub fn has_rows(&self) -> bool {
        self.formula.lists().next().is_some()
    }

    /// Compares the field with the formula. `None` if the record has too little to go by.
    pub fn check(&self, record: impl Operand) -> Option<Figures> {
        let stated = Decimal::read(record.member(&self.field)?.number()?)?;
        let result = evaluate::evaluate(&self.formula, record)?;
        let places =
            if self.is_whole { 0 } else { stated.printed_places().max(result.places.min(CENT_PLACES)) };
        let computed = result.value.rounded(places, Tie::AwayFromZero);
        let holds = computed.equals(&stated) || result.value.rounded(places, Tie::ToEven).equals(&stated);
        Some(Figures { holds, stated: stated.to_string(), computed: computed.to_string() })
    }
}

impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.formula.fmt(f)
    }
}

/// The sums of one record. Names are looked up on first use, since a formula may lead into a type that is
/// still being defined.
#[derive(Default)]
pub(crate) struct Sums {
    declared: Vec<Declaration>,
    resolved: OnceLock<Result<Vec<Sum>, BadSum>>,
}

/// A sum as it was written.
#[derive(Clone)]
pub(crate) struct Declaration {
    pub field: Name,
    pub formula: Name,
    pub naming: Naming,
    /// Where a JSON Schema has it; empty if it is from none.
    pub place: String,
}

/// A formula that does not fit its record.
pub(crate) struct BadSum {
    pub field: Name,
    pub place: String,
    pub reason: String,
}

/// A shape is copied in order to be changed, so the copy looks its names up again.
impl Clone for Sums {
    fn clone(&self) -> Self {
        Self { declared: self.declared.clone(), resolved: OnceLock::new() }
    }
}

impl Sums {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.declared.is_empty()
    }

    /// The length of the formulas' text.
    pub fn bytes(&self) -> usize {
        self.declared.iter().map(|sum| sum.formula.len()).sum()
    }

    /// Only some of the sums of a record.
    pub fn only(record: &Shape, is_kept: impl Fn(&Sum) -> bool) -> Self {
        let declared = record.rules.iter().flat_map(|rules| &rules.sums.declared).zip(sums(record));
        let declared = declared.filter(|(_, sum)| is_kept(sum)).map(|(own, _)| own.clone()).collect();
        Self { declared, resolved: OnceLock::new() }
    }

    /// `record` is the shape whose rules these are.
    pub fn of(&self, record: &Shape) -> Result<&[Sum], &BadSum> {
        let resolve = |sum: &Declaration| {
            sum.resolve(record).map_err(|reason| BadSum {
                field: sum.field.clone(),
                place: sum.place.clone(),
                reason,
            })
        };
        self.resolved.get_or_init(|| self.declared.iter().map(resolve).collect()).as_deref()
    }
}

impl Declaration {
    pub fn new(field: Name, formula: Name, naming: Naming) -> Self {
        Self { field, formula, naming, place: String::new() }
    }

    fn resolve(&self, record: &Shape) -> Result<Sum, String> {
        let resolver = Resolver { record, naming: self.naming };
        let field = resolver.target(&self.field)?;
        let mut formula = parse::formula(&self.formula)?;
        resolver.formula(&mut formula)?;
        let paths = formula.paths();
        if paths.is_empty() {
            return Err("it names no field".into());
        }
        if paths.iter().any(|path| path.names().eq([&*field.name])) {
            return Err(format!("`{}` is in its own formula", self.field));
        }
        let is_whole = matches!(field.shape.core().kind, Kind::Integer { .. });
        Ok(Sum { field: field.name.clone(), is_whole, formula: Arc::new(formula) })
    }
}

impl Shape {
    /// Requires a field of a [`record`](Self::record) to equal a formula over its other fields, such as
    /// `net + tax` or `sum(lines.amount)`. A formula that does not fit the record refuses every value, saying so.
    pub fn equals(self, field: impl Into<Name>, formula: impl Into<Name>) -> Self {
        self.with_sum(Declaration::new(field.into(), formula.into(), Naming::Wire))
    }

    pub(crate) fn with_sum(self, sum: Declaration) -> Self {
        self.constrain(|rules| {
            rules.sums.declared.push(sum);
            rules.sums.resolved.take();
        })
    }
}

/// The sums of a record, behind any names and `Option`s. A flattened part has its own.
pub fn sums(shape: &Shape) -> &[Sum] {
    let record = shape.core();
    record.rules.as_ref().and_then(|rules| rules.sums.of(record).ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests;
