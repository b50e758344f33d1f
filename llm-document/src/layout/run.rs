//! A piece of text and its place.

/// A narrower gap, in ems, is inside a word.
pub const WORD_GAP: f64 = 0.15;

/// Its lengths are along its own direction of writing, so a page that is turned reads like any other.
#[derive(Clone)]
pub struct Run {
    pub text: String,
    /// In eighths of a turn.
    pub direction: i8,
    pub start: f64,
    pub end: f64,
    /// It grows down the page.
    pub baseline: f64,
    pub size: f64,
}

impl Run {
    pub fn is_level_with(&self, other: &Self) -> bool {
        self.direction == other.direction
            && (self.baseline - other.baseline).abs() < self.size.max(other.size) / 2.0
    }

    /// The gap from its end to the start of `next`, in ems.
    pub fn gap_to(&self, next: &Self) -> f64 {
        (next.start - self.end) / self.size.max(next.size)
    }

    pub fn append(&mut self, separator: &str, next: &Self) {
        self.text.extend([separator, &next.text]);
        self.start = self.start.min(next.start);
        self.end = self.end.max(next.end);
        if next.size > self.size {
            self.baseline = next.baseline;
            self.size = next.size;
        }
    }
}
