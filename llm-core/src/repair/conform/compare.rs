use crate::notation::Digits;
use crate::tape::{Tag, Text, Value};
use std::cmp::Ordering;

/// A total order in which two conformed values are equal if they mean the same.
pub fn compare(left: Value<'_>, right: Value<'_>, text: &Text<'_>) -> Ordering {
    let rank = |value: Value<'_>| if value.tag() == Tag::Key { Tag::String } else { value.tag() } as u8;
    let left_text = text.of(left.node);
    let right_text = text.of(right.node);
    rank(left).cmp(&rank(right)).then_with(|| match left.tag() {
        Tag::Null | Tag::True | Tag::False => Ordering::Equal,
        Tag::Number if left_text == right_text => Ordering::Equal,
        Tag::Number => match (Digits::of(left_text), Digits::of(right_text)) {
            (Some(left), Some(right)) => left.compare(&right),
            (left, right) => (left.is_some(), left_text).cmp(&(right.is_some(), right_text)),
        },
        Tag::List => in_turn(left.items(), right.items(), text),
        Tag::Object => in_turn(sorted(left, text), sorted(right, text), text),
        _ => left_text.cmp(right_text),
    })
}

fn in_turn<'v>(
    mut lefts: impl Iterator<Item = Value<'v>>,
    mut rights: impl Iterator<Item = Value<'v>>,
    text: &Text<'_>,
) -> Ordering {
    loop {
        match (lefts.next(), rights.next()) {
            (Some(left), Some(right)) => match compare(left, right, text) {
                Ordering::Equal => {}
                order => return order,
            },
            (left, right) => return left.is_some().cmp(&right.is_some()),
        }
    }
}

/// Keys and values in the order of the keys. A `null` under a field is as good as no field.
fn sorted<'v>(object: Value<'v>, text: &Text<'_>) -> impl Iterator<Item = Value<'v>> + use<'v> {
    let mut members: Vec<_> =
        object.members().filter(|(key, value)| key.tag != Tag::Key || value.tag() != Tag::Null).collect();
    members.sort_by(|(left, _), (right, _)| text.of(*left).cmp(text.of(*right)));
    members.into_iter().flat_map(|(key, value)| [Value::scalar(key), value])
}
