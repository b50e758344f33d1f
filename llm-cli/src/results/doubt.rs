//! Which values a person should check. The review page and the workbook mark the same ones.

use super::record::{Evidence, Record, Withheld};

/// A value with less trust than this is doubtful.
const DOUBTFUL: f32 = 0.8;
/// The most trust for what a person should check, however sure the model was.
const WORTH_A_LOOK: f32 = 0.75;

impl Evidence {
    pub fn is_doubtful(&self) -> bool {
        self.trust() < DOUBTFUL
    }

    fn trust(&self) -> f32 {
        let is_reworded = self.trace.span.is_some() && !matches!(&self.support[..], "quoted" | "converted");
        self.trace.confidence.unwrap_or(1.0).min(if is_reworded { WORTH_A_LOOK } else { 1.0 })
    }
}

impl Withheld {
    /// Nothing is lost with a word for nothing, such as `N/A`.
    pub fn is_doubtful(&self) -> bool {
        self.reason != "blank"
    }
}

impl Record {
    pub fn is_doubtful(&self) -> bool {
        self.trust() < DOUBTFUL
    }

    /// That of its least trusted value, from 0 to 1. A record that failed has less than any.
    pub fn trust(&self) -> f32 {
        if self.error.is_some() {
            return -1.0;
        }
        let may_lack = self.evidence.is_empty() || self.withheld.iter().any(Withheld::is_doubtful);
        self.evidence.iter().map(Evidence::trust).fold(if may_lack { WORTH_A_LOOK } else { 1.0 }, f32::min)
    }
}
