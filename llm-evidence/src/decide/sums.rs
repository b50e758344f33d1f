//! A sum that fails is mended from the input where there is just one way. A sum that holds vouches for its terms.

use super::confidence;
use super::verdict::{Draft, Leaf, Status, Verdict};
use crate::input::{Input, line_around};
use crate::policy::Policy;
use crate::readers::sums::{Term, fails, holds, search};
use crate::report::Reason;
use crate::trace::Trace;
use llm_core::__private::{Data, Nature, Sum};
use llm_core::{Path, Segment};
use std::collections::HashSet;
use std::ops::Range;

/// A row's numbers are on its own lines, and no further than this from its values.
const MAX_ROW_BYTES: usize = 200;

/// What the sums changed.
#[derive(Default)]
pub struct Settled {
    /// The values that another number replaced.
    pub replaced: Vec<Leaf>,
    /// The fields whose sums hold.
    pub holding: HashSet<Path>,
}

pub fn settle(draft: &mut Draft, input: &Input, policy: &Policy) -> Settled {
    fn has_sums(part: &Leaf) -> bool {
        !part.role.sums.is_empty() || part.parts().iter().any(has_sums)
    }
    if !has_sums(&draft.root) {
        return Settled::default();
    }
    let taken = draft.root.leaves().into_iter().filter_map(|leaf| Some(leaf.note.place()?.start)).collect();
    let mut settling = Settling { input, policy, taken, settled: Settled::default(), has_mended: false };
    settling.part(&mut draft.root, false);
    draft.is_edited |= settling.has_mended;
    settling.settled
}

struct Settling<'s> {
    input: &'s Input,
    policy: &'s Policy,
    taken: HashSet<usize>,
    settled: Settled,
    has_mended: bool,
}

impl Settling<'_> {
    /// Rows come first, since a total may add them up.
    fn part(&mut self, part: &mut Leaf, is_in_row: bool) {
        let is_in_row = is_in_row || matches!(part.path.last(), Some(Segment::Index(_)));
        part.parts_mut().iter_mut().for_each(|inner| self.part(inner, is_in_row));
        let sums = part.role.sums.clone();
        // A sum over rows also fails if a row is left out, and no other total would mend that.
        if let Some(sum) = sums.iter().find(|sum| !sum.has_rows() && fails(sum, part)) {
            self.mend(sum, part, is_in_row);
        }
        for sum in &sums {
            if holds(sum, part) {
                self.settled.holding.insert(part.path.child(Segment::Field(sum.field().into())));
                self.vouch(sum, part);
            }
        }
    }

    fn mend(&mut self, sum: &Sum, record: &mut Leaf, is_in_row: bool) {
        let within = if is_in_row { lines_of(record, self.input.text()) } else { 0..self.input.text().len() };
        // An absent term counts as zero, and the input may have another number for it.
        let mut filled = record.clone();
        absent_terms(sum, record).into_iter().for_each(|name| put(&mut filled, sum, name, None));
        let terms = terms(sum, &filled).into_iter();
        let terms = Vec::from_iter(terms.map(|leaf| Term {
            leaf,
            place: leaf.note.place().filter(|_| leaf.note.origin.trace.is_found()),
        }));
        for candidate in search(sum, &filled, &terms, self.input, within, &self.taken) {
            let new = candidate.map(&mut |own| Verdict::of(own, &own.note, self.policy));
            if let Some(leaf) = record.leaves_mut().into_iter().find(|leaf| leaf.path == new.path) {
                let mut old = std::mem::replace(leaf, new);
                old.note.withhold(Reason::Overruled);
                self.settled.replaced.push(old);
            } else if let Some(Segment::Field(name)) = candidate.path.last() {
                put(record, sum, name, Some(new));
            }
            self.has_mended = true;
        }
    }

    /// If the input has all the terms but one, that one follows from them. Doubt alone withholds none of them.
    fn vouch(&self, sum: &Sum, record: &mut Leaf) {
        let terms = terms(sum, record);
        // A model that gives the total as the net amount too, and no tax, has shown nothing by that.
        let is_zero = |leaf: &Leaf| leaf.text().parse() == Ok(0.0);
        if !sum.has_rows() && terms.iter().filter(|leaf| !is_zero(leaf)).count() < 3 {
            return;
        }
        let places = Vec::from_iter(terms.iter().filter_map(|leaf| leaf.note.place()));
        let start = places.iter().map(|place| place.start).min();
        let end = places.iter().map(|place| place.end).max();
        let Some((start, end)) = start.zip(end).filter(|_| places.len() + 1 >= terms.len()) else { return };
        let paths: HashSet<Path> = terms.iter().map(|leaf| leaf.path.clone()).collect();
        for leaf in record.leaves_mut().into_iter().filter(|leaf| paths.contains(&leaf.path)) {
            let mut origin = leaf.note.origin.clone();
            match leaf.note.status {
                Status::Open if origin.trace.is_lacking() => origin.trace = Trace::Derived(start..end),
                Status::Withheld(Reason::Contested) => {}
                Status::Withheld(Reason::LowConfidence) if self.policy.min_confidence.is_none() => {}
                _ => continue,
            }
            leaf.note =
                Verdict { confidence: leaf.note.confidence, ..Verdict::of(leaf, &origin, self.policy) };
            confidence::hold_to_callers_minimum(leaf, self.policy);
        }
    }
}

/// The field of a sum and its operands, those in rows too.
pub fn terms<'r>(sum: &Sum, record: &'r Leaf) -> Vec<&'r Leaf> {
    fn add<'r>(part: &'r Leaf, names: &[&str], terms: &mut Vec<&'r Leaf>) {
        match names {
            [] => terms.extend(part.leaves()),
            [first, rest @ ..] if let Some(member) = part.member(first) => add(member, rest, terms),
            _ if let Data::List(rows) = &part.data => rows.iter().for_each(|row| add(row, names, terms)),
            _ => {}
        }
    }
    let mut paths = Vec::from_iter(sum.paths().chain([vec![sum.field()]]));
    paths.sort_unstable();
    paths.dedup();
    let mut terms = Vec::new();
    paths.iter().for_each(|names| add(record, names, &mut terms));
    terms
}

/// The record's own fields that a sum reads, and that have no value.
pub fn absent_terms<'s>(sum: &'s Sum, record: &Leaf) -> Vec<&'s str> {
    let is_absent = |name: &&str| record.member(name).is_none_or(|term| matches!(term.data, Data::Null));
    sum.paths().filter(|path| path.len() == 1).flatten().filter(is_absent).collect()
}

/// Gives a record a value for an absent term, or else a zero. The sum's own field shows what such a member is like.
fn put(record: &mut Leaf, sum: &Sum, name: &str, value: Option<Leaf>) {
    let path = record.path.child(Segment::Field(name.into()));
    let Data::Object(members) = &mut record.data else { return };
    let Some([key, like]) = members.iter().find(|[key, _]| key.text() == sum.field()) else { return };
    let key = Leaf { path: path.clone(), ..key.with_text(name.into()) };
    let zero = Leaf { path, note: Verdict::default(), ..like.with_text("0".into()) };
    members.retain(|[own, _]| own.text() != name);
    members.push([key, value.unwrap_or(zero)]);
}

/// The lines that a row's own texts are on. Its numbers may be those of another row.
fn lines_of(row: &Leaf, text: &str) -> Range<usize> {
    let mut quoted = row.leaves().into_iter().filter(|leaf| leaf.note.is_quoted());
    let anchor = quoted.find(|leaf| leaf.role.nature == Nature::Text);
    let Some(place) = anchor.and_then(|leaf| leaf.note.place()) else { return 0..0 };
    line_around(text, place, MAX_ROW_BYTES)
}
