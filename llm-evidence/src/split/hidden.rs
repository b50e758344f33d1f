//! Keeps lines of a text from a model. Every other byte stays in its place, so that spans need no translation.

use std::ops::Range;

/// No word, number or match reaches across it, and it adds nothing to a text's size.
pub(super) const HIDDEN: char = '\0';

/// The text with some whole lines blanked out.
pub fn hide(text: &str, lines: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut lines: Vec<_> = lines.into_iter().collect();
    lines.sort_by_key(|line| line.start);
    // Lines that follow each other become one.
    lines.dedup_by(|next, kept| {
        let is_next = next.start <= kept.end || text[kept.end..next.start].trim().is_empty();
        kept.end = if is_next { kept.end.max(next.end) } else { kept.end };
        is_next
    });
    let mut hidden = String::with_capacity(text.len());
    for line in lines {
        hidden.push_str(&text[hidden.len()..line.start]);
        hidden.extend(std::iter::repeat_n(HIDDEN, line.len()));
    }
    hidden.push_str(&text[hidden.len()..]);
    hidden
}

/// What a model is sent of a text.
pub fn shown(text: &str) -> String {
    let is_hidden =
        |line: &&str| line.starts_with(HIDDEN) && line.trim_start_matches(HIDDEN).trim().is_empty();
    text.split_inclusive('\n').filter(|line| !is_hidden(line)).collect()
}
