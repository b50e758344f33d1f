use super::{Kind, LlmOutput, Name, Shape};
use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{OnceLock, PoisonError, RwLock};

/// A reference to a user's type. Its definition is built on first use, so types can be recursive.
#[derive(Clone)]
pub(crate) struct Named {
    pub id: TypeId,
    pub name: Name,
    pub version: Option<Name>,
    define: fn() -> Shape,
    definition: OnceLock<&'static Shape>,
}

impl Named {
    #[inline]
    pub fn definition(&self) -> &Shape {
        static DEFINITIONS: Interner = Interner::new();
        self.definition.get_or_init(|| DEFINITIONS.get(self.id, self.define))
    }
}

impl Shape {
    /// The shape of a type `T` that has a name of its own and may contain itself.
    pub fn named<T: 'static>(name: &'static str, define: fn() -> Shape) -> Self {
        Self::new(Kind::Named(Named {
            id: TypeId::of::<T>(),
            name: name.into(),
            version: None,
            define,
            definition: OnceLock::new(),
        }))
    }

    /// Gives a [`named`](Self::named) shape a SemVer version.
    pub fn version(mut self, version: &'static str) -> Self {
        if let Kind::Named(named) = &mut self.kind {
            named.version = Some(version.into());
        }
        self
    }

    #[doc(hidden)]
    pub fn name(&self) -> Option<&str> {
        self.as_named().map(|named| &*named.name)
    }

    pub(crate) fn as_named(&self) -> Option<&Named> {
        if let Kind::Named(named) = &self.kind { Some(named) } else { None }
    }
}

/// The shape of `T`, built once.
pub fn of<T: LlmOutput>() -> &'static Shape {
    crate::DynamicType::of::<T>().shape()
}

/// Keeps one shape a type for the life of the program.
struct Interner(RwLock<BTreeMap<TypeId, &'static Shape>>);

impl Interner {
    const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    fn get(&self, id: TypeId, build: fn() -> Shape) -> &'static Shape {
        if let Some(shape) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
            return shape;
        }
        // Built outside the lock, because one shape may ask for another.
        let shape = build();
        let mut shapes = self.0.write().unwrap_or_else(PoisonError::into_inner);
        shapes.entry(id).or_insert_with(|| Box::leak(Box::new(shape)))
    }
}
