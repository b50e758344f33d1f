//! How far to trust each value, from the model's own probabilities and from signs in the answer.

use super::{Reason, Status, Support, Token};
use crate::answer::{Data, Nature, Need, Part};
use crate::lesson::Curve;

/// A model that is this sure of two values means both, though they are the same words.
const SURE: f32 = 0.9;
/// Words that were found, and have less confidence than this, are mostly in the wrong field.
const DOUBTFUL: f32 = 0.25;
/// How many later values each is compared with, which keeps the work linear.
const MAX_RIVALS: usize = 32;

/// The confidence that values must reach.
#[derive(Clone, Copy, Default)]
pub struct Bar {
    /// With none, a doubtful value is kept only where the record would fail without it.
    pub minimum: Option<f32>,
    pub(crate) curve: Option<Curve>,
}

impl Bar {
    /// The same, or higher if a caller asks for more.
    pub fn raised_to(self, minimum: Option<f32>) -> Self {
        Self { minimum: self.minimum.into_iter().chain(minimum).reduce(f32::max), ..self }
    }

    /// Calibrates the confidence of a leaf, and withholds the leaf if that is too low.
    pub(crate) fn hold(self, leaf: &mut Part) {
        leaf.finding.probability = leaf.finding.probability.map(|own| self.calibrated(own));
        let is_dispensable = is_found(leaf) && leaf.role.need != Need::Required;
        let minimum = self.minimum.unwrap_or(if is_dispensable { DOUBTFUL } else { 0.0 });
        if leaf.finding.probability.is_some_and(|confidence| confidence < minimum) {
            leaf.finding.status = Status::Withheld(Reason::LowConfidence);
        }
    }

    pub(super) fn is_above(self, probability: f32) -> bool {
        self.minimum.is_some_and(|minimum| self.calibrated(probability) < minimum)
    }

    fn calibrated(self, confidence: f32) -> f32 {
        self.curve.map_or(confidence, |curve| curve.at(confidence))
    }
}

/// Gives each leaf the product of the probabilities of its tokens.
pub fn note_probabilities(leaves: &mut [&mut Part], tokens: &[Token]) {
    for leaf in leaves {
        let Some(place) = &leaf.place else { continue };
        // The byte before a value is where the model could have written `null`, and the one after where it
        // could have gone on. But a quote before digits is unlikely only because the model wanted a number.
        let is_quoted_number =
            matches!(&leaf.data, Data::Text(text) if text.starts_with(|first: char| first.is_ascii_digit()));
        let first =
            tokens.partition_point(|token| token.bytes.end < place.start + usize::from(is_quoted_number));
        // Likewise the start of a date that the model wanted to copy as `February 2`.
        let is_respelled = matches!(leaf.role.nature, Nature::Temporal(_))
            && leaf.finding.status == Status::Supported(Support::Converted);
        let own = tokens[first..].iter().take_while(|token| token.bytes.start <= place.end);
        let own = own.filter(|token| !(is_respelled && token.bytes.contains(&place.start)));
        let logprob = own.map(|token| token.logprob).reduce(|sum, logprob| sum + logprob);
        leaf.finding.probability =
            logprob.filter(|logprob| !logprob.is_nan()).map(|logprob| logprob.exp().min(1.0));
    }
}

/// Turns probabilities into confidence, and withholds what has too little.
///
/// A small model puts the same words into every field that might fit. So a value's confidence is
/// shared with each other value that claims any of its words, and the likeliest keeps them.
pub fn weigh(leaves: &mut [&mut Part], bar: Bar) {
    let claim = |(at, leaf): (usize, &&mut Part)| {
        Some((leaf.finding.place.clone().filter(|_| is_found(leaf))?, leaf.finding.probability?, at))
    };
    let mut claims: Vec<_> = leaves.iter().enumerate().filter_map(claim).collect();
    claims.sort_by_key(|(place, ..)| place.start);
    let (mut rivals, mut is_beaten) = (vec![0_u16; leaves.len()], vec![false; leaves.len()]);
    for (next, (place, probability, at)) in (1..).zip(&claims) {
        let overlapping =
            claims[next..].iter().take(MAX_RIVALS).take_while(|(other, ..)| other.start < place.end);
        for (_, rivals_probability, rival) in
            overlapping.filter(|(_, other, _)| other.min(*probability) < SURE)
        {
            rivals[*at] += 1;
            rivals[*rival] += 1;
            is_beaten[if rivals_probability > probability { *at } else { *rival }] = true;
        }
    }
    for ((leaf, rivals), is_beaten) in leaves.iter_mut().zip(rivals).zip(is_beaten) {
        let (Status::Supported(_), Some(probability)) = (leaf.finding.status, leaf.finding.probability)
        else {
            continue;
        };
        let confidence = probability / f32::from(1 + rivals);
        leaf.finding.probability = Some(confidence);
        bar.hold(leaf);
        if is_beaten || (rivals > 0 && confidence < DOUBTFUL) {
            leaf.finding.status = Status::Withheld(Reason::Contested);
        }
    }
}

fn is_found(leaf: &Part) -> bool {
    matches!(leaf.finding.status, Status::Supported(Support::Quoted | Support::Converted))
}
