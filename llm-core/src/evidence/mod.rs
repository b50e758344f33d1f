//! What supports each value of a result, and where.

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
