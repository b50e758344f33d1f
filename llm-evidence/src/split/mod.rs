//! Cuts a text at its own structure, into pieces that overlap.

mod hidden;
mod layout;
mod size;

pub(crate) use hidden::hide;
pub use hidden::shown;
pub(crate) use layout::{Columns, is_rule};
pub use size::{LONG_TEXT, SMALL_PIECE, piece_tokens, smaller, tokens};

use layout::{Layout, heading};
use size::{MIN_TOKENS, PER_TOKEN, weight};
use std::collections::HashSet;
use std::ops::Range;

/// What a model is shown of a text at one time.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// Whole lines from earlier in the text, which are shown first.
    pub context: Vec<Range<usize>>,
    /// Its own bytes. It shares the first with the piece before it, and the last with the next.
    pub body: Range<usize>,
}

/// What a cut parts, from the worst place for one to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Boundary {
    Letters,
    Marks,
    Words,
    Sentences,
    Lines,
    /// Lines that were not just wrapped.
    WholeLines,
    Paragraphs,
    Sections,
}

impl Piece {
    /// What the model reads.
    pub fn text(&self, whole: &str) -> String {
        self.stretches().map(|bytes| &whole[bytes.clone()]).collect()
    }

    pub(crate) fn stretches(&self) -> impl Iterator<Item = &Range<usize>> {
        self.context.iter().chain([&self.body])
    }

    /// Whether some bytes of the whole text are in it.
    pub(crate) fn shows(&self, bytes: &Range<usize>) -> bool {
        self.stretches().any(|own| own.start <= bytes.start && bytes.end <= own.end)
    }
}

/// Pieces of at most about `tokens` each. There is always one.
pub fn split(text: &str, tokens: usize) -> Vec<Piece> {
    split_within(text, 0, tokens, &mut Layout::new(text))
}

/// The same pieces, with smaller ones in place of some. Each that is not new comes with its old position.
pub fn split_again(
    text: &str,
    pieces: &[Piece],
    too_large: &HashSet<usize>,
    tokens: usize,
) -> Vec<(Piece, Option<usize>)> {
    let mut layout = Layout::new(text);
    let mut all = Vec::new();
    for run in Vec::from_iter(0..pieces.len())
        .chunk_by(|one, next| too_large.contains(one) && too_large.contains(next))
    {
        let first = &pieces[run[0]];
        let last = &pieces[run[run.len() - 1]];
        if too_large.contains(&run[0]) {
            let smaller = split_within(&text[..last.body.end], first.body.start, tokens, &mut layout);
            all.extend(smaller.into_iter().map(|piece| (piece, None)));
        } else {
            all.push((first.clone(), Some(run[0])));
        }
    }
    all
}

fn split_within(text: &str, mut start: usize, tokens: usize, layout: &mut Layout<'_>) -> Vec<Piece> {
    let size = tokens.max(MIN_TOKENS).saturating_mul(PER_TOKEN);
    let mut pieces = Vec::new();
    loop {
        // The nearest lines matter most, and all together get no more than half of the piece.
        let mut context = layout.context(start);
        let mut room = size;
        context.reverse();
        context.retain(|line| {
            let own = text[line.clone()].chars().take(size).map(weight).sum();
            room.checked_sub(own).filter(|left| *left >= size / 2).map(|left| room = left).is_some()
        });
        context.reverse();
        let limit = after(text, start, room);
        if limit == text.len() {
            pieces.push(Piece { context, body: start..limit });
            return pieces;
        }
        let end = best_cut(text, after(text, start, room * 2 / 3)..limit, Boundary::Sections);
        pieces.push(Piece { context, body: start..end });
        // The overlap is a tenth or so, and more where that keeps a line or a sentence whole.
        start =
            best_cut(text, before(text, end, room / 4)..before(text, end, room / 12), Boundary::WholeLines);
    }
}

/// The position that lies a weight after another.
fn after(text: &str, from: usize, mut room: usize) -> usize {
    let is_over =
        |(_, char): &(usize, char)| room.checked_sub(weight(*char)).map(|left| room = left).is_none();
    text[from..].char_indices().find(is_over).map_or(text.len(), |(at, _)| from + at)
}

fn before(text: &str, to: usize, mut room: usize) -> usize {
    let is_over =
        |(_, char): &(usize, char)| room.checked_sub(weight(*char)).map(|left| room = left).is_none();
    text[..to].char_indices().rfind(is_over).map_or(0, |(at, _)| at)
}

/// The last of the best places among some bytes or at their end. No boundary counts as better than `enough`.
fn best_cut(text: &str, among: Range<usize>, enough: Boundary) -> usize {
    let places = (among.start..=among.end).filter(|at| text.is_char_boundary(*at));
    places.max_by_key(|at| boundary(&text[..*at], &text[*at..]).min(enough)).unwrap_or(among.end)
}

fn boundary(before: &str, after: &str) -> Boundary {
    let (Some(last), Some(next)) = (before.chars().next_back(), after.chars().next()) else {
        return Boundary::Letters;
    };
    let ends_sentence = |text: &str| {
        let unquoted = text.strip_suffix(['"', '”', '’', ')', '）', '」']).unwrap_or(text);
        unquoted.ends_with(['.', '!', '?', '。', '！', '？', '；', '।', '؟'])
    };
    if let Some(line) = before.strip_suffix('\n') {
        let line = line.strip_suffix('\r').unwrap_or(line);
        return match next {
            _ if heading(after).is_some() => Boundary::Sections,
            '\n' | '\r' => Boundary::Lines,
            _ if line.ends_with('\n') || next == '\u{c}' => Boundary::Paragraphs,
            _ if ends_sentence(line) || !next.is_lowercase() && !line.ends_with(char::is_alphabetic) => {
                Boundary::WholeLines
            }
            _ => Boundary::Lines,
        };
    }
    match last {
        '\u{c}' | '\u{2029}' => Boundary::Paragraphs,
        '\r' if next == '\n' => Boundary::Letters,
        '\r' | '\u{2028}' => Boundary::Lines,
        ' ' if ends_sentence(&before[..before.len() - 1]) && !next.is_lowercase() => Boundary::Sentences,
        _ if last.is_whitespace() || "，、：".contains(last) => Boundary::Words,
        // Only scripts that put no space after a sentence have wide full stops.
        _ if !last.is_ascii() && ends_sentence(before) && next.is_alphanumeric() => Boundary::Sentences,
        _ if !last.is_alphanumeric() && !next.is_numeric() => Boundary::Marks,
        _ => Boundary::Letters,
    }
}
