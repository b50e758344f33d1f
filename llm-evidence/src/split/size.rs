//! How large a piece is. Models have different tokenizers, so sizes are estimates that err on the high side.

use super::hidden::HIDDEN;

/// A model misses more items of a list in a longer piece. And a piece that is all rows has a reply of three times its size.
pub const SMALL_PIECE: usize = 1_500;
/// A text with more tokens is long enough to be the reason why a model fails.
pub const LONG_TEXT: usize = 2 * SMALL_PIECE;
/// The context of a provider's model that does not state its own. A piece that proves too long for it is cut again.
const ASSUMED_CONTEXT: usize = 32_768;
/// A smaller piece would not hold a sentence.
pub(super) const MIN_TOKENS: usize = 32;
/// Weights are in parts of a token.
pub(super) const PER_TOKEN: usize = 4;

pub(super) fn weight(char: char) -> usize {
    match char {
        HIDDEN => 0,
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        _ if char.len_utf8() <= 2 => 2,
        _ => PER_TOKEN,
    }
}

/// About how many tokens a text has.
pub fn tokens(text: &str) -> usize {
    text.chars().map(weight).sum::<usize>().div_ceil(PER_TOKEN)
}

/// The size of a piece that leaves room for its reply, after the `prompt` that comes with every piece.
///
/// A few facts are best found in as much of the text as the model can take, since no piece knows what the others say.
pub fn piece_tokens(text: &str, is_for_lists: bool, context: Option<u32>, prompt: usize) -> usize {
    // If the prompt alone is too long, thousands of tiny pieces would only fail one by one.
    match context.map_or(ASSUMED_CONTEXT, |context| context as usize).checked_sub(prompt) {
        // To cut a text in two gains little, and its halves may disagree.
        Some(room) if is_for_lists && tokens(text) <= LONG_TEXT.min(room / 4) => LONG_TEXT,
        Some(room) if is_for_lists => (room / 4).clamp(MIN_TOKENS, SMALL_PIECE),
        Some(room) => (room / 8 * 7).max(MIN_TOKENS),
        None => SMALL_PIECE,
    }
}

/// The size to try after a piece of this size was too much for the model.
pub fn smaller(tokens: usize) -> usize {
    (tokens / 3).min(SMALL_PIECE)
}
