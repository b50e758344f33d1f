//! A model that is unsure puts the same words into every field that might fit. Such values are rivals: they share
//! their confidence, and the likeliest keeps the words.

use super::verdict::Leaf;
use crate::item::item_of;
use crate::policy::{Policy, Thresholds};
use crate::report::Reason;
use llm_core::__private::Need;
use std::cmp::Reverse;
use std::ops::Range;

/// How many later values each is compared with, which keeps the work linear.
const MAX_RIVALS: usize = 32;
/// A value that is more than this many times as long as one inside it is a passage, and not that value miscut.
const MAX_LENGTH_RATIO: usize = 3;

/// One contest for each leaf.
pub struct Rivals(Vec<Contest>);

#[derive(Clone, Copy, Default)]
struct Contest {
    /// The sum of the confidence of the others that claim its words.
    against: f32,
    is_beaten: bool,
    /// It is a guess at a cell that a row has.
    is_borrowed: bool,
}

/// A value that was found.
struct Claim<'l> {
    leaf: usize,
    place: &'l Range<usize>,
    confidence: f32,
    is_required: bool,
    is_in_row: bool,
}

impl Rivals {
    pub fn among(leaves: &[&mut Leaf], policy: &Policy) -> Self {
        let found = leaves.iter().enumerate().filter(|(_, leaf)| leaf.note.is_found());
        let mut claims = Vec::from_iter(found.filter_map(|(at, leaf)| Claim::of(at, leaf)));
        claims.sort_by_key(|claim| claim.place.start);
        let mut contests = vec![Contest::default(); leaves.len()];
        for (next, one) in (1..).zip(&claims) {
            let later = claims[next..].iter().take(MAX_RIVALS);
            for other in later.take_while(|other| other.place.start < one.place.end) {
                contests[one.leaf].meet(one, other, &policy.thresholds);
                contests[other.leaf].meet(other, one, &policy.thresholds);
            }
        }
        Self(contests)
    }

    /// A value of 0.9 against one of 0.3 keeps three quarters of its confidence.
    pub fn share_confidence(&self, leaves: &mut [&mut Leaf]) {
        for (leaf, contest) in leaves.iter_mut().zip(&self.0).filter(|(_, contest)| contest.against > 0.0) {
            leaf.note.confidence = leaf.note.confidence.map(|own| own * own / (own + contest.against));
        }
    }

    /// A required value keeps its words, since doubt alone is no reason to fail a record. But a model that finds no
    /// total takes the amount of some row, and then it is more than doubt.
    pub fn withhold_losers(&self, leaves: &mut [&mut Leaf]) {
        for (leaf, contest) in leaves.iter_mut().zip(&self.0) {
            if contest.is_borrowed || (contest.is_beaten && leaf.role.need != Need::Required) {
                leaf.note.withhold(Reason::Contested);
            }
        }
    }
}

impl Contest {
    fn meet(&mut self, own: &Claim<'_>, other: &Claim<'_>, thresholds: &Thresholds) {
        // A model that is sure of both means both. And `oz` is no worse for a neighbour that says `16 oz`.
        if own.confidence.min(other.confidence) >= thresholds.sure || other.holds(own) {
            return;
        }
        if own.borrows_from(other, thresholds) {
            self.is_borrowed = true;
        } else if other.borrows_from(own, thresholds) {
            return;
        }
        if !own.holds(other) {
            self.against += other.confidence;
            self.is_beaten |= other.rank() > own.rank();
        } else if other.confidence >= thresholds.doubtful
            && own.place.len() <= MAX_LENGTH_RATIO * other.place.len()
        {
            self.against += other.confidence;
            self.is_beaten = true;
        }
    }
}

impl<'l> Claim<'l> {
    fn of(at: usize, leaf: &'l Leaf) -> Option<Self> {
        let is_required = leaf.role.need == Need::Required;
        let is_in_row = item_of(&leaf.path).is_some();
        Some(Self {
            leaf: at,
            place: leaf.note.place()?,
            confidence: leaf.note.confidence?,
            is_required,
            is_in_row,
        })
    }

    fn borrows_from(&self, cell: &Self, thresholds: &Thresholds) -> bool {
        let is_guess = self.confidence < thresholds.guess && cell.confidence >= thresholds.likely;
        is_guess && !self.is_in_row && cell.is_in_row && self.place == cell.place
    }

    fn holds(&self, other: &Self) -> bool {
        self.place != other.place
            && self.place.start <= other.place.start
            && other.place.end <= self.place.end
    }

    /// Of two that are otherwise equal, the first wins.
    fn rank(&self) -> (bool, f32, Reverse<usize>) {
        (self.is_required, self.confidence, Reverse(self.leaf))
    }
}
