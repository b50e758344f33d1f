//! The one description of a type that schemas, prompts and repair all read.

mod basis;
mod dialect;
mod limits;
mod named;
mod record;
mod rules;
mod sum;
mod table;
mod temporal;
mod variants;

pub use crate::notation::Temporal;
pub(crate) use basis::Basis;
pub use dialect::Dialect;
pub use limits::Number;
pub(crate) use limits::{Condition, Limit, Limits};
pub(crate) use named::{Id, Named};
pub use record::Field;
pub(crate) use record::{Presence, Struct};
pub(crate) use rules::{Rejection, Rules};
pub(crate) use sum::{Declaration, Naming, Sums};
pub use sum::{Figures, Operand, Sum, sums};
pub(crate) use variants::Enum;
pub use variants::{Tagging, Variant};

/// Text in a shape: a literal in a derived type, and owned in one that is made at run time.
pub(crate) type Name = std::borrow::Cow<'static, str>;

/// What a type looks like as JSON, and which of its values are allowed.
#[derive(Clone)]
pub struct Shape {
    pub(crate) kind: Kind,
    pub(crate) description: Option<Name>,
    pub(crate) examples: Vec<serde_json::Value>,
    pub(crate) rules: Option<Box<Rules>>,
    basis: Option<Basis>,
}

#[derive(Clone)]
#[repr(u8)] // A plain tag makes the parser's match on it cheaper.
pub(crate) enum Kind {
    Any,
    Null,
    Bool,
    /// The bounds are those of the Rust type; declared ones are in the rules.
    Integer {
        min: i128,
        max: u128,
        nonzero: bool,
    },
    Float {
        max: f64,
    },
    /// A number that serde receives as a string of plain digits, so that none is lost.
    Decimal,
    String,
    Option(Box<Shape>),
    List {
        item: Box<Shape>,
        unique: bool,
    },
    Tuple(Vec<Shape>),
    Map {
        key: Box<Shape>,
        value: Box<Shape>,
    },
    Struct(Struct),
    Enum(Enum),
    Named(Named),
}

impl Kind {
    /// The integers that a `serde_json::Value` holds exactly.
    pub(crate) const JSON_INTEGER: Self =
        Self::Integer { min: i64::MIN as i128, max: u64::MAX as u128, nonzero: false };
    /// What a [`Decimal`](Self::Decimal) that is written as a string matches.
    pub(crate) const DECIMAL_PATTERN: &str = r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$";
}

impl Shape {
    /// The shape of a value about which nothing is known.
    pub(crate) fn any() -> &'static Self {
        static ANY: Shape = Shape::new(Kind::Any);
        &ANY
    }

    /// The shape of any text.
    pub(crate) fn text() -> &'static Self {
        static TEXT: Shape = Shape::new(Kind::String);
        &TEXT
    }

    pub(crate) const fn new(kind: Kind) -> Self {
        Self { kind, description: None, examples: Vec::new(), rules: None, basis: None }
    }

    /// A list with one item of each shape.
    pub fn tuple(items: impl Into<Vec<Shape>>) -> Self {
        Self::new(Kind::Tuple(items.into()))
    }

    /// Tells the model what the value means.
    pub fn description(mut self, text: impl Into<Name>) -> Self {
        self.description = Some(text.into());
        self
    }

    /// Shows the model a sample value.
    pub fn example(mut self, value: impl Into<serde_json::Value>) -> Self {
        self.examples.push(value.into());
        self
    }

    /// Whether a value can be a list or an object.
    pub(crate) fn is_container(&self) -> bool {
        match &self.core().kind {
            Kind::Any | Kind::List { .. } | Kind::Tuple(_) | Kind::Map { .. } | Kind::Struct(_) => true,
            Kind::Enum(choice) => !choice.is_labels(),
            _ => false,
        }
    }

    /// Whether JSON writes a value without quotes, except as the key of a map.
    pub(crate) fn is_literal(&self) -> bool {
        matches!(self.core().kind, Kind::Bool | Kind::Integer { .. } | Kind::Float { .. })
    }

    /// What a length counts.
    pub(crate) fn unit(&self) -> &'static str {
        match self.kind {
            Kind::String => "characters",
            Kind::List { .. } => "items",
            _ => "keys",
        }
    }

    /// The shape behind any names.
    #[inline]
    pub(crate) fn resolved(&self) -> &Self {
        let mut shape = self;
        while let Kind::Named(named) = &shape.kind {
            shape = named.definition();
        }
        shape
    }

    /// The shape behind any names and `Option`s.
    #[inline]
    pub(crate) fn core(&self) -> &Self {
        let mut shape = self.resolved();
        while let Kind::Option(inner) = &shape.kind {
            shape = inner.resolved();
        }
        shape
    }
}
