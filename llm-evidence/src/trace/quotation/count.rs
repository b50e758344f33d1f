//! How many things a quotation lists.

use super::quoted::{Amount, Quotation};
use crate::vocabulary::counts::{COUNT_WORDS, CountWord};
use llm_core::__private::WordKind;
use std::ops::Range;

/// Nobody counts more things than this by reading.
pub const MAX_COUNT: f64 = 20.0;
/// More words in lower case are a clause, and not the name of a thing.
const MAX_NAME_WORDS: usize = 2;

/// Each count that the words allow.
pub fn counts(quotation: &Quotation<'_>, amounts: &[Amount<'_>]) -> Vec<f64> {
    let things = things(quotation);
    if things.len() as f64 > MAX_COUNT || (things.len() == 1 && !amounts.is_empty()) {
        return Vec::new();
    }
    // One thing alone must say that it is one, or any word would be a count.
    let is_list = things.len() > 1 && amounts.is_empty();
    let of_name = |thing: &Range<usize>| (is_list && is_name(quotation, thing)).then_some(1.0);
    let by_words =
        things.iter().map(|thing| stated_count(quotation, thing, amounts).or_else(|| of_name(thing)));
    // A name may have a word for a count in it.
    let by_names = things.iter().map(of_name);
    let counts: [Option<f64>; 2] = [by_words.sum(), by_names.sum()];
    counts.into_iter().flatten().filter(|count| *count <= MAX_COUNT).collect()
}

/// The words between separators and line breaks.
fn things(quotation: &Quotation<'_>) -> Vec<Range<usize>> {
    let (words, within) = quotation.words();
    let mut things = Vec::new();
    let mut start = within.start;
    for at in within.clone() {
        if let Some((CountWord::Separator, end)) = COUNT_WORDS.at(words, at).filter(|_| at >= start) {
            things.push(start..at);
            start = end;
        } else if at > start && quotation.input.text()[words.bytes(at - 1..at + 1)].contains('\n') {
            things.push(start..at);
            start = at;
        }
    }
    things.push(start..within.end);
    things.retain(|thing| thing.clone().any(|at| words.all[at].kind != WordKind::Mark));
    things
}

/// By a numeral, or by a word such as `a`, `no` or `twins`.
fn stated_count(quotation: &Quotation<'_>, thing: &Range<usize>, amounts: &[Amount<'_>]) -> Option<f64> {
    let (words, _) = quotation.words();
    let bytes = words.bytes(thing.clone());
    if let Some(amount) = amounts.iter().find(|amount| bytes.contains(&amount.span.start)) {
        return amount.values().next().filter(|count| count.fract() == 0.0 && *count >= 0.0);
    }
    let counts =
        COUNT_WORDS.find(words, thing.clone()).into_iter().filter_map(|(meaning, _)| match meaning {
            CountWord::Means(count) => Some(count),
            CountWord::Article => Some(1),
            CountWord::Separator => None,
        });
    // In `I have no children` and `I have twins`, the speaker is not what is counted.
    counts.max_by_key(|count| *count != 1).map(f64::from)
}

fn is_name(quotation: &Quotation<'_>, thing: &Range<usize>) -> bool {
    let text = &quotation.input.text()[quotation.words().0.bytes(thing.clone())];
    let has_lower_case = text.split_whitespace().any(|word| word.starts_with(char::is_lowercase));
    !has_lower_case || text.split_whitespace().count() <= MAX_NAME_WORDS
}
