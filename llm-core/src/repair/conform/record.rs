//! Objects whose keys the type names.

use super::{Conformer, Member, Pass, assemble, describe};
use crate::repair::repairs::Excerpt::Plain;
use crate::repair::trail::Place;
use crate::repair::{FaultKind, ParseErrorKind, RepairKind, names};
use crate::shape::{Dialect, Field, Kind, Presence, Shape, Struct};
use crate::tape::{Node, Tag, Value};
use serde_json::Value as Json;

/// An object with this many more keys than its struct has fields is something else.
const MAX_EXTRA_KEYS: usize = 1_000;

/// The members of an object that nothing has claimed yet.
#[derive(Clone)]
pub(super) struct Pool<'s, 'v> {
    pub members: Vec<Member<'v>>,
    /// The reply ends inside the object.
    pub open: bool,
    /// Fields of this object that got no value.
    pub vacant: Vec<&'s Field>,
    pub deny_unknown: bool,
}

/// A member that belongs to a field.
struct Claim<'v> {
    field: usize,
    member: Member<'v>,
    /// The key was `field.inner`, and is now `inner`.
    is_nested: bool,
}

impl<'s> Conformer<'s, '_, '_> {
    /// A struct, or an enum that is written as an object.
    pub(super) fn object(&mut self, shape: &'s Shape, value: Value<'_>) {
        let is_flood = matches!(&shape.kind, Kind::Struct(s) if s.flattened.is_empty() && value.count() > s.fields.len() + MAX_EXTRA_KEYS);
        if is_flood {
            return self.mismatch(shape, value);
        }
        if let Kind::Struct(record) = &shape.kind
            && self.has_fields_in_order(record, value)
        {
            return self.container(Tag::Object, |this| this.fields_in_order(record, value));
        }
        if value.tag() != Tag::Object || !self.is_own_object(shape, value) {
            return self.unwrap_or_refuse(shape, value);
        }
        self.container(Tag::Object, |this| {
            let members = value.members().collect();
            let open = value.node.open;
            let mut pool = Pool { members, open, vacant: Vec::new(), deny_unknown: false };
            let count = this.own_members(shape, &mut pool);
            this.leftovers(shape, &pool);
            count
        });
    }

    /// Whether each key of a whole object names a later field than the one before. Most objects are so, and
    /// need none of the sorting and claiming that the others do.
    fn has_fields_in_order(&self, record: &Struct, object: Value<'_>) -> bool {
        let mut fields = record.fields.iter();
        let is_plain = object.tag() == Tag::Object && !object.node.open && record.flattened.is_empty();
        // A trial must fail on a missing field before it goes into any value.
        is_plain
            && self.pass == Pass::Report
            && object.members().all(|member| fields.any(|field| self.is_member_of(record, field, member)))
    }

    fn fields_in_order(&mut self, record: &'s Struct, object: Value<'_>) -> usize {
        let mut members = object.members().peekable();
        let mut count = 0;
        for field in &record.fields {
            let member = members.next_if(|member| self.is_member_of(record, field, *member));
            let claim = member.map(|member| Claim { field: 0, member, is_nested: false });
            let start = self.out.len();
            self.field_or_vacancy(field, claim.as_slice(), false);
            count += usize::from(self.out.len() > start);
        }
        count
    }

    #[inline]
    fn is_member_of(&self, record: &Struct, field: &Field, (key, value): Member<'_>) -> bool {
        let key = self.text.of(key);
        let is_only_match =
            || names::field(&record.fields, key).is_some_and(|at| record.fields[at].name == field.name);
        key == field.name || (names::same(key, &field.name) && !self.is_placeholder(value) && is_only_match())
    }

    /// Writes the members that a flattened part claims, and counts them.
    pub(super) fn members(&mut self, shape: &'s Shape, pool: &mut Pool<'s, '_>) -> usize {
        let start = self.out.len();
        let faults = self.faults.count;
        let count = self.own_members(shape, pool);
        self.check(shape, Some(Node::new(Tag::Object, count, self.out.len() - start)), start, faults);
        count
    }

    fn own_members(&mut self, shape: &'s Shape, pool: &mut Pool<'s, '_>) -> usize {
        if pool.open && matches!(shape.kind, Kind::Option(_) | Kind::Map { .. } | Kind::Any) {
            self.cut();
        }
        let is_given = |of, &(key, value): &Member<'_>| !self.is_placeholder(value) && self.knows(of, key);
        match &shape.kind {
            Kind::Named(named) => self.members(named.definition(), pool),
            Kind::Struct(record) => self.fields(record, pool),
            Kind::Enum(choice) => self.variant_members(shape, choice, pool),
            Kind::Option(inner) if inner.is_open() || pool.members.iter().any(|own| is_given(inner, own)) => {
                self.members(inner, pool)
            }
            Kind::Map { key, value } => self.rest([key, value], &mut pool.members),
            Kind::Any => self.rest([Shape::text(), shape], &mut pool.members),
            _ => 0,
        }
    }

    fn fields(&mut self, record: &'s Struct, pool: &mut Pool<'s, '_>) -> usize {
        let mut claims = Vec::with_capacity(record.fields.len());
        pool.members.retain(|member| self.claim(record, *member).map(|claim| claims.push(claim)).is_none());
        claims.sort_by_key(|claim| claim.field);
        // A trial fails before it goes into any value.
        let lacks = |(at, field): (usize, &Field)| {
            field.presence == Presence::Required && claims.iter().all(|claim| claim.field != at)
        };
        if self.pass != Pass::Report && record.fields.iter().enumerate().any(lacks) {
            self.faults.count += 1;
        }
        let mut count = 0;
        let mut claims = claims.as_slice();
        for (at, field) in record.fields.iter().enumerate() {
            let own;
            (own, claims) = claims.split_at(claims.partition_point(|claim| claim.field == at));
            let start = self.out.len();
            if !self.field_or_vacancy(field, own, pool.open) {
                pool.vacant.push(field);
            }
            count += usize::from(self.out.len() > start);
        }
        count += record.flattened_in_turn().map(|part| self.members(part, pool)).sum::<usize>();
        pool.deny_unknown = record.deny_unknown;
        count
    }

    fn claim<'v>(&self, record: &Struct, member: Member<'v>) -> Option<Claim<'v>> {
        let key = self.text.of(member.0);
        if let Some(field) = names::field(&record.fields, key) {
            let named = &record.fields[field];
            // A key that is only similar may be meant for a flattened part, or for another variant.
            let is_contested = || {
                (self.is_placeholder(member.1) && named.presence != Presence::Default)
                    || record.flattened.iter().any(|part| {
                        names::under_key(part, key).is_some()
                            || (part.is_open() && named.presence != Presence::Required)
                    })
            };
            let is_own = named.names().any(|name| name == key) || !is_contested();
            return is_own.then_some(Claim { field, member, is_nested: false });
        }
        key.match_indices(Dialect::JOINER).take(8).find_map(|(at, _)| {
            let field = names::field(&record.fields, &key[..at])?;
            let kind = &record.fields[field].shape.core().kind;
            let has_keys = matches!(kind, Kind::Struct(_) | Kind::Tuple(_) | Kind::Enum(_));
            has_keys.then_some(Claim { field, member: (member.0.after(at + 1), member.1), is_nested: true })
        })
    }

    /// Writes a field, and tells whether it got a value other than `null`.
    #[inline]
    fn field_or_vacancy(&mut self, field: &'s Field, claims: &[Claim<'_>], open: bool) -> bool {
        let start = self.out.len();
        self.trail.enter(Place::Field(&field.name));
        match *claims {
            [Claim { member: (key, value), is_nested: false, .. }]
                if field.presence == Presence::Required =>
            {
                let key = self.key(field, Some(key));
                self.out.push(key);
                self.value(&field.shape, value);
            }
            _ => self.field(field, claims, open),
        }
        let has_value = self.out.get(start + 1).is_some_and(|value| value.tag != Tag::Null);
        if !has_value {
            self.note_vacant(field);
        }
        self.trail.leave();
        has_value
    }

    /// Writes the key and the value, or nothing if the field is absent or serde is to fill it in.
    fn field(&mut self, field: &'s Field, claims: &[Claim<'_>], open: bool) {
        let nested: Vec<Member<'_>> =
            claims.iter().filter(|claim| claim.is_nested).map(|claim| claim.member).collect();
        let assembled = if nested.is_empty() { Vec::new() } else { assemble(nested, open) };
        if !assembled.is_empty() {
            self.lowered(Value::first(&assembled), "{…}");
        }
        // An optional object that is written as `"address.city": null` is absent.
        let may_be_absent = field.presence == Presence::Optional
            || (field.presence == Presence::Default && self.options.dialect == Dialect::LocalLite);
        let is_absent =
            may_be_absent && claims.iter().all(|claim| claim.is_nested && claim.member.1.tag() == Tag::Null);
        let direct = claims.iter().filter(|claim| !claim.is_nested);
        let direct = direct.map(|claim| (Some(claim.member.0), claim.member.1));
        let start = self.out.len();
        let faults = self.faults.count;
        let mut given = false;
        for (key, value) in
            direct.chain((!assembled.is_empty() && !is_absent).then(|| (None, Value::first(&assembled))))
        {
            let key = self.key(field, key);
            let second = self.out.len();
            let takes_null = matches!(field.shape.resolved().kind, Kind::Option(_) | Kind::Any | Kind::Null);
            let is_only_null = value.tag() == Tag::Null && claims.len() == 1;
            if is_only_null && field.presence == Presence::Default && !takes_null {
                let is_asked_for = self.options.dialect != Dialect::Standard;
                let kind = if is_asked_for { RepairKind::Default } else { RepairKind::Null };
                self.repair(kind, value, "(default)");
                return self.write_default(field);
            }
            self.out.push(key);
            if field.presence == Presence::Optional && !takes_null && claims.len() == 1 {
                return self.value_or_absence(field, value);
            }
            self.value(&field.shape, value);
            if std::mem::replace(&mut given, true) {
                let out = std::mem::take(&mut self.out);
                if self.faults.count == faults {
                    self.repeated(Value::first(&out[start + 1..]), Value::first(&out[second + 1..]));
                }
                self.out = out;
                self.out.truncate(second);
            }
        }
        match field.presence {
            _ if given => {}
            _ if open => self.cut(),
            Presence::Required => self.fault_of(ParseErrorKind::Invalid, FaultKind::Missing, |_| {
                (describe::expected(&field.shape), "no such key".into())
            }),
            Presence::Optional => {}
            Presence::Default => {
                self.trail.record(self.text, RepairKind::Default, Plain(""), Plain("(default)"));
                self.write_default(field);
            }
        }
    }

    /// A property of a JSON Schema may be optional without taking `null`. Then `null` takes its key away again.
    fn value_or_absence(&mut self, field: &'s Field, value: Value<'_>) {
        let start = self.out.len();
        let faults = self.faults.count;
        self.option(&field.shape, value);
        // The `null` that stands in for a refused value stays, to show where that was.
        if self.faults.count == faults && self.out.get(start).is_some_and(|written| written.tag == Tag::Null)
        {
            self.out.truncate(start - 1);
        }
        if value.tag() == Tag::Null && self.options.dialect == Dialect::Standard {
            self.repair(RepairKind::Null, value, "");
        }
    }

    /// Writes the key and the default of a field that has no `Deserialize` to fill it in.
    fn write_default(&mut self, field: &Field) {
        if let Some(default) = &field.default {
            self.out.push(self.text.add(Tag::Key, &field.name));
            self.write_json(default);
        }
    }

    fn write_json(&mut self, json: &Json) {
        let (tag, text) = match json {
            Json::Null => return self.out.push(Node::NULL),
            Json::Bool(flag) => (if *flag { Tag::True } else { Tag::False }, flag.to_string()),
            Json::Number(number) => (Tag::Number, number.to_string()),
            Json::String(text) => (Tag::String, text.clone()),
            Json::Array(items) => {
                return self.container(Tag::List, |this| {
                    items.iter().for_each(|item| this.write_json(item));
                    items.len()
                });
            }
            Json::Object(members) => {
                return self.container(Tag::Object, |this| {
                    for (key, value) in members {
                        this.out.push(this.text.add(Tag::Key, key));
                        this.write_json(value);
                    }
                    members.len()
                });
            }
        };
        self.write(Node::NULL, tag, &text);
    }

    /// The field's own name as a key.
    fn key(&mut self, field: &'s Field, written: Option<Node>) -> Node {
        match written {
            Some(key) if self.text.of(key) == field.name => return key,
            Some(key) if field.aliases.contains(&self.text.of(key)) => {}
            Some(key) => self.respelled(RepairKind::Key, Value::scalar(key), &field.name),
            None => {}
        }
        self.text.add(Tag::Key, &field.name)
    }
}
