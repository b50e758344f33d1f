//! Recursive types that are made at run time, and freed with their last use.
//!
//! Definitions that pointed at each other would be a cycle of `Arc`s, which is never freed. So a definition is
//! copied for each depth at which it is used, and its references point one level down. Nothing points up, and
//! the levels go only as deep as the deepest value.

use super::Shape;
use std::sync::{Arc, OnceLock};

pub(super) struct Level {
    /// Their references are positions in this list.
    templates: Arc<[Shape]>,
    definitions: Box<[OnceLock<Box<Shape>>]>,
    below: OnceLock<Arc<Level>>,
}

impl Level {
    fn new(templates: Arc<[Shape]>) -> Arc<Self> {
        let definitions = templates.iter().map(|_| OnceLock::new()).collect();
        Arc::new(Self { templates, definitions, below: OnceLock::new() })
    }

    pub fn definition(&self, position: usize) -> &Shape {
        self.definitions[position].get_or_init(|| {
            let mut definition = self.templates[position].clone();
            definition.link(self.below.get_or_init(|| Self::new(self.templates.clone())));
            Box::new(definition)
        })
    }
}

impl Shape {
    /// Gives each [`reference`](Self::reference) in this shape, and in `definitions`, its definition.
    pub(crate) fn linked(mut self, definitions: Vec<Shape>) -> Self {
        self.link(&Level::new(definitions.into()));
        self
    }

    fn link(&mut self, level: &Arc<Level>) {
        if let super::Kind::Named(named) = &mut self.kind {
            named.link(level);
        }
        self.children_mut().into_iter().for_each(|child| child.link(level));
    }
}

/// The shapes directly inside one, without going through a name.
macro_rules! children {
    ($name:ident, $iter:ident, $as_ref:ident $(, $mut:tt)?) => {
        pub(crate) fn $name(&$($mut)? self) -> Vec<&$($mut)? Shape> {
            use super::Kind::*;
            match &$($mut)? self.kind {
                Option(inner) | List { item: inner, .. } => vec![inner],
                Tuple(items) => items.$iter().collect(),
                Map { key, value } => vec![key, value],
                Struct(super::Struct { fields, flattened, .. }) => {
                    fields.$iter().map(|field| &$($mut)? field.shape).chain(flattened).collect()
                }
                Enum(choice) => choice.variants.$iter().filter_map(|variant| variant.payload.$as_ref()).collect(),
                _ => Vec::new(),
            }
        }
    };
}

impl Shape {
    children!(children, iter, as_ref);
    children!(children_mut, iter_mut, as_mut, mut);
}
