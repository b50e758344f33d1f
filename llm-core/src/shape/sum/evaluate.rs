//! Works out a formula on any tree of values.

use super::decimal::Decimal;
use super::formula::{FieldPath, Formula, Sign, Step};

/// A value in a tree that a [`Sum`](super::Sum) can read.
pub trait Operand: Copy {
    /// The value under a key, if this is an object that has the key.
    fn member(self, name: &str) -> Option<Self>;

    /// The items, if this is a list.
    fn items(self) -> Option<impl Iterator<Item = Self>>;

    /// The number as JSON spells it, without a decimal's quotes. `None` for a value that is invalid or
    /// unknown, which leaves the sum unchecked.
    fn number(&self) -> Option<&str>;

    /// Whether this is `null`, which is the same as absent.
    fn is_null(self) -> bool;
}

/// The result of a formula, or of a part of one.
pub struct Amount {
    pub value: Decimal,
    /// The places that the operands suggest it is printed with.
    pub places: usize,
}

/// The formula has no result that could be checked.
struct Unknown;

/// `None` is a value that is absent, and may be.
type Outcome<T> = Result<Option<T>, Unknown>;

pub fn evaluate(formula: &Formula, record: impl Operand) -> Option<Amount> {
    let mut evaluator = Evaluator { record, has_operand: false };
    let amount = evaluator.amount(formula, None).ok()??;
    evaluator.has_operand.then_some(amount)
}

struct Evaluator<T> {
    record: T,
    /// Something other than a literal was present.
    has_operand: bool,
}

impl<T: Operand> Evaluator<T> {
    fn amount(&mut self, formula: &Formula, row: Option<T>) -> Outcome<Amount> {
        match formula {
            Formula::Number(number) => Ok(Some(Amount::printed(number.clone()))),
            Formula::Field(path) => self.field(path, row),
            Formula::Rows(inner) => self.rows(inner),
            Formula::Terms(terms) => self.terms(terms, row),
            Formula::Factors(factors) => self.factors(factors, row),
        }
    }

    fn field(&mut self, path: &FieldPath, row: Option<T>) -> Outcome<Amount> {
        let value = match path.row.as_ref().zip(row) {
            Some((path, row)) if row.is_null() => absent(path.is_optional)?,
            Some((path, row)) => follow(row, &path.steps)?,
            None => follow(self.record, &path.steps)?,
        };
        let Some(value) = value else { return Ok(None) };
        self.has_operand = true;
        let number = value.number().and_then(Decimal::read).ok_or(Unknown)?;
        Ok(Some(Amount::printed(number)))
    }

    fn rows(&mut self, inner: &Formula) -> Outcome<Amount> {
        let steps = inner.lists().next().ok_or(Unknown)?;
        let Some(list) = follow(self.record, steps)? else { return Ok(None) };
        let mut rows = list.items().ok_or(Unknown)?.peekable();
        if rows.peek().is_none() {
            self.has_operand = true;
            return Ok(Some(Amount::printed(Decimal::default())));
        }
        let mut total = None;
        for row in rows {
            total = add(total, self.amount(inner, Some(row))?)?;
        }
        Ok(total)
    }

    fn terms(&mut self, terms: &[(Sign, Formula)], row: Option<T>) -> Outcome<Amount> {
        let mut added = None;
        let mut taken = None;
        for (sign, term) in terms {
            let side = if *sign == Sign::Plus { &mut added } else { &mut taken };
            *side = add(side.take(), self.amount(term, row)?)?;
        }
        // In `total - paid`, an absent total is not zero: there is nothing to take from.
        if added.is_none() && taken.is_some() && terms.iter().any(|(sign, _)| *sign == Sign::Plus) {
            return Err(Unknown);
        }
        add(added, taken.map(|taken| Amount { value: taken.value.negated(), ..taken }))
    }

    /// A product is printed like its largest factor: the others are counts and rates.
    fn factors(&mut self, factors: &[Formula], row: Option<T>) -> Outcome<Amount> {
        let (first, others) = factors.split_first().ok_or(Unknown)?;
        let mut largest = self.amount(first, row)?.ok_or(Unknown)?;
        let mut product = largest.value.clone();
        for factor in others {
            let factor = self.amount(factor, row)?.ok_or(Unknown)?;
            product = product.times(&factor.value).ok_or(Unknown)?;
            if factor.value.compare_magnitude(&largest.value).is_gt() {
                largest = factor;
            }
        }
        Ok(Some(Amount { value: product, places: largest.places }))
    }
}

impl Amount {
    fn printed(value: Decimal) -> Self {
        Self { places: value.printed_places(), value }
    }
}

fn add(one: Option<Amount>, other: Option<Amount>) -> Outcome<Amount> {
    match (one, other) {
        (Some(one), Some(other)) => {
            let value = one.value.plus(&other.value).ok_or(Unknown)?;
            Ok(Some(Amount { value, places: one.places.max(other.places) }))
        }
        (one, other) => Ok(one.or(other)),
    }
}

fn follow<T: Operand>(mut value: T, steps: &[Step]) -> Outcome<T> {
    for step in steps {
        match value.member(&step.name).filter(|member| !member.is_null()) {
            Some(member) => value = member,
            None => return absent(step.is_optional),
        }
    }
    Ok(Some(value))
}

fn absent<T>(is_optional: bool) -> Outcome<T> {
    if is_optional { Ok(None) } else { Err(Unknown) }
}
