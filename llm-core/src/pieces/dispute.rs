//! Asks which of several values is right, from the passages that they rest on.

use super::claim::{Claim, Sources, surest};
use super::merge::Conflict;
use super::size::tokens;
use crate::answer::Answer;
use crate::repair::clip;
use crate::shape::{Field, Shape, Tagging, Variant};
use crate::{DynamicType, Path, Segment};
use std::ops::Range;

/// How much is shown on each side of a value.
const AROUND_BYTES: usize = 240;
/// How much of a value is offered as a choice.
const MAX_LABEL_BYTES: usize = 200;
/// More values than this are decided in rounds.
const MAX_SIDES: usize = 12;
/// Providers limit the length of a key.
const MAX_KEY_BYTES: usize = 56;
const BETWEEN_PASSAGES: &str = "\n[…]\n";

/// One question to a model, which is asked as an extraction of its own.
pub struct Dispute {
    /// An object with one field, whose labels are the competing values.
    pub form: DynamicType,
    /// The competing passages, in the order of the text.
    pub passages: String,
    /// Each label, with the piece and the path of every leaf that stands or falls with it.
    sides: Vec<(String, Vec<(usize, Path)>)>,
}

struct Side<'c, 'a> {
    claims: &'c [Claim<'a>],
    surest: Claim<'a>,
    passage: Range<usize>,
}

impl Dispute {
    /// One dispute, or several if the passages would not fit one request. The winners of those meet in the next round.
    pub(super) fn about(
        conflict: &Conflict<'_>,
        ty: &DynamicType,
        sources: Sources<'_>,
        piece_tokens: usize,
    ) -> Vec<Self> {
        let (mut heats, mut used) = (vec![Vec::new()], 0);
        for claims in &conflict.sides {
            let Some(surest) = surest(claims) else { continue };
            let passage = passage(surest, conflict.item, sources, piece_tokens);
            let (size, count) =
                (tokens(&sources.input.text()[passage.clone()]), heats[heats.len() - 1].len());
            if count == MAX_SIDES || (count >= 2 && used + size > 2 * piece_tokens) {
                heats.push(Vec::new());
                used = 0;
            }
            used += size;
            heats
                .last_mut()
                .into_iter()
                .for_each(|heat| heat.push(Side { claims, surest, passage: passage.clone() }));
        }
        heats
            .iter()
            .filter(|heat| heat.len() > 1)
            .map(|heat| Self::new(heat, conflict, ty, sources))
            .collect()
    }

    fn new(heat: &[Side<'_, '_>], conflict: &Conflict<'_>, ty: &DynamicType, sources: Sources<'_>) -> Self {
        let mut sides: Vec<(String, Vec<_>)> = Vec::new();
        for side in heat {
            let mut label = label(side.surest);
            while sides.iter().any(|(taken, _)| *taken == label) {
                label += &format!(" ({})", sides.len() + 1);
            }
            let leaves = side
                .claims
                .iter()
                .flat_map(|claim| claim.stated().map(|leaf| (claim.piece, leaf.path.clone())));
            sides.push((label, leaves.collect()));
        }
        let labels: Vec<_> = sides.iter().map(|(label, _)| Variant::new(label.clone())).collect();
        let own = heat[0].surest.part.role.description.as_deref().map(String::from);
        let item = conflict
            .item
            .filter(|item| !item.part.is_leaf())
            .map(|item| format!("It is that of {}.", self::label(item)));
        let mut choice = Shape::choice(Tagging::External, labels);
        choice.description =
            own.into_iter().chain(item).reduce(|own, item| format!("{own} {item}")).map(Into::into);
        let mut form = Shape::record([Field::new(
            key(&conflict.path),
            Shape::new(crate::shape::Kind::Option(Box::new(choice))),
        )
        .required()]);
        form.description = ty.shape().description.clone().or_else(|| ty.shape().core().description.clone());
        let passages = joined(heat.iter().map(|side| side.passage.clone()).collect(), sources.input.text());
        Self { form: DynamicType::new(form), passages, sides }
    }

    /// The leaves that the model did not choose. With `null` it chose none.
    pub(super) fn losers(&self, answer: &Answer) -> Vec<(usize, Path)> {
        let chosen = answer.root.parts().get(1).map(|value| value.text());
        self.sides
            .iter()
            .filter(|(label, _)| Some(&label[..]) != chosen)
            .flat_map(|(_, leaves)| leaves.clone())
            .collect()
    }
}

/// The words around a value. A judgement has none, and rests on its item, or else on its whole piece.
fn passage(
    claim: Claim<'_>,
    item: Option<Claim<'_>>,
    sources: Sources<'_>,
    piece_tokens: usize,
) -> Range<usize> {
    let Some(place) = claim.places().next().or_else(|| item?.places().next()) else {
        return sources.pieces[claim.piece].body.clone();
    };
    let (text, around) = (sources.input.text(), AROUND_BYTES.min(piece_tokens));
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

fn joined(mut passages: Vec<Range<usize>>, text: &str) -> String {
    passages.sort_by_key(|passage| passage.start);
    passages
        .dedup_by(|next, kept| (next.start <= kept.end).then(|| kept.end = kept.end.max(next.end)).is_some());
    passages.into_iter().map(|passage| text[passage].trim()).collect::<Vec<_>>().join(BETWEEN_PASSAGES)
}

/// A value on one line, without the quotes that some providers refuse in a label.
fn label(claim: Claim<'_>) -> String {
    let text = if claim.part.is_leaf() { claim.part.text().into() } else { claim.part.to_json().to_string() };
    let line = text.replace('"', "'").split_whitespace().collect::<Vec<_>>().join(" ");
    clip(&line, MAX_LABEL_BYTES).into()
}

/// The names on a path, as one word.
fn key(path: &Path) -> String {
    let names = path.segments().into_iter().filter_map(|segment| match segment {
        Segment::Field(name) | Segment::Key(name) => {
            Some(name.replace(|char: char| !char.is_alphanumeric(), "_"))
        }
        Segment::Index(_) => None,
    });
    let key = names.reduce(|outer, inner| format!("{outer}_{inner}")).filter(|key| !key.is_empty());
    key.map_or("value".into(), |key| {
        key[key.ceil_char_boundary(key.len().saturating_sub(MAX_KEY_BYTES))..].into()
    })
}
