//! A small model puts the same words into every field that might fit. So a value's confidence is
//! shared with each other value that claims any of its words, and the likeliest keeps them.

use super::verdict::Leaf;
use crate::policy::Policy;
use crate::report::Reason;

/// How many later values each is compared with, which keeps the work linear.
const MAX_RIVALS: usize = 32;

/// One contest for each leaf.
pub struct Rivals(Vec<Contest>);

#[derive(Clone, Copy, Default)]
struct Contest {
    /// How many others claim its words. Two values of which the model is sure are no rivals.
    rivals: u16,
    is_beaten: bool,
}

impl Rivals {
    pub fn among(leaves: &[&mut Leaf], policy: &Policy) -> Self {
        let found = leaves.iter().enumerate().filter(|(_, leaf)| leaf.note.is_found());
        let mut claims: Vec<_> =
            found.filter_map(|(at, leaf)| Some((leaf.note.place()?, leaf.note.confidence?, at))).collect();
        claims.sort_by_key(|(place, ..)| place.start);
        let mut contests = vec![Contest::default(); leaves.len()];
        for (next, &(place, confidence, at)) in (1..).zip(&claims) {
            let later = claims[next..].iter().take(MAX_RIVALS);
            for &(_, rivals_confidence, rival) in later.take_while(|(other, ..)| other.start < place.end) {
                let counts = u16::from(rivals_confidence.min(confidence) < policy.thresholds.sure);
                contests[at].rivals += counts;
                contests[rival].rivals += counts;
                contests[if rivals_confidence > confidence { at } else { rival }].is_beaten = true;
            }
        }
        Self(contests)
    }

    pub fn share_confidence(&self, leaves: &mut [&mut Leaf]) {
        for (leaf, contest) in leaves.iter_mut().zip(&self.0) {
            leaf.note.confidence = leaf.note.confidence.map(|own| own / f32::from(1 + contest.rivals));
        }
    }

    pub fn withhold_losers(&self, leaves: &mut [&mut Leaf], policy: &Policy) {
        for (leaf, contest) in leaves.iter_mut().zip(&self.0) {
            let is_doubtful = leaf.note.confidence < Some(policy.thresholds.doubtful);
            if contest.rivals > 0 && (contest.is_beaten || is_doubtful) {
                leaf.note.withhold(Reason::Contested);
            }
        }
    }
}
