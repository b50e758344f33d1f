//! Shapes of the standard library's types.

use super::LlmOutput;
use super::compile_time::{Class, Facts, Fuel, facts};
use crate::shape::{Field, Kind, Shape};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::num::NonZero;

/// `output!([parameters] Type, class, item class, |Fuel| facts, shape)`
macro_rules! output {
    ([$($parameters:tt)*] $ty:ty, $class:expr, $item:expr, |$fuel:ident| $facts:expr, $shape:expr) => {
        impl<$($parameters)*> $crate::LlmOutput for $ty where Self: serde::de::DeserializeOwned + 'static {
            const CLASS: $crate::__private::Class = $class;
            const ITEM_CLASS: $crate::__private::Class = $item;

            fn shape() -> $crate::shape::Shape {
                $shape
            }

            fn carrier<$fuel: $crate::__private::Fuel>() -> Option<impl $crate::__private::HasFacts<$fuel>> {
                None::<$crate::output::std_types::Builtin<Self>>
            }
        }

        impl<$fuel: $crate::__private::Fuel, $($parameters)*> $crate::__private::HasFacts<$fuel>
            for $crate::output::std_types::Builtin<$ty>
        {
            const FACTS: $crate::__private::Facts = $facts;
        }
    };
}
pub(super) use output;

/// A type with nothing inside it, whose schema takes at most `$size` bytes.
macro_rules! scalar {
    ($ty:ty, $class:ident $(($($of:expr),*))?, $size:expr, $shape:expr) => {
        $crate::output::std_types::output!(
            [] $ty,
            $crate::__private::Class::$class $(($($of),*))?,
            $crate::__private::Class::Unknown,
            |F| $crate::__private::Facts::scalar($size, <$ty as $crate::LlmOutput>::CLASS),
            $shape
        );
    };
}
pub(super) use scalar;

/// Text that the type parses.
macro_rules! parsed {
    ($ty:ty, $format:expr $(, $example:expr)?) => {
        $crate::output::std_types::scalar!(
            $ty, Text, 128, $crate::shape::Shape::parsed::<Self>($format)$(.example($example))?
        );
    };
}
#[allow(unused_imports, reason = "only some features have foreign types")]
pub(super) use parsed;

/// Carries the facts of a type that we do not own.
pub(super) struct Builtin<T>(std::marker::PhantomData<T>);

const fn inside<T: LlmOutput, F: Fuel>() -> Facts {
    facts::<F, _>(T::carrier::<F>)
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        scalar!($ty, Integer(<$ty>::MIN as i128, <$ty>::MAX as u128), 48 + 5 * size_of::<$ty>(),
            Shape::new(Kind::Integer { min: <$ty>::MIN as i128, max: <$ty>::MAX as u128, nonzero: false }));
        scalar!(NonZero<$ty>, Integer(Self::MIN.get() as i128, <$ty>::MAX as u128), 72 + 5 * size_of::<$ty>(),
            Shape::new(Kind::Integer { min: Self::MIN.get() as i128, max: <$ty>::MAX as u128, nonzero: true }));
    )*};
}
integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

scalar!(f32, Float(f32::MAX as f64), 24, Shape::new(Kind::Float { max: f32::MAX.into() }));
scalar!(f64, Float(f64::MAX), 24, Shape::new(Kind::Float { max: f64::MAX }));
scalar!(bool, Bool, 24, Shape::new(Kind::Bool));
scalar!((), Record(&[], &[]), 24, Shape::new(Kind::Null));
scalar!(char, Text, 56, String::shape().length(1..=1));
scalar!(serde_json::Value, Open, 24, Shape::any().clone());
scalar!(serde_json::Number, Float(f64::MAX), 24, f64::shape());
scalar!(serde_json::Map<String, serde_json::Value>, Map, 64, BTreeMap::<String, serde_json::Value>::shape());
scalar!(std::time::Duration, Record(&["secs", "nanos"], &[]), 256, {
    let nanos = u32::shape().range(..=999_999_999);
    Shape::record([Field::new("secs", u64::shape()), Field::new("nanos", nanos)]).deny_unknown_fields()
});
parsed!(std::net::Ipv4Addr, Some("ipv4"));
parsed!(std::net::Ipv6Addr, Some("ipv6"));
parsed!(std::net::IpAddr, None, "192.0.2.1");
parsed!(std::net::SocketAddr, None, "192.0.2.1:80");

macro_rules! texts {
    ($($ty:ty),*) => {$(scalar!($ty, Text, 24, Shape::new(Kind::String));)*};
}
texts!(String, Box<str>, std::borrow::Cow<'static, str>, std::path::PathBuf);

// These two need serde's `rc` feature, so their bounds must not be decided here.
output!([T: ?Sized + Pointee] std::rc::Rc<T>, T::Owned::CLASS, T::Owned::ITEM_CLASS, |F| inside::<T::Owned, F>(), T::Owned::shape());
output!([T: ?Sized + Pointee] std::sync::Arc<T>, T::Owned::CLASS, T::Owned::ITEM_CLASS, |F| inside::<T::Owned, F>(), T::Owned::shape());

/// What a shared pointer can hold.
pub trait Pointee {
    type Owned: LlmOutput;
}

impl<T: LlmOutput> Pointee for T {
    type Owned = T;
}

impl Pointee for str {
    type Owned = String;
}

impl<T: LlmOutput> Pointee for [T] {
    type Owned = Vec<T>;
}

macro_rules! wrappers {
    ($($ty:ty),*) => {$(output!([T: LlmOutput] $ty, T::CLASS, T::ITEM_CLASS, |F| inside::<T, F>(), T::shape());)*};
}
wrappers!(
    Box<T>,
    std::cell::Cell<T>,
    std::cell::RefCell<T>,
    std::sync::Mutex<T>,
    std::sync::RwLock<T>,
    std::cmp::Reverse<T>,
    std::num::Wrapping<T>
);

output!([T: LlmOutput] Option<T>, T::CLASS, T::ITEM_CLASS, |F| inside::<T, F>().option(), Shape::new(Kind::Option(Box::new(T::shape()))));
output!([T: ?Sized] std::marker::PhantomData<T>, Class::Other, Class::Other, |F| Facts::SCALAR, <()>::shape());

fn list<T: LlmOutput>(unique: bool) -> Shape {
    Shape::new(Kind::List { item: Box::new(T::shape()), unique })
}

macro_rules! lists {
    ($unique:expr, $($ty:ty),*) => {$(
        output!([T: LlmOutput] $ty, Class::List, T::CLASS, |F| inside::<T, F>().list(), list::<T>($unique));
    )*};
}
lists!(false, Vec<T>, VecDeque<T>, LinkedList<T>, BinaryHeap<T>, Box<[T]>);
lists!(true, BTreeSet<T>);
output!([T: LlmOutput, S] HashSet<T, S>, Class::List, T::CLASS, |F| inside::<T, F>().list(), list::<T>(true));
output!([T: LlmOutput, const N: usize] [T; N], Class::List, T::CLASS, |F| inside::<T, F>().list().bounds(), list::<T>(false).length(N..=N));

macro_rules! map {
    ([$($hasher:ident)?] $ty:ty) => {
        output!(
            [K: LlmOutput, V: LlmOutput, $($hasher)?] $ty,
            Class::Map,
            Class::Other,
            |F| Facts::OBJECT.element(inside::<K, F>()).element(inside::<V, F>()),
            Shape::new(Kind::Map { key: Box::new(K::shape()), value: Box::new(V::shape()) })
        );
    };
}
map!([] BTreeMap<K, V>);
map!([S] HashMap<K, V, S>);

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        output!(
            [$first: LlmOutput, $($rest: LlmOutput),*] ($first, $($rest),*),
            Class::Other,
            Class::Other,
            |F| Facts::OBJECT.element(inside::<$first, F>())$(.element(inside::<$rest, F>()))*,
            Shape::tuple([$first::shape(), $($rest::shape()),*])
        );
        tuples!($($rest)*);
    };
}
tuples!(T1 T2 T3 T4 T5 T6 T7 T8 T9 T10 T11 T12 T13 T14 T15 T16);
