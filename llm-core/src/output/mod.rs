//! The `LlmOutput` trait, its impls for other crates' types, and what the derive checks at compile time.

pub mod compile_time;
mod foreign;
pub mod partial;
mod std_types;

use crate::dynamic::DynamicType;
use crate::repair::{ParseError, ParseOptions, Parsed};
use crate::schema::{self, Schema, SchemaError};
use crate::shape::{Dialect, Shape};
use compile_time::{Class, Fuel, HasFacts, Opaque};
use serde::de::DeserializeOwned;
use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

/// A type that a language model can be asked for.
///
/// Derive it beside serde's `Deserialize`, or implement it by hand, as the module `shape` shows.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not implement `LlmOutput`",
    label = "a model cannot be asked for this type",
    note = "add `#[derive(LlmOutput)]` to it, or describe the field with `#[llm(as = Type)]`",
    note = "types of chrono, jiff, rust_decimal, url and uuid need the llm-runtime feature of that name"
)]
pub trait LlmOutput: DeserializeOwned + 'static {
    /// Describes the JSON that the type's `Deserialize` reads.
    ///
    /// The result is kept for the life of the program, so it must not depend on data that changes. For
    /// labels from a database, use `Extract::choices` or [`DynamicType::with_choices`](crate::DynamicType::with_choices).
    fn shape() -> Shape;

    /// The JSON Schema (2020-12).
    fn json_schema() -> Schema {
        schema::write(of::<Self>(), Dialect::Standard)
    }

    /// A shallow schema with few keywords, for small models. A reply to it parses into the same type.
    fn lite_schema() -> Schema {
        schema::write(of::<Self>(), Dialect::Lite)
    }

    /// The schema as a provider accepts it, or an error that names the field that it cannot express.
    /// Read a reply to it with the same [`dialect`](ParseOptions::dialect).
    fn schema_for(dialect: Dialect) -> Result<Schema, SchemaError> {
        schema::checked(of::<Self>(), dialect)
    }

    /// A compact description of the type for a prompt.
    fn type_listing(dialect: Dialect) -> String {
        schema::listing(of::<Self>(), dialect)
    }

    /// Reads a model's reply: the value that it meant, or an error that says why.
    fn parse_repair(reply: &str) -> Result<Parsed<Self>, ParseError> {
        Self::parse_repair_with(reply, &ParseOptions::default())
    }

    /// [`parse_repair`](Self::parse_repair) with other limits, or less repair.
    fn parse_repair_with(reply: &str, options: &ParseOptions<'_>) -> Result<Parsed<Self>, ParseError> {
        crate::parse::parse(of::<Self>(), reply, options)
    }

    #[doc(hidden)]
    const CLASS: Class = Class::Unknown;

    #[doc(hidden)]
    const ITEM_CLASS: Class = Class::Unknown;

    /// Never called: its return type carries the facts for compile-time checks.
    #[doc(hidden)]
    fn carrier<F: Fuel>() -> Option<impl HasFacts<F>> {
        None::<Opaque>
    }
}

impl DynamicType {
    /// The description of a Rust type. It is built once, and kept for the life of the program.
    pub fn of<T: LlmOutput>() -> &'static Self {
        static ALL: RwLock<BTreeMap<TypeId, &'static DynamicType>> = RwLock::new(BTreeMap::new());
        if let Some(known) = ALL.read().unwrap_or_else(PoisonError::into_inner).get(&TypeId::of::<T>()) {
            return known;
        }
        // Built outside the lock, because one shape may ask for another.
        let built = Self::new(T::shape());
        let mut all = ALL.write().unwrap_or_else(PoisonError::into_inner);
        all.entry(TypeId::of::<T>()).or_insert_with(|| Box::leak(Box::new(built)))
    }
}

/// The shape of `T`, built once.
fn of<T: LlmOutput>() -> &'static Shape {
    DynamicType::of::<T>().shape()
}
