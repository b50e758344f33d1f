//! Objects and lists that a model puts around the value.

use super::{Conformer, Member, assemble, describe, is_schema};
use crate::repair::names;
use crate::repair::trail::Place;
use crate::repair::{ParseErrorKind::Invalid, RepairKind};
use crate::shape::{Dialect, Kind, Shape, Struct};
use crate::tape::{Node, Tag, Value};

/// Keys that say nothing about what they hold.
const GENERIC: &str = "value values answer result results output response data items list json finalanswer payload \
    content message choices toolcalls function properties 答案 结果";
/// The keys around the arguments of a tool call, or around values written under a schema's `properties`.
const ENVELOPE: &str =
    "name id type tool toolname function title description required $schema additionalproperties";
/// Keys beside an answer that are known to be only about it.
const REMARKS: &str = "reasoning thought thinking explanation comment note notes summary message msg status code \
    confidence role index object created model usage finishreason";
/// Keys that say that they do not hold the answer. This list and the next can only refuse.
const NOT_THE_ANSWER: &str = "example examples sample samples template schema enum required option options \
    default defaults draft previous old reasoning thought thoughts thinking 示例";
const FAILURES: &str = "error errors exception exceptions warning warnings failed failure 错误";
/// How many wrappers inside each other are looked through.
const MAX_LAYERS: usize = 5;

impl<'s> Conformer<'s, '_, '_> {
    /// The value inside the object that a dialect puts around a root.
    pub(super) fn root<'v>(&mut self, shape: &'s Shape, value: Value<'v>) -> Value<'v> {
        let only = value.members().next().filter(|_| value.tag() == Tag::Object && value.count() == 1);
        let Some((key, inner)) = only else { return value };
        // `parse_repair` also reads replies to `lite_schema`, where that cannot be mistaken.
        let may_be_lite =
            self.options.dialect == Dialect::Standard && !shape.is_open() && !self.knows(shape, key);
        let dialect = if may_be_lite { Dialect::Lite } else { self.options.dialect };
        if dialect.root_key(shape) != Some(self.text.of(key)) {
            return value;
        } else if may_be_lite {
            self.replaced(RepairKind::Form, value, inner);
        }
        inner
    }

    /// Whether an object's own keys are those of the shape.
    pub(super) fn is_own_object(&self, shape: &Shape, object: Value<'_>) -> bool {
        let is_known = |(key, _): Member<'_>| self.knows(shape, key);
        let takes_any = |own: &Struct| shape.is_open() || (own.fields.is_empty() && own.flattened.is_empty());
        let is_bare = matches!(&shape.kind, Kind::Struct(own) if takes_any(own));
        let is_other = || is_schema(shape, object, self.text) || self.is_envelope(shape, object);
        object.members().all(is_known) || ((is_bare || object.members().any(is_known)) && !is_other())
    }

    fn is_envelope(&self, shape: &Shape, object: Value<'_>) -> bool {
        let mut others = object.members().filter(|(key, _)| !self.is_named(*key, ENVELOPE));
        let (Some((key, inner)), None) = (others.next(), others.next()) else { return false };
        let is_schema =
            self.is_named(key, "properties") && object.items().any(|each| self.is_named(each.node, "object"));
        let is_call = self.is_arguments(key) && (inner.tag() == Tag::Object || self.holds_json(shape, inner));
        let is_tag = |(key, label): Member<'_>| {
            self.knows(shape, key) && names::variant_of(shape, self.text.of(label.node)).is_some()
        };
        !self.knows(shape, key)
            && !object.members().any(is_tag)
            && (is_call || (is_schema && self.holds(shape, inner, 1)))
    }

    /// The call of a tool that is named after a variant, rewritten as `{label: arguments}`.
    pub(super) fn variant_call<'v>(&mut self, shape: &'s Shape, object: Value<'v>) -> Option<Vec<Node>> {
        let under = |object: Value<'v>, name| object.members().find(|(key, _)| self.text.of(*key) == name);
        let function = under(object, "function").map(|(_, inner)| inner);
        let call = function.filter(|inner| inner.tag() == Tag::Object).unwrap_or(object);
        let (key, arguments) = call.members().find(|(key, _)| self.is_arguments(*key))?;
        let is_label = |value: Value<'_>| names::variant_of(shape, self.text.of(value.node)).is_some();
        let mut labels = call.members().filter(|(_, value)| is_label(*value));
        let (label_key, label) = labels.next().filter(|_| labels.next().is_none())?;
        let is_envelope = |(other, _): Member<'_>| other.head == key.head || self.is_named(other, ENVELOPE);
        let is_tag = matches!(&shape.kind, Kind::Enum(own) if own.own_keys().any(|tag| tag == self.text.of(label_key)));
        let is_call = object.members().chain(call.members()).all(is_envelope) && !object.node.open;
        if !is_call || is_tag || self.knows(shape, key) {
            return None;
        }
        let embedded = match arguments.tag() {
            Tag::Object => None,
            Tag::String => Some(self.read_embedded(shape, arguments).ok()?),
            _ => return None,
        };
        let arguments = embedded.as_deref().map_or(arguments, Value::first);
        self.replaced(RepairKind::Unwrap, object, arguments);
        Some(assemble([(Node { tag: Tag::Key, ..label.node }, arguments)], false))
    }

    /// The last resort for a value that is not of its shape. The caller checks the constraints.
    pub(super) fn unwrap_or_refuse(&mut self, shape: &'s Shape, value: Value<'_>) {
        let inner = match value.tag() {
            Tag::Object if is_schema(shape, value, self.text) => {
                let found = "a JSON Schema instead of the data";
                self.fault(Invalid, |_| (describe::expected(shape), found.into()));
                return self.out.push(Node::NULL);
            }
            // `[redacted]` is a remark.
            Tag::List => value.items().next().filter(|item| value.count() == 1 && item.tag() != Tag::Word),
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
        let at_root = self.trail.depth() == 0;
        let is_scalar = !shape.is_container();
        let is_label = matches!(shape.kind, Kind::Enum(_));
        let can_hold = |&(key, inner): &Member<'_>| match &shape.kind {
            _ if self.is_named(key, NOT_THE_ANSWER) || self.is_named(key, FAILURES) => false,
            // Beside a scalar, another key may be its unit or its sign.
            _ if is_scalar && object.count() > 3 => false,
            _ if is_scalar => {
                let is_data = |key: Node| !matches!(self.text.of(key), "type" | "description");
                object.members().all(|(other, _)| is_data(other) == (other.head == key.head))
                    && (self.is_generic_key(key) || (at_root && is_label))
            }
            Kind::Struct(_) | Kind::Enum(_) => self.holds(shape, inner, MAX_LAYERS),
            _ => (at_root || self.is_generic_key(key)) && self.holds(shape, inner, MAX_LAYERS),
        };

        let mut holders = object.members().filter(can_hold);
        let (holder, inner) = holders.next().filter(|_| holders.next().is_none())?;
        let others = object.members().filter(|(key, _)| key.head != holder.head);
        others.clone().all(|member| self.is_remark(shape, member, (holder, inner))).then_some(())?;
        let is_call = self.is_arguments(holder);
        for (key, value) in others {
            // A tool's `name` is no stray, and neither is a key that the value has too.
            let mut own = inner.members().take(64).map(|(own, _)| self.text.of(own));
            let is_harmless =
                self.is_named(key, ENVELOPE) && (is_call || own.any(|own| own == self.text.of(key)));
            if is_harmless { self.drop_harmless((key, value)) } else { self.drop_member((key, value)) }
        }
        Some(inner)
    }

    /// Whether a key is one that any value could be put under: a generic word, or the field's own name.
    pub(super) fn is_generic_key(&self, key: Node) -> bool {
        self.is_named(key, GENERIC)
            || matches!(self.trail.last(), Some(Place::Field(name)) if names::same(self.text.of(key), name))
    }

    fn is_arguments(&self, key: Node) -> bool {
        names::is_arguments(self.text.of(key))
    }

    fn is_named(&self, key: Node, words: &str) -> bool {
        names::is_one_of(self.text.of(key), words)
    }

    /// Whether there is evidence that a member beside the answer is neither data nor an objection.
    fn is_remark(&self, shape: &Shape, (key, value): Member<'_>, answer: Member<'_>) -> bool {
        let is_known = self.is_named(key, REMARKS) || self.is_named(key, ENVELOPE);
        let is_wrapper = self.is_generic_key(answer.0) || self.is_arguments(answer.0);
        let mut nodes = [&answer.1.node].into_iter().chain(answer.1.children.iter().take(64));
        match value.tag() {
            Tag::True => self.is_named(key, "success ok complete valid strict"),
            Tag::False => is_known || self.is_named(key, "hasmore more truncated partial incomplete error"),
            _ if value.node.len == 0 || value.tag() == Tag::Null => true,
            _ if self.is_named(key, FAILURES) || self.is_named(value.node, FAILURES) => false,
            _ if self.holds(shape, value, MAX_LAYERS) => false,
            _ if is_known => true,
            Tag::Object => is_wrapper && value.members().all(|inner| self.is_remark(shape, inner, answer)),
            Tag::List => false,
            // Beside a list, a number that is not its length may be that of the whole list.
            Tag::Number if matches!(shape.kind, Kind::List { .. }) => {
                let length = nodes.find(|node| node.tag == Tag::List).map(|list| list.head);
                self.text.of(value.node).parse().ok() == length
            }
            _ => is_wrapper && answer.1.node.len > 0,
        }
    }

    /// Whether a value looks like one of this shape, or like a wrapper around one.
    fn holds(&self, shape: &Shape, value: Value<'_>, layers: usize) -> bool {
        let record = names::record_of(shape);
        let deeper = |inner| layers > 1 && self.holds(shape, inner, layers - 1);
        match (value.tag(), &shape.kind) {
            (Tag::String, _) => self.holds_json(shape, value),
            (Tag::List, Kind::List { .. } | Kind::Tuple(_) | Kind::Map { .. })
            | (Tag::Object, Kind::Map { .. }) => true,
            (Tag::List, _) => value.items().any(deeper),
            (Tag::Object, _) => value.members().any(|(key, inner)| self.knows(record, key) || deeper(inner)),
            _ => false,
        }
    }

    /// Whether an extra key holds another answer, as in `{"n": 3, "corrected": {"n": 5}}`.
    pub(super) fn is_second_answer(&self, shape: &Shape, (key, value): Member<'_>) -> bool {
        let is_own = |(key, _): Member<'_>| self.knows(shape, key);
        let value = if value.tag() == Tag::List { Value::first(value.children) } else { value };
        let has_own = value.tag() == Tag::Object && value.members().any(is_own);
        has_own && (self.is_generic_key(key) || value.members().all(is_own))
    }
}
