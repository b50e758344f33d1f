//! A field whose values the samples take from their texts, and how words become such a value.

use crate::answer::{Data, Nature, Part, meaning};
use crate::evidence::{Input, Stated, Words, on_one_line};
use crate::notation::{Date, Quantity};
use crate::shape::Temporal;
use std::ops::Range;

/// So many dates that are all written in one order show that it is a habit.
const MIN_DATES: usize = 3;

pub struct Field {
    /// One of the samples' values, for its path and its role.
    leaf: Part,
    /// Which of the day, the month and the year the samples always write first.
    first_in_dates: Option<usize>,
}

impl Field {
    /// Text that is copied, numbers and dates can be read from words alone.
    pub fn can_read(leaf: &Part) -> bool {
        match leaf.role.nature {
            _ if leaf.role.is_key => false,
            Nature::Text => leaf.finding.is_quoted(),
            Nature::Number { .. } | Nature::Temporal(Temporal::Date) => leaf.finding.is_found(),
            _ => false,
        }
    }

    /// From its values in the samples, each with the words that state it.
    pub fn new(values: &[(Part, String)]) -> Option<Self> {
        let only_first = |(leaf, words): &(Part, String)| {
            let firsts = firsts(Stated::of(leaf)?.date()?, words);
            (firsts.len() == 1).then(|| firsts[0])
        };
        let firsts: Vec<usize> = values.iter().filter_map(only_first).collect();
        let is_habit = firsts.len() >= MIN_DATES && firsts.iter().all(|first| *first == firsts[0]);
        Some(Self { leaf: values.first()?.0.clone(), first_in_dates: is_habit.then(|| firsts[0]) })
    }

    /// Each value that some words can mean.
    pub fn read(&self, input: &Input, place: Range<usize>) -> Vec<Part> {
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
        let data = if let Data::Number(_) = self.leaf.data { Data::Number } else { Data::Text };
        texts.into_iter().map(|text| Part { data: data(text), ..self.leaf.clone() }).collect()
    }
}

/// The same for two values of one field that say the same. In text, case and marks do not count.
pub fn key(leaf: &Part) -> (String, String) {
    let words = || Vec::from_iter(Words::of(leaf.text()).without_marks().map(|(_, word)| word)).join(" ");
    (leaf.path.pattern(), if leaf.role.nature == Nature::Text { words() } else { meaning(leaf) })
}

/// Which of a date's day, month and year the figures at the start of its words can be.
fn firsts(Date { year, month, day }: Date, words: &str) -> Vec<usize> {
    let figures = words.split(|char: char| !char.is_ascii_digit()).next().filter(|first| first.len() <= 2);
    let first = figures.and_then(|figures| figures.parse::<u16>().ok());
    let parts = [Some(day.into()), Some(month.into()), year.map(|year| year % 100)];
    (0..parts.len()).filter(|at| first.is_some() && parts[*at] == first).collect()
}
