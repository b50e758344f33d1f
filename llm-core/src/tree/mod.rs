//! A value as an untyped tree, in which each part knows its path and what the type says of it.

mod role;

pub use role::{Nature, Need, Role, assign_roles};

use crate::notation::Digits;
use crate::shape::Shape;
use crate::tape::{Node, Tag, Text, Value};
use crate::{Path, Segment};
use std::ops::Range;

/// One value, with all that is inside it. Its holder may attach a note to each part.
#[derive(Clone, Default)]
pub struct Part<Note = ()> {
    pub data: Data<Note>,
    pub role: Role,
    pub path: Path,
    /// Where the reply has a scalar. A default, which the model did not write, has no place.
    pub in_reply: Option<Range<usize>>,
    pub note: Note,
}

#[derive(Clone, Default)]
pub enum Data<Note = ()> {
    #[default]
    Null,
    Bool(bool),
    /// As JSON spells it, so that no digit is lost.
    Number(String),
    Text(String),
    List(Vec<Part<Note>>),
    /// Keys and values. The key of a map can be a number or a boolean.
    Object(Vec<[Part<Note>; 2]>),
}

impl Part {
    pub(crate) fn from_tape(value: Value<'_>, text: &Text<'_>) -> Self {
        let data = match value.tag() {
            Tag::Null => Data::Null,
            Tag::True | Tag::False => Data::Bool(value.tag() == Tag::True),
            Tag::Number => Data::Number(text.of(value.node).into()),
            Tag::String | Tag::Key | Tag::Word => Data::Text(text.of(value.node).into()),
            Tag::List => Data::List(value.items().map(|item| Self::from_tape(item, text)).collect()),
            Tag::Object => {
                let member =
                    |(key, value)| [Value::scalar(key), value].map(|each| Self::from_tape(each, text));
                let mut members = Vec::with_capacity(value.node.head as usize);
                members.extend(value.members().map(member));
                Data::Object(members)
            }
        };
        Self { data, in_reply: text.place(value.node), ..Self::default() }
    }

    /// A value as serde writes it, with the roles that a shape gives its parts.
    pub fn of(shape: &Shape, value: &serde_json::Value) -> Self {
        let mut root = Self::from_json(value);
        assign_roles(&mut root, shape);
        root
    }

    fn from_json(value: &serde_json::Value) -> Self {
        let part = |data| Self { data, ..Self::default() };
        part(match value {
            serde_json::Value::Null => Data::Null,
            serde_json::Value::Bool(truth) => Data::Bool(*truth),
            serde_json::Value::Number(number) => Data::Number(number.to_string()),
            serde_json::Value::String(text) => Data::Text(text.clone()),
            serde_json::Value::Array(items) => Data::List(items.iter().map(Self::from_json).collect()),
            serde_json::Value::Object(members) => {
                // Another crate in the build can switch on serde_json's own order.
                let sorted = std::collections::BTreeMap::from_iter(members).into_iter();
                let member =
                    |(key, value): (&String, _)| [part(Data::Text(key.clone())), Self::from_json(value)];
                Data::Object(sorted.map(member).collect())
            }
        })
    }
}

impl<Note> Part<Note> {
    /// A copy with other notes. `note` is asked about each leaf, in the order of [`leaves`](Self::leaves).
    pub fn map<New: Default>(&self, note: &mut impl FnMut(&Self) -> New) -> Part<New> {
        let data = match &self.data {
            Data::Null => Data::Null,
            Data::Bool(truth) => Data::Bool(*truth),
            Data::Number(digits) => Data::Number(digits.clone()),
            Data::Text(text) => Data::Text(text.clone()),
            Data::List(items) => Data::List(items.iter().map(|item| item.map(note)).collect()),
            Data::Object(members) => {
                Data::Object(members.iter().map(|[key, value]| [key.map(note), value.map(note)]).collect())
            }
        };
        Part {
            data,
            role: self.role.clone(),
            path: self.path.clone(),
            in_reply: self.in_reply.clone(),
            note: if self.is_leaf() { note(self) } else { New::default() },
        }
    }

    /// The same scalar with another value of its type.
    pub fn with_text(&self, text: String) -> Self
    where
        Note: Clone,
    {
        let is_number = matches!(self.role.nature, Nature::Number { .. }) && !self.role.is_decimal;
        Self { data: if is_number { Data::Number(text) } else { Data::Text(text) }, ..self.clone() }
    }

    pub(crate) fn write_tape(&self, text: &mut Text<'_>, nodes: &mut Vec<Node>) {
        let at = nodes.len();
        nodes.push(Node::NULL);
        nodes[at] = match &self.data {
            Data::Null => Node::NULL,
            Data::Bool(truth) => text.add(if *truth { Tag::True } else { Tag::False }, self.text()),
            Data::Number(digits) => text.add(Tag::Number, digits),
            Data::Text(content) => {
                text.add(if self.role.is_field_name { Tag::Key } else { Tag::String }, content)
            }
            Data::List(items) => {
                items.iter().for_each(|item| item.write_tape(text, nodes));
                Node::new(Tag::List, items.len(), nodes.len() - at - 1)
            }
            Data::Object(members) => {
                members.iter().flatten().for_each(|part| part.write_tape(text, nodes));
                Node::new(Tag::Object, members.len(), nodes.len() - at - 1)
            }
        };
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.data {
            Data::Null => serde_json::Value::Null,
            Data::Bool(truth) => (*truth).into(),
            Data::Number(digits) => json_number(digits).map_or_else(|| digits.as_str().into(), Into::into),
            Data::Text(text) => text.as_str().into(),
            Data::List(items) => items.iter().map(Self::to_json).collect(),
            Data::Object(members) => {
                members.iter().map(|[key, value]| (key.text(), value.to_json())).collect()
            }
        }
    }

    /// The text of a scalar; `null` and containers have none.
    pub fn text(&self) -> &str {
        match &self.data {
            Data::Number(text) | Data::Text(text) => text,
            Data::Bool(true) => "true",
            Data::Bool(false) => "false",
            _ => "",
        }
    }

    pub fn member(&self, name: &str) -> Option<&Self> {
        let Data::Object(members) = &self.data else { return None };
        members.iter().find(|[key, _]| key.text() == name).map(|[_, value]| value)
    }

    /// Whether it is a scalar that the model wrote as a value. A key counts only if it is `verbatim`.
    pub fn is_leaf(&self) -> bool {
        matches!(self.data, Data::Bool(_) | Data::Number(_) | Data::Text(_))
            && self.in_reply.is_some()
            && (!self.role.is_key || self.role.is_verbatim)
    }

    /// Every leaf, in the order of the type.
    pub fn leaves(&self) -> Vec<&Self> {
        let mut leaves = Vec::with_capacity(self.parts().len());
        self.add_leaves(&mut leaves);
        leaves
    }

    pub fn leaves_mut(&mut self) -> Vec<&mut Self> {
        let mut leaves = Vec::with_capacity(self.parts().len());
        self.add_leaves_mut(&mut leaves);
        leaves
    }

    fn add_leaves<'p>(&'p self, leaves: &mut Vec<&'p Self>) {
        if self.is_leaf() {
            leaves.push(self);
        } else {
            self.parts().iter().for_each(|part| part.add_leaves(leaves));
        }
    }

    fn add_leaves_mut<'p>(&'p mut self, leaves: &mut Vec<&'p mut Self>) {
        if self.is_leaf() {
            leaves.push(self);
        } else {
            self.parts_mut().iter_mut().for_each(|part| part.add_leaves_mut(leaves));
        }
    }

    /// Whether it is a number with more digits than the `f64` that it is read into.
    pub fn loses_digits(&self) -> bool {
        self.role.is_f64 && matches!(&self.data, Data::Number(digits) if json_number(digits).is_none())
    }

    /// The items, or the keys and values in turn.
    pub fn parts(&self) -> &[Self] {
        match &self.data {
            Data::List(items) => items,
            Data::Object(members) => members.as_flattened(),
            _ => &[],
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Self] {
        match &mut self.data {
            Data::List(items) => items,
            Data::Object(members) => members.as_flattened_mut(),
            _ => &mut [],
        }
    }

    /// Gives it and all inside it their paths.
    pub fn move_to(&mut self, path: Path) {
        match &mut self.data {
            Data::List(items) => items
                .iter_mut()
                .enumerate()
                .for_each(|(at, item)| item.move_to(path.child(Segment::Index(at)))),
            Data::Object(members) => {
                for [key, value] in members {
                    let segment = if key.role.is_field_name { Segment::Field } else { Segment::Key };
                    key.path = path.child(segment(key.text().into()));
                    value.move_to(key.path.clone());
                }
            }
            _ => {}
        }
        self.path = path;
    }
}

/// A number as serde_json holds it, unless that would change its value.
fn json_number(digits: &str) -> Option<serde_json::Number> {
    /// Any number with no more digits than this survives a trip through an `f64`.
    const SAFE_DIGITS: usize = 15;
    if let Ok(whole) = digits.parse::<i128>()
        && let Some(number) = serde_json::Number::from_i128(whole)
    {
        return Some(number);
    }
    let number = serde_json::Number::from_f64(digits.parse().ok()?)?;
    (digits.len() <= SAFE_DIGITS || Digits::of(&number.to_string()) == Digits::of(digits)).then_some(number)
}
