//! Asks which of several values is right, from the passages that they rest on.

use super::claim::{Claim, Sources, surest};
use super::names::NameList;
use super::passages::{Passages, passage};
use super::short_forms;
use super::tree::Conflict;
use crate::decide::verdict::Leaf;
use crate::equality;
use crate::key::sendable_key;
use crate::split::tokens;
use crate::trace::Trace;
use llm_core::__private::{Nature, clip, description_of, on_one_line, or_null, type_of};
use llm_core::shape::{Field, Shape, Tagging, Variant};
use llm_core::{DynamicType, LlmOutput, Path, Segment};
use std::ops::Range;

/// How much of a value is offered as a choice.
const MAX_LABEL_BYTES: usize = 200;
/// More values than this are decided in rounds.
const MAX_SIDES: usize = 12;

/// One question to a model.
#[derive(Clone)]
pub struct Dispute {
    /// An object with the one field that is in dispute.
    pub form: DynamicType,
    passages: Passages,
    sides: Vec<Side>,
    /// If it is about a list of names: a piece that has the list, and its path.
    pub(super) list: Option<(usize, Path)>,
}

/// One of the competing values.
#[derive(Clone)]
struct Side {
    label: String,
    key: String,
    /// Whether it is words of the text.
    is_words: bool,
    place: Option<Range<usize>>,
    passage: Range<usize>,
    /// The piece and the path of each leaf that stands or falls with it.
    leaves: Vec<(usize, Path)>,
}

impl Side {
    fn new(claims: &[Claim<'_>], shown: Claim<'_>, item: Option<Claim<'_>>, sources: Sources<'_>) -> Self {
        let leaves =
            claims.iter().flat_map(|claim| claim.stated().map(|leaf| (claim.piece, leaf.path.clone())));
        let role = &shown.part.role;
        let place = shown.part.note.place().cloned();
        let is_words = role.nature == Nature::Text && !role.is_decimal && shown.part.note.is_quoted();
        let passage = passage(shown, item, sources);
        Self { label: label(shown), key: shown.key(), is_words, place, passage, leaves: leaves.collect() }
    }

    fn tokens(&self, sources: Sources<'_>) -> usize {
        tokens(&sources.input.text()[self.passage.clone()])
    }
}

impl Dispute {
    /// One dispute, or several if the passages would not fit one request. The winners of those meet in the next round.
    pub(super) fn of_value(conflict: &Conflict<'_>, ty: &DynamicType, sources: Sources<'_>) -> Vec<Self> {
        let mut groups = Vec::new();
        let mut group = Vec::<Side>::new();
        let mut used = 0;
        for claims in &conflict.sides {
            let mut side = Side::new(claims, surest(claims).unwrap_or(claims[0]), conflict.item, sources);
            if group.len() == MAX_SIDES
                || (group.len() >= 2 && used + side.tokens(sources) > 2 * sources.piece_tokens)
            {
                groups.push(std::mem::take(&mut group));
                used = 0;
            }
            while group.iter().any(|other| other.label == side.label) {
                side.label += &format!(" ({})", group.len() + 1);
            }
            used += side.tokens(sources);
            group.push(side);
        }
        let own = conflict.sides[0][0].part.role.description.as_deref().map(String::from);
        let item = conflict
            .item
            .filter(|item| !item.part.is_leaf())
            .map(|item| format!("It is that of {}.", label(item)));
        let description = own.into_iter().chain(item).reduce(|own, item| format!("{own} {item}"));
        let dispute = |sides: Vec<Side>| {
            // A small model that is offered texts takes the most familiar one. One that must find the text reads the passages.
            let shape = match conflict.item.is_none() && sides.iter().all(|side| side.is_words) {
                true => String::shape(),
                false => or_null(Shape::choice(
                    Tagging::External,
                    Vec::from_iter(sides.iter().map(|side| Variant::new(side.label.clone()))),
                )),
            };
            Self::new(&conflict.path, described(shape, description.as_deref()), sides, ty)
        };
        groups.into_iter().chain([group]).filter(|group| group.len() > 1).map(dispute).collect()
    }

    /// Asks for a list of names afresh, from where each is first mentioned, if it is in doubt and that fits one request.
    pub(super) fn of_names(list: &NameList<'_>, ty: &DynamicType, sources: Sources<'_>) -> Option<Self> {
        let sides: Vec<_> =
            list.names.iter().map(|claims| Side::new(claims, claims[0], None, sources)).collect();
        let fits = sides.iter().map(|side| side.tokens(sources)).sum::<usize>() <= 2 * sources.piece_tokens;
        (fits && sides.iter().any(|side| side.is_words) && list.is_in_doubt(sources)).then(|| {
            let shape = described(Vec::<String>::shape(), list.lists[0].part.role.description.as_deref());
            Self {
                list: Some((list.lists[0].piece, list.path.clone())),
                ..Self::new(&list.path, shape, sides, ty)
            }
        })
    }

    fn new(path: &Path, shape: Shape, sides: Vec<Side>, ty: &DynamicType) -> Self {
        let form = described(Shape::record([Field::new(key(path), shape)]), description_of(ty));
        let passages = Passages::new(sides.iter().map(|side| side.passage.clone()).collect());
        Self { form: type_of(form), passages, sides, list: None }
    }

    /// The text that the model is shown.
    pub fn text(&self, whole: &str) -> String {
        self.passages.text(whole)
    }

    /// Whether it asks for a list of names afresh. The list can stand without an answer.
    pub fn is_about_names(&self) -> bool {
        self.list.is_some()
    }

    /// The leaves that the model did not choose, and the names that it gave besides. With `null` it chose none.
    pub(super) fn outcome(&self, mut answer: Leaf, sources: Sources<'_>) -> (Vec<(usize, Path)>, Vec<Leaf>) {
        let mut given: Vec<Leaf> = answer.leaves_mut().into_iter().map(std::mem::take).collect();
        for trace in given.iter_mut().map(|leaf| &mut leaf.note.origin.trace) {
            match trace.place_mut().and_then(|place| Some((self.passages.locate(place)?, place))) {
                Some((in_whole, place)) => *place = in_whole,
                None => *trace = Trace::Nowhere,
            }
        }
        let equal = |leaf: &Leaf| {
            let by_label = self.sides.iter().position(|side| side.label == leaf.text());
            by_label.or_else(|| self.sides.iter().position(|side| side.key == equality::key(leaf)))
        };
        // Which name comes first is a toss-up, so one that a piece gave too needs no confidence here.
        given.retain(|leaf| leaf.note.is_supported() || (self.list.is_some() && equal(leaf).is_some()));
        let mut winners = Vec::new();
        if self.list.is_some() {
            let names: Vec<String> = given.iter().map(|leaf| leaf.text().into()).collect();
            let names = Vec::from_iter(names.iter().map(String::as_str));
            let mut seen = std::collections::HashSet::new();
            given.retain(|leaf| !short_forms::is_stand_in(&sources.input.haystack, leaf.text(), &names));
            // An empty list is no evidence against the names that the pieces found.
            winners.extend((0..self.sides.len()).filter(|_| given.is_empty()));
            winners.extend(given.iter().filter_map(equal));
            given.retain(|leaf| {
                equal(leaf).is_none() && leaf.note.place().is_some() && seen.insert(equality::key(leaf))
            });
        } else if let Some(leaf) = given.pop() {
            winners.extend(equal(&leaf).or_else(|| self.pointed_at(leaf.note.place()?)));
        }
        let losers = self.sides.iter().enumerate().filter(|(at, _)| !winners.contains(at));
        (losers.flat_map(|(_, side)| side.leaves.clone()).collect(), given)
    }

    /// The one value that has some of the words which the model gave.
    fn pointed_at(&self, place: &Range<usize>) -> Option<usize> {
        let overlaps = |at: &usize| {
            self.sides[*at].place.as_ref().is_some_and(|own| own.start < place.end && place.start < own.end)
        };
        let mut all = (0..self.sides.len()).filter(overlaps);
        all.next().filter(|_| all.next().is_none())
    }
}

fn described(shape: Shape, description: Option<&str>) -> Shape {
    match description {
        Some(text) => shape.description(text.to_owned()),
        None => shape,
    }
}

/// A value on one line, without the quotes that some providers refuse in a label.
fn label(claim: Claim<'_>) -> String {
    let text = if claim.part.is_leaf() { claim.part.text().into() } else { claim.part.to_json().to_string() };
    let line = on_one_line(&text.replace('"', "'"));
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
    sendable_key(&names.collect::<Vec<_>>().join("_"))
}
