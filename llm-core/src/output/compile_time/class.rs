/// The kind of a type behind any `Option` or wrapper, which decides the constraints that it takes.
#[derive(Clone, Copy)]
pub enum Class {
    /// Implemented by hand, so anything may fit.
    Unknown,
    Integer(i128, u128),
    /// With its largest magnitude.
    Float(f64),
    Bool,
    /// An enum without data.
    Labels,
    Text,
    List,
    Map,
    /// Its keys, and its flattened parts.
    Record(&'static [&'static str], &'static [Class]),
    /// May be an object whose keys depend on the value.
    Open,
    Other,
}

impl Class {
    pub const COUNT: Self = Self::Integer(0, usize::MAX as u128);

    /// A key that both have.
    pub(super) const fn shared_key(self, other: Self) -> Option<&'static str> {
        let Self::Record(mut keys, mut parts) = self else { return None };
        while let [key, rest @ ..] = keys {
            if other.has_key(key) {
                return Some(key);
            }
            keys = rest;
        }
        while let [part, rest @ ..] = parts {
            if let Some(key) = part.shared_key(other) {
                return Some(key);
            }
            parts = rest;
        }
        None
    }

    const fn has_key(self, wanted: &str) -> bool {
        let Self::Record(mut keys, mut parts) = self else { return false };
        while let [key, rest @ ..] = keys {
            if same(key, wanted) {
                return true;
            }
            keys = rest;
        }
        while let [part, rest @ ..] = parts {
            if part.has_key(wanted) {
                return true;
            }
            parts = rest;
        }
        false
    }
}

pub(super) const fn same(left: &str, right: &str) -> bool {
    let mut left = left.as_bytes();
    let mut right = right.as_bytes();
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
        if *a != *b {
            return false;
        }
        left = left_rest;
        right = right_rest;
    }
    left.is_empty() && right.is_empty()
}
