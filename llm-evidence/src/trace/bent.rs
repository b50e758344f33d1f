//! Values that a grammar may have bent while the model was copying them, as `03/14/2025` into `0314-05-25`.

use super::quotation::is_possible;
use llm_core::__private::{Date, Digits, Haystack, Nature, Part, Quantity, Stated, Temporal, on_one_line};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// The most passages that are offered for one value.
const MAX_ORIGINALS: usize = 8;

/// What a grammar keeps of a number or a date.
#[derive(PartialEq, Eq, Hash)]
enum Remnant {
    /// A number that stops at a comma, or goes on without it.
    Number(Digits),
    /// The first four digits of a date, which became the year.
    Year(u16),
    /// A date's day or month, which began a year that is far from any real one.
    Lead(u16),
    /// Two of a date's year, month and day.
    Parts([Option<u16>; 3]),
}

/// The input's numbers and dates, by what a grammar can make of them.
pub struct Originals<'i> {
    input: &'i Haystack,
    places: HashMap<Remnant, Vec<Range<usize>>>,
}

impl<'i> Originals<'i> {
    pub fn new(input: &'i Haystack) -> Self {
        let mut places: HashMap<Remnant, Vec<Range<usize>>> = HashMap::new();
        for mention in input.mentions() {
            let written =
                input.text()[mention.span.clone()].trim_matches(|char: char| !char.is_ascii_digit());
            let remnants = match mention.quantity {
                Quantity::Number(_) => of_number(written),
                Quantity::Date(date) => two_parts(date)
                    .into_iter()
                    .chain(digits(written).get(..4).and_then(|year| year.parse().ok()).map(Remnant::Year))
                    .chain([date.day, date.month].map(|number| Remnant::Lead(number.into())))
                    .collect(),
                Quantity::Time(_) => Vec::new(),
            };
            remnants
                .into_iter()
                .for_each(|remnant| places.entry(remnant).or_default().push(mention.span.clone()));
        }
        Self { input, places }
    }

    /// If a value may be bent, the input's words that it may be bent from. There are none to offer for text.
    pub fn of<Note>(&self, leaf: &Part<Note>, probability: Option<f32>) -> Option<Vec<String>> {
        let remnants = match (leaf.role.nature, Stated::of(leaf)) {
            (Nature::Number { .. }, Some(Stated::Number(number))) => vec![Remnant::Number(number)],
            (Nature::Temporal(Temporal::Date), Some(Stated::Date(date)))
                if !is_possible(date, self.input) || probability.is_some_and(|own| own < 0.5) =>
            {
                let leads = date
                    .year
                    .filter(|year| !(1900..2100).contains(year))
                    .map(|year| Remnant::Lead(year / 100));
                two_parts(date).into_iter().chain(date.year.map(Remnant::Year)).chain(leads).collect()
            }
            // Where the model wanted a number, the likeliest token that opens a string has more marks in it.
            (Nature::Text, _) => {
                let is_stray = |first: char| first.is_ascii_punctuation() && !"+-($#".contains(first);
                return (leaf.text().starts_with(is_stray) && !leaf.text().contains(char::is_alphabetic))
                    .then(Vec::new);
            }
            _ => return None,
        };
        let places = remnants
            .iter()
            .filter_map(|remnant| self.places.get(remnant))
            .flat_map(|places| places.iter().take(MAX_ORIGINALS));
        let originals: BTreeSet<String> =
            places.map(|place| on_one_line(&self.input.text()[place.clone()])).collect();
        (!originals.is_empty()).then(|| originals.into_iter().take(MAX_ORIGINALS).collect())
    }
}

fn of_number(written: &str) -> Vec<Remnant> {
    let Some(stop) = written.find(|char: char| !char.is_ascii_digit() && char != '.') else {
        return Vec::new();
    };
    let head = &written[..stop];
    let tail = digits(&written[stop..]);
    [head.into(), format!("{head}{tail}"), format!("{head}.{tail}")]
        .iter()
        .filter_map(|bent| Digits::of(bent))
        .map(Remnant::Number)
        .collect()
}

fn two_parts(Date { year, month, day }: Date) -> [Remnant; 3] {
    let month = Some(month.into());
    let day = Some(day.into());
    [[None, month, day], [year, None, day], [year, month, None]].map(Remnant::Parts)
}

fn digits(text: &str) -> String {
    text.replace(|char: char| !char.is_ascii_digit(), "")
}
