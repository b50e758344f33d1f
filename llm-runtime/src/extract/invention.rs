//! Text that a model made up to fill a field, and the answer without it.

use super::call::Task;
use super::prompt::DEMONSTRATED;
use super::texts::{self, Slot};
use crate::shape::Shape;
use crate::{Fault, LlmOutput, ParseError, ParseOptions};
use llm_core::internal::Kind;
use llm_core::internal::{self as repair, occurs};
use serde_json::Value;
use std::cell::OnceCell;

/// What is doubted in a reply, besides text that repeats a description.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Doubt {
    #[default]
    Nothing,
    /// The values of the demonstration, while the prompt has it.
    Demonstrated,
    /// Optional text of which the input has no trace, from a model that has been seen to fill fields.
    Unfounded,
}

/// Where the text of an answer can have come from.
pub struct Origins<'a> {
    input: &'a str,
    lower_input: OnceCell<String>,
    doubt: Doubt,
}

/// A reply without its invented text. It is only shown to the model, which may know better.
pub enum Draft {
    Rest {
        json: String,
        left_out: String,
    },
    /// The reply was all filler, so it does not even show that the input lacks these keys.
    Empty {
        keys: String,
    },
}

impl<'a> Origins<'a> {
    pub fn new(input: &'a str, doubt: Doubt) -> Self {
        Self { input, lower_input: OnceCell::new(), doubt }
    }

    pub fn refuse_filler(&self, shape: &Shape, answer: &mut Value) -> Result<(), ParseError> {
        let mut faults = Vec::new();
        texts::retain(shape, answer, |text, slot| {
            faults.extend(self.is_filler(text, slot).then(|| Fault::filler(slot.path, text)));
            true
        });
        ParseError::unless_empty(faults)
    }

    /// There is one if invented text is the reply's only fault, and the type can do without it.
    ///
    /// Filler shows that the model fills fields for the sake of it. If it was asked only to extract,
    /// optional text of which the input has no trace is then left out too.
    pub fn draft<T: LlmOutput>(
        &self,
        task: &Task<T>,
        reply: &str,
        error: &ParseError,
        options: &ParseOptions<'_>,
    ) -> Option<Draft> {
        if !error.faults.iter().all(Fault::is_invention) {
            return None;
        }
        let unchecked = ParseOptions { source: None, ..*options };
        let shape = llm_core::internal::of::<T>();
        let mut answer = repair::json(shape, reply, &unchecked).ok()?;
        let is_filling = task.instructions.is_empty() && self.refuse_filler(shape, &mut answer).is_err();
        let mut left_out = Vec::new();
        texts::retain(shape, &mut answer, |text, slot| {
            let is_invented = error.faults.iter().any(|fault| fault.path == slot.path)
                || self.is_filler(text, slot)
                || (is_filling && slot.is_optional && self.is_unfounded(text));
            left_out.extend(is_invented.then(|| slot.path.to_owned()));
            !is_invented
        });
        let json = llm_core::internal::write_example(shape, options.dialect, answer);
        T::parse_repair_with(&json, options).ok()?;
        Some(match &shape.core().kind {
            Kind::Struct(record) if is_filling && json == "{}" && self.doubt != Doubt::Unfounded => {
                Draft::Empty {
                    keys: record.fields.iter().map(|field| &*field.name).collect::<Vec<_>>().join(", "),
                }
            }
            _ => Draft::Rest { json, left_out: left_out.join(", ") },
        })
    }

    fn is_filler(&self, text: &str, slot: Slot<'_>) -> bool {
        // A description of one word, such as `USD`, may well be the value.
        let is_telling = |description: &&str| {
            self.doubt != Doubt::Nothing
                || !bare(description).bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        slot.description.filter(is_telling).is_some_and(|description| self.is_echo(text, description))
            || match self.doubt {
                Doubt::Nothing => false,
                Doubt::Demonstrated => DEMONSTRATED.iter().any(|value| self.is_echo(text, value)),
                Doubt::Unfounded => slot.is_optional && self.is_unfounded(text),
            }
    }

    /// A model with nothing to say of a field often repeats what the prompt said.
    fn is_echo(&self, text: &str, ours: &str) -> bool {
        repeats(text, ours) && !occurs(&bare(text).to_lowercase(), self.lower_input())
    }

    /// Whether the input has no word of a text. Digits may be spelled out there, so they always pass.
    fn is_unfounded(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        // Short words are in any input, and Chinese has no spaces between words.
        let is_wide = |char: char| char.len_utf8() > 2;
        let words =
            text.split(|char: char| !char.is_alphanumeric() || is_wide(char)).filter(|word| word.len() > 3);
        let characters = text.matches(|char: char| char.is_alphabetic() && is_wide(char));
        text.contains(char::is_alphabetic)
            && !occurs(&text, self.lower_input())
            && !words.chain(characters).any(|word| self.lower_input().contains(word))
    }

    fn lower_input(&self) -> &str {
        self.lower_input.get_or_init(|| self.input.to_lowercase())
    }
}

/// In the prompt, a description is on one line, and constraints may follow it in brackets.
fn repeats(text: &str, ours: &str) -> bool {
    let mut words = text.split_whitespace();
    !bare(ours).is_empty()
        && ours
            .split_whitespace()
            .all(|own| words.next().is_some_and(|word| bare(word).eq_ignore_ascii_case(bare(own))))
        && words.next().is_none_or(|next| next.starts_with('('))
}

fn bare(text: &str) -> &str {
    text.trim().trim_end_matches(['.', '。'])
}
