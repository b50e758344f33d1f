//! Takes out of an answer what the input does not support, and lists the evidence for the rest.

use super::verdict::{Draft, Leaf, Status};
use crate::candidate::Reader;
use crate::input::Input;
use crate::report::{Evidence, Reason, Withheld};
use crate::trace::Trace;
use llm_core::__private::{Data, Nature, Need};
use llm_core::Path;
use std::collections::HashSet;

/// Moves what does not stand to `withheld`, and gives the required fields that are left without a value.
pub fn prune(draft: &mut Draft, input: &Input, withheld: &mut Vec<Withheld>) -> Vec<Path> {
    let mut pruning = Pruning { input, withheld, stated: stated(&draft.root, false), has_changed: false };
    let (_, count) = pruning.part(&mut draft.root);
    if pruning.has_changed {
        draft.is_edited = true;
        draft.root.move_to(Path::default());
    }
    let mut lacking = Vec::new();
    if count > 0 {
        list_lacking(&draft.root, &mut lacking);
    }
    lacking
}

pub fn evidence(draft: &Draft, input: &Input) -> Vec<Evidence> {
    let evidence = |Leaf { path, note, .. }: &Leaf| {
        let Status::Supported(support) = note.status else { return None };
        let span = note.place().and_then(|place| input.span(place));
        let tagged = note.origin.reader == Reader::Tagger;
        Some(Evidence { path: path.clone(), support, span, confidence: note.confidence, tagged })
    };
    draft.root.leaves().into_iter().filter_map(evidence).collect()
}

/// Lists each leaf of a part as withheld.
pub fn list(part: &Leaf, input: &Input, withheld: &mut Vec<Withheld>) {
    for leaf in part.leaves() {
        let reason = match leaf.note.status {
            Status::Open if matches!(leaf.note.origin.trace, Trace::Ambiguous(_)) => Reason::Ambiguous,
            Status::Open => Reason::NotInInput,
            Status::Withheld(reason) => reason,
            Status::Supported(_) => Reason::Incomplete,
        };
        let place = leaf.note.place().filter(|_| reason != Reason::NotInInput);
        withheld.push(Withheld {
            path: leaf.path.clone(),
            value: leaf.to_json(),
            reason,
            span: place.and_then(|place| input.span(place)),
            confidence: place.and(leaf.note.confidence),
            fault: leaf.note.fault.as_deref().cloned(),
        });
    }
}

/// Many pieces make up the same value.
pub fn without_repeats(withheld: &mut Vec<Withheld>) {
    let mut seen = HashSet::new();
    withheld.retain(|one| seen.insert((one.path.clone(), one.value.to_string())));
}

struct Pruning<'i> {
    input: &'i Input,
    withheld: &'i mut Vec<Withheld>,
    /// How many values the whole answer has.
    stated: usize,
    has_changed: bool,
}

impl Pruning<'_> {
    /// Tells whether a part stays in what holds it, and how many required values are lacking in it.
    fn part(&mut self, part: &mut Leaf) -> (bool, usize) {
        let withheld_before = self.withheld.len();
        let is_small_list = matches!(part.data, Data::List(_)) && stated(part, false) * 2 <= self.stated;
        let lacking = self.inside(part);
        let is_gone = match &part.data {
            Data::Null => return (true, usize::from(part.role.need == Need::Required)),
            _ if part.note.status == Status::Withheld(Reason::Invalid) => true,
            Data::List(items) if is_too_short(part.role.nature, items.len()) => true,
            Data::List(_) | Data::Object(_) if part.role.need == Need::Required => false,
            // A row that is partly in the input is never dropped: that would leave a shorter list.
            Data::List(_) | Data::Object(_) if lacking > 0 && part.role.need == Need::Item => {
                stated(part, false) == 0
            }
            // An optional list is whole or absent. If it is most of the answer, an error that keeps its rows is worth more.
            Data::List(_) if lacking > 0 => is_small_list,
            // An optional object of which most is lacking is not what the input is about.
            Data::Object(_) if lacking > 0 => stated(part, true) <= lacking,
            // Nothing is left of it, or the whole answer is optional and says nothing.
            Data::Object(_) if part.role.nature != Nature::Judgement => {
                (self.withheld.len() > withheld_before || part.path.last().is_none())
                    && part.leaves().is_empty()
            }
            Data::List(_) | Data::Object(_) => false,
            _ => part.is_leaf() && !part.note.is_supported(),
        };
        if !is_gone {
            return (true, lacking);
        }
        list(part, self.input, self.withheld);
        part.data = Data::Null;
        self.has_changed = true;
        (
            matches!(part.role.need, Need::Required | Need::Nullable),
            usize::from(part.role.need == Need::Required),
        )
    }

    fn inside(&mut self, part: &mut Leaf) -> usize {
        let mut lacking = 0;
        let mut stays = |part: &mut Leaf| {
            let (stays, lacks) = self.part(part);
            lacking += lacks;
            stays
        };
        match &mut part.data {
            Data::List(items) => items.retain_mut(stays),
            Data::Object(members) => members.retain_mut(|[key, value]| stays(key) && stays(value)),
            _ => {}
        }
        lacking
    }
}

fn is_too_short(nature: Nature, items: usize) -> bool {
    matches!(nature, Nature::List { min_items, .. } if items < min_items)
}

/// How many values inside a part are more than the model's judgement.
fn stated(part: &Leaf, only_required: bool) -> usize {
    let counts = |child: &&Leaf| !only_required || matches!(child.role.need, Need::Required | Need::Item);
    let own = part.is_leaf() && part.role.nature != Nature::Judgement && !part.text().is_empty();
    usize::from(own)
        + part.parts().iter().filter(counts).map(|child| stated(child, only_required)).sum::<usize>()
}

fn list_lacking(part: &Leaf, fields: &mut Vec<Path>) {
    if matches!(part.data, Data::Null) && part.role.need == Need::Required {
        fields.push(part.path.clone());
    }
    part.parts().iter().for_each(|child| list_lacking(child, fields));
}
