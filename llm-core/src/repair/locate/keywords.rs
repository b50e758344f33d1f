//! One search of the text on each side of a value, which mostly shows that no rule about its words applies.

use super::prose::{GIVES_EXAMPLE, NEAR, RETRACTS, near_end};
use crate::repair::elision::{AFTER_ANSWER, BEFORE_ANSWER, Phrase, phrase};
use regex::Regex;
use std::sync::LazyLock;

/// A boolean, or a part of any number that `notation::mentions` reads.
static VALUE: Phrase = phrase!(
    r"[^\x00-/:-\x7f]|true|false|zero|nought|one|tw[eo]|three|thir|four|fort[yi]|fi[fvr]|six|seven|eight|nin[et]"
    r"|ten|eleven|first|second|hundred|thousand|lakh|crore|illion|dozen|half|quarter"
);
static DIGIT: Phrase = phrase!("[0-9]");
static BEFORE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Phrase::any_of(&[&GIVES_EXAMPLE, &BEFORE_ANSWER, &DIGIT]));
static AFTER: LazyLock<Option<Regex>> = LazyLock::new(|| Phrase::any_of(&[&RETRACTS, &AFTER_ANSWER, &VALUE]));

/// Whether each side may have words that a rule looks for.
#[derive(Clone, Copy)]
pub struct Keywords {
    pub before: bool,
    pub after: bool,
}

impl Keywords {
    /// For text that was not searched.
    pub const POSSIBLE: Self = Self { before: true, after: true };

    pub fn around(before: &str, after: &str) -> Self {
        let lead = near_end(before).trim_ascii_end();
        let lead = lead.strip_suffix("```json").unwrap_or(lead);
        let remark = after.trim_ascii_start();
        let remark = remark.strip_prefix("```").unwrap_or(remark);
        Self { before: has_match(&BEFORE, lead), after: remark.len() > NEAR || has_match(&AFTER, remark) }
    }
}

fn has_match(regex: &LazyLock<Option<Regex>>, text: &str) -> bool {
    let text = text.trim_ascii();
    !text.is_empty() && regex.as_ref().is_none_or(|regex| regex.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::Keywords;
    use crate::notation::{Quantity, mentions};

    /// A number word that the search missed would let a remark correct the answer unseen.
    #[test]
    fn every_number_word_of_the_vocabulary_is_a_keyword() {
        let source = include_str!("../../notation/vocabulary.rs");
        let remarks = source.split(|char: char| !char.is_alphabetic()).map(|word| format!("It is a {word}."));
        let has_number = |remark: &String| {
            mentions(remark).iter().any(|mention| matches!(mention.quantity, Quantity::Number(_)))
        };
        let numbers: Vec<String> = remarks.filter(has_number).collect();
        assert!(numbers.len() > 50);
        for remark in numbers {
            assert!(Keywords::around("", &remark).after, "{remark}");
        }
    }
}
