//! `verbatim` in `parse_repair`: text takes the input's own spelling, and a value that the input lacks is a fault.

use crate::answer::Answer;
use crate::repair::{quote, says_nothing};
use crate::search::{Haystack, Places, on_one_line};
use crate::tree::{Data, Nature, Need, Part};
use crate::{Fault, FaultKind, RepairKind, RepairLevel};
use std::ops::Range;

/// How many places of one text are looked at, which keeps the work linear.
const MAX_PLACES: usize = 64;

/// Gives each `verbatim` text that the input has only in another case the input's spelling, if `level` allows that.
pub fn respell(answer: &mut Answer, input: &Haystack, level: RepairLevel) {
    if RepairKind::Verbatim.level() > level {
        return;
    }
    for (leaf, places) in with_places(&mut answer.root, input) {
        if let Some(spelling) = other_spelling(leaf, input, &places) {
            answer.repairs.add_at(RepairKind::Verbatim, &leaf.path, &quote(leaf.text()), &quote(&spelling));
            leaf.data = Data::Text(spelling);
            answer.is_edited = true;
        }
    }
}

/// The faults of the `verbatim` values that the input lacks. An optional one that is blank becomes `null`.
pub fn check(answer: &mut Answer, input: &Haystack) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (leaf, places) in with_places(&mut answer.root, input) {
        let is_optional = matches!(leaf.role.need, Need::Nullable | Need::Omittable);
        if places.is_empty() && is_optional && leaf.role.nature == Nature::Text && says_nothing(leaf.text()) {
            answer.repairs.add_at(RepairKind::Null, &leaf.path, &quote(leaf.text()), "null");
            leaf.data = Data::Null;
            answer.is_edited = true;
        } else if places.is_empty() || other_spelling(leaf, input, &places).is_some() {
            faults.push(fault(leaf));
        }
    }
    faults
}

/// The fault of a `verbatim` value that the input lacks.
pub fn fault<Note>(leaf: &Part<Note>) -> Fault {
    let found = format!("{}, which is not in it", quote(leaf.text()));
    Fault::new(FaultKind::NotInInput, leaf.path.clone(), "text copied exactly from the input", found)
}

/// The input's own spelling of `verbatim` text that it has only in another case.
pub fn other_spelling<Note>(leaf: &Part<Note>, input: &Haystack, places: &Places) -> Option<String> {
    let own = leaf.text();
    if !leaf.role.is_verbatim || leaf.role.nature != Nature::Text {
        return None;
    }
    let stated = |place: &Range<usize>| &input.text()[place.clone()];
    let first = stated(places.first()?);
    let case = |text: &str| (text.starts_with(char::is_uppercase), text.matches(char::is_uppercase).count());
    let has_own_case = places.iter().take(MAX_PLACES).any(|place| case(stated(place)) == case(own));
    // A date such as `2027-03-15` is found in other words, and has no case to mend.
    (!has_own_case && own.contains(char::is_alphabetic)).then(|| on_one_line(first))
}

fn with_places<'p>(root: &'p mut Part, input: &Haystack) -> Vec<(&'p mut Part, Places)> {
    let mut leaves = root.leaves_mut();
    leaves.retain(|leaf| leaf.role.is_verbatim && leaf.role.nature != Nature::Judgement);
    let places = input.find_leaves(&Vec::from_iter(leaves.iter().map(|leaf| &**leaf)));
    leaves.into_iter().zip(places).collect()
}
