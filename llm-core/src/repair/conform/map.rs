use super::{Conformer, Member};
use crate::repair::syntax::{Hint, classify};
use crate::repair::trail::Place;
use crate::shape::{Dialect, Kind, Shape};
use crate::tape::{Node, Tag, Value};

impl<'s> Conformer<'s, '_, '_> {
    pub(super) fn map(&mut self, shape: &'s Shape, of: [&'s Shape; 2], value: Value<'_>) {
        let holds_scalars =
            Hint::guess(of[1]).is_number() || matches!(of[1].core().kind, Kind::Bool | Kind::String);
        let is_generic = |(key, inner): Member<'_>| inner.node.is_container() && self.is_generic_key(key);
        let is_wrapper = holds_scalars && value.count() == 1 && value.members().any(is_generic);
        match value.tag() {
            Tag::Object if !is_wrapper => {
                if value.node.open {
                    self.cut();
                }
                self.container(Tag::Object, |this| {
                    this.entries(of, value.members().map(|(key, value)| (Value::scalar(key), value)))
                });
            }
            Tag::List if value.items().all(|entry| self.entry(entry).is_some()) => {
                self.lowered(value, "{…}");
                let entries: Vec<_> = value.items().filter_map(|entry| self.entry(entry)).collect();
                self.container(Tag::Object, |this| this.entries(of, entries.into_iter()));
            }
            _ => self.unwrap_or_refuse(shape, value),
        }
    }

    /// A flattened map takes all the members that are left.
    pub(super) fn rest(&mut self, of: [&'s Shape; 2], members: &mut Vec<Member<'_>>) -> usize {
        let mut entries = Vec::new();
        for (key, value) in members.drain(..) {
            let is_rest = self.options.dialect.closes_objects() && self.text.of(key) == Dialect::REST;
            let listed = || value.items().map(|entry| self.entry(entry)).collect::<Option<Vec<_>>>();
            let listed = (is_rest && value.tag() == Tag::List).then(listed).flatten();
            entries.extend(listed.unwrap_or_else(|| vec![(Value::scalar(key), value)]));
        }
        self.entries(of, entries.into_iter())
    }

    /// `{"key": …, "value": …}`
    fn entry<'v>(&self, entry: Value<'v>) -> Option<(Value<'v>, Value<'v>)> {
        let [key, value] = Dialect::ENTRY
            .map(|name| entry.members().find(|(key, _)| self.text.of(*key) == name).map(|(_, value)| value));
        key.zip(value).filter(|_| entry.tag() == Tag::Object && entry.count() == 2)
    }

    fn entries<'v>(
        &mut self,
        [keys, values]: [&'s Shape; 2],
        entries: impl Iterator<Item = (Value<'v>, Value<'v>)>,
    ) -> usize {
        let start = self.out.len();
        let faults = self.faults.count;
        let mut count = 0;
        let is_literal = keys.is_literal();
        for (mut key, value) in entries {
            // JSON writes every key as a string, so reading one as its type is no repair.
            if key.tag() == Tag::Key {
                let tag =
                    Some(classify(self.text.of(key.node))).filter(|tag| is_literal && *tag != Tag::Word);
                key.node = Node { tag: tag.unwrap_or(Tag::String), ..key.node };
            }
            self.at(Place::Key(key.node), |this| {
                this.value(keys, key);
                this.value(values, value);
            });
            count += 1;
        }
        if count > 1 && self.faults.count == faults { self.distinct(start, count, true) } else { count }
    }
}
