use super::scalar::{has_format, says_nothing};
use super::{Conformer, Member, assemble, compare, describe};
use crate::repair::ParseErrorKind::{Ambiguous, Invalid};
use crate::repair::trail::Place;
use crate::repair::{RepairKind, elision};
use crate::shape::{Dialect, Kind, Shape};
use crate::tape::{Node, Tag, Value};

/// One word, or a name of a few capitalised ones. Anything longer may be several items, or a remark.
static ONE_ITEM: elision::Phrase = elision::phrase!(
    r"\A(?-i:[^\s\p{P}\p{S}\p{Han}]+([-_.'’@+:][^\s\p{P}\p{S}\p{Han}]+)*|[^\s\p{P}\p{S}和及与或无没未]{1,4}|\p{Lu}\p{Ll}+( \p{Lu}\p{Ll}+){1,2})\z"
);

impl<'s> Conformer<'s, '_, '_> {
    pub(super) fn list(&mut self, shape: &'s Shape, item: &'s Shape, unique: bool, value: Value<'_>) {
        let kind = &item.core().kind;
        let takes_lists =
            matches!(kind, Kind::List { .. } | Kind::Tuple(_) | Kind::Any | Kind::Map { .. } | Kind::Enum(_));
        let is_nested = value.count() == 1 && Value::first(value.children).tag() == Tag::List;
        let is_empty = value.node.len == 0 && !value.node.open;
        match value.tag() {
            Tag::List if is_nested && !takes_lists => self.unwrap_or_refuse(shape, value),
            Tag::List => self.container(Tag::List, |this| {
                let start = this.out.len();
                for (index, each) in value.items().enumerate() {
                    this.at(Place::Index(index), |this| this.value(item, each));
                }
                if unique { this.distinct(start, value.count(), false) } else { value.count() }
            }),
            Tag::String | Tag::Object if is_empty && !value.node.lone && self.trail.depth() > 0 => {
                self.convert(RepairKind::Null, value, Node::new(Tag::List, 0, 0))
            }
            _ if self.is_lone_item(item, value) => {
                self.repair(RepairKind::Wrap, value, "[…]");
                if value.node.open {
                    self.cut();
                }
                self.container(Tag::List, |this| {
                    let lone = Value { node: Node { lone: true, ..value.node }, ..value };
                    this.at(Place::Index(0), |this| this.value(item, lone));
                    1
                });
            }
            _ => self.unwrap_or_refuse(shape, value),
        }
    }

    fn is_lone_item(&self, item: &Shape, value: Value<'_>) -> bool {
        let text = self.text.of(value.node);
        match (value.tag(), &item.core().kind) {
            _ if value.node.lone => false,
            (Tag::Null, _) | (_, Kind::List { .. } | Kind::Tuple(_)) => false,
            (Tag::Object, Kind::Map { .. } | Kind::Any) => {
                value.count() > 0 && value.members().all(|(_, inner)| inner.tag() != Tag::List)
            }
            (Tag::Object, _) => value.members().any(|(key, _)| self.knows(item, key)),
            (_, Kind::Struct(_) | Kind::Map { .. }) => false,
            // At the root, a lone word is more likely a remark than a list.
            _ if self.trail.depth() == 0 => false,
            (Tag::String | Tag::Word, _) if says_nothing(text) => false,
            (Tag::String | Tag::Word, Kind::String | Kind::Any) => {
                has_format(item.core()) || ONE_ITEM.is_in(text)
            }
            (Tag::String | Tag::Word, kind) => {
                matches!(kind, Kind::Enum(_)) || !text.contains([',', '，', ' '])
            }
            (Tag::Number, Kind::String) | (Tag::True | Tag::False, Kind::String | Kind::Any) => false,
            _ => true,
        }
    }

    pub(super) fn tuple(&mut self, shape: &'s Shape, items: &'s [Shape], value: Value<'_>) {
        let mut parts: Vec<Vec<Member<'_>>> =
            vec![Vec::new(); if value.tag() == Tag::Object { items.len() } else { 0 }];
        let is_numbered = !parts.is_empty()
            && value.members().all(|member| {
                let number = self.text.of(member.0).split(Dialect::JOINER).next().unwrap_or_default();
                let part = number.parse().ok().and_then(|number: usize| parts.get_mut(number));
                part.map(|part| part.push(member)).is_some()
            });
        if is_numbered || (value.tag() == Tag::Object && items.is_empty() && value.count() == 0) {
            self.lowered(value, "[…]");
        } else if value.tag() != Tag::List || value.count() != items.len() {
            return self.unwrap_or_refuse(shape, value);
        }
        self.container(Tag::List, |this| {
            let mut listed = value.items();
            for (index, item) in items.iter().enumerate() {
                this.at(Place::Index(index), |this| match parts.get(index) {
                    Some(part) => this.numbered_item(item, part),
                    None => this.value(item, listed.next().unwrap_or(Value::scalar(Node::NULL))),
                });
            }
            items.len()
        });
    }

    fn numbered_item<'v>(&mut self, item: &'s Shape, part: &[Member<'v>]) {
        let inner = |&(key, value): &Member<'v>| {
            self.text.of(key).find(Dialect::JOINER).map(|at| (key.after(at + 1), value))
        };
        match (part, part.iter().map(inner).collect::<Option<Vec<_>>>()) {
            ([_, ..], Some(members)) => self.value(item, Value::first(&assemble(members, false))),
            ([(_, value)], _) => self.value(item, *value),
            _ => {
                self.fault(Invalid, |_| ("one value".into(), part.len().to_string()));
                self.out.push(Node::NULL);
            }
        }
    }

    /// Counts the distinct items, or keys, among `count` that were written from `start` on.
    /// Repeats stay on the tape, since sets and maps take them in their stride.
    pub(super) fn distinct(&mut self, start: usize, count: usize, are_members: bool) -> usize {
        let out = std::mem::take(&mut self.out);
        let at = |position: u32| Value::first(&out[position as usize..]);
        let after = |position: u32| position + at(position).node.width() as u32;
        let next =
            |position: &u32| Some(if are_members { after(after(*position)) } else { after(*position) });
        let mut positions: Vec<u32> = std::iter::successors(Some(start as u32), next).take(count).collect();
        positions.sort_unstable_by(|left, right| compare(at(*left), at(*right), self.text));
        let mut distinct = count;
        for pair in positions.windows(2) {
            let [first, second] = [at(pair[0]), at(pair[1])];
            let value = |side: usize| at(after(pair[side]));
            let is_repeat = compare(first, second, self.text).is_eq();
            distinct -= usize::from(is_repeat);
            if is_repeat && are_members {
                self.at(Place::Key(first.node), |this| this.repeated(value(0), value(1)));
            } else if is_repeat {
                self.repair(RepairKind::Duplicate, second, "");
            }
        }
        self.out = out;
        distinct
    }

    /// Two conformed values were given for one key.
    pub(super) fn repeated(&mut self, first: Value<'_>, second: Value<'_>) {
        if compare(first, second, self.text).is_eq() {
            return self.repair(RepairKind::Duplicate, second, "");
        }
        self.fault(Ambiguous, |text| {
            let [first, second] = [first, second].map(|value| describe::found(value, text));
            ("one value".into(), format!("both {first} and {second}"))
        });
    }
}
