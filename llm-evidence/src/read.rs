//! Evidence for a reply that the caller already has.

#![warn(missing_docs)]

use crate::decide::{Candidates, Failure, Read, decide};
use crate::input::Input;
use crate::policy::Policy;
use crate::readers;
use crate::report::{Evidence, NotStated, Withheld};
use llm_core::__private::shortened;
use llm_core::{DynamicType, LlmOutput, ParseError, ParseOptions, Repairs};
use serde::Serialize;
use serde::de::DeserializeOwned;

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
    let mut candidates = Candidates::default();
    candidates.add_answer(readers::reply(ty, reply, &[], &ParseOptions::default(), &input)?, None);
    let decision = decide(ty, &input, Read::Whole(&candidates), &Policy::default());
    let value = decision.build().map_err(|failure| match failure {
        Failure::Invalid(error) => EvidenceError::Parse(shortened(error)),
        Failure::NotStated(lack) => EvidenceError::NotStated(lack),
    })?;
    Ok(Supported {
        value,
        evidence: decision.evidence,
        withheld: decision.withheld,
        repairs: decision.answer.repairs,
    })
}
