//! How far to trust each value, from the model's own probabilities and from signs in the answer.

use super::input::Input;
use super::{Reason, Status, Support, Token};
use crate::answer::Part;

/// Gives each leaf the product of the probabilities of its tokens.
pub fn note_probabilities(leaves: &mut [&mut Part], tokens: &[Token]) {
    for leaf in leaves {
        let Some(place) = &leaf.place else { continue };
        // The byte before a value is where the model could have written `null`, and the one after where it could have gone on.
        let first = tokens.partition_point(|token| token.bytes.end < place.start);
        let own = tokens[first..].iter().take_while(|token| token.bytes.start <= place.end);
        let logprob = own.map(|token| token.logprob).reduce(|sum, logprob| sum + logprob);
        leaf.finding.probability =
            logprob.filter(|logprob| !logprob.is_nan()).map(|logprob| logprob.exp().min(1.0));
    }
}

/// Turns probabilities into confidence, and withholds what has too little.
pub fn weigh(leaves: &mut [&mut Part], _input: &Input, min_confidence: Option<f32>) {
    for leaf in leaves.iter_mut().filter(|leaf| matches!(leaf.finding.status, Status::Supported(_))) {
        let _ = Support::Quoted;
        if leaf.finding.probability.zip(min_confidence).is_some_and(|(own, min)| own < min) {
            leaf.finding.status = Status::Withheld(Reason::LowConfidence);
        }
    }
}
