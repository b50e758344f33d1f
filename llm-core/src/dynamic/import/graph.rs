//! A schema document with every draft's spelling made one, and its references resolved.

use super::formats::Format;
use super::pattern::Pattern;
use crate::shape::{Basis, Limit};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// A position in a [`Graph`].
pub type NodeId = usize;

pub struct Graph {
    pub nodes: Vec<Node>,
    pub root: NodeId,
}

/// One schema. A value fits it if it keeps every rule.
#[derive(Default)]
pub struct Node {
    pub place: String,
    pub rules: Vec<Rule>,
    /// Set if something refers to it.
    pub name: Option<String>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub examples: Vec<Value>,
    pub default: Option<Value>,
    pub basis: Option<Basis>,
    /// The formula of `x-equals`.
    pub equals: Option<String>,
}

#[derive(Clone)]
pub enum Rule {
    Types(Types),
    Values(Arc<Values>),
    Bound(End, Limit),
    MultipleOf(serde_json::Number),
    /// The characters, items or keys of a value of this type.
    Count(Types, End, usize),
    Pattern(Arc<Pattern>),
    Format(&'static Format),
    Items {
        first: Vec<NodeId>,
        rest: Option<NodeId>,
    },
    Unique,
    Members(Arc<Members>),
    Required(Vec<String>),
    Keys(NodeId),
    /// An object that has this key must also fit that schema.
    Depends(String, NodeId),
    /// A `$ref`, or one part of an `allOf`.
    Also(NodeId),
    Choice {
        branches: Vec<NodeId>,
        exclusive: bool,
    },
    Not(NodeId),
    If {
        test: NodeId,
        then: Option<NodeId>,
        otherwise: Option<NodeId>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Min,
    Max,
}

/// An `enum` or a `const`.
pub struct Values {
    pub listed: Vec<Value>,
    pub types: Types,
    canonical: HashSet<String>,
}

pub struct Members {
    pub order: Vec<String>,
    pub named: HashMap<String, NodeId>,
    pub patterned: Vec<(Arc<Pattern>, NodeId)>,
    pub rest: Option<NodeId>,
}

/// A set of JSON types.
#[derive(Clone, Copy, PartialEq)]
pub struct Types(u8);

impl Types {
    pub const NONE: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    /// The integers and the rest.
    pub const NUMBER: Self = Self(4 | 8);
    pub const STRING: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);
    pub const ALL: Self = Self(127);
    const NAMES: [(&str, Self); 7] = [
        ("object", Self::OBJECT),
        ("array", Self::ARRAY),
        ("number", Self::NUMBER),
        ("integer", Self::INTEGER),
        ("string", Self::STRING),
        ("boolean", Self::BOOLEAN),
        ("null", Self::NULL),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(own, _)| *own == name).map(|(_, types)| *types)
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) if Decimal::of(number).exponent >= 0 => Self::INTEGER,
            Value::Number(_) => Self::NUMBER,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    /// Each type with its name; `integer` only where `number` is not among them.
    pub fn each(self) -> impl Iterator<Item = (&'static str, Self)> {
        let is_listed = move |one: Self| self.has(one) && !(one == Self::INTEGER && self.has(Self::NUMBER));
        Self::NAMES.into_iter().filter(move |(_, one)| is_listed(*one))
    }

    pub fn has(self, other: Self) -> bool {
        self.and(other) == other
    }

    pub fn meets(self, other: Self) -> bool {
        self.and(other) != Self::NONE
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl Rule {
    /// The one type that the rule says something of, if values of other types always keep it.
    pub fn subject(&self) -> Option<Types> {
        match self {
            Self::Bound(..) | Self::MultipleOf(_) => Some(Types::NUMBER),
            Self::Count(types, ..) => Some(*types),
            Self::Pattern(_) | Self::Format(_) => Some(Types::STRING),
            Self::Items { .. } | Self::Unique => Some(Types::ARRAY),
            Self::Members(_) | Self::Required(_) | Self::Keys(_) | Self::Depends(..) => Some(Types::OBJECT),
            _ => None,
        }
    }

    /// The schemas that it holds the very same value against.
    pub fn in_place(&self) -> Vec<NodeId> {
        match self {
            Self::Also(at) | Self::Not(at) | Self::Depends(_, at) => vec![*at],
            Self::Choice { branches, .. } => branches.clone(),
            Self::If { test, then, otherwise } => {
                [*test].into_iter().chain(*then).chain(*otherwise).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Values {
    pub fn new(mut listed: Vec<Value>) -> Self {
        let mut canonical = HashSet::new();
        listed.retain(|value| canonical.insert(self::canonical(value)));
        Self { types: listed.iter().map(Types::of).fold(Types::NONE, Types::or), listed, canonical }
    }

    pub fn contains(&self, value: &Value) -> bool {
        self.canonical.contains(&canonical(value))
    }
}

impl Members {
    /// The schemas that the value under a key must fit.
    pub fn under(&self, key: &str) -> Vec<NodeId> {
        let patterned = self.patterned.iter().filter(|(pattern, _)| pattern.is_in(key)).map(|(_, at)| at);
        let own: Vec<NodeId> = self.named.get(key).into_iter().chain(patterned).copied().collect();
        if own.is_empty() { self.rest.into_iter().collect() } else { own }
    }
}

/// The size of a number as `digits × 10^exponent`, with no zero at the end of the digits.
pub struct Decimal {
    pub digits: u128,
    pub exponent: i32,
}

impl Decimal {
    pub fn of(number: &serde_json::Number) -> Self {
        let text = match number.as_i128() {
            Some(whole) => format!("{:e}", whole.unsigned_abs()),
            None => format!("{:e}", number.as_f64().unwrap_or_default().abs()),
        };
        let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
        let digits = mantissa.replace('.', "");
        let exponent = exponent.parse().unwrap_or(0) + 1 - digits.len() as i32;
        Self { digits: digits.parse().unwrap_or(0), exponent }
    }
}

/// Text that is the same for values that JSON Schema calls equal, such as `1` and `1.0`.
pub fn canonical(value: &Value) -> String {
    match value {
        Value::Number(number) => {
            let Decimal { digits, exponent } = Decimal::of(number);
            format!("{}{digits}e{exponent}", if number.as_f64() < Some(0.0) { "-" } else { "" })
        }
        Value::Array(items) => format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(",")),
        Value::Object(members) => {
            let mut members: Vec<_> =
                members.iter().map(|(key, value)| format!("{key:?}:{}", canonical(value))).collect();
            members.sort();
            format!("{{{}}}", members.join(","))
        }
        _ => value.to_string(),
    }
}
