//! Looks for the numbers of the input that make a record's declared sums hold.

use crate::candidate::{Candidate, Origin, Reader};
use crate::input::Input;
use crate::trace::Trace;
use llm_core::__private::{Data, Nature, Operand, Part, Quantity, Sum};
use llm_core::Path;
use std::collections::HashSet;
use std::ops::Range;

/// A record, with some of its numbers changed.
struct Changed<'r, Note> {
    part: &'r Part<Note>,
    changes: &'r [(&'r Path, &'r str)],
}

/// One value of a sum, and where the input has it.
pub struct Term<'r, Note> {
    pub leaf: &'r Part<Note>,
    pub place: Option<&'r Range<usize>>,
}

pub fn fails<Note>(sum: &Sum, record: &Part<Note>) -> bool {
    sum.check(Changed { part: record, changes: &[] }).is_some_and(|figures| !figures.holds)
}

pub fn holds<Note>(sum: &Sum, record: &Part<Note>) -> bool {
    sum.check(Changed { part: record, changes: &[] }).is_some_and(|figures| figures.holds)
}

/// The one way to mend a failing sum, if there is just one: two of its terms trade places, or one becomes
/// another number from `within`. The terms that stay show which number is which, so they must be in the input.
///
/// `taken` has the start of each place that some value has.
pub fn search<Note>(
    sum: &Sum,
    record: &Part<Note>,
    terms: &[Term<'_, Note>],
    input: &Input,
    within: Range<usize>,
    taken: &HashSet<usize>,
) -> Vec<Candidate> {
    let mends = |changes: &[(&Path, &str)]| {
        let changed = Changed { part: record, changes };
        sum.check(changed).is_some_and(|figures| figures.holds)
            && record.role.sums.iter().all(|other| other.check(changed).is_none_or(|figures| figures.holds))
    };
    let mut ways = Vec::new();
    for (at, term) in terms.iter().enumerate() {
        if terms.iter().enumerate().any(|(other, term)| other != at && term.place.is_none()) {
            continue;
        }
        let mut tried = HashSet::new();
        for mention in
            input.haystack.mentions_in(within.clone()).filter(|one| !taken.contains(&one.span.start))
        {
            let Quantity::Number(number) = &mention.quantity else { continue };
            let is_whole = term.leaf.role.nature == Nature::Number { is_whole: true };
            let Some(text) = (if is_whole { number.whole() } else { number.plain() }) else { continue };
            // A zero would mend any sum that has one number twice.
            if !number.is_zero() && tried.insert(number) && mends(&[(&term.leaf.path, &text)]) {
                ways.push(vec![candidate(term.leaf, &text, &mention.span, input)]);
            }
        }
        for other in &terms[at + 1..] {
            let (Some(place), Some(others_place)) = (term.place, other.place) else { continue };
            if mends(&[(&term.leaf.path, other.leaf.text()), (&other.leaf.path, term.leaf.text())]) {
                let one = candidate(term.leaf, other.leaf.text(), others_place, input);
                ways.push(vec![one, candidate(other.leaf, term.leaf.text(), place, input)]);
            }
        }
    }
    ways.pop().filter(|_| ways.is_empty()).unwrap_or_default()
}

fn candidate<Note>(leaf: &Part<Note>, text: &str, place: &Range<usize>, input: &Input) -> Candidate {
    let value = leaf.map(&mut |_| ()).with_text(text.into());
    let trace = Trace::at(&value, input, place.clone());
    value.map(&mut |_| Origin { reader: Reader::Sum, probability: None, trace: trace.clone() })
}

impl<Note> Clone for Changed<'_, Note> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Note> Copy for Changed<'_, Note> {}

impl<Note> Operand for Changed<'_, Note> {
    fn member(self, name: &str) -> Option<Self> {
        Some(Self { part: self.part.member(name)?, ..self })
    }

    fn items(self) -> Option<impl Iterator<Item = Self>> {
        let Data::List(items) = &self.part.data else { return None };
        Some(items.iter().map(move |part| Self { part, ..self }))
    }

    fn number(&self) -> Option<&str> {
        let changed = self.changes.iter().find(|(path, _)| **path == self.part.path);
        Some(changed.map_or(self.part.text(), |(_, number)| number))
    }

    fn is_null(self) -> bool {
        matches!(self.part.data, Data::Null)
    }
}
