use crate::answer::Pair;

/// How one field fared.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct FieldScore {
    /// Faults at this field, in all attempts.
    pub faults: usize,
    /// The expected value came.
    pub right: usize,
    /// Another value came.
    pub wrong: usize,
    /// None came, though one was expected.
    pub missing: usize,
    /// One came, though none was expected.
    pub invented: usize,
    /// None came, and none was expected.
    pub rightly_absent: usize,
}

impl FieldScore {
    /// How many values came.
    pub fn given(&self) -> usize {
        self.right + self.wrong + self.invented
    }

    /// How many values were expected.
    pub fn expected(&self) -> usize {
        self.right + self.wrong + self.missing
    }

    /// The share that was as expected, from 0 to 1, if any was scored.
    pub fn accuracy(&self) -> Option<f64> {
        let good = self.right + self.rightly_absent;
        share(good, good + self.wrong + self.missing + self.invented)
    }

    /// The share of the values that came which are right, if any came.
    pub fn precision(&self) -> Option<f64> {
        share(self.right, self.given())
    }

    /// The share of the expected values that came, if any was expected.
    pub fn recall(&self) -> Option<f64> {
        share(self.right, self.expected())
    }

    /// The harmonic mean of precision and recall, if any value came or was expected.
    pub fn f1(&self) -> Option<f64> {
        share(2 * self.right, self.given() + self.expected())
    }

    /// Counts in an expected value and the one that came.
    pub(super) fn add(&mut self, pair: &Pair) {
        *match pair.given.map(|given| given == Some(true)) {
            [false, false] => &mut self.rightly_absent,
            [false, true] => &mut self.invented,
            [true, false] => &mut self.missing,
            [true, true] if pair.is_same => &mut self.right,
            [true, true] => &mut self.wrong,
        } += 1;
    }
}

fn share(part: usize, all: usize) -> Option<f64> {
    (all > 0).then(|| part as f64 / all as f64)
}
