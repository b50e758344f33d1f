use llm_core::internal::Pair;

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
    /// The share that was as expected, from 0 to 1, if any was scored.
    pub fn accuracy(&self) -> Option<f64> {
        let good = self.right + self.rightly_absent;
        let all = good + self.wrong + self.missing + self.invented;
        (all > 0).then(|| good as f64 / all as f64)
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
