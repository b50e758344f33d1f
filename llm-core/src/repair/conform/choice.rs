//! Enums that name their variant.

use super::record::Pool;
use super::scalar::says_nothing;
use super::{Conformer, Member, Mode, assemble, describe};
use crate::repair::trail::Place;
use crate::repair::{ParseErrorKind, RepairKind, elision, error, names};
use crate::shape::{Enum, Kind, Shape, Tagging, Variant};
use crate::tape::{Node, Tag, Value};

impl<'s> Conformer<'s, '_, '_> {
    pub(super) fn choice(&mut self, shape: &'s Shape, choice: &'s Enum, value: Value<'_>) {
        if choice.variants.iter().any(|variant| variant.untagged) && !self.names_variant(choice, value) {
            return self.untagged(shape, choice, value);
        }
        let rewritten = if value.tag() == Tag::Object { self.in_serde_form(choice, value) } else { None };
        let value = rewritten.as_deref().map_or(value, Value::first);
        match value.tag() {
            Tag::Object if !choice.is_labels() || self.names_variant(choice, value) => {
                self.object(shape, value)
            }
            Tag::Object | Tag::List => self.unwrap_or_refuse(shape, value),
            _ if let Some(tag) = choice.own_keys().next().filter(|_| self.names_variant(choice, value)) => {
                self.repair(RepairKind::Form, value, "{…}");
                let object = assemble([(self.text.add(Tag::Key, tag), value)], false);
                self.object(shape, Value::first(&object));
            }
            _ if choice.tagging() != Tagging::External => self.mismatch(shape, value),
            _ => {
                if let Some(Variant { payload: Some(payload), name, .. }) = self.label(choice, value) {
                    self.at(Place::Field(name), |this| {
                        this.fault(ParseErrorKind::Invalid, |_| {
                            (describe::expected(payload), "only the label".into())
                        })
                    });
                }
            }
        }
    }

    /// Whether a value is, or has, the label of a variant.
    fn names_variant(&self, choice: &Enum, value: Value<'_>) -> bool {
        // Where a variant takes any text, only the exact label is sure not to be such text.
        let is_strict = choice.variants.iter().any(|variant| variant.untagged);
        let is_label = |node: Node| {
            let label = self.text.of(node);
            !node.is_container()
                && names::variant(choice, label)
                    .is_some_and(|variant| !is_strict || variant.names().any(|name| name == label))
        };
        let is_tag = |key: Node| {
            choice
                .own_keys()
                .take(1)
                .chain([choice.one_object_keys().0])
                .any(|tag| names::same(self.text.of(key), tag))
        };
        match value.tag() {
            Tag::Object => value.members().any(|(key, inner)| {
                (choice.tagging() == Tagging::External && is_label(key))
                    || (is_label(inner.node) && is_tag(key) && !choice.is_labels())
            }),
            _ => is_label(value.node) && !(is_strict && choice.tagging() != Tagging::External),
        }
    }

    /// Writes the label of the variant that a scalar names.
    fn label(&mut self, choice: &'s Enum, value: Value<'_>) -> Option<&'s Variant> {
        let sketch =
            matches!(value.tag(), Tag::True | Tag::False).then(|| describe::sketch(value, self.text));
        let label =
            sketch.as_deref().unwrap_or(if value.tag() == Tag::Null { "" } else { self.text.of(value.node) });
        let (variant, kind) = match names::variant(choice, label).filter(|_| !value.node.is_container()) {
            Some(variant) if variant.names().any(|name| name == label) => match value.tag() {
                Tag::String | Tag::Key => (variant, None),
                Tag::Word => (variant, Some(RepairKind::Unquoted)),
                _ => (variant, Some(RepairKind::Label)),
            },
            Some(variant) => (variant, Some(RepairKind::Label)),
            None => match choice
                .tagged()
                .find(|variant| variant.other)
                .filter(|_| is_one_label(choice, value.tag(), label))
            {
                Some(other) => (other, Some(RepairKind::Fallback).filter(|_| self.mode != Mode::AsSerde)),
                None => {
                    self.refuse(ParseErrorKind::Invalid, value, || describe::labels(choice));
                    return None;
                }
            },
        };
        if let Some(kind) = kind {
            self.repair(kind, value, &error::quote(&variant.name));
        }
        self.write(value.node, Tag::String, &variant.name);
        Some(variant)
    }

    /// Writes the members by which serde knows the variant, and its data.
    pub(super) fn variant_members(
        &mut self,
        shape: &'s Shape,
        choice: &'s Enum,
        pool: &mut Pool<'s, '_>,
    ) -> usize {
        let tag = choice.own_keys().next();
        let is_tag = |key: &str| {
            tag.map_or_else(|| names::variant(choice, key).is_some(), |tag| names::same(key, tag))
        };
        let tags: Vec<Member<'_>> =
            pool.members.extract_if(.., |(key, _)| is_tag(self.text.of(*key))).collect();
        let Some(&(key, value)) = tags.first() else {
            if choice.variants.iter().any(|variant| variant.untagged) {
                return self.untagged_members(shape, choice, pool);
            }
            let missing = |this: &mut Self| {
                this.fault(ParseErrorKind::Invalid, |_| (describe::labels(choice), "no such key".into()))
            };
            match tag {
                Some(tag) => self.at(Place::Field(tag), missing),
                None => missing(self),
            }
            return 0;
        };
        let Some(tag) = tag else {
            if tags.len() > 1 {
                self.fault(ParseErrorKind::Ambiguous, |_| ("one variant".into(), tags.len().to_string()));
            }
            match self.label(choice, Value::scalar(key)) {
                Some(variant) => self.at(Place::Field(&variant.name), |this| {
                    this.value(variant.payload.as_ref().unwrap_or(&NO_DATA), value)
                }),
                None => self.out.push(Node::NULL),
            }
            return 1;
        };
        let variant = self.at(Place::Field(tag), |this| {
            tags[1..].iter().for_each(|(_, other)| this.repeated(value, *other));
            this.own_key(key, tag);
            this.label(choice, value)
        });
        match (choice.tagging(), variant.and_then(|variant| variant.payload.as_ref())) {
            (Tagging::Adjacent(_, content), Some(payload)) => {
                1 + self.at(Place::Field(content), |this| this.content(content, payload, pool))
            }
            (_, Some(payload)) => 1 + self.members(payload, pool),
            (_, None) => 1,
        }
    }

    fn content(&mut self, content: &str, payload: &'s Shape, pool: &mut Pool<'s, '_>) -> usize {
        let given: Vec<Member<'_>> =
            pool.members.extract_if(.., |(key, _)| names::same(self.text.of(*key), content)).collect();
        match given.as_slice() {
            [(key, value), others @ ..] => {
                others.iter().for_each(|(_, other)| self.repeated(*value, *other));
                self.own_key(*key, content);
                self.value(payload, *value);
                return 1;
            }
            [] if pool.open => self.cut(),
            [] if matches!(payload.kind, Kind::Option(_)) => {}
            [] => {
                self.fault(ParseErrorKind::Invalid, |_| (describe::expected(payload), "no such key".into()))
            }
        }
        0
    }

    fn own_key(&mut self, written: Node, name: &str) {
        if self.text.of(written) != name {
            self.repair(RepairKind::Key, Value::scalar(written), &error::quote(name));
        }
        self.write(written, Tag::Key, name);
    }
}

pub(super) static NO_DATA: Shape = Shape::new(Kind::Null);

/// Whether an unknown label is a choice of its own, rather than a blank, a sentence or a list of choices.
fn is_one_label(choice: &Enum, tag: Tag, label: &str) -> bool {
    let known = label
        .split(|char: char| !char.is_alphanumeric() && char != '_')
        .take(64)
        .filter(|word| names::variant(choice, word).is_some());
    let is_bare_label =
        tag == Tag::Word && !label.contains(char::is_whitespace) && label.len() <= 32 && !says_nothing(label);
    (tag == Tag::String || is_bare_label)
        && !label.trim().is_empty()
        && known.count() < 2
        && !elision::PLACEHOLDER.is_in(label)
}
