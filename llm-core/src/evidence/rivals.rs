//! A small model puts the same words into every field that might fit. So a value's confidence is
//! shared with each other value that claims any of its words, and the likeliest keeps them.

use super::Reason;
use super::confidence::DOUBTFUL;
use crate::answer::Part;

/// A model that is this sure of two values means both, unless it has put their words into a third field too.
const SURE: f32 = 0.9;
/// How many later values each is compared with, which keeps the work linear.
const MAX_RIVALS: usize = 32;

/// For each leaf, how many others claim its words, and whether one of them is likelier.
pub struct Rivals(Vec<(u16, bool)>);

impl Rivals {
    pub fn among(leaves: &[&mut Part]) -> Self {
        let claim = |(at, Part { finding, .. }): (usize, &Part)| {
            Some((finding.place.clone().filter(|_| finding.is_found())?, finding.probability?, at))
        };
        let mut claims: Vec<_> = leaves.iter().map(|leaf| &**leaf).enumerate().filter_map(claim).collect();
        claims.sort_by_key(|(place, ..)| place.start);
        let mut rivals = vec![(0, false); leaves.len()];
        for (next, (place, probability, at)) in (1..).zip(&claims) {
            let overlapping =
                claims[next..].iter().take(MAX_RIVALS).take_while(|(other, ..)| other.start < place.end);
            for (_, rivals_probability, rival) in overlapping {
                let counts = u16::from(rivals_probability.min(*probability) < SURE);
                rivals[*at].0 += counts;
                rivals[*rival].0 += counts;
                rivals[if rivals_probability > probability { *at } else { *rival }].1 = true;
            }
        }
        Self(rivals)
    }

    pub fn share_confidence(&self, leaves: &mut [&mut Part]) {
        for (leaf, (count, _)) in leaves.iter_mut().zip(&self.0) {
            leaf.finding.probability = leaf.finding.probability.map(|own| own / f32::from(1 + count));
        }
    }

    pub fn withhold_losers(&self, leaves: &mut [&mut Part]) {
        for (leaf, (count, is_beaten)) in leaves.iter_mut().zip(&self.0) {
            if *count > 0 && (*is_beaten || leaf.finding.probability < Some(DOUBTFUL)) {
                leaf.finding.withhold(Reason::Contested);
            }
        }
    }
}
