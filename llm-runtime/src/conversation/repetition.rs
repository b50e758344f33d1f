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
        let bytes = reply.as_bytes();
        let blanks = reply.len() - reply.trim_end().len();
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
            // So does a row with a phrase from the input, such as a name. A single word may be a label.
            Some(input) if let Some(count) = mentions(&round.repeat(2), input) => {
                rounds > count + 1 + largest_count(self.texts.1)
            }
            _ => rounds > *self.most_rows.get_or_init(|| self.most_rows()),
        }
    }

    /// Each of many equal rows rests on a word of its own, unless a number says how many there are.
    fn most_rows(&self) -> usize {
        let (Some(input), instructions) = self.texts else { return MAX_COUNT };
        let count = largest_count(input).max(largest_count(instructions));
        // Chinese has no spaces, so each character outside ASCII counts as a word.
        let words = input.split(|char: char| !char.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words.count() + input.chars().filter(|char| !char.is_ascii()).count() + count
    }
}

fn largest_count(text: &str) -> usize {
    let numbers = text.split(|char: char| !char.is_ascii_digit()).filter_map(|number| number.parse().ok());
    numbers.filter(|count| *count <= MAX_COUNT).max().unwrap_or(0)
}

/// How often a long input has the commonest of the phrases in some rows, if it has any. A short one may be a request for many.
fn mentions(rows: &str, input: &str) -> Option<usize> {
    let parts: Vec<&str> = rows.split('"').collect();
    let values = parts.windows(3).filter(|around| !around[2].starts_with(':')).map(|around| around[1]);
    let is_phrase = |text: &&str| {
        text.split_whitespace().filter(|word| word.starts_with(char::is_alphabetic)).count() > 1
    };
    let most = values.filter(is_phrase).map(|phrase| input.matches(phrase).count()).max();
    most.filter(|count| *count > 0 && input.len() >= MIN_BYTES)
}
