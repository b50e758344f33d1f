//! What supports each value of a result, and where the input says so.
//!
//! Code finds the evidence. A text, a number or a date that has no trace in the input is withheld.
//!
//! ```
//! use llm_runtime::evidence::{self, Support};
//!
//! #[derive(serde::Deserialize, llm_runtime::LlmOutput)]
//! struct Person {
//!     name: String,
//!     age: Option<u8>,
//! }
//!
//! let input = "Tom Berg lives in Oslo.";
//! let done = evidence::read::<Person>(r#"{"name": "Tom Berg", "age": 30}"#, input)?;
//! assert_eq!((done.value.name.as_str(), done.value.age), ("Tom Berg", None));
//! assert_eq!(done.evidence[0].support, Support::Quoted);
//! assert_eq!(done.evidence[0].span.as_ref().map(|span| &input[span.bytes.clone()]), Some("Tom Berg"));
//! assert_eq!(done.withheld[0].path, "age");
//! # Ok::<(), evidence::EvidenceError>(())
//! ```

mod bent;
mod confidence;
mod earlier;
mod input;
mod paraphrase;
mod place;
mod quantities;
mod quotes;
mod report;
mod rivals;
mod ruling;
mod second_look;
mod settle;
mod trace;
mod verbatim;
mod words;

pub use report::{Evidence, NotStated, Reason, Source, Span, Support, Withheld};
#[doc(hidden)]
pub use {confidence::Bar, input::Input, second_look::SecondLook, settle::Settled};
pub(crate) use {
    confidence::DOUBTFUL, quantities::Stated, quotes::is_whole, rivals::Rivals, second_look::sendable_key,
    trace::on_one_line, verbatim::parse as parse_verbatim, words::Words,
};

use crate::answer::{Answer, Part};
use crate::{DynamicType, LlmOutput, ParseError, ParseOptions, Repairs};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// How likely a model thought one token of its reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    /// Its bytes in the reply's text. They need not start or end at a character.
    pub bytes: Range<usize>,
    /// The natural logarithm of its probability, before any grammar ruled other tokens out.
    pub logprob: f32,
}

/// A value with its evidence.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Supported<T> {
    /// What the reply says and the input supports.
    pub value: T,
    /// The evidence for each leaf of it.
    pub evidence: Vec<Evidence>,
    /// What the reply said besides.
    pub withheld: Vec<Withheld>,
    /// What was repaired in the reply.
    pub repairs: Repairs,
}

/// Why [`read`] gave no value.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EvidenceError {
    /// The reply holds no valid value.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// The input does not state a required field.
    #[error(transparent)]
    NotStated(#[from] Box<NotStated>),
}

/// Reads a reply that you already have, and keeps what `input` supports. There is no model to take a
/// second look, so a translation or a conversion is withheld unless its field is `inferred`.
pub fn read<T: LlmOutput>(reply: &str, input: &str) -> Result<Supported<T>, EvidenceError> {
    read_typed(DynamicType::of::<T>(), reply, input)
}

/// [`read`] for a type that is known only at run time.
pub fn read_as(
    ty: &DynamicType,
    reply: &str,
    input: &str,
) -> Result<Supported<serde_json::Value>, EvidenceError> {
    read_typed(ty, reply, input)
}

fn read_typed<T: DeserializeOwned>(
    ty: &DynamicType,
    reply: &str,
    input: &str,
) -> Result<Supported<T>, EvidenceError> {
    let input = Input::new(input);
    let answer = Answer::examine(ty, reply, &[], &ParseOptions::default(), &input)?;
    answer.faults().map_or(Ok(()), |error| Err(error.shortened()))?;
    let settled = answer.settle(&input, Bar::default())?;
    let value = settled.answer.build(ty).map_err(ParseError::shortened)?;
    let Settled { answer, evidence, withheld } = settled;
    Ok(Supported { value, evidence, withheld, repairs: answer.repairs })
}

/// What is known of one leaf of an answer.
#[derive(Clone, Default)]
pub(crate) struct Finding {
    status: Status,
    /// Where the input supports it.
    pub place: Option<Range<usize>>,
    /// How likely the model thought it.
    pub probability: Option<f32>,
    pub is_tagged: bool,
}

impl Finding {
    /// For a value that a tagger has read at a place.
    pub fn tagged(leaf: &Part, input: &Input, place: Range<usize>) -> Self {
        let status = Status::Supported(trace::support(leaf, input, &place));
        Self { status, place: Some(place), probability: None, is_tagged: true }
    }

    /// Whether the input has this very value, in any spelling.
    pub fn is_found(&self) -> bool {
        matches!(self.status, Status::Supported(Support::Quoted | Support::Converted))
    }

    /// Only what was found can have lost a contest for its words.
    pub fn reopen_contest(&mut self) {
        if self.status == Status::Withheld(Reason::Contested) {
            self.status = Status::Supported(Support::Quoted);
        }
    }

    pub fn is_supported(&self) -> bool {
        matches!(self.status, Status::Supported(_))
    }

    pub fn is_quoted(&self) -> bool {
        self.status == Status::Supported(Support::Quoted)
    }

    pub fn is_untraced(&self) -> bool {
        self.status == Status::Untraced
    }

    pub fn withhold(&mut self, reason: Reason) {
        self.status = Status::Withheld(reason);
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    /// The input has no trace of it, so far.
    #[default]
    Untraced,
    Supported(Support),
    Withheld(Reason),
}

impl Answer {
    /// Reads a reply, and looks for each of its leaves in the input.
    pub fn examine(
        ty: &DynamicType,
        reply: &str,
        tokens: &[Token],
        options: &ParseOptions<'_>,
        input: &Input,
    ) -> Result<Self, ParseError> {
        let mut answer = Self::read(ty.shape(), reply, options)?;
        trace::trace(&mut answer, input, options.level);
        if !tokens.is_empty() {
            confidence::note_probabilities(&mut answer.root.leaves(), tokens);
        }
        Ok(answer)
    }

    /// For a job other than extraction: what has no trace in the input is the model's judgement, unless it is `verbatim`.
    pub fn take_on_trust(&mut self) -> Result<(), ParseError> {
        for leaf in self.root.leaves().into_iter().filter(|leaf| !leaf.role.is_verbatim) {
            if !matches!(leaf.finding.status, Status::Supported(_)) {
                leaf.finding.status = Status::Supported(Support::Inferred);
            }
        }
        verbatim::check(self)
    }
}
