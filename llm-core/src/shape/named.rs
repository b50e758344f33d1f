use super::table::Level;
use super::{Kind, Name, Shape};
use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

/// A reference to a user's type.
#[derive(Clone)]
pub(crate) struct Named {
    pub id: Id,
    pub name: Name,
    pub version: Option<Name>,
    source: Source,
}

/// Two references with one id have one definition.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Id {
    Rust(TypeId),
    Made(u64),
}

#[derive(Clone)]
enum Source {
    /// Built on first use, so that types can be recursive.
    Rust {
        id: TypeId,
        define: fn() -> Shape,
        built: OnceLock<&'static Shape>,
    },
    Owned(Arc<Shape>),
    /// A position in a table of definitions, which is `None` while that is being built.
    Table(Option<Arc<Level>>, usize),
}

impl Id {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self::Made(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Named {
    #[inline]
    pub fn definition(&self) -> &Shape {
        static DEFINITIONS: Interner = Interner::new();
        match &self.source {
            Source::Rust { id, define, built } => built.get_or_init(|| DEFINITIONS.get(*id, *define)),
            Source::Owned(definition) => definition,
            Source::Table(level, position) => {
                level.as_ref().map_or(Shape::any(), |level| level.definition(*position))
            }
        }
    }

    pub(super) fn link(&mut self, to: &Arc<Level>) {
        if let Source::Table(level, _) = &mut self.source {
            *level = Some(to.clone());
        }
    }

    /// Makes this one reference a type of its own, with the same name.
    pub fn redefine(&mut self, definition: Shape) {
        self.id = Id::new();
        self.source = Source::Owned(Arc::new(definition));
    }
}

/// The definition of a Rust type. One that holds nothing but itself, like `struct Nat(Option<Box<Nat>>)`,
/// has no value but `null`. It is defined so, and a walk through names and `Option`s therefore always ends.
fn define_finitely(id: TypeId, define: fn() -> Shape) -> Shape {
    /// No real type has so many newtypes and `Option`s directly inside each other.
    const MAX_LINKS: usize = 64;
    let definition = define();
    let mut inner = None::<Shape>;
    let mut takes_null = false;
    for _ in 0..MAX_LINKS {
        inner = Some(match &inner.as_ref().unwrap_or(&definition).kind {
            Kind::Option(shape) => {
                takes_null = true;
                (**shape).clone()
            }
            Kind::Named(Named { source: Source::Rust { id: next, .. }, .. }) if *next == id => break,
            Kind::Named(Named { source: Source::Rust { define, .. }, .. }) => define(),
            _ => return definition,
        });
    }
    let null = Shape::new(Kind::Null);
    if takes_null { null } else { null.validate(|(): &()| Err("the type holds nothing but itself")) }
}

impl Shape {
    /// The shape of a type `T` that has a name of its own and may contain itself.
    pub fn named<T: 'static>(name: &'static str, define: fn() -> Shape) -> Self {
        Self::new(Kind::Named(Named {
            id: Id::Rust(TypeId::of::<T>()),
            name: name.into(),
            version: None,
            source: Source::Rust { id: TypeId::of::<T>(), define, built: OnceLock::new() },
        }))
    }

    /// Stands for the definition at a position, once the shape is [`linked`](Self::linked).
    pub(crate) fn reference(id: Id, name: String, position: usize) -> Self {
        Self::new(Kind::Named(Named {
            id,
            name: name.into(),
            version: None,
            source: Source::Table(None, position),
        }))
    }

    /// The position that a [`reference`](Self::reference) stands for.
    pub(crate) fn position(&self) -> Option<usize> {
        if let Source::Table(_, position) = self.as_named()?.source { Some(position) } else { None }
    }

    /// The same shape as a type with this name.
    pub(crate) fn renamed(mut self, name: String, version: Option<String>) -> Self {
        let name = name.into();
        let version = version.map(Name::from);
        if let Kind::Named(named) = &mut self.kind {
            named.name = name;
            named.version = version;
            return self;
        }
        Self::new(Kind::Named(Named { id: Id::new(), name, version, source: Source::Owned(Arc::new(self)) }))
    }

    /// Gives a [`named`](Self::named) shape a SemVer version.
    pub fn version(mut self, version: &'static str) -> Self {
        if let Kind::Named(named) = &mut self.kind {
            named.version = Some(version.into());
        }
        self
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.as_named().map(|named| &*named.name)
    }

    pub(crate) fn as_named(&self) -> Option<&Named> {
        if let Kind::Named(named) = &self.kind { Some(named) } else { None }
    }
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
        let shape = define_finitely(id, build);
        let mut shapes = self.0.write().unwrap_or_else(PoisonError::into_inner);
        shapes.entry(id).or_insert_with(|| Box::leak(Box::new(shape)))
    }
}
