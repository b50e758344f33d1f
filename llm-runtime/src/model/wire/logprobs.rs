//! Lines a server's log-probabilities up with the text of its reply.
//!
//! Servers list reasoning before the answer and an end mark after it, spell part of a character as
//! U+FFFD or as nothing, and leave tokens out. So each token is looked for in the text, from the
//! end, and whatever is left over at the start was reasoning.

use crate::evidence::Token;
use serde_json::Value;

/// The most bytes in a row that may lack a token.
const MAX_GAP: usize = 24;
/// The most tokens that may follow the text.
const MAX_TRAILING: usize = 3;
/// What some servers give in place of a log-probability that they did not work out.
const UNKNOWN: f32 = -9999.0;

/// A token's bytes. `None` is a byte of a split character, which the server could not spell.
type TokenBytes = Vec<Option<u8>>;

/// Gives nothing if the entries are junk, or do not fit the text.
pub fn align<'a>(text: &str, entries: impl IntoIterator<Item = &'a Value>) -> Vec<Token> {
    let entries: Vec<&Value> = entries.into_iter().collect();
    let logprobs: Vec<f32> = entries.iter().map_while(|entry| logprob(entry)).collect();
    if logprobs.len() < entries.len() || logprobs.iter().all(|&value| value == 0.0 || value <= UNKNOWN) {
        return Vec::new();
    }
    let mut best = Vec::new();
    let mut most_covered = text.len() * 3 / 4;
    for bytes_of in [by_bytes, by_text] {
        let listed: Vec<_> =
            entries.iter().map(|entry| bytes_of(entry)).zip(logprobs.iter().copied()).collect();
        for end in (0..=listed.len()).rev().take(MAX_TRAILING + 1) {
            let tokens = place(text.as_bytes(), &listed[..end]);
            let covered: usize = tokens.iter().map(|token| token.bytes.len()).sum();
            if covered == text.len() {
                return tokens;
            }
            // Tokens that are left over while text is too did not follow the text, but differ from it.
            let differs = end < listed.len() && tokens.last().is_some_and(|last| last.bytes.end < text.len());
            if covered > most_covered && !differs {
                best = tokens;
                most_covered = covered;
            }
        }
    }
    best
}

fn logprob(entry: &Value) -> Option<f32> {
    let logprob = entry["logprob"].as_f64().or(entry["logProbability"].as_f64())?;
    // Rounding can put a certain token just above zero.
    (logprob < 0.001).then_some((logprob as f32).clamp(UNKNOWN, 0.0))
}

fn by_bytes(entry: &Value) -> TokenBytes {
    let bytes = entry["bytes"].as_array().and_then(|bytes| {
        bytes.iter().map(|byte| u8::try_from(byte.as_u64()?).ok()).collect::<Option<Vec<u8>>>()
    });
    bytes.map_or_else(|| by_text(entry), |bytes| token_bytes(&bytes))
}

fn by_text(entry: &Value) -> TokenBytes {
    token_bytes(super::text(&entry["token"]).as_bytes())
}

fn token_bytes(mut bytes: &[u8]) -> TokenBytes {
    let mut token_bytes = Vec::new();
    while let Some((&first, rest)) = bytes.split_first() {
        let after_mark = bytes.strip_prefix("\u{FFFD}".as_bytes());
        token_bytes.push(after_mark.is_none().then_some(first));
        bytes = after_mark.unwrap_or(rest);
    }
    token_bytes
}

/// Gives nothing if a token in the middle is not in the text.
fn place(text: &[u8], listed: &[(TokenBytes, f32)]) -> Vec<Token> {
    let mut tokens = Vec::<Token>::new();
    let mut unplaced = text.len();
    for (token_bytes, logprob) in listed.iter().rev() {
        let mut token_bytes = token_bytes.as_slice();
        // Servers trim white space off the text, but not off its last token.
        while tokens.is_empty()
            && let [rest @ .., Some(b' ' | b'\n' | b'\r' | b'\t')] = token_bytes
            && !ends_with(text, token_bytes)
        {
            token_bytes = rest;
        }
        if token_bytes.is_empty() {
            // It began the character that the next token spells in full.
            if let Some(next) = tokens.last_mut().filter(|next| !text[next.bytes.start].is_ascii()) {
                next.logprob += logprob;
            }
            continue;
        }
        let mut ends = (1..=unplaced).rev().take(MAX_GAP + 1);
        let Some(mut end) = ends.find(|&end| ends_with(&text[..end], token_bytes)) else {
            if text[..unplaced].trim_ascii().is_empty() {
                break;
            }
            return Vec::new();
        };
        let start = end.saturating_sub(token_bytes.len());
        // One U+FFFD can stand for several bytes.
        if token_bytes.last() == Some(&None) && text[end..unplaced].iter().all(|byte| !byte.is_ascii()) {
            end = unplaced;
        }
        tokens.push(Token { bytes: start..end, logprob: *logprob });
        unplaced = start;
    }
    tokens.reverse();
    if unplaced > MAX_GAP { Vec::new() } else { tokens }
}

/// The first token may begin before the text does, with white space that was trimmed.
fn ends_with(text: &[u8], token_bytes: &[Option<u8>]) -> bool {
    let (before, within) = token_bytes.split_at(token_bytes.len().saturating_sub(text.len()));
    let mut pairs = within.iter().rev().zip(text.iter().rev());
    pairs.all(|(listed, byte)| listed.map_or(!byte.is_ascii(), |listed| listed == *byte))
        && before.iter().all(|byte| byte.is_some_and(|byte| byte.is_ascii_whitespace()))
}
