//! The words that Tesseract finds on a page.

use crate::layout::Run;

/// The height of a typical word, and how far a `p` hangs down, in ems.
const WORD_HEIGHT: f64 = 0.75;
const DESCENT: f64 = 0.2;
/// A wider gap between the ink of two words, in ems, parts two cells.
const CELL_GAP: f64 = 1.2;

struct Word {
    /// The numbers of its block, its paragraph and its line.
    line: [u32; 3],
    left: f64,
    top: f64,
    width: f64,
    height: f64,
    confidence: f64,
    text: String,
}

impl Word {
    fn parse(row: &str) -> Option<Self> {
        let cells: Vec<&str> = row.split('\t').collect();
        let ["5", _, block, paragraph, line, _, left, top, width, height, confidence, text] = cells[..]
        else {
            return None;
        };
        // The border of a cell is often taken for this letter.
        let text = text.trim().trim_matches('|');
        let word = Self {
            line: [block.parse().ok()?, paragraph.parse().ok()?, line.parse().ok()?],
            left: left.parse().ok()?,
            top: top.parse().ok()?,
            width: width.parse().ok()?,
            height: height.parse().ok()?,
            confidence: confidence.parse().ok()?,
            text: text.into(),
        };
        (!text.is_empty()).then_some(word)
    }

    /// Some letters hang below it.
    fn baseline(&self, size: f64) -> f64 {
        let descent =
            if self.text.contains(['g', 'j', 'p', 'q', 'y', '(', ')']) { DESCENT * size } else { 0.0 };
        self.top + self.height - descent
    }

    fn letters(&self) -> f64 {
        self.text.matches(char::is_alphanumeric).count() as f64
    }
}

pub struct Words {
    words: Vec<Word>,
    pub direction: i8,
}

impl Words {
    /// `direction` is that of the text on the page before it was turned, in eighths of a turn.
    pub fn parse(table: &str, direction: i8) -> Self {
        Self { words: table.lines().filter_map(Word::parse).collect(), direction }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The mean for a letter, of 100. Tesseract reads a line that runs down the page by turning it, but gives its words
    /// no useful places, so a word that stands on end counts as unread.
    pub fn confidence(&self) -> f64 {
        self.weight() / self.words.iter().map(Word::letters).sum::<f64>().max(1.0)
    }

    /// How much was read, and how surely.
    pub fn weight(&self) -> f64 {
        let level = self.words.iter().filter(|word| word.letters() < 3.0 || word.width >= word.height);
        level.map(|word| word.confidence * word.letters()).sum()
    }

    /// All runs have one size, since the height of a few words says too little about their font.
    pub fn runs(&self) -> Vec<Run> {
        let size = median(self.words.iter().map(|word| word.height)).max(1.0) / WORD_HEIGHT;
        let mut runs = Vec::<Run>::new();
        for line in self.words.chunk_by(|one, next| one.line == next.line) {
            // Tesseract follows a line that slants, and one baseline for all its words keeps them together.
            let baseline = median(line.iter().map(|word| word.baseline(size)));
            let em = size.max(median(line.iter().map(|word| word.height)) / WORD_HEIGHT);
            let first = runs.len();
            for word in line {
                let end = word.left + word.width;
                let next = Run {
                    text: word.text.clone(),
                    direction: self.direction,
                    start: word.left,
                    end,
                    baseline,
                    size,
                    ..Run::default()
                };
                // The next word is on the left in a script that is written from the right.
                let is_near =
                    |run: &&mut Run| (next.start - run.end).max(run.start - next.end) < CELL_GAP * em;
                match runs[first..].last_mut().filter(is_near) {
                    Some(run) if run.text.ends_with(is_unspaced) && next.text.starts_with(is_unspaced) => {
                        run.append("", &next)
                    }
                    Some(run) => run.append(" ", &next),
                    None => runs.push(next),
                }
            }
        }
        runs
    }
}

/// Chinese and Japanese have no spaces between words.
fn is_unspaced(char: char) -> bool {
    matches!(char, '\u{3000}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}
