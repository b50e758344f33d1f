//! Objects and lists that a model puts around the value.

use super::{Conformer, Member, describe, is_schema};
use crate::repair::names::{self, fold};
use crate::repair::trail::Place;
use crate::repair::{ParseErrorKind, RepairKind};
use crate::shape::{Dialect, Kind, Shape};
use crate::tape::{Node, Tag, Text, Value};

/// Keys that say nothing about what they hold.
const GENERIC: &[&str] = &[
    "value",
    "values",
    "answer",
    "result",
    "results",
    "output",
    "response",
    "data",
    "items",
    "list",
    "json",
    "finalanswer",
    "答案",
    "结果",
];
/// Keys that say that they do not hold the answer.
const NOT_THE_ANSWER: &[&str] = &[
    "error",
    "exception",
    "warning",
    "example",
    "sample",
    "template",
    "schema",
    "enum",
    "required",
    "option",
    "default",
    "draft",
    "previous",
    "old",
    "reasoning",
    "thought",
    "thinking",
    "错误",
    "示例",
];
/// Keys that, when true, say that the answer is not all there.
const INCOMPLETE: &[&str] = &["hasmore", "more", "truncated", "partial", "incomplete"];
/// The keys around the arguments of a tool call, or around values written under a schema's `properties`.
const ENVELOPE: &[&str] = &[
    "name",
    "id",
    "type",
    "tool",
    "function",
    "title",
    "description",
    "required",
    "$schema",
    "additionalproperties",
];
/// How many wrappers inside each other are looked through.
const MAX_LAYERS: usize = 5;

impl<'s> Conformer<'s, '_, '_> {
    /// The value inside the object that a dialect puts around a root.
    pub(super) fn root<'v>(&mut self, shape: &'s Shape, value: Value<'v>) -> Value<'v> {
        let Some((key, inner)) =
            value.members().next().filter(|_| value.tag() == Tag::Object && value.count() == 1)
        else {
            return value;
        };
        let key = self.text.of(key);
        // `parse_repair` also reads replies to `lite_schema`, where that cannot be mistaken.
        let may_be_lite = self.options.dialect == Dialect::Standard
            && !shape.is_open()
            && names::under_key(shape, key).is_none();
        if (if may_be_lite { Dialect::Lite } else { self.options.dialect }).root_key(shape) != Some(key) {
            return value;
        }
        if may_be_lite {
            self.replaced(RepairKind::Form, value, inner);
        }
        inner
    }

    /// Whether an object's own keys are those of the shape.
    pub(super) fn is_own_object(&self, shape: &Shape, object: Value<'_>) -> bool {
        let is_known = |(key, _): Member<'_>| names::under_key(shape, self.text.of(key)).is_some();
        if object.members().all(is_known) {
            return true;
        }
        let takes_any_key = match &shape.kind {
            Kind::Struct(record) => {
                shape.is_open() || (record.fields.is_empty() && record.flattened.is_empty())
            }
            _ => false,
        };
        (takes_any_key || object.members().any(is_known))
            && !is_schema(shape, object, self.text)
            && !self.is_envelope(shape, object)
    }

    fn is_envelope(&self, shape: &Shape, object: Value<'_>) -> bool {
        let says_object = object
            .members()
            .any(|(key, value)| self.text.of(key) == "type" && self.text.of(value.node) == "object");
        let mut others =
            object.members().filter(|(key, _)| !ENVELOPE.contains(&fold(self.text.of(*key)).as_str()));
        let (Some((key, inner)), None) = (others.next(), others.next()) else { return false };
        let key = self.text.of(key);
        (matches!(key, "arguments" | "parameters" | "args") || (key == "properties" && says_object))
            && names::under_key(shape, key).is_none()
            && self.holds(shape, inner, 1)
    }

    /// The last resort for a value that is not of its shape. The caller checks the constraints.
    pub(super) fn unwrap_or_refuse(&mut self, shape: &'s Shape, value: Value<'_>) {
        let inner = match value.tag() {
            Tag::Object if is_schema(shape, value, self.text) => {
                self.fault(ParseErrorKind::Invalid, |_| {
                    (describe::expected(shape), "a JSON Schema instead of the data".into())
                });
                return self.out.push(Node::NULL);
            }
            // `[redacted]` is a remark.
            Tag::List if value.count() == 1 => {
                Some(Value::first(value.children)).filter(|item| item.tag() != Tag::Word)
            }
            Tag::Object => self.wrapped(shape, value),
            _ => None,
        };
        let Some(inner) = inner.filter(|_| self.levels > 0) else { return self.mismatch(shape, value) };
        self.replaced(RepairKind::Unwrap, value, inner);
        self.levels -= 1;
        self.by_kind(shape, inner);
        self.levels += 1;
    }

    /// The one member that can be the value. The others are dropped.
    fn wrapped<'v>(&mut self, shape: &'s Shape, object: Value<'v>) -> Option<Value<'v>> {
        let (at_root, is_scalar) = (self.trail.depth() == 0, !shape.is_container());
        let is_label = matches!(shape.kind, Kind::Enum(_));
        let can_hold = |&(key, inner): &Member<'_>| match &shape.kind {
            _ if is_named(key, NOT_THE_ANSWER, self.text) => false,
            // Beside a scalar, another key may be its unit or its sign.
            _ if is_scalar => {
                let is_alone = object
                    .members()
                    .filter(|(key, _)| !matches!(self.text.of(*key), "type" | "description"))
                    .count()
                    == 1;
                !matches!(self.text.of(key), "type" | "description")
                    && (self.is_generic_key(key) || (at_root && is_label))
                    && is_alone
            }
            Kind::Struct(_) | Kind::Enum(_) => self.holds(shape, inner, MAX_LAYERS),
            _ => (at_root || self.is_generic_key(key)) && self.holds(shape, inner, MAX_LAYERS),
        };
        if is_scalar && object.count() > 3 {
            return None;
        }
        let mut holders = object.members().filter(can_hold);
        let (holder, inner) = holders.next().filter(|_| holders.next().is_none())?;
        let others = object.members().filter(|(key, _)| key.head != holder.head);
        if others.clone().any(|member| self.is_objection(member)) {
            return None;
        }
        for (key, value) in others {
            // A tool call's `name` is no stray where the arguments have their own.
            let is_shadowed = ENVELOPE.contains(&self.text.of(key))
                && inner.members().take(64).any(|(own, _)| self.text.of(own) == self.text.of(key));
            if is_shadowed { self.drop_harmless((key, value)) } else { self.drop_member((key, value)) }
        }
        Some(inner)
    }

    /// Whether a key is one that any value could be put under: a generic word, or the field's own name.
    pub(super) fn is_generic_key(&self, key: Node) -> bool {
        let key = self.text.of(key);
        GENERIC.contains(&fold(key).as_str())
            || matches!(self.trail.last(), Some(Place::Field(name)) if names::same(key, name))
    }

    /// Whether a member says that the call failed, or that the answer is not whole.
    fn is_objection(&self, (key, value): Member<'_>) -> bool {
        let is_failure = is_named(key, &["error", "exception", "错误"], self.text)
            && (value.node.len > 0 || value.tag() == Tag::True)
            && !matches!(value.tag(), Tag::Null | Tag::False);
        let is_denial = is_named(key, &["success", "ok", "complete"], self.text) && value.tag() == Tag::False;
        let is_bad_status = is_named(key, &["status"], self.text)
            && matches!(self.text.of(value.node), "error" | "failed" | "failure");
        is_failure
            || is_denial
            || is_bad_status
            || (is_named(key, INCOMPLETE, self.text) && value.tag() == Tag::True)
    }

    /// Whether a value looks like one of this shape, or like a wrapper around one.
    fn holds(&self, shape: &Shape, value: Value<'_>, layers: usize) -> bool {
        let deeper = |inner| layers > 1 && self.holds(shape, inner, layers - 1);
        match (value.tag(), &shape.kind) {
            (Tag::String, _) => self.holds_json(shape, value),
            (Tag::List, Kind::List { .. } | Kind::Tuple(_) | Kind::Map { .. })
            | (Tag::Object, Kind::Map { .. }) => true,
            (Tag::List, _) => value.items().any(deeper),
            (Tag::Object, _) => value.members().any(|(key, inner)| {
                names::under_key(names::record_of(shape), self.text.of(key)).is_some() || deeper(inner)
            }),
            _ => false,
        }
    }

    /// Whether an extra key holds another answer, as in `{"n": 3, "corrected": {"n": 5}}`.
    pub(super) fn is_second_answer(&self, shape: &Shape, (key, value): Member<'_>) -> bool {
        let says_so = || {
            self.is_generic_key(key)
                || ["correct", "final", "fixed", "revised", "updated"]
                    .iter()
                    .any(|word| fold(self.text.of(key)).starts_with(word))
        };
        value.tag() == Tag::Object && says_so() && self.holds(shape, value, 1)
    }
}

/// Whether a key is one of `words`, or its plural.
fn is_named(key: Node, words: &[&str], text: &Text<'_>) -> bool {
    let key = fold(text.of(key));
    words.iter().any(|word| key.strip_prefix(word).is_some_and(|ending| matches!(ending, "" | "s")))
}
