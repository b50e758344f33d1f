//! What the model wrote where repair refused it. A date or a number may still be a copy of the input's own.

use crate::input::Input;
use crate::trace::{Trace, readings};
use llm_core::__private::{Answer, Data, Digits, Nature, Part, Temporal, add_repair, with_faults};
use llm_core::{Fault, FaultKind, Path, RepairKind, RepairLevel};
use std::collections::{HashMap, HashSet};

/// Puts each refused value back as a leaf, and gives the traces that are not found as those of other leaves are.
///
/// Repair sees only the reply, so it refuses `03/04/27`. The rest of the input may settle what that means.
pub fn read(answer: &mut Answer, reply: &str, input: &Input, level: RepairLevel) -> HashMap<Path, Trace> {
    let mut traces = HashMap::new();
    let mut error = answer.faults.take();
    let is_of_a_value = |fault: &&Fault| matches!(fault.kind, FaultKind::Mismatch | FaultKind::Constraint);
    let faults = error.iter().flat_map(|error| &error.faults).filter(is_of_a_value);
    let faults: HashMap<_, _> = faults.map(|fault| (fault.location(), fault)).collect();
    let mut copies = Vec::new();
    put_back(&mut answer.root, reply, &faults, &mut copies);

    let texts = copies.iter().map(|leaf| if repair_kind(leaf).is_some() { leaf.text() } else { "" });
    let places =
        if copies.is_empty() { Vec::new() } else { input.haystack.find_texts(&Vec::from_iter(texts)) };
    let mut settled = HashSet::new();
    for (leaf, places) in copies.into_iter().zip(places) {
        let kind = repair_kind(leaf).filter(|kind| kind.level() <= level);
        let is_refused = faults.contains_key(&leaf.path);
        let read = kind.zip(places.first()).map(|(kind, place)| (kind, place, readings(leaf, input, place)));
        let is_own = |reading: &String| {
            reading == leaf.text() || (!is_refused && Digits::of(reading) == Digits::of(leaf.text()))
        };
        match read.filter(|(.., readings)| !readings.is_empty() && !readings.iter().any(is_own)) {
            Some((kind, _, mut only)) if only.len() == 1 => {
                add_repair(&mut answer.repairs, kind, &leaf.path, leaf.text(), &only[0]);
                *leaf = leaf.with_text(only.remove(0));
                answer.is_edited = true;
                settled.insert(leaf.path.clone());
            }
            Some((_, place, _)) => {
                traces.insert(leaf.path.clone(), Trace::Ambiguous(place.clone()));
                settled.insert(leaf.path.clone());
            }
            None => traces.extend(is_refused.then(|| (leaf.path.clone(), Trace::Invalid))),
        }
    }
    error.iter_mut().for_each(|error| error.faults.retain(|fault| !settled.contains(fault.location())));
    answer.faults = with_faults(error, Vec::new());
    traces
}

fn repair_kind(leaf: &Part) -> Option<RepairKind> {
    match leaf.role.nature {
        // A model that writes `"two"` has not copied a number but missed the type, and is asked again.
        Nature::Number { .. } if leaf.text().contains(char::is_numeric) => Some(RepairKind::Number),
        Nature::Temporal(Temporal::Date) => Some(RepairKind::Date),
        _ => None,
    }
}

/// Repair leaves `null` in place of a value that is not of its type. This also gathers the leaves that may be copies.
fn put_back<'p>(
    part: &'p mut Part,
    reply: &str,
    faults: &HashMap<&Path, &Fault>,
    copies: &mut Vec<&'p mut Part>,
) {
    let fault = faults.get(&part.path).filter(|_| !part.role.is_key);
    if let (Data::Null, Some(fault)) = (&part.data, fault) {
        let written = part.in_reply.clone().and_then(|bytes| Some((reply.get(bytes.clone())?, bytes.start)));
        part.data = match written {
            Some((text, start)) if reply[..start].ends_with('"') => {
                Data::Text(serde_json::from_str(&format!("\"{text}\"")).unwrap_or_else(|_| text.into()))
            }
            Some((text, _)) if text.parse::<serde_json::Number>().is_ok() => Data::Number(text.into()),
            Some((text, _)) => Data::Text(text.into()),
            None => Data::Text(fault.found.clone()),
        };
        part.in_reply.get_or_insert_default();
    }
    // `24.000` is valid JSON, but not for what a receipt in rupiah means by it.
    let may_be_grouped = matches!(part.role.nature, Nature::Number { .. })
        && part.text().split_once('.').is_some_and(|(_, fraction)| fraction.len() == 3);
    if (fault.is_some() || may_be_grouped) && part.is_leaf() {
        copies.push(part);
    } else {
        part.parts_mut().iter_mut().for_each(|inner| put_back(inner, reply, faults, copies));
    }
}
