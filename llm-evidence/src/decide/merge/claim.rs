//! What one piece says of one part of the value.

use crate::decide::verdict::Leaf;
use crate::equality;
use crate::input::Input;
use crate::split::Piece;
use llm_core::__private::{Data, Nature, Need};
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub piece: usize,
    pub part: &'a Leaf,
}

/// The whole input, and how its text was cut.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub input: &'a Input,
    pub pieces: &'a [Piece],
    pub piece_tokens: usize,
}

impl<'a> Claim<'a> {
    pub fn to(self, part: &'a Leaf) -> Self {
        Self { part, ..self }
    }

    fn leaves(self) -> impl Iterator<Item = &'a Leaf> {
        self.part.leaves().into_iter()
    }

    /// The leaves that the input supports. `null`, a default and empty text state nothing.
    pub fn stated(self) -> impl Iterator<Item = &'a Leaf> {
        self.leaves().filter(|leaf| leaf.note.is_supported() && !leaf.text().trim().is_empty())
    }

    pub fn states_something(self) -> bool {
        self.stated().next().is_some()
    }

    /// Where the input has its leaves, withheld ones too.
    pub fn places(self) -> impl Iterator<Item = &'a Range<usize>> {
        self.leaves().filter_map(|leaf| leaf.note.place())
    }

    /// Whether it has any number of items, which a tuple has not.
    pub fn is_list(self) -> bool {
        let Data::List(items) = &self.part.data else { return false };
        matches!(self.part.role.nature, Nature::List { .. })
            || items.iter().all(|item| item.role.need == Need::Item)
    }

    /// A text that two claims share if they say the same.
    pub fn key(self) -> String {
        equality::key(self.part)
    }

    /// A text that claims share if they can be merged into one value.
    pub fn kind(self) -> String {
        match &self.part.data {
            _ if self.is_list() => "[".into(),
            Data::List(items) => format!("({}", items.len()),
            Data::Object(_) => format!("{{{:?}", self.part.role.variants),
            _ => format!("={}", self.key()),
        }
    }

    pub fn confidence(self) -> f32 {
        self.stated().filter_map(|leaf| leaf.note.confidence).fold(0.0, f32::max)
    }
}

/// The claim that the model was surest of, or else the first.
pub fn surest<'a>(claims: &[Claim<'a>]) -> Option<Claim<'a>> {
    claims.iter().copied().rev().max_by(|one, other| one.confidence().total_cmp(&other.confidence()))
}

/// Puts together what has the same key, in the order in which the keys first come.
pub fn grouped<T>(all: impl IntoIterator<Item = T>, key: impl Fn(&T) -> String) -> Vec<Vec<T>> {
    let mut positions = std::collections::HashMap::new();
    let mut groups = Vec::<Vec<T>>::new();
    for one in all {
        let at = *positions.entry(key(&one)).or_insert(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(one);
    }
    groups
}

impl Sources<'_> {
    /// Turns a place in what a piece's model read into one in the whole input.
    pub fn locate(self, piece: usize, place: Range<usize>) -> Range<usize> {
        let mut start = 0;
        for stretch in self.pieces[piece].stretches() {
            // A passage that reaches over two stretches is given its part in the last.
            if place.end <= start + stretch.len() {
                return stretch.start + place.start.saturating_sub(start)..stretch.start + place.end - start;
            }
            start += stretch.len();
        }
        // The turns of the history come after the text.
        self.text_len() + place.start.saturating_sub(start)..self.text_len() + place.end - start
    }

    pub fn text_len(self) -> usize {
        self.pieces.last().map_or(0, |last| last.body.end)
    }

    /// Whether a claim's words reach to a cut, so that there may be more of them.
    pub fn is_at_cut(self, claim: Claim<'_>, place: &Range<usize>) -> bool {
        let body = &self.pieces[claim.piece].body;
        let text = self.input.text();
        let is_blank = |bytes| text.get(bytes).is_some_and(|gap: &str| !gap.contains(char::is_alphanumeric));
        (body.start > 0 && is_blank(body.start..place.start))
            || (body.end < self.text_len() && is_blank(place.end..body.end))
    }
}
