//! A piece of text and its place.

/// A narrower gap, in ems, is inside a word.
pub const WORD_GAP: f64 = 0.15;
/// A wider one is more than the space of most fonts, so two cells that stand close may meet there.
pub const SEAM_GAP: f64 = 0.33;
/// Edges that are this near are aligned.
const TOLERANCE: f64 = 0.5;

/// Its lengths are along its own direction of writing, so a page that is turned reads like any other.
#[derive(Clone, Default)]
pub struct Run {
    pub text: String,
    /// In eighths of a turn.
    pub direction: i8,
    pub start: f64,
    pub end: f64,
    /// It grows down the page.
    pub baseline: f64,
    pub size: f64,
    pub seams: Vec<Seam>,
    /// How many runs of its page were drawn before it. It is 0 where that is not known.
    pub order: usize,
    /// A gap before it that parts two cells, in ems, if the way in which it was drawn shows that a narrow one does.
    pub cell_gap: Option<f64>,
}

/// A wide space in a run.
#[derive(Clone, Copy)]
pub struct Seam {
    /// The byte of the text at which it is.
    at: usize,
    from: f64,
    to: f64,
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
        if self.gap_to(next) > SEAM_GAP {
            self.seams.push(Seam { at: self.text.len(), from: self.end, to: next.start });
        }
        self.text += separator;
        self.seams.extend(next.seams.iter().map(|seam| Seam { at: self.text.len() + seam.at, ..*seam }));
        self.text += &next.text;
        self.start = self.start.min(next.start);
        self.end = self.end.max(next.end);
        if next.size > self.size {
            self.baseline = next.baseline;
            self.size = next.size;
        }
    }

    /// What lies between its seams.
    pub fn pieces(&self) -> Vec<Self> {
        let last = Seam { at: self.text.len(), from: self.end, to: self.end };
        let mut before = Seam { at: 0, from: self.start, to: self.start };
        let mut pieces = Vec::new();
        for &seam in self.seams.iter().chain([&last]) {
            let text = self.text.get(before.at..seam.at).unwrap_or_default().trim().into();
            pieces.push(Self { text, start: before.to, end: seam.from, seams: Vec::new(), ..*self });
            before = seam;
        }
        pieces
    }

    /// The same run on a page that is this many times as large.
    pub fn scaled(self, scale: f64) -> Self {
        let seam = |seam: &Seam| Seam { at: seam.at, from: seam.from * scale, to: seam.to * scale };
        Self {
            start: self.start * scale,
            end: self.end * scale,
            baseline: self.baseline * scale,
            size: self.size * scale,
            seams: self.seams.iter().map(seam).collect(),
            ..self
        }
    }

    /// Whether it is flush left, flush right or centred between `start` and `end`.
    pub fn is_aligned(&self, start: f64, end: f64) -> bool {
        let left = self.start - start;
        let right = self.end - end;
        left.abs().min(right.abs()).min(left.midpoint(right).abs()) < TOLERANCE * self.size
    }

    /// Whether `next` may be what found no room after it, on a line that ends at `end`.
    pub fn wraps_to(&self, next: &Self, end: f64) -> bool {
        let length = next.text.chars().count().max(1) as f64;
        let word = next.text.split([' ', '-']).next().unwrap_or_default().chars().count() as f64;
        let is_full = self.end + (next.end - next.start) * (word + 1.0) / length > end;
        (is_full || next.starts_small()) && !self.text.ends_with(':') && !next.text.ends_with(':')
    }

    /// Whether it starts with a small letter, as the rest of a sentence does.
    pub fn starts_small(&self) -> bool {
        self.text.starts_with(char::is_lowercase)
    }

    /// Whether it is an amount, a date or a count, with at most a unit or a currency beside it.
    pub fn is_number(&self) -> bool {
        const MAX_UNIT_LETTERS: usize = 3;
        let digits = self.text.matches(char::is_numeric).count();
        let letters = self.text.matches(char::is_alphabetic).count();
        let is_bare = |word: &str| word.contains(char::is_numeric) && !word.contains(char::is_alphabetic);
        digits > letters || (letters <= MAX_UNIT_LETTERS && self.text.split(' ').any(is_bare))
    }
}
