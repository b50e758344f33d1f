use super::{Kind, Name, Shape};

#[derive(Clone)]
pub(crate) struct Enum {
    pub(super) tagging: Tagging<Name>,
    pub variants: Vec<Variant>,
    is_labels: bool,
    /// serde will choose among the untagged variants again, by its own rules.
    pub is_read_by_serde: bool,
}

/// How an enum names its variant: serde's four representations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tagging<Key = &'static str> {
    /// `"Label"` or `{"Label": payload}`.
    External,
    /// `{tag: "Label", ...fields}`.
    Internal(Key),
    /// `{tag: "Label", content: payload}`.
    Adjacent(Key, Key),
    /// The payload alone.
    Untagged,
}

/// A variant of a [`choice`](Shape::choice).
#[derive(Clone)]
pub struct Variant {
    pub(crate) name: Name,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) description: Option<Name>,
    pub(crate) payload: Option<Shape>,
    pub(crate) other: bool,
    pub(crate) untagged: bool,
}

impl Shape {
    /// An enum.
    pub fn choice(tagging: Tagging, variants: impl Into<Vec<Variant>>) -> Self {
        Self::choice_with(tagging.map(|key| Name::from(*key)), variants.into())
    }

    pub(crate) fn choice_with(tagging: Tagging<Name>, mut variants: Vec<Variant>) -> Self {
        variants.iter_mut().for_each(|variant| variant.untagged |= tagging == Tagging::Untagged);
        let is_labels =
            tagging == Tagging::External && variants.iter().all(|v| v.payload.is_none() && !v.untagged);
        Self::new(Kind::Enum(Enum { tagging, variants, is_labels, is_read_by_serde: true }))
    }

    /// An enum whose value stays JSON.
    pub(crate) fn without_serde(mut self) -> Self {
        if let Kind::Enum(choice) = &mut self.kind {
            choice.is_read_by_serde = false;
        }
        self
    }
}

impl Variant {
    /// A variant without data.
    pub fn new(name: impl Into<Name>) -> Self {
        Self {
            name: name.into(),
            aliases: &[],
            description: None,
            payload: None,
            other: false,
            untagged: false,
        }
    }

    /// Other labels that `Deserialize` accepts.
    pub fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Tells the model when to choose the variant.
    pub fn description(self, text: impl Into<Name>) -> Self {
        Self { description: Some(text.into()), ..self }
    }

    /// The data that the variant holds.
    pub fn payload(self, shape: Shape) -> Self {
        Self { payload: Some(shape), ..self }
    }

    /// The variant takes every label that names no other, as with `#[serde(other)]`.
    pub fn other(self) -> Self {
        Self { other: true, ..self }
    }

    /// The variant is written as its data alone, as with `#[serde(untagged)]`.
    pub fn untagged(self) -> Self {
        Self { untagged: true, ..self }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> + Clone {
        [&*self.name].into_iter().chain(self.aliases.iter().copied())
    }

    /// Whether the data's keys stand beside the label when the variant is written as one object.
    pub(crate) fn is_inline(&self, tagging: Tagging<&str>) -> bool {
        self.payload.as_ref().is_none_or(|payload| {
            matches!(tagging, Tagging::Internal(_)) || matches!(payload.resolved().kind, Kind::Struct(_))
        })
    }
}

impl<Key> Tagging<Key> {
    fn map<'k, New>(&'k self, change: impl Fn(&'k Key) -> New) -> Tagging<New> {
        match self {
            Self::External => Tagging::External,
            Self::Internal(tag) => Tagging::Internal(change(tag)),
            Self::Adjacent(tag, content) => Tagging::Adjacent(change(tag), change(content)),
            Self::Untagged => Tagging::Untagged,
        }
    }
}

impl Enum {
    #[inline]
    pub fn tagging(&self) -> Tagging<&str> {
        self.tagging.map(|key| &**key)
    }

    /// Whether every value is a plain string.
    pub fn is_labels(&self) -> bool {
        self.is_labels
    }

    pub fn tagged(&self) -> impl Iterator<Item = &Variant> + Clone {
        self.variants.iter().filter(|variant| !variant.untagged)
    }

    /// The keys that serde's own representation adds to an object.
    pub fn own_keys(&self) -> impl Iterator<Item = &str> {
        let keys = match self.tagging() {
            Tagging::Internal(tag) => [Some(tag), None],
            Tagging::Adjacent(tag, content) => [Some(tag), Some(content)],
            Tagging::External | Tagging::Untagged => [None, None],
        };
        keys.into_iter().flatten()
    }

    /// The keys of the label, and of data that is not inline, when a variant is written as one object.
    pub fn one_object_keys(&self) -> (&str, &str) {
        let free = |key, fallback| {
            let taken = self.variants.iter().any(|variant| {
                let payload = variant.payload.as_ref().map(|shape| &shape.resolved().kind);
                variant.name == key
                    || matches!(payload, Some(Kind::Struct(s)) if s.fields.iter().any(|f| f.name == key))
            });
            if taken { fallback } else { key }
        };
        match self.tagging() {
            Tagging::Internal(tag) => (tag, "_value"),
            Tagging::Adjacent(tag, content) => (free(tag, "_type"), free(content, "_value")),
            Tagging::External | Tagging::Untagged => (free("type", "_type"), free("value", "_value")),
        }
    }
}
