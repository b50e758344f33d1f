//! What generated code uses. None of it is public API.
//!
//! A constant that sums its fields' constants is a cycle error for every recursive type. So the
//! facts sit in a trait with a type parameter, which is evaluated only when a check asks for it,
//! and that parameter is fuel: it counts down at each derived type, and running out means recursion.

pub mod checks;
mod class;
mod facts;
mod formulas;
mod message;

pub use super::LlmOutput;
pub use crate::shape::{Field, Number, Shape, Tagging, Variant};
pub use class::Class;
pub use facts::{Facts, Member};
pub use formulas::Operand;
pub use serde;
pub use serde::de::DeserializeOwned;
pub use serde_json::json;

use crate::shape::{Declaration, Kind, Naming};
use crate::tape::{ReadError, Reader};
use std::convert::Infallible;
use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::Bound;

/// A type that only carries the facts of another.
pub trait HasFacts<F> {
    const FACTS: Facts;
}

pub trait Fuel: Sized {
    type Less: Fuel;
    /// `O` while there is fuel, and after that a carrier that looks no further.
    type Enter<O: HasFacts<Self::Less>>: HasFacts<Self::Less>;
}

pub struct Empty;
pub struct More<F>(PhantomData<F>);
type Four<F> = More<More<More<More<F>>>>;
type Full = Four<Four<Four<Four<Empty>>>>;

impl Fuel for Empty {
    type Less = Self;
    type Enter<O: HasFacts<Self>> = Self;
}

impl<F: Fuel> Fuel for More<F> {
    type Less = F;
    type Enter<O: HasFacts<F>> = O;
}

impl<F> HasFacts<F> for Empty {
    const FACTS: Facts = Facts::RECURSIVE;
}

/// Carries the facts of a derived type `T`, which costs one unit of fuel.
pub struct Derived<T>(PhantomData<T>);

impl<F: Fuel, T: HasFacts<F::Less>> HasFacts<F> for Derived<T> {
    const FACTS: Facts = <F::Enter<T>>::FACTS;
}

/// Carries the facts of a type that implements `LlmOutput` by hand.
pub struct Opaque;

impl<F> HasFacts<F> for Opaque {
    const FACTS: Facts = Facts::OPAQUE;
}

pub const fn facts<F: Fuel, O: HasFacts<F>>(_carrier: fn() -> Option<O>) -> Facts {
    O::FACTS
}

pub const fn all_facts<T: LlmOutput>() -> Facts {
    facts::<Full, _>(T::carrier::<Full>)
}

/// Stands in for a field whose type the derive has already complained about.
#[derive(serde::Deserialize)]
pub struct Undescribed;

impl LlmOutput for Undescribed {
    fn shape() -> Shape {
        Shape::any().clone()
    }
}

/// Declares a sum whose names are those of the Rust fields.
pub fn equals(record: Shape, field: &'static str, formula: &'static str) -> Shape {
    record.with_sum(Declaration::new(field.into(), formula.into(), Naming::Rust))
}

/// Tells a renamed field its name in Rust, for the formulas that use it.
pub fn renamed(field: Field, rust_name: &'static str) -> Field {
    Field { rust_name: Some(rust_name), ..field }
}

/// Tells a record the names that its flattened parts have in Rust, for the formulas that use them.
pub fn name_flattened(mut shape: Shape, names: &'static [&'static str]) -> Shape {
    if let Kind::Struct(record) = &mut shape.kind {
        record.flattened_names = names;
    }
    shape
}

/// `Shape::validate` for a field that has serde's `deserialize_with`.
pub fn validate_with<T: 'static, E: Display + 'static>(
    shape: Shape,
    read: fn(Reader<'_>) -> Result<T, ReadError>,
    check: fn(&T) -> Result<(), E>,
) -> Shape {
    shape.validate_read(read, check)
}

/// A validator that leaves it to `Deserialize` to refuse.
pub fn accept<T>(_: &T) -> Result<(), Infallible> {
    Ok(())
}

/// A constant of any numeric type, from its two casts.
pub const fn number(whole: i128, float: f64) -> Number {
    if whole as f64 == float && whole != i128::MAX { Number::Integer(whole) } else { Number::Float(float) }
}

pub type End = Bound<Number>;

pub fn counts((min, max): (End, End)) -> (Bound<usize>, Bound<usize>) {
    let count = |number: Number| number.as_f64() as usize;
    (min.map(count), max.map(count))
}
