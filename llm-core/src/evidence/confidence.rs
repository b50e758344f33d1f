//! How far to trust each value, from the model's own probabilities and from signs in the answer.

use super::{Input, Reason, Rivals, Status, Support, Token, Words};
use crate::DynamicType;
use crate::answer::{Answer, Data, Nature, Need, Part};
use crate::lesson::{Curves, Tagger};

/// Words that were found, and have less confidence than this, are mostly in the wrong field.
pub const DOUBTFUL: f32 = 0.25;

/// The confidence that values must reach, and what a lesson knows about it.
#[derive(Clone, Copy, Default)]
pub struct Bar<'b> {
    /// With none, a doubtful value is kept only where the record would fail without it.
    pub(crate) minimum: Option<f32>,
    pub(crate) lesson: Option<(Curves, &'b Tagger)>,
    pub(crate) adds_to: Option<&'b DynamicType>,
}

impl<'b> Bar<'b> {
    /// Given the answer's type, the lesson's tagger may add values to it.
    pub fn adding_to(self, ty: Option<&'b DynamicType>) -> Self {
        Self { adds_to: ty, ..self }
    }

    /// The same, or higher if a caller asks for more.
    pub fn raised_to(self, minimum: Option<f32>) -> Self {
        Self { minimum: self.minimum.into_iter().chain(minimum).reduce(f32::max), ..self }
    }

    /// Turns the probabilities of an answer into confidence, and withholds what has too little.
    pub(super) fn weigh(self, answer: &mut Answer, input: &Input) {
        let mut leaves = answer.root.leaves();
        let rivals = Rivals::among(&leaves);
        rivals.share_confidence(&mut leaves);
        match self.lesson {
            Some((curves, tagger)) => {
                answer.review(input, &tagger.read(input), curves, self.adds_to);
                leaves = answer.root.leaves();
            }
            None => rivals.withhold_losers(&mut leaves),
        }
        leaves.into_iter().for_each(|leaf| self.hold(leaf));
    }

    /// Withholds a leaf whose confidence is too low.
    pub(crate) fn hold(self, leaf: &mut Part) {
        let is_too_low = |own| own < self.minimum_for(leaf);
        if leaf.finding.is_supported() && leaf.finding.probability.is_some_and(is_too_low) {
            leaf.finding.withhold(Reason::LowConfidence);
        }
    }

    pub(super) fn is_above(self, leaf: &Part) -> bool {
        leaf.finding.probability.is_some_and(|own| self.calibrated(own) < self.minimum_for(leaf))
    }

    fn minimum_for(self, leaf: &Part) -> f32 {
        let Part { finding, role, .. } = leaf;
        // What is accepted with no place, as under `instructions`, claims nothing about the input.
        let is_claim = finding.place.is_some() || finding.status == Status::Untraced;
        let is_own_wording = is_claim && role.nature == Nature::Text && !role.is_verbatim;
        self.minimum.unwrap_or_else(|| match finding.is_found() {
            true if role.need != Need::Required => DOUBTFUL,
            // Each word could have been another, so a longer text may be less likely without being a guess.
            false if is_own_wording => DOUBTFUL.powf(Words::of(leaf.text()).all.len() as f32) / 2.0,
            _ => 0.0,
        })
    }

    /// The confidence of a value of which the tagger has no opinion.
    pub(crate) fn calibrated(self, probability: f32) -> f32 {
        self.lesson.map_or(probability, |(curves, _)| curves.model.at([Some(probability), None]))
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
