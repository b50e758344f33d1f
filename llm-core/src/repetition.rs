//! Tells a model that is stuck in a loop from one that has much to say.

use std::cell::OnceCell;

const MAX_BLANKS: usize = 256;
/// A loop has at least this many bytes and rounds, and a round has at most this many bytes.
const MIN_BYTES: usize = 512;
const MIN_ROUNDS: usize = 8;
const MAX_PERIOD: usize = 2048;
/// A number up to this may say how many equal rows are wanted. A picture may show as many.
const MAX_COUNT: usize = 1000;

/// Watches the replies to one input.
pub struct Repetition<'i> {
    /// The input and the instructions.
    texts: (Option<&'i str>, &'i str),
    most_rows: OnceCell<usize>,
}

impl<'i> Repetition<'i> {
    /// `input` is `None` if it cannot be searched.
    pub fn new(input: Option<&'i str>, instructions: &'i str) -> Self {
        Self { texts: (input, instructions), most_rows: OnceCell::new() }
    }

    /// Whether a reply ends in blanks, or in the same text more often than the input gives reason for.
    pub fn ends(&self, reply: &str) -> bool {
        let (bytes, blanks) = (reply.as_bytes(), reply.len() - reply.trim_end().len());
        if blanks >= if blanks == reply.len() { MAX_BLANKS / 4 } else { MAX_BLANKS } {
            return true;
        }
        let found = (1..=MAX_PERIOD.min(bytes.len() / MIN_ROUNDS)).find_map(|period| {
            let same = bytes.iter().rev().zip(bytes.iter().rev().skip(period)).take_while(|(a, b)| a == b);
            let length = period + same.count();
            (length >= MIN_BYTES.max(MIN_ROUNDS * period)).then_some((period, length / period))
        });
        let Some((period, rounds)) = found else { return false };
        let round = reply[reply.floor_char_boundary(reply.len() - period)..].replace("\\n", " ");
        let is_in_text = !round.contains('"') && reply.replace("\\\"", "").matches('"').count() % 2 == 1;
        match self.texts.0 {
            // A text repeats itself rightly only if it is copied from one that does.
            Some(input) if is_in_text => {
                let word = round.split(|char: char| !char.is_alphanumeric()).max_by_key(|word| word.len());
                rounds
                    > input.matches(word.filter(|word| !word.is_empty()).unwrap_or(round.trim())).count() + 1
            }
            _ => rounds > *self.most_rows.get_or_init(|| self.most_rows()),
        }
    }

    /// Each of many equal rows rests on a word of its own, unless a number says how many there are.
    fn most_rows(&self) -> usize {
        let (Some(input), instructions) = self.texts else { return MAX_COUNT };
        let texts = [input, instructions].into_iter();
        let numbers = texts.flat_map(|text| text.split(|char: char| !char.is_ascii_digit()));
        let count =
            numbers.filter_map(|number| number.parse().ok()).filter(|count| *count <= MAX_COUNT).max();
        // Chinese has no spaces, so each character outside ASCII counts as a word.
        let words = input.split(|char: char| !char.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words.count() + input.chars().filter(|char| !char.is_ascii()).count() + count.unwrap_or(0)
    }
}
