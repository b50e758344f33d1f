//! The keys of the forms in which a model is asked about its own answers.

/// Providers limit the length of a key.
const MAX_KEY_BYTES: usize = 56;

/// A key of any length, or none, as providers take it.
pub fn sendable_key(key: &str) -> String {
    if key.is_empty() {
        return "value".into();
    }
    key[key.ceil_char_boundary(key.len().saturating_sub(MAX_KEY_BYTES))..].into()
}
