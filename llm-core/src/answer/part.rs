use super::role::Role;
use crate::evidence::Finding;
use crate::shape::Shape;
use crate::tape::{Node, Tag, Text, Value};
use crate::{Path, Segment};
use std::ops::Range;

/// One value of an answer, with all that is inside it.
#[derive(Clone, Default)]
pub struct Part {
    pub data: Data,
    pub role: Role,
    pub path: Path,
    /// Where the reply has a scalar. A default, which the model did not write, has no place.
    pub place: Option<Range<usize>>,
    pub finding: Finding,
}

#[derive(Clone, Default)]
pub enum Data {
    #[default]
    Null,
    Bool(bool),
    /// As JSON spells it, so that no digit is lost.
    Number(String),
    Text(String),
    List(Vec<Part>),
    /// Keys and values. The key of a map can be a number or a boolean.
    Object(Vec<[Part; 2]>),
}

impl Part {
    pub fn from_tape(value: Value<'_>, text: &Text<'_>) -> Self {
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
        Self { data, place: text.place(value.node), ..Self::default() }
    }

    /// A value as serde writes it, with the roles that a shape gives its parts.
    pub fn of(shape: &Shape, value: &serde_json::Value) -> Self {
        let mut root = Self::from_json(value);
        super::role::assign(&mut root, shape);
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

    pub fn write_tape(&self, text: &mut Text<'_>, nodes: &mut Vec<Node>) {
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
            Data::Number(digits) => {
                digits.parse().map_or_else(|_| digits.as_str().into(), serde_json::Value::Number)
            }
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
            && self.place.is_some()
            && (!self.role.is_key || self.role.is_verbatim)
    }

    /// Every leaf, in the order of the type.
    pub fn leaves(&mut self) -> Vec<&mut Self> {
        let mut leaves = Vec::with_capacity(self.parts().len());
        self.add_leaves(&mut leaves);
        leaves
    }

    fn add_leaves<'p>(&'p mut self, leaves: &mut Vec<&'p mut Self>) {
        if self.is_leaf() {
            leaves.push(self);
        } else {
            self.parts_mut().iter_mut().for_each(|part| part.add_leaves(leaves));
        }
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
