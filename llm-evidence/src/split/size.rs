//! How large a piece is. Models have different tokenizers, so sizes are estimates that err on the high side.

/// A small model misses more in a longer piece. And a piece that is all rows has a reply of three times its size.
const DEFAULT_TOKENS: usize = 1_500;
/// A smaller piece would not hold a sentence.
pub(super) const MIN_TOKENS: usize = 32;
/// Weights are in parts of a token.
pub(super) const PER_TOKEN: usize = 4;

pub(super) fn weight(char: char) -> usize {
    match char {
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
pub fn piece_tokens(context: Option<u32>, prompt: impl FnOnce() -> usize) -> usize {
    // If the prompt alone is too long, thousands of tiny pieces would only fail one by one.
    let room = context.and_then(|context| (context as usize).checked_sub(prompt()));
    room.map_or(DEFAULT_TOKENS, |room| (room / 4).clamp(MIN_TOKENS, DEFAULT_TOKENS))
}
