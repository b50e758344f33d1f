//! The ways in which a value that the input has may be written, so that a search can tell a start of one.

use crate::input::Input;
use llm_core::__private::{Mention, Nature, Quantity, Temporal, on_one_line};
use std::collections::BTreeMap;

pub struct Spellings {
    /// The input on one line, in lower case.
    words: Vec<u8>,
    /// Each number as the input writes it and as JSON does, with the latter.
    numbers: BTreeMap<Vec<u8>, String>,
    /// Each date as the input writes it, and as ISO does.
    dates: BTreeMap<Vec<u8>, String>,
}

impl Spellings {
    pub fn of(input: &Input) -> Self {
        let mut numbers = BTreeMap::new();
        let mut dates = BTreeMap::new();
        for Mention { span, quantity } in input.haystack.mentions() {
            let written = on_one_line(&input.text()[span.clone()]);
            match quantity {
                Quantity::Number(number) => {
                    let Some(json) = number.whole().or_else(|| number.plain()) else { continue };
                    // Where `1,250` has both readings, a model that copies it writes English.
                    let english = written.replace(',', "");
                    let meaning = numbers.entry(written.into_bytes()).or_insert_with(|| json.clone());
                    if english.parse::<f64>().ok() == json.parse().ok() {
                        meaning.clone_from(&json);
                    }
                    numbers.entry(json.clone().into_bytes()).or_insert(json);
                }
                Quantity::Date(date) => {
                    let spellings = date.iso().into_iter().chain([written]);
                    dates.extend(spellings.map(|date| (date.to_ascii_lowercase().into_bytes(), date)));
                }
                Quantity::Time(_) => {}
            }
        }
        Self { words: on_one_line(input.text()).to_ascii_lowercase().into_bytes(), numbers, dates }
    }

    /// Whether a value of the input may be written so that it starts with these bytes.
    pub fn may_start(&self, nature: Nature, start: &[u8]) -> bool {
        let start = start.to_ascii_lowercase();
        let has_start = |all: &BTreeMap<Vec<u8>, String>| {
            all.range(start.clone()..).next().is_some_and(|(spelling, _)| spelling.starts_with(&start))
        };
        match nature {
            Nature::Number { .. } => has_start(&self.numbers) || self.is_with_zeros(&start),
            Nature::Temporal(Temporal::Date) => has_start(&self.dates),
            _ => {
                start.is_empty()
                    || self.words.windows(start.len()).enumerate().any(|(at, words)| {
                        let is_inside_word =
                            at > 0 && self.words[at - 1..=at].iter().all(u8::is_ascii_alphabetic);
                        words == start && !is_inside_word
                    })
            }
        }
    }

    /// How often the input has these bytes, in any case.
    pub fn count(&self, bytes: &[u8]) -> usize {
        self.words.windows(bytes.len().max(1)).filter(|words| words.eq_ignore_ascii_case(bytes)).count()
    }

    /// `12.50`, where the input has `12,5`.
    fn is_with_zeros(&self, number: &[u8]) -> bool {
        let number = str::from_utf8(number).ok().filter(|number| number.contains('.'));
        number.is_some_and(|number| {
            self.numbers.contains_key(number.trim_end_matches('0').trim_end_matches('.').as_bytes())
        })
    }

    /// What a number that the input writes so is in JSON.
    pub fn number(&self, written: &str) -> Option<&str> {
        self.numbers.get(written.as_bytes()).map(String::as_str)
    }
}
