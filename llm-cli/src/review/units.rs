//! Rust counts a text in bytes of UTF-8, and JavaScript in units of UTF-16.

use std::collections::BTreeMap;
use std::ops::Range;

/// The position in UTF-16 of each byte at which a span starts or ends, if a character does too.
pub struct Units(BTreeMap<usize, usize>);

impl Units {
    pub fn of<'s>(text: &str, spans: impl Iterator<Item = &'s Range<usize>>) -> Self {
        let ends = spans.flat_map(|span| [span.start, span.end]).filter(|at| text.is_char_boundary(*at));
        let mut units: BTreeMap<_, _> = ends.map(|at| (at, 0)).collect();
        let mut from = 0;
        let mut count = 0;
        for (at, unit) in &mut units {
            count += text[from..*at].encode_utf16().count();
            from = *at;
            *unit = count;
        }
        Self(units)
    }

    pub fn span(&self, span: &Range<usize>) -> Option<[usize; 2]> {
        Some([*self.0.get(&span.start)?, *self.0.get(&span.end)?]).filter(|_| !span.is_empty())
    }
}
