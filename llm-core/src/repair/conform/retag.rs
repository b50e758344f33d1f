//! Variants that are tagged in another way than serde wants, as in the lite form.

use super::{Conformer, Member, assemble};
use crate::repair::names;
use crate::shape::{Enum, Tagging, Variant};
use crate::tape::{Node, Tag, Value};

impl<'s> Conformer<'s, '_, '_> {
    /// Rewrites an object that names its variant in another of the known ways.
    pub(super) fn in_serde_form(&mut self, choice: &'s Enum, object: Value<'_>) -> Option<Vec<Node>> {
        let (tag, content) = choice.one_object_keys();
        let find = |name: &str| object.members().find(|(key, _)| names::same(self.text.of(*key), name));
        let (label, variant, payload) = match find(tag)
            .and_then(|member| Some((member, names::variant(choice, self.text.of(member.1.node))?)))
        {
            Some(((key, label), variant)) => {
                let others: Vec<Member<'_>> =
                    object.members().filter(|(other, _)| other.head != key.head).collect();
                let is_native = match choice.tagging() {
                    Tagging::Adjacent(own, content) => {
                        own == tag
                            && (others.is_empty() && variant.payload.is_none()
                                || others
                                    .iter()
                                    .filter(|(_, inner)| {
                                        !(self.is_placeholder(*inner) && variant.is_inline(choice.tagging()))
                                    })
                                    .any(|(key, inner)| self.is_content(variant, *key, *inner, content)))
                    }
                    tagging => tagging != Tagging::External || choice.is_labels(),
                };
                if is_native {
                    return None;
                }
                (label, variant, self.one_object_payload(choice, variant, others, content, object.node.open))
            }
            None if choice.tagging() != Tagging::External && object.count() == 1 => {
                let (key, payload) = object.members().next()?;
                let variant = names::variant(choice, self.text.of(key))?;
                (
                    Value::scalar(Node { tag: Tag::String, ..key }),
                    variant,
                    Some([&[payload.node], payload.children].concat()),
                )
            }
            None => return None,
        };
        self.lowered(object, "{…}");
        let payload = payload.as_deref().map(Value::first).filter(|_| variant.payload.is_some());
        let mut key = |name| self.text.add(Tag::Key, name);
        Some(match (choice.tagging(), payload) {
            (Tagging::Internal(tag), _) => {
                let fields = payload
                    .filter(|payload| payload.tag() == Tag::Object)
                    .into_iter()
                    .flat_map(Value::members);
                assemble([(key(tag), label)].into_iter().chain(fields), false)
            }
            (Tagging::Adjacent(tag, content), _) => assemble(
                [(key(tag), label)].into_iter().chain(payload.map(|payload| (key(content), payload))),
                false,
            ),
            (_, Some(payload)) => assemble([(Node { tag: Tag::Key, ..label.node }, payload)], false),
            (_, None) => vec![label.node],
        })
    }

    /// Whether a member is an adjacently tagged variant's data, and not one field of it.
    fn is_content(&self, variant: &Variant, key: Node, value: Value<'_>, content: &str) -> bool {
        let is_field =
            variant.payload.as_ref().is_some_and(|payload| names::under_key(payload, content).is_some());
        names::same(self.text.of(key), content) && (value.tag() == Tag::Object || !is_field)
    }

    fn one_object_payload(
        &mut self,
        choice: &'s Enum,
        variant: &'s Variant,
        mut others: Vec<Member<'_>>,
        content: &str,
        open: bool,
    ) -> Option<Vec<Node>> {
        if variant.payload.is_some() && variant.is_inline(choice.tagging()) {
            return Some(assemble(others, open));
        }
        let has_data = variant.payload.is_some();
        let whole = others
            .iter()
            .position(|(key, _)| has_data && names::same(self.text.of(*key), content))
            .map(|at| others.remove(at).1);
        let prefix = format!("{content}.");
        let parts: Vec<_> = others
            .extract_if(.., |(key, _)| has_data && whole.is_none() && self.text.of(*key).starts_with(&prefix))
            .collect();
        others.into_iter().for_each(|member| self.drop_member(member));
        match whole {
            Some(value) => Some([&[value.node], value.children].concat()),
            None => (!parts.is_empty()).then(|| {
                assemble(parts.into_iter().map(|(key, value)| (key.after(prefix.len()), value)), open)
            }),
        }
    }
}
