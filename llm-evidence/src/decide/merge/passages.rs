//! The few stretches of a text that a model is shown to decide a dispute.

use super::claim::{Claim, Sources};
use std::ops::Range;

/// How much is shown on each side of a value.
const AROUND_BYTES: usize = 200;
const BETWEEN: &str = "\n[…]\n";

/// In the order of the text, and apart from each other.
#[derive(Clone)]
pub struct Passages(Vec<Range<usize>>);

impl Passages {
    pub fn new(mut all: Vec<Range<usize>>) -> Self {
        all.sort_by_key(|passage| passage.start);
        all.dedup_by(|next, kept| {
            (next.start <= kept.end).then(|| kept.end = kept.end.max(next.end)).is_some()
        });
        Self(all)
    }

    pub fn text(&self, whole: &str) -> String {
        self.0.iter().map(|passage| &whole[passage.clone()]).collect::<Vec<_>>().join(BETWEEN)
    }

    /// Where the whole text has a place of [`text`](Self::text), if that lies in one passage.
    pub fn locate(&self, place: &Range<usize>) -> Option<Range<usize>> {
        let mut start = 0;
        self.0.iter().find_map(|passage| {
            let own = start..start + passage.len();
            start = own.end + BETWEEN.len();
            let moved = |at: usize| passage.start + at - own.start;
            (own.start <= place.start && place.end <= own.end).then(|| moved(place.start)..moved(place.end))
        })
    }
}

/// The words around a value. A judgement has none, and rests on its item, or else on its whole piece.
pub fn passage(claim: Claim<'_>, item: Option<Claim<'_>>, sources: Sources<'_>) -> Range<usize> {
    let Some(place) = claim.places().next().or_else(|| item?.places().next()) else {
        return sources.pieces[claim.piece].body.clone();
    };
    let text = sources.input.text();
    let around = AROUND_BYTES.min(sources.piece_tokens);
    // The history comes after the text, and is no part of its passages.
    let last = if place.end <= sources.text_len() { sources.text_len() } else { place.end };
    let first = if place.start < sources.text_len() { 0 } else { place.start };
    let start = text.floor_char_boundary(place.start.saturating_sub(around).max(first));
    let end = text.ceil_char_boundary((place.end + around).min(last));
    // Half of a word or of a number would mislead.
    let is_gap = |char: char| char.is_ascii_whitespace();
    let start =
        text[start..place.start].find(is_gap).filter(|_| start > first).map_or(start, |gap| start + gap + 1);
    start..text[place.end..end].rfind(is_gap).filter(|_| end < last).map_or(end, |gap| place.end + gap)
}
