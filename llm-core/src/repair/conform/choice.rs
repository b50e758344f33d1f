//! Enums that name their variant.

use super::record::Pool;
use super::scalar::says_nothing;
use super::{Conformer, Pass, assemble, describe};
use crate::repair::ParseErrorKind::{Ambiguous, Invalid};
use crate::repair::trail::Place;
use crate::repair::{RepairKind, elision, names};
use crate::shape::{Enum, Kind, Shape, Tagging, Variant};
use crate::tape::{Node, Tag, Text, Value};

impl<'s> Conformer<'s, '_, '_> {
    pub(super) fn choice(&mut self, shape: &'s Shape, choice: &'s Enum, value: Value<'_>) {
        if choice.variants.iter().any(|variant| variant.untagged) && !self.names_variant(choice, value) {
            return self.untagged(shape, choice, value);
        }
        let may_be_call = value.tag() == Tag::Object && !choice.is_labels();
        let call = if may_be_call { self.variant_call(shape, value) } else { None };
        let value = call.as_deref().map_or(value, Value::first);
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
                    let words = |_: &Text<'_>| (describe::expected(payload), "only the label".into());
                    self.at(Place::Field(name), |this| this.fault(Invalid, words));
                }
            }
        }
    }

    /// Whether a value is, or has, the label of a variant.
    fn names_variant(&self, choice: &Enum, value: Value<'_>) -> bool {
        // Where a variant takes any text, only the exact label is sure not to be such text.
        let is_strict = choice.variants.iter().any(|variant| variant.untagged);
        let is_label = |node: Node| match self.text.of(node) {
            label if is_strict => choice.tagged().flat_map(Variant::names).any(|name| name == label),
            label => names::variant(choice, label).is_some(),
        };
        let tags = [choice.own_keys().next(), Some(choice.one_object_keys().0)];
        let is_tag = |key: Node| tags.iter().flatten().any(|tag| names::same(self.text.of(key), tag));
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
        let label = match value.tag() {
            Tag::True | Tag::False => describe::sketch(value, self.text),
            _ => self.text.of(value.node).into(),
        };
        let other = || choice.tagged().find(|other| other.other && is_one_label(choice, value.tag(), &label));
        let named = names::variant(choice, &label).filter(|_| value.tag() != Tag::Null);
        let Some(variant) = named.or_else(other) else {
            self.refuse(Invalid, value, || describe::labels(choice));
            return None;
        };
        let kind = match value.tag() {
            _ if named.is_none() => Some(RepairKind::Fallback).filter(|_| self.pass != Pass::AsSerde),
            _ if variant.names().all(|name| name != label) => Some(RepairKind::Label),
            Tag::String | Tag::Key => None,
            Tag::Word => Some(RepairKind::Unquoted),
            _ => Some(RepairKind::Label),
        };
        if let Some(kind) = kind {
            self.respelled(kind, value, &variant.name);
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
        let tags: Vec<_> = pool.members.extract_if(.., |(key, _)| is_tag(self.text.of(*key))).collect();
        let Some(&(key, value)) = tags.first() else {
            if choice.variants.iter().any(|variant| variant.untagged) {
                return self.untagged_members(shape, choice, pool);
            }
            let missing =
                |this: &mut Self| this.fault(Invalid, |_| (describe::labels(choice), "no such key".into()));
            match tag {
                Some(tag) => self.at(Place::Field(tag), missing),
                None => missing(self),
            }
            return 0;
        };
        let Some(tag) = tag else {
            if tags.len() > 1 {
                self.fault(Ambiguous, |_| ("one variant".into(), tags.len().to_string()));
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
            (_, Some(payload)) => {
                // `{"type": "refund", "data": {…}}`
                if let [(key, inner)] = pool.members[..]
                    && inner.tag() == Tag::Object
                    && !payload.is_open()
                    && !self.knows(payload, key)
                    && (self.is_generic_key(key)
                        || names::is_arguments(self.text.of(key))
                        || names::same(self.text.of(key), self.text.of(value.node)))
                {
                    self.replaced(RepairKind::Unwrap, Value::scalar(key), inner);
                    pool.members = inner.members().collect();
                }
                1 + self.members(payload, pool)
            }
            (_, None) => 1,
        }
    }

    fn content(&mut self, content: &str, payload: &'s Shape, pool: &mut Pool<'s, '_>) -> usize {
        let is_content = |key: Node| names::same(self.text.of(key), content);
        let given: Vec<_> = pool.members.extract_if(.., |(key, _)| is_content(*key)).collect();
        match given.as_slice() {
            [(key, value), others @ ..] => {
                others.iter().for_each(|(_, other)| self.repeated(*value, *other));
                self.own_key(*key, content);
                self.value(payload, *value);
                return 1;
            }
            [] if pool.open => self.cut(),
            [] if matches!(payload.kind, Kind::Option(_)) => {}
            [] => self.fault(Invalid, |_| (describe::expected(payload), "no such key".into())),
        }
        0
    }

    fn own_key(&mut self, written: Node, name: &str) {
        if self.text.of(written) != name {
            self.respelled(RepairKind::Key, Value::scalar(written), name);
        }
        self.write(written, Tag::Key, name);
    }
}

pub(super) static NO_DATA: Shape = Shape::new(Kind::Null);

/// Whether an unknown label is a choice of its own: not a blank or a sentence, and not a known label that
/// is misspelled, glossed or in another script.
fn is_one_label(choice: &Enum, tag: Tag, label: &str) -> bool {
    let folded = names::fold(label);
    let words = label.split(|char: char| !char.is_alphanumeric()).take(64);
    let hints_at = |name: &str| match names::fold(name) {
        name if name.len() < 4 => words.clone().any(|word| names::same(word, &name)),
        name => folded.contains(&name) || strsim::osa_distance(&folded, &name) == 1,
    };
    let is_word = label.len() <= 32 && !label.contains(char::is_whitespace) && !says_nothing(label);
    (tag == Tag::String || (tag == Tag::Word && is_word))
        && !(label.trim().is_empty() || label.contains('<') || elision::is_placeholder(label))
        && choice.tagged().any(|variant| variant.name.is_ascii() == label.is_ascii())
        && !choice.tagged().filter(|variant| !variant.other).flat_map(Variant::names).any(hints_at)
}
