use super::{Kind, Name, Shape};

#[derive(Clone)]
pub(crate) struct Struct {
    pub fields: Vec<Field>,
    /// Structs, enums, options of them, or a map, whose keys stand beside the fields.
    pub flattened: Vec<Shape>,
    /// Their names in Rust, for the derive's formulas. Empty for other shapes.
    pub flattened_names: &'static [&'static str],
    pub deny_unknown: bool,
}

/// A field of a [`record`](Shape::record). Its description is that of its shape.
#[derive(Clone)]
pub struct Field {
    pub(crate) name: Name,
    /// The name in Rust, which the derive's formulas use, if it is another.
    pub(crate) rust_name: Option<&'static str>,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) shape: Shape,
    pub(crate) presence: Presence,
    /// What repair fills in, where no `Deserialize` will.
    pub(crate) default: Option<Box<serde_json::Value>>,
    /// JSON writes the name without escapes, so a reply can be compared with it byte by byte.
    pub(crate) plain: bool,
}

/// What it means when a field is left out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Presence {
    Required,
    /// It is `None`, or stays absent.
    Optional,
    /// It takes the declared default.
    Default,
}

impl Shape {
    /// An object with named fields.
    pub fn record(fields: impl Into<Vec<Field>>) -> Self {
        Self::new(Kind::Struct(Struct {
            fields: fields.into(),
            flattened: Vec::new(),
            flattened_names: &[],
            deny_unknown: false,
        }))
    }

    /// Puts the keys of `part` beside a record's own, as `#[serde(flatten)]` does.
    pub fn flatten(mut self, part: Shape) -> Self {
        if let Kind::Struct(record) = &mut self.kind {
            record.flattened.push(part);
        }
        self
    }

    /// Whether an object of this shape takes keys that the shape does not name.
    pub(crate) fn is_open(&self) -> bool {
        match &self.core().kind {
            Kind::Map { .. } | Kind::Any => true,
            Kind::Struct(record) => record.flattened.iter().any(Self::is_open),
            _ => false,
        }
    }

    /// Makes a key that names no field of a record a fault.
    pub fn deny_unknown_fields(mut self) -> Self {
        if let Kind::Struct(record) = &mut self.kind {
            record.deny_unknown = true;
        }
        self
    }
}

impl Struct {
    /// The flattened parts in the order in which they claim keys: an open map takes what the others leave.
    pub fn flattened_in_turn(&self) -> impl Iterator<Item = &Shape> {
        let with = |open| self.flattened.iter().filter(move |part| part.is_open() == open);
        with(false).chain(with(true))
    }
}

impl Field {
    /// A field that must be given, unless its shape is that of an `Option`.
    pub fn new(name: impl Into<Name>, shape: Shape) -> Self {
        let name = name.into();
        let presence =
            if matches!(shape.kind, Kind::Option(_)) { Presence::Optional } else { Presence::Required };
        let plain = !name.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\');
        Self { name, rust_name: None, aliases: &[], shape, presence, default: None, plain }
    }

    /// Other names that `Deserialize` accepts.
    pub fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// The field may be left out, and `Deserialize` then supplies it.
    pub fn with_default(self) -> Self {
        Self { presence: Presence::Default, ..self }
    }

    /// The field must be given, if only as `null`.
    pub fn required(self) -> Self {
        Self { presence: Presence::Required, ..self }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> + Clone {
        [&*self.name].into_iter().chain(self.aliases.iter().copied())
    }
}
