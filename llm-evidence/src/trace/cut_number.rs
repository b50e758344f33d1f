//! A model that copies `1,368.82` into JSON is stopped by the grammar at the comma, and has written 1.

use llm_core::__private::{Digits, Haystack, Quantity};
use std::collections::HashMap;
use std::ops::Range;

/// The numbers of the input, by what is left of each in JSON. There is no place if two different ones leave the same.
pub struct CutNumbers(HashMap<Digits, Option<Range<usize>>>);

impl CutNumbers {
    pub fn new(input: &Haystack) -> Self {
        let mut places: HashMap<Digits, Option<Range<usize>>> = HashMap::new();
        for mention in
            input.mentions().iter().filter(|mention| matches!(mention.quantity, Quantity::Number(_)))
        {
            let written = &input.text()[mention.span.clone()];
            let Some(left) = left_of(written) else { continue };
            let place = places.entry(left).or_insert(Some(mention.span.clone()));
            place.take_if(|place| input.text()[place.clone()] != *written);
        }
        Self(places)
    }

    pub fn find(&self, own: &str) -> Option<Range<usize>> {
        self.0.get(&Digits::of(own)?)?.clone()
    }
}

/// As much of a number with separators as JSON takes. `$1.2M` has none, and is not cut but scaled.
pub fn left_of(written: &str) -> Option<Digits> {
    let is_json = |char: char| char.is_ascii_digit() || char == '.';
    let start = written.find(is_json)?;
    let sign = if written[..start].contains(['-', '−']) { "-" } else { "" };
    let figures = &written[start..];
    let has_separators = figures.chars().all(|char| is_json(char) || ",' ’\u{a0}\u{202f}".contains(char))
        && figures.contains(|char: char| !char.is_ascii_digit());
    let head = figures.split(|char| !is_json(char)).next().filter(|_| has_separators)?;
    Digits::of(&format!("{sign}{}", Vec::from_iter(head.split('.').take(2)).join(".")))
}

/// Whether a number in JSON stops at a separator of the input's, as `26` does for `26,000`, and may so have lost its thousands.
pub fn is_cut(json: &str, written: &str) -> bool {
    let rest = written
        .trim_start_matches(|char: char| !char.is_ascii_digit())
        .strip_prefix(json.trim_matches(['"', '-']));
    rest.is_some_and(|rest| matches!(rest.as_bytes(), [b',' | b'.', _, _, last, ..] if last.is_ascii_digit()))
}
