//! Enums whose variant must be found by trying each.

use super::choice::NO_DATA;
use super::record::Pool;
use super::{Conformer, Pass, compare, describe};
use crate::repair::ParseErrorKind::{Ambiguous, Invalid};
use crate::repair::{error, names};
use crate::shape::{Enum, Kind, Shape, Variant};
use crate::tape::{Node, Tag, Value};
use std::cmp::Ordering;

impl<'s> Conformer<'s, '_, '_> {
    pub(super) fn untagged(&mut self, shape: &'s Shape, choice: &'s Enum, value: Value<'_>) {
        let start = self.out.len();
        let variants = choice.variants.iter().filter(|variant| variant.untagged);
        let exact = if self.pass == Pass::AsSerde { Pass::AsSerde } else { Pass::Exact };
        let chosen = match variants
            .clone()
            .find(|variant| self.attempt(exact, true, |this| this.value(payload(variant), value)).is_some())
        {
            None if matches!(self.pass, Pass::Report | Pass::Trial) => {
                self.with_repairs(shape, choice, value)
            }
            None => {
                self.mismatch(shape, value);
                None
            }
            exact => exact,
        };
        // serde takes the first variant that can read the value, and sees neither constraints nor lost keys.
        let Some(chosen) = chosen.filter(|_| choice.is_read_by_serde && self.pass != Pass::AsSerde) else {
            return;
        };
        let mut earlier = variants.take_while(|variant| !std::ptr::eq(*variant, chosen)).peekable();
        let written: Vec<Node> = earlier
            .peek()
            .map(|_| self.out[start..].iter().map(|node| Node { fits: false, ..*node }).collect())
            .unwrap_or_default();
        let written = Value::first(&written);
        if let Some(earlier) = earlier.find(|variant| {
            self.attempt(Pass::AsSerde, false, |this| this.value(payload(variant), written)).is_some()
        }) {
            let [chosen, earlier] = [chosen, earlier].map(|variant| error::quote(&variant.name));
            let found = format!("one that is read as {earlier}, which comes first and does not fit it");
            self.fault(Ambiguous, |_| (format!("a value that is only {chosen}"), found));
        }
    }

    /// Writes the value as the only variant that repairs can make of it, dropping the fewest keys.
    fn with_repairs(&mut self, shape: &'s Shape, choice: &'s Enum, value: Value<'_>) -> Option<&'s Variant> {
        let variants = || choice.variants.iter().filter(|variant| variant.untagged);
        // Making a list of it is no rival to a variant that takes it as it is.
        let value = Value { node: Node { lone: true, ..value.node }, ..value };
        // A variant of the value's own JSON type goes before one that needs a conversion.
        let alike: Vec<&Variant> =
            variants().filter(|variant| self.is_alike(payload(variant), value)).collect();
        let candidates = if alike.is_empty() { variants().collect() } else { alike };
        if let [only] = candidates[..] {
            let faults = self.faults.count;
            self.value(payload(only), value);
            return (self.faults.count == faults).then_some(only);
        }
        let mut readings: Vec<(usize, &Variant, Vec<Node>)> = Vec::new();
        for variant in candidates {
            let start = self.out.len();
            let mut nodes = Vec::new();
            let dropped = self.attempt(Pass::Trial, false, |this| {
                this.value(payload(variant), value);
                nodes = this.out[start..].to_vec();
            });
            readings.extend(dropped.map(|dropped| (dropped, variant, nodes)));
        }
        readings.sort_by_key(|(dropped, ..)| *dropped);
        let Some(((dropped, best, nodes), others)) = readings.split_first() else {
            self.mismatch(shape, value);
            return None;
        };
        if others.iter().any(|(also, _, other)| {
            also == dropped && compare(Value::first(nodes), Value::first(other), self.text) != Ordering::Equal
        }) {
            self.refuse(Ambiguous, value, || format!("exactly {}", describe::expected(shape)));
            return None;
        }
        self.value(payload(best), value);
        Some(best)
    }

    fn is_alike(&self, shape: &Shape, value: Value<'_>) -> bool {
        match (&shape.core().kind, value.tag()) {
            (Kind::Struct(_) | Kind::Enum(_), Tag::Object) => {
                value.members().any(|(key, _)| self.knows(shape, key))
            }
            (Kind::Enum(choice), Tag::String | Tag::Word) => {
                names::variant(choice, self.text.of(value.node)).is_some()
            }
            (Kind::Integer { .. } | Kind::Float { .. } | Kind::Decimal, Tag::Number) => true,
            (Kind::Map { .. }, Tag::Object)
            | (Kind::List { .. } | Kind::Tuple(_), Tag::List)
            | (Kind::String, Tag::String) => true,
            _ => false,
        }
    }

    /// A flattened untagged enum is the first variant that fits, as in serde, if it has the keys of no other.
    pub(super) fn untagged_members(
        &mut self,
        shape: &'s Shape,
        choice: &'s Enum,
        pool: &mut Pool<'s, '_>,
    ) -> usize {
        for variant in choice.variants.iter().filter(|variant| variant.untagged) {
            let mut left = pool.clone();
            let mut count = 0;
            let fits =
                self.attempt(if self.pass == Pass::Report { Pass::Trial } else { self.pass }, true, |this| {
                    count = this.members(payload(variant), &mut left)
                });
            if fits.is_some() {
                if left.members.iter().any(|(key, value)| value.tag() != Tag::Null && self.knows(shape, *key))
                {
                    self.fault(Ambiguous, |_| {
                        (format!("exactly {}", describe::expected(shape)), "the keys of several".into())
                    });
                }
                *pool = left;
                return count;
            }
        }
        self.fault(Invalid, |_| (describe::expected(shape), "none of them".into()));
        0
    }

    /// Tries some work, and gives how many keys it dropped unless it had a fault.
    /// All trace of it is removed, unless it succeeds and `keep` is set.
    fn attempt(&mut self, pass: Pass, keep: bool, work: impl FnOnce(&mut Self)) -> Option<usize> {
        let out = self.out.len();
        let mark = self.trail.mark();
        let dropped = self.strays.dropped.len();
        let vacant = self.strays.vacant.len();
        let outer = std::mem::replace(&mut self.pass, pass);
        let faults = std::mem::take(&mut self.faults.count);
        work(self);
        let result = (self.faults.count == 0).then(|| self.strays.dropped.len() - dropped);
        self.pass = outer;
        self.faults.count = faults;
        if result.is_none() || !keep {
            self.out.truncate(out);
            self.trail.rewind(mark);
            self.strays.dropped.truncate(dropped);
            self.strays.vacant.truncate(vacant);
        }
        result
    }
}

fn payload(variant: &Variant) -> &Shape {
    variant.payload.as_ref().unwrap_or(&NO_DATA)
}
