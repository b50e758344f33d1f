//! Looks for each leaf of an answer in the input.

use super::input::Input;
use super::paraphrase::Passages;
use super::quantities::{self, Quantities, Stated};
use super::quotes::{self, Places};
use super::{Finding, Reason, Status, Support, place};
use crate::answer::{Answer, Data, Nature, Need, Part};
use crate::repair::{quote, says_nothing};
use crate::{RepairKind, RepairLevel};
use std::cell::LazyCell;
use std::ops::Range;

/// Gives each leaf its finding.
pub fn trace(answer: &mut Answer, input: &Input, level: RepairLevel) {
    let mut leaves = answer.root.leaves();
    let is_text = |leaf: &Part| {
        leaf.role.nature != Nature::Judgement
            && (leaf.role.nature == Nature::Text || Stated::of(leaf).is_none())
    };
    let texts: Vec<&str> = leaves.iter().map(|leaf| if is_text(leaf) { leaf.text() } else { "" }).collect();
    let mut quantities = LazyCell::new(|| Quantities::new(input));
    let mut candidates = quotes::find(input, &texts);
    for (leaf, places) in leaves.iter().zip(&mut candidates) {
        if let Some(wanted) =
            (places.is_empty() && leaf.role.nature != Nature::Judgement).then(|| Stated::of(leaf)).flatten()
        {
            *places = quantities.find(&wanted);
        }
    }
    let chosen = place::choose(&leaves, &candidates, &input.text);
    let passages = LazyCell::new(|| Passages::new(input));
    for ((leaf, place), places) in leaves.iter_mut().zip(chosen).zip(&candidates) {
        let (status, place) = match place {
            Some(place) => (Status::Supported(support(leaf, input, &place)), Some(place)),
            None if leaf.role.nature == Nature::Judgement => (Status::Supported(Support::Inferred), None),
            None => without_place(leaf, input, &passages),
        };
        leaf.finding = Finding { status, place, ..Finding::default() };
        if let Some(spelling) = respelled(leaf, input, places) {
            // At a lower level of repair, another spelling is not the input's.
            if RepairKind::Verbatim.level() > level {
                leaf.finding = Finding { status: Status::Untraced, place: None, ..leaf.finding };
                continue;
            }
            answer.repairs.add_at(RepairKind::Verbatim, &leaf.path, &quote(leaf.text()), &quote(&spelling));
            leaf.data = Data::Text(spelling);
            answer.is_edited = true;
        }
    }
}

pub fn support(leaf: &Part, input: &Input, place: &Range<usize>) -> Support {
    let stated = &input.text[place.clone()];
    match Stated::of(leaf) {
        _ if stated == leaf.text() => Support::Quoted,
        // The zone is the model's own idea.
        Some(Stated::Time(time) | Stated::DateTime(_, time))
            if time.offset_minutes.is_some() && quantities::offset(input, place).is_none() =>
        {
            Support::Inferred
        }
        Some(_) => Support::Converted,
        None => Support::Quoted,
    }
}

fn without_place<'i>(
    leaf: &Part,
    input: &Input,
    passages: &LazyCell<Passages<'i>, impl FnOnce() -> Passages<'i>>,
) -> (Status, Option<Range<usize>>) {
    let is_empty = leaf.text().trim().is_empty();
    let status = match leaf.role.nature {
        // Empty text claims nothing, and it is the only way to say so where the type takes no `null`.
        Nature::Text
            if is_empty
                && !leaf.role.is_verbatim
                && matches!(leaf.role.need, Need::Required | Need::Item) =>
        {
            Status::Supported(Support::Inferred)
        }
        Nature::Text if is_empty => Status::Withheld(Reason::Blank),
        _ if input.has_media => Status::Supported(Support::Unchecked),
        Nature::Text if says_nothing(leaf.text()) => Status::Withheld(Reason::Blank),
        Nature::Text
            if !leaf.role.is_verbatim
                && let Some(passage) = passages.find(leaf.text()) =>
        {
            return (Status::Supported(Support::Paraphrased), Some(passage));
        }
        _ => Status::Untraced,
    };
    (status, None)
}

/// The input's own spelling of `verbatim` text that it has only in another case.
fn respelled(leaf: &Part, input: &Input, places: &Places) -> Option<String> {
    let is_quoted = leaf.finding.status == Status::Supported(Support::Quoted);
    let place = leaf
        .finding
        .place
        .clone()
        .filter(|_| leaf.role.is_verbatim && is_quoted && leaf.role.nature == Nature::Text)?;
    let capitals = |text: &str| text.chars().filter(|char| char.is_uppercase()).count();
    let has_same_case = |place: &Range<usize>| {
        let stated = &input.text[place.clone()];
        capitals(stated) == capitals(leaf.text())
            && stated.starts_with(char::is_uppercase) == leaf.text().starts_with(char::is_uppercase)
    };
    let is_respelled = !has_same_case(&place) && !places.iter().take(place::MAX_TRIES).any(has_same_case);
    is_respelled.then(|| on_one_line(&input.text[place]))
}

pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
