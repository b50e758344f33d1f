//! The model's answer, first or after a re-ask.

use super::refused;
use crate::candidate::{Origin, Proposal, Reader, Token};
use crate::input::Input;
use crate::trace::{Trace, trace};
use llm_core::__private::{Answer, Data, Nature, Part, respell, shape_of};
use llm_core::{DynamicType, ParseError, ParseOptions};

/// Reads a reply, and looks for each of its leaves in the input.
pub fn reply(
    ty: &DynamicType,
    reply: &str,
    tokens: &[Token],
    options: &ParseOptions<'_>,
    input: &Input,
) -> Result<Proposal, ParseError> {
    let mut answer = Answer::read(shape_of(ty), reply, options)?;
    respell(&mut answer, &input.haystack, options.level);
    let mut known = refused::read(&mut answer, reply, input, options.level);
    let mut traces = trace(&answer.root.leaves(), input).into_iter();
    Ok(answer.map(|leaf| {
        let found = traces.next().unwrap_or_default();
        let trace = known.remove(&leaf.path).unwrap_or(found);
        Origin { reader: Reader::Model, probability: probability(leaf, &trace, tokens), trace }
    }))
}

/// The product of the probabilities of a leaf's tokens.
pub fn probability(leaf: &Part, trace: &Trace, tokens: &[Token]) -> Option<f32> {
    let bytes = leaf.in_reply.as_ref().filter(|bytes| bytes.end > 0)?;
    // The byte before a value is where the model could have written `null`, and the one after where it
    // could have gone on. But a quote before digits is unlikely only because the model wanted a number.
    let is_quoted_number =
        matches!(&leaf.data, Data::Text(text) if text.starts_with(|first: char| first.is_ascii_digit()));
    let first = tokens.partition_point(|token| token.bytes.end < bytes.start + usize::from(is_quoted_number));
    // Likewise the start of a date that the model wanted to copy as `February 2`.
    let is_respelled = matches!((leaf.role.nature, trace), (Nature::Temporal(_), Trace::Converted(_)));
    let own = tokens[first..].iter().take_while(|token| token.bytes.start <= bytes.end);
    let own = own.filter(|token| !(is_respelled && token.bytes.contains(&bytes.start)));
    let logprob = own.map(|token| token.logprob).reduce(|sum, logprob| sum + logprob)?;
    (!logprob.is_nan()).then(|| logprob.exp().min(1.0))
}
