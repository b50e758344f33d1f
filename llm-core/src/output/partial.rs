//! Types for what is only partly there, and what the code for `#[llm(partial)]` uses.

use super::LlmOutput;
use super::compile_time::all_facts;
use serde::de::{Deserialize, DeserializeOwned, Deserializer};
use serde_json::Value;
use std::marker::PhantomData;

/// A type with a twin in which every field may be absent. `#[llm(partial)]` implements it.
///
/// ```
/// use llm_runtime::{LlmOutput, LlmPartial};
///
/// #[derive(serde::Deserialize, LlmOutput)]
/// #[llm(partial)]
/// struct Person {
///     name: String,
///     age: u8,
/// }
///
/// let rest = Person::partial(&serde_json::json!({"name": "Tom", "age": null}));
/// assert_eq!(rest, Some(PersonPartial { name: Some("Tom".into()), age: None }));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no partial type",
    label = "add `#[llm(partial)]` to this type"
)]
pub trait LlmPartial: LlmOutput {
    /// The twin, such as `InvoicePartial`.
    type Partial: DeserializeOwned + 'static;

    /// Reads a snapshot, or the rest of a record that failed. A part that is null, or not yet whole, is absent.
    fn partial(json: &Value) -> Option<Self::Partial> {
        read_part(json)
    }
}

impl<T: LlmPartial> LlmPartial for Vec<T> {
    type Partial = Vec<T::Partial>;
}

impl<T: LlmPartial> LlmPartial for Option<T> {
    type Partial = Option<T::Partial>;
}

/// These may stand for the parameter of a generic type.
macro_rules! whole {
    ($($ty:ty)*) => {$(
        impl LlmPartial for $ty {
            type Partial = Self;
        }
    )*};
}
whole!(String bool f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize Value std::time::Duration);

/// A null in a list or a map stands for an item that is invalid or withheld, and must not cost the other items.
fn read_part<P: DeserializeOwned>(json: &Value) -> Option<P> {
    P::deserialize(json).or_else(|_| P::deserialize(without_nulls(json))).ok()
}

fn without_nulls(json: &Value) -> Value {
    match json {
        Value::Array(items) => items.iter().filter(|item| !item.is_null()).map(without_nulls).collect(),
        Value::Object(members) => {
            let members = members.iter().filter(|(_, value)| !value.is_null());
            members.map(|(key, value)| (key.clone(), without_nulls(value))).collect()
        }
        leaf => leaf.clone(),
    }
}

/// Reads a field of a partial type.
pub fn lenient<'de, D: Deserializer<'de>, P: DeserializeOwned>(field: D) -> Result<Option<P>, D::Error> {
    lenient_with(field, read_part)
}

/// Reads a field of a partial type as `read` does.
pub fn lenient_with<'de, D: Deserializer<'de>, P>(
    field: D,
    read: impl FnOnce(&Value) -> Option<P>,
) -> Result<Option<P>, D::Error> {
    Ok(Option::<Value>::deserialize(field)?.as_ref().and_then(read))
}

/// Tells whether a type has a partial one, though types without the attribute implement nothing for it.
/// An inherent constant wins over that of a trait, but only where its bound holds.
pub struct Probe<T>(PhantomData<T>);

impl<T: LlmPartial> Probe<T> {
    pub const HAS_PARTIAL: bool = true;
}

pub trait Otherwise {
    const HAS_PARTIAL: bool = false;
}

impl<T> Otherwise for Probe<T> {}

/// A macro, since serde's derive cannot parse a block inside a type unless the build has all of syn.
#[doc(hidden)]
#[macro_export]
macro_rules! has_partial {
    ($ty:ty) => {{
        #[allow(unused_imports)]
        use $crate::__private::Otherwise as _;
        $crate::__private::Probe::<$ty>::HAS_PARTIAL
    }};
}

/// The partial type, or else the type itself, which then appears only when it is whole.
pub trait PartialOrWhole<const HAS_PARTIAL: bool> {
    type Type;
}

impl<T: LlmPartial> PartialOrWhole<true> for T {
    type Type = T::Partial;
}

impl<T> PartialOrWhole<false> for T {
    type Type = T;
}

/// Whether a type's partial type holds itself, at some depth.
pub const fn is_circular<T: LlmOutput>(has_partial: bool) -> bool {
    has_partial && all_facts::<T>().is_recursive()
}

/// The type itself, or `()`, which has every usual trait.
pub trait UnitIf<const CONDITION: bool> {
    type Type;
}

impl<T> UnitIf<true> for T {
    type Type = ();
}

impl<T> UnitIf<false> for T {
    type Type = T;
}
