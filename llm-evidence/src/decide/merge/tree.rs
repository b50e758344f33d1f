//! Makes one value of what all the pieces say.

use super::claim::{Claim, Sources, grouped, surest};
use super::items;
use super::names::{self, NameList};
use crate::decide::verdict::Leaf;
use llm_core::__private::{Data, Nature, Need};
use llm_core::{Path, Segment};
use std::collections::HashMap;

/// Different values for one field.
pub struct Conflict<'a> {
    pub path: Path,
    /// The claims for each value.
    pub sides: Vec<Vec<Claim<'a>>>,
    /// The innermost item of a list that the field is in.
    pub item: Option<Claim<'a>>,
}

pub struct Merge<'a> {
    sources: Sources<'a>,
    /// A list of names that the model has decided has each name once.
    asked_lists: &'a HashMap<Path, bool>,
    /// Each is `null` in the value.
    pub conflicts: Vec<Conflict<'a>>,
    /// The lists of plain texts that are not inside an item.
    pub name_lists: Vec<NameList<'a>>,
    /// Leaves that are not supported, and that the value has no room for.
    pub left_out: Vec<Leaf>,
}

impl<'a> Merge<'a> {
    pub fn new(sources: Sources<'a>, asked_lists: &'a HashMap<Path, bool>) -> Self {
        Self { sources, asked_lists, conflicts: Vec::new(), name_lists: Vec::new(), left_out: Vec::new() }
    }

    pub fn value(&mut self, claims: Vec<Claim<'a>>, path: &Path, item: Option<Claim<'a>>) -> Leaf {
        if let [only] = claims[..] {
            return only.part.clone();
        }
        let (stating, mut silent): (Vec<_>, Vec<_>) =
            self.without_fragments(claims).into_iter().partition(|claim| claim.states_something());
        let mut sides = grouped(stating, |claim| claim.kind());
        let value = match sides.len() {
            0 => stand_in(&silent).map_or_else(Leaf::default, |at| silent.remove(at).part.clone()),
            1 => self.agreed(sides.remove(0), path, item),
            _ => {
                self.conflicts.push(Conflict { path: path.clone(), sides, item });
                Leaf::default()
            }
        };
        for claim in silent {
            let mut part = claim.part.clone();
            part.move_to(path.clone());
            let is_news = |leaf: &&mut Leaf| {
                !leaf.note.is_supported()
                    && (!value.is_leaf() || claim.to(leaf).key() != claim.to(&value).key())
            };
            self.left_out.extend(part.leaves_mut().into_iter().filter(is_news).map(std::mem::take));
        }
        value
    }

    /// Merges claims of one kind.
    fn agreed(&mut self, claims: Vec<Claim<'a>>, path: &Path, item: Option<Claim<'a>>) -> Leaf {
        let first = claims[0];
        let data = match &first.part.data {
            Data::List(_) if first.is_list() => {
                let is_set = matches!(first.part.role.nature, Nature::List { is_set: true, .. })
                    || self.asked_lists.get(path) == Some(&true);
                let items =
                    names::join_repeats(items::of(&claims, self.sources), &claims, is_set, self.sources);
                self.name_lists.extend(item.is_none().then(|| NameList::of(path, &claims, &items)).flatten());
                let each = items.into_iter().enumerate().map(|(at, occurrences)| {
                    let item = occurrences.first().copied();
                    self.value(occurrences, &path.child(Segment::Index(at)), item)
                });
                Data::List(each.collect())
            }
            Data::List(items) => {
                let each = (0..items.len()).map(|at| {
                    let claims = claims.iter().map(|claim| claim.to(&claim.part.parts()[at])).collect();
                    self.value(claims, &path.child(Segment::Index(at)), item)
                });
                Data::List(each.collect())
            }
            Data::Object(_) => Data::Object(self.members(&claims, path, item)),
            // The first place is where a name is introduced, and another piece may have been surer of it.
            _ => {
                let mut leaf = first.part.clone();
                leaf.note.confidence = surest(&claims).and_then(|claim| claim.part.note.confidence);
                return leaf;
            }
        };
        Leaf { data, ..Leaf::default() }
    }

    fn members(&mut self, claims: &[Claim<'a>], path: &Path, item: Option<Claim<'a>>) -> Vec<[Leaf; 2]> {
        let members = claims.iter().flat_map(|claim| {
            claim.part.parts().chunks_exact(2).map(|member| (&member[0], claim.to(&member[1])))
        });
        let merge = |members: Vec<(&Leaf, Claim<'a>)>| {
            let key = members.iter().map(|(key, _)| *key).find(|key| key.note.is_supported());
            let key = key.unwrap_or(members[0].0);
            let segment = if key.role.is_field_name { Segment::Field } else { Segment::Key };
            let claims = members.iter().map(|(_, claim)| *claim).collect();
            [key.clone(), self.value(claims, &path.child(segment(key.text().into())), item)]
        };
        grouped(members, |(key, _)| key.text().into()).into_iter().map(merge).collect()
    }

    /// A cut may leave one piece with half of a text that its neighbour has whole.
    fn without_fragments(&self, claims: Vec<Claim<'a>>) -> Vec<Claim<'a>> {
        let place = |claim: &Claim<'a>| claim.part.note.place();
        let is_fragment = |at: usize| {
            let Some(own) = place(&claims[at]) else { return false };
            let mut neighbours = claims[at.saturating_sub(1)..].iter().take(3).filter_map(place);
            neighbours.any(|other| {
                other.start <= own.start
                    && own.end <= other.end
                    && !self.sources.pieces[claims[at].piece].shows(other)
            }) && self.sources.is_at_cut(claims[at], own)
        };
        (0..claims.len()).filter(|at| !is_fragment(*at)).map(|at| claims[at]).collect()
    }
}

/// Which claim stands for a value that no piece states. An empty list or a default is better than a value that is
/// then withheld, and `null` is best where the type takes it.
fn stand_in(silent: &[Claim<'_>]) -> Option<usize> {
    let rank = |part: &Leaf| match &part.data {
        Data::Null if part.role.need == Need::Required => 3,
        Data::Null => 0,
        _ if part.is_leaf() && !part.note.is_supported() => 2,
        _ => 1,
    };
    (0..silent.len()).min_by_key(|at| rank(silent[*at].part))
}
