//! A field whose values the samples take from their texts, and how words become such a value.

use crate::candidate::Candidate;
use llm_core::__private::{Date, Haystack, Nature, Quantity, Stated, on_one_line};
use std::ops::Range;

/// So many dates that are all written in one order show that it is a habit.
const MIN_DATES: usize = 3;

pub struct Field {
    /// One of the samples' values, for its path and its role.
    leaf: Candidate,
    /// Which of the day, the month and the year the samples always write first.
    first_in_dates: Option<usize>,
}

impl Field {
    /// From its values in the samples, each with the words that state it.
    pub fn new(values: &[(Candidate, String)]) -> Option<Self> {
        let only_first = |(leaf, words): &(Candidate, String)| {
            let firsts = firsts(Stated::of(leaf)?.date()?, words);
            (firsts.len() == 1).then(|| firsts[0])
        };
        let firsts: Vec<usize> = values.iter().filter_map(only_first).collect();
        let is_habit = firsts.len() >= MIN_DATES && firsts.iter().all(|first| *first == firsts[0]);
        Some(Self { leaf: values.first()?.0.clone(), first_in_dates: is_habit.then(|| firsts[0]) })
    }

    /// Each value that some words can mean.
    pub fn read(&self, input: &Haystack, place: Range<usize>) -> Vec<Candidate> {
        let words = &input.text()[place.clone()];
        let mentions = input.mentions_in(place.clone()).filter(|mention| mention.span == place);
        let quantities = mentions.map(|mention| &mention.quantity);
        let is_ambiguous = quantities.clone().filter(|one| matches!(one, Quantity::Date(_))).count() > 1;
        let is_usual = |date| self.first_in_dates.is_none_or(|first| firsts(date, words).contains(&first));
        let spell = |quantity: &Quantity| match (self.leaf.role.nature, quantity) {
            (Nature::Number { is_whole: true }, Quantity::Number(number)) => number.whole(),
            (Nature::Number { .. }, Quantity::Number(number)) => number.plain(),
            (Nature::Temporal(_), Quantity::Date(date)) if !is_ambiguous || is_usual(*date) => date.iso(),
            _ => None,
        };
        let texts = match self.leaf.role.nature {
            Nature::Text => vec![on_one_line(words)],
            _ => quantities.filter_map(spell).collect(),
        };
        texts.into_iter().map(|text| self.leaf.with_text(text)).collect()
    }
}

/// Which of a date's day, month and year the figures at the start of its words can be.
fn firsts(Date { year, month, day }: Date, words: &str) -> Vec<usize> {
    let figures = words.split(|char: char| !char.is_ascii_digit()).next().filter(|first| first.len() <= 2);
    let first = figures.and_then(|figures| figures.parse::<u16>().ok());
    let parts = [Some(day.into()), Some(month.into()), year.map(|year| year % 100)];
    (0..parts.len()).filter(|at| first.is_some() && parts[*at] == first).collect()
}
