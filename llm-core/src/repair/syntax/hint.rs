use crate::repair::{limits, names};
use crate::shape::{Kind, Shape, Tagging};
use crate::tape::{Node, Tag, Text};

/// The shape that a value probably has.
#[derive(Clone, Copy)]
pub struct Hint<'s> {
    /// Behind any names and `Option`s.
    pub shape: &'s Shape,
    /// `conform` will use this very shape, and no validator waits on the way to it.
    pub sure: bool,
    nullable: bool,
}

impl<'s> Hint<'s> {
    #[inline(always)]
    pub fn new(mut shape: &'s Shape, mut sure: bool) -> Self {
        let mut nullable = false;
        loop {
            let inner = match &shape.kind {
                Kind::Named(named) => named.definition(),
                Kind::Option(inner) => {
                    nullable = true;
                    inner
                }
                _ => return Self { shape, sure, nullable },
            };
            sure &= shape.rules.is_none();
            shape = inner;
        }
    }

    pub fn guess(shape: &'s Shape) -> Self {
        Self::new(shape, false)
    }

    pub fn is_list(self) -> bool {
        matches!(self.shape.kind, Kind::List { .. } | Kind::Tuple(_))
    }

    pub fn is_number(self) -> bool {
        matches!(self.shape.kind, Kind::Integer { .. } | Kind::Float { .. } | Kind::Decimal)
    }

    pub fn is_text(self) -> bool {
        matches!(self.shape.kind, Kind::String)
    }

    pub fn is_container(self) -> bool {
        self.is_list() || matches!(self.shape.kind, Kind::Struct(_) | Kind::Map { .. })
    }

    /// The hint for each item of a list. Where no list is wanted, the list may be a wrapper.
    #[inline]
    pub fn item(self) -> Self {
        match &self.shape.kind {
            Kind::List { item, .. } => Self::new(item, self.sure),
            Kind::Tuple(_) => Self::guess(Shape::any()),
            _ => Self::guess(self.shape),
        }
    }

    /// The hint under a key that is not exactly a field's name, if the key is known at all.
    pub fn member(self, key: &str) -> Option<Self> {
        match &self.shape.kind {
            Kind::Map { value, .. } => Some(Self::guess(value)),
            Kind::Any => Some(Self::guess(self.shape)),
            _ => names::under_key(names::record_of(self.shape), key).map(Self::guess),
        }
    }

    /// Whether a scalar is already what `conform` would make of it.
    #[inline(always)]
    pub fn fits(self, node: Node, text: &Text<'_>) -> bool {
        let typed = match (node.tag, &self.shape.kind) {
            (Tag::String, Kind::String) | (Tag::True | Tag::False, Kind::Bool) => true,
            (Tag::Null, _) => return self.sure && self.nullable,
            (Tag::String, Kind::Enum(choice)) if choice.tagging() == Tagging::External => {
                let label = text.of(node);
                choice.tagged().any(|variant| variant.name == label && variant.payload.is_none())
            }
            _ => false,
        };
        typed && self.allows(node, text)
    }

    /// [`allows`](Self::allows), for an integer whose value is at hand.
    #[inline(always)]
    pub fn allows_whole(self, whole: i128, node: Node, text: &Text<'_>) -> bool {
        let rules = self.shape.rules.as_ref().filter(|rules| self.sure && rules.validators.is_empty());
        rules.and_then(|rules| limits::is_in_range(rules, whole)).unwrap_or_else(|| self.allows(node, text))
    }

    /// Whether a value of the right type needs nothing more.
    #[inline(always)]
    pub fn allows(self, node: Node, text: &Text<'_>) -> bool {
        self.sure
            && self.shape.rules.as_ref().is_none_or(|rules| {
                let mut allowed = rules.validators.is_empty() && rules.sums.is_empty();
                limits::violations(self.shape, rules, node, text, |_| allowed = false);
                allowed
            })
    }
}
