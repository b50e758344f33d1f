//! A value that says in the field's terms what the input says in its own: `EUR` for `€`, or 0.125 for `12.5%`.

use super::kind::Trace;
use crate::input::Input;
use crate::vocabulary::{currency, scale, sign};
use llm_core::__private::{Digits, Haystack, Nature, Part};
use std::cell::LazyCell;
use std::ops::Range;

/// How many places of one number are looked at, which keeps the work linear.
const MAX_PLACES: usize = 64;

/// What makes a number of the input into the value.
#[derive(Clone, Copy)]
enum Step {
    /// The field counts in another scale, as `sales_millions` does.
    FieldScale,
    Percentage,
    /// A heading says that its numbers are in thousands, or the like.
    HeadingScale,
}

/// One trace for each leaf.
pub fn find(leaves: &[&Part], input: &Input) -> Vec<Trace> {
    let mut traces = numbers(leaves, input);
    for (leaf, trace) in leaves.iter().zip(&mut traces) {
        if leaf.role.nature == Nature::Text && !leaf.role.is_verbatim && currency::is_code(leaf.text()) {
            *trace = currency_code(leaf.text(), input);
        }
    }
    traces
}

fn currency_code(code: &str, input: &Input) -> Trace {
    let named = input.currencies();
    if let Some(own) = named.plain.get(code) {
        return Trace::Converted(own.clone());
    }
    // `$` is no sign of USD in a text that says that its dollars are Canadian.
    let is_open = |sign: &&currency::Currency| sign.codes.iter().all(|code| !named.plain.contains_key(code));
    let mut signs = named.shared.iter().filter(|sign| sign.codes.iter().any(|own| own == code));
    signs.find(is_open).map_or(Trace::Nowhere, |sign| Trace::RestsOn(sign.span.clone()))
}

/// A number that the input would have, if a step leads from it to a leaf.
struct Source {
    leaf: usize,
    number: Part,
    step: Step,
    /// The leaf is negative, and this number is not.
    needs_sign: bool,
}

fn numbers(leaves: &[&Part], input: &Input) -> Vec<Trace> {
    let headings = LazyCell::new(|| scale::of_headings(&input.haystack));
    let mut sources = Vec::new();
    for (at, leaf) in leaves.iter().enumerate() {
        let (Nature::Number { .. }, Some(own)) = (leaf.role.nature, Digits::of(leaf.text())) else {
            continue;
        };
        let field = input.field_words(leaf);
        let mut steps = Vec::new();
        for power in scale::of_field(&field).into_iter().chain([0]) {
            steps.push((Step::FieldScale, power));
            steps.extend(headings.iter().map(|heading| (Step::HeadingScale, power - heading)));
        }
        steps.extend((!scale::is_in_percent(&field)).then_some((Step::Percentage, 2)));
        let unsigned = leaf.text().starts_with('-').then(|| (own.clone().negated(), true));
        for (number, needs_sign) in [(own, false)].into_iter().chain(unsigned) {
            for &(step, power) in &steps {
                let Some(plain) = number.clone().times_ten_to(power).plain() else { continue };
                sources.push(Source { leaf: at, number: leaf.with_text(plain), step, needs_sign });
            }
        }
    }
    let places = input.haystack.find_leaves(&Vec::from_iter(sources.iter().map(|source| &source.number)));
    let mut traces = vec![Trace::Nowhere; leaves.len()];
    for (source, places) in sources.iter().zip(places) {
        if traces[source.leaf] == Trace::Nowhere {
            let mut places = places.iter().take(MAX_PLACES);
            traces[source.leaf] =
                places.find_map(|place| source.trace(&input.haystack, place)).unwrap_or_default();
        }
    }
    traces
}

impl Source {
    fn trace(&self, input: &Haystack, place: &Range<usize>) -> Option<Trace> {
        if self.needs_sign && !sign::is_negative_in_words(input, place) {
            return None;
        }
        let has_own_scale = input.text()[place.clone()].contains(char::is_alphabetic);
        let trace = match self.step {
            Step::FieldScale => Trace::Converted(place.clone()),
            Step::Percentage => Trace::Converted(scale::percentage(input, place)?),
            Step::HeadingScale if has_own_scale => return None,
            Step::HeadingScale => Trace::Derived(place.clone()),
        };
        Some(if self.needs_sign { Trace::Derived(trace.place()?.clone()) } else { trace })
    }
}
