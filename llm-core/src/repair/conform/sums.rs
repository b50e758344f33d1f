//! Checks the sums that a record declares.

use super::{Conformer, Pass};
use crate::Segment;
use crate::repair::trail::Place;
use crate::repair::{Fault, FaultKind, ParseErrorKind, error};
use crate::shape::{Operand, Shape, Sum, Sums};
use crate::tape::{Tag, Text, Value};

/// How many bytes of a figure a fault quotes.
const MAX_FIGURE: usize = 80;

/// A fault that is still to be listed, under a field of the record.
pub struct SumFault<'s> {
    field: &'s str,
    kind: FaultKind,
    expected: String,
    found: String,
}

impl<'s> Conformer<'s, '_, '_> {
    /// `record` is what was written for `shape`, and `faults_before` the count of faults before that.
    pub(super) fn failing_sums(
        &self,
        shape: &'s Shape,
        sums: &'s Sums,
        record: Value<'_>,
        faults_before: usize,
    ) -> Vec<SumFault<'s>> {
        // A trial lists nothing, and counts from zero.
        let faults = self.faults.listed.get(faults_before..).filter(|_| self.pass == Pass::Report);
        let faults = faults.unwrap_or_default();
        // Without the place of each fault, or the rest of the reply, no operand can be trusted.
        let has_unlisted = self.faults.count > faults_before + faults.len();
        let is_cut = faults.iter().any(|fault| fault.kind == FaultKind::Unreadable);
        if has_unlisted || is_cut || record.tag() != Tag::Object {
            return Vec::new();
        }
        let sums = match sums.of(shape) {
            Ok(sums) => sums,
            Err(bad) => {
                let expected = "a formula that fits the type".into();
                let found = format!("a bad one: {}", bad.reason);
                return vec![SumFault { field: &bad.field, kind: FaultKind::Constraint, expected, found }];
            }
        };
        let record = Written { value: record, text: self.text };
        let failing = |sum: &'s Sum| {
            let figures = sum.check(record).filter(|figures| !figures.holds)?;
            let expected = format!("{sum}, which is {}", error::clip(&figures.computed, MAX_FIGURE));
            let found = error::clip(&figures.stated, MAX_FIGURE).into();
            Some(SumFault { field: sum.field(), kind: FaultKind::Sum, expected, found })
        };
        let is_sound = |sum: &&Sum| !faults.iter().any(|fault| spoils(fault, self.trail.depth(), sum));
        sums.iter().filter(is_sound).filter_map(failing).collect()
    }

    pub(super) fn list_sum_faults(&mut self, faults: Vec<SumFault<'s>>) {
        for SumFault { field, kind, expected, found } in faults {
            self.at(Place::Field(field), |this| {
                this.fault_of(ParseErrorKind::Invalid, kind, |_| (expected, found));
            });
        }
    }
}

/// Whether a fault inside a record at `depth` concerns a value that the sum reads. An invalid value is written
/// as `null`, and must not pass for an absent one.
fn spoils(fault: &Fault, depth: usize, sum: &Sum) -> bool {
    let segments = fault.location().segments().into_iter().skip(depth);
    let keys: Vec<&str> = segments.filter_map(key).collect();
    let leads_to = |path: Vec<&str>| !keys.is_empty() && path.starts_with(&keys);
    // An operand whose own sum fails is still the number that the reply states.
    keys == [sum.field()] || (fault.kind != FaultKind::Sum && sum.paths().any(leads_to))
}

fn key(segment: &Segment) -> Option<&str> {
    match segment {
        Segment::Field(name) => Some(name),
        Segment::Key(key) => Some(key),
        Segment::Index(_) => None,
    }
}

#[derive(Clone, Copy)]
struct Written<'v> {
    value: Value<'v>,
    text: &'v Text<'v>,
}

impl Operand for Written<'_> {
    fn member(self, name: &str) -> Option<Self> {
        let (_, value) = self.value.members().find(|(key, _)| self.text.of(*key) == name)?;
        Some(Self { value, ..self })
    }

    fn items(self) -> Option<impl Iterator<Item = Self>> {
        (self.value.tag() == Tag::List).then(|| self.value.items().map(move |value| Self { value, ..self }))
    }

    fn number(&self) -> Option<&str> {
        matches!(self.value.tag(), Tag::Number | Tag::String).then(|| self.text.of(self.value.node))
    }

    fn is_null(self) -> bool {
        self.value.tag() == Tag::Null
    }
}
