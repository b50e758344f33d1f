//! Keys that name no field. They are dropped, unless their data plainly belongs to a field that got none.

use super::record::Pool;
use super::{Conformer, Member, describe};
use crate::Path;
use crate::repair::ParseErrorKind::{Ambiguous, Invalid};
use crate::repair::names::{self, fold};
use crate::repair::trail::Place;
use crate::repair::{Fault, FaultKind, ParseError, RepairKind, error};
use crate::shape::{Dialect, Field, Kind, Presence, Shape};
use crate::tape::{Node, Tag, Text, Value};
use std::collections::HashMap;

/// Folded words that mark a key as the sequel of another, as in `rows_continued`.
const SEQUELS: &str = "continued continuation cont contd more rest remaining extra additional 续 更多";

/// Compared across the whole value, since a misplaced brace puts a key at the wrong level.
#[derive(Default)]
pub(super) struct Strays<'s> {
    pub possible: bool,
    /// Keys that were dropped with data under them.
    pub dropped: Vec<Node>,
    /// The name and the first path of each field without a value.
    pub vacant: Vec<(&'s str, Path)>,
}

impl<'s> Conformer<'s, '_, '_> {
    pub(super) fn leftovers(&mut self, shape: &'s Shape, pool: &Pool<'s, '_>) {
        if pool.members.is_empty() {
            return;
        }
        let given = self.given_fields(shape);
        let keys = || pool.members.iter().map(|(key, _)| self.text.of(*key));
        let spilled = given.iter().find(|(list, _)| is_record_of(list, keys()));
        for &(key, value) in &pool.members {
            let vacant = pool.vacant.iter().find(|field| belongs_to(field, (key, value), self.text));
            let is_continued = |(field, own): &&(&Field, Node)| {
                (own.tag == Tag::List && own.head == 0 && fills(field, (key, value), self.text))
                    || continues(field, (key, value), self.text)
            };
            let continued = || spilled.or_else(|| given.iter().find(is_continued)).map(|(field, _)| field);
            let owner = vacant.or_else(continued);
            let (kind, expected) = match owner {
                Some(field) => (Invalid, format!("the key {}", error::quote(&field.name))),
                None if pool.deny_unknown && !self.is_placeholder(value) => {
                    (Invalid, format!("only the keys of {}", describe::expected(shape)))
                }
                None if self.is_second_answer(shape, (key, value)) => (Ambiguous, "one answer".into()),
                None => {
                    self.drop_member((key, value));
                    continue;
                }
            };
            let place = owner.map_or(Place::Key(key), |field| Place::Field(&field.name));
            let found = format!("the key {}", error::quote(self.text.of(key)));
            self.at(place, |this| this.fault(kind, |_| (expected, found)));
        }
    }

    /// The fields of the present object that got a value, each with the first node of that.
    fn given_fields(&self, shape: &'s Shape) -> Vec<(&'s Field, Node)> {
        let object = Value { node: Node::NULL, children: &self.out[self.children..] };
        let given =
            |(key, value): Member<'_>| Some((names::exact_field(shape, self.text.of(key))?, value.node));
        object.members().filter_map(given).collect()
    }

    pub(super) fn drop_harmless(&mut self, (key, value): Member<'_>) {
        if !self.is_placeholder(value) {
            self.at(Place::Key(key), |this| this.repair(RepairKind::ExtraKey, value, ""));
        }
    }

    /// A `null` that a dialect asks for in place of leaving a key out, such as that of another variant.
    pub(super) fn is_placeholder(&self, value: Value<'_>) -> bool {
        self.options.dialect != Dialect::Standard && value.tag() == Tag::Null
    }

    /// Drops a member whose data may yet turn out to belong to a field elsewhere.
    pub(super) fn drop_member(&mut self, (key, value): Member<'_>) {
        self.drop_harmless((key, value));
        if has_data(value) {
            self.strays.dropped.push(key);
            self.strays.dropped.extend(value.children.iter().filter(|node| node.tag == Tag::Key));
        }
    }

    /// Notes a field without a value, and the fields that it would have held.
    pub(super) fn note_vacant(&mut self, field: &'s Field) {
        let inner = match &field.shape.core().kind {
            Kind::Struct(record) => record.fields.as_slice(),
            _ => &[],
        };
        for name in [field].into_iter().chain(inner).map(|field| &*field.name) {
            if self.strays.vacant.iter().all(|(known, _)| *known != name) {
                self.strays.vacant.push((name, self.trail.path(self.text)));
            }
        }
    }

    pub(super) fn check_strays(&mut self) {
        if self.strays.dropped.is_empty() || self.faults.count > 0 {
            return;
        }
        let mut vacant: HashMap<String, Path> =
            self.strays.vacant.drain(..).map(|(name, path)| (fold(name), path)).collect();
        for key in self.strays.dropped.iter().map(|key| self.text.of(*key)) {
            let Some(path) = vacant.remove(&fold(key)) else { continue };
            self.faults.count += 1;
            if self.faults.listed.len() < ParseError::MAX_FAULTS {
                let found = format!("the key {} in another object", error::quote(key));
                self.faults.listed.push(Fault::new(FaultKind::Mismatch, path, "its value here", found));
            }
        }
    }
}

fn has_data(value: Value<'_>) -> bool {
    value.tag() != Tag::Null && (value.node.len > 0 || matches!(value.tag(), Tag::True | Tag::False))
}

/// Whether a member has items for a list: parts of its records, or else values of any kind in a list.
fn fills(list: &Field, (key, value): Member<'_>, text: &Text<'_>) -> bool {
    let item = names::record_of(&list.shape).core();
    let is_inner = |node: &Node| node.tag == Tag::Key && names::under_key(item, text.of(*node)).is_some();
    let is_alike = |first: Value<'_>| first.node.is_container() == item.is_container();
    let has_items = value.tag() == Tag::List && value.items().next().is_some_and(is_alike);
    has_items || (has_data(value) && [&key].into_iter().chain(value.children).any(is_inner))
}

/// Whether a member has more data for a field that already has some.
fn continues(field: &Field, (key, value): Member<'_>, text: &Text<'_>) -> bool {
    let key = text.of(key);
    if !has_data(value) || key.len() > 256 {
        return false;
    }
    let is_sequel = fold(key).strip_prefix(&fold(&field.name)).is_some_and(|suffix| {
        let number = suffix.trim_start_matches("part").trim_start_matches("page");
        number.parse::<u8>().is_ok() || names::is_one_of(suffix, SEQUELS)
    });
    let is_alike = match (&field.shape.core().kind, value.tag()) {
        (Kind::List { .. }, Tag::List) => fills(field, (Node::NULL, value), text),
        // One more item, as under `additional_tag`.
        (Kind::List { .. }, Tag::String) => {
            resembles(key, &field.name) && words(key).iter().any(|word| names::is_one_of(word, SEQUELS))
        }
        (kind, tag) => matches!(kind, Kind::Map { .. }) && tag == Tag::Object,
    };
    let is_named = || {
        key.is_ascii() != field.name.is_ascii()
            || resembles(key, &field.name)
            || names::is_one_of(key, SEQUELS)
    };
    let inner = (0..value.children.len()).map(|at| Value::first(&value.children[at..]));
    let is_record = |each: Value<'_>| match text.of(each.node) {
        json if json.starts_with(['{', '[']) => is_record_of(field, json.split('"')),
        _ => each.tag() == Tag::Object && is_record_of(field, each.members().map(|(key, _)| text.of(key))),
    };
    is_sequel || (is_alike && is_named()) || [value].into_iter().chain(inner).any(is_record)
}

/// Whether enough of the keys are those of a list's item to make one.
fn is_record_of<'k>(list: &Field, keys: impl Iterator<Item = &'k str>) -> bool {
    let Kind::List { item, .. } = &list.shape.core().kind else { return false };
    let needed = match &item.core().kind {
        Kind::Struct(record) => {
            let required = record.fields.iter().filter(|field| field.presence == Presence::Required).count();
            required.max(2).min(record.fields.len().max(1))
        }
        _ => 2,
    };
    keys.filter(|key| names::under_key(item, key).is_some()).count() >= needed
}

fn belongs_to(field: &Field, (key, value): Member<'_>, text: &Text<'_>) -> bool {
    let key = text.of(key);
    let core = field.shape.core();
    let is_inner = |key: &Node| names::under_key(names::record_of(core), text.of(*key)).is_some();
    let looks_like_it = || match (&core.kind, value.tag()) {
        (Kind::Enum(own), Tag::String | Tag::Word) => names::variant(own, text.of(value.node)).is_some(),
        (Kind::List { .. } | Kind::Tuple(_), Tag::List) | (Kind::Map { .. }, Tag::Object) => true,
        _ => value.children.iter().filter(|node| node.tag == Tag::Key).any(is_inner),
    };
    // A key in another script than the field's name may be its translation.
    let is_translated = key.is_ascii() != field.name.is_ascii();
    let about = words(field.shape.description.as_deref().unwrap_or_default());
    let is_described = || !about.is_empty() && words(key).iter().all(|word| about.contains(word));
    let is_named = || is_translated || field.names().any(|name| resembles(key, name));
    has_data(value) && key.len() <= 256 && (is_named() || is_described() || looks_like_it())
}

/// One holds a word of the other, or they differ by a slip of the pen.
fn resembles(key: &str, name: &str) -> bool {
    let folded_key = fold(key);
    let folded_name = fold(name);
    let shares = |words: Vec<String>, other: &str, others: Vec<String>| {
        words.iter().any(|word| {
            others.contains(word) || (word.len() >= 3 && other.contains(word.trim_end_matches('s')))
        })
    };
    let slips = if folded_name.len() < 6 { 1 } else { 2 };
    shares(words(key), &folded_name, words(name))
        || shares(words(name), &folded_key, Vec::new())
        || strsim::osa_distance(&folded_key, &folded_name) <= slips
}

/// The words of `snake_case`, `camelCase` or a sentence, in lower case.
fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for char in text.chars() {
        spaced.extend((char.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.extend(char.to_lowercase());
        last = char;
    }
    let words = spaced.split(|char: char| !char.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}
