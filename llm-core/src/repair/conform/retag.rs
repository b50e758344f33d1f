//! Variants that are tagged in another way than serde wants, as in the lite form.

use super::{Conformer, Member, assemble};
use crate::repair::names;
use crate::shape::{Enum, Tagging, Variant};
use crate::tape::{Node, Tag, Value};

impl<'s> Conformer<'s, '_, '_> {
    /// Rewrites an object that names its variant in another of the known ways.
    pub(super) fn in_serde_form(&mut self, choice: &'s Enum, object: Value<'_>) -> Option<Vec<Node>> {
        let (tag, content) = choice.one_object_keys();
        let tagging = choice.tagging();
        let named = |node: Node| names::variant(choice, self.text.of(node));
        let tagged = object.members().find(|(key, _)| names::same(self.text.of(*key), tag));
        let (label, variant, payload) = match tagged {
            Some((key, label)) if let Some(variant) = named(label.node) => {
                let others: Vec<_> = object.members().filter(|(other, _)| other.head != key.head).collect();
                let is_blank = |inner| self.is_placeholder(inner) && variant.is_inline(tagging);
                let is_native = match tagging {
                    Tagging::Adjacent(own, _) if own != tag => false,
                    Tagging::Adjacent(..) if others.is_empty() => variant.payload.is_none(),
                    Tagging::Adjacent(_, content) => others.iter().any(|&(key, inner)| {
                        !is_blank(inner) && self.is_content(variant, key, inner, content)
                    }),
                    _ => tagging != Tagging::External || choice.is_labels(),
                };
                if is_native {
                    return None;
                }
                (label, variant, self.payload(variant, tagging, others, content, object.node.open))
            }
            _ if tagging != Tagging::External && object.count() == 1 => {
                let (key, payload) = object.members().next()?;
                // `{"approved": false}` names a variant, but what it says of it has no place there.
                let variant = named(key).filter(|variant| match (&variant.payload, payload.tag()) {
                    (None, tag) => tag == Tag::Null || (tag == Tag::Object && payload.count() == 0),
                    (_, tag) => tag == Tag::Object || !matches!(tagging, Tagging::Internal(_)),
                })?;
                (Value::scalar(Node { tag: Tag::String, ..key }), variant, Some(owned(payload)))
            }
            _ => return None,
        };
        self.lowered(object, "{…}");
        let payload = payload.as_deref().map(Value::first).filter(|_| variant.payload.is_some());
        let mut key = |name| self.text.add(Tag::Key, name);
        let members = match (tagging, payload) {
            (Tagging::Internal(tag) | Tagging::Adjacent(tag, _), None) => vec![(key(tag), label)],
            (Tagging::Internal(tag), Some(own)) => {
                [(key(tag), label)].into_iter().chain(own.members()).collect()
            }
            (Tagging::Adjacent(tag, content), Some(own)) => vec![(key(tag), label), (key(content), own)],
            (_, Some(own)) => vec![(Node { tag: Tag::Key, ..label.node }, own)],
            (_, None) => return Some(vec![label.node]),
        };
        Some(assemble(members, false))
    }

    /// Whether a member is an adjacently tagged variant's data, and not one field of it.
    fn is_content(&self, variant: &Variant, key: Node, value: Value<'_>, content: &str) -> bool {
        let is_field =
            variant.payload.as_ref().is_some_and(|payload| names::under_key(payload, content).is_some());
        names::same(self.text.of(key), content) && (value.tag() == Tag::Object || !is_field)
    }

    fn payload(
        &mut self,
        variant: &Variant,
        tagging: Tagging<&str>,
        mut others: Vec<Member<'_>>,
        content: &str,
        open: bool,
    ) -> Option<Vec<Node>> {
        let has_data = variant.payload.is_some();
        let prefix = format!("{content}.");
        if has_data && variant.is_inline(tagging) {
            return Some(assemble(others, open));
        }
        let whole = others.iter().position(|(key, _)| has_data && names::same(self.text.of(*key), content));
        let whole = whole.map(|at| owned(others.remove(at).1));
        let is_part = |key: Node| has_data && whole.is_none() && self.text.of(key).starts_with(&prefix);
        let parts = others.extract_if(.., |(key, _)| is_part(*key));
        let parts: Vec<_> = parts.map(|(key, value)| (key.after(prefix.len()), value)).collect();
        others.into_iter().for_each(|member| self.drop_member(member));
        whole.or_else(|| (!parts.is_empty()).then(|| assemble(parts, open)))
    }
}

fn owned(value: Value<'_>) -> Vec<Node> {
    [&[value.node], value.children].concat()
}
