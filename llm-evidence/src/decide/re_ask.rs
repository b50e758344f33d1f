//! A re-ask never spoils a field that was already supported.

use super::verdict::{Draft, Leaf, Status, Verdict};
use crate::candidate::Reader;
use crate::policy::Policy;
use crate::report::Support;
use llm_core::__private::{Data, Nature, Need};
use llm_core::{FaultKind, ParseError, Path};
use std::collections::{HashMap, HashSet};

/// Puts back what an earlier answer had right. `error` is why that one was refused.
pub fn keep_supported(draft: &mut Draft, earlier: &Draft, error: &ParseError, policy: &Policy) {
    let faulted = error.faults.iter().map(|fault| fault.location()).collect();
    let sums = error
        .faults
        .iter()
        .filter(|fault| fault.kind == FaultKind::Sum)
        .map(|fault| fault.location())
        .collect();
    let mut merge = Merge { policy, faulted, sums, restored: HashSet::new() };
    merge.part(&mut draft.root, &earlier.root, Doubt::None);
    draft.is_edited |= !merge.restored.is_empty();
    // A constraint that is still broken shows when the edited answer is checked again.
    if let Some(error) = &mut draft.faults {
        error.faults.retain(|fault| {
            fault.kind == FaultKind::Unreadable
                || !fault.location().ancestors().any(|path| merge.restored.contains(path))
        });
    }
}

struct Merge<'e> {
    policy: &'e Policy,
    faulted: HashSet<&'e Path>,
    /// Those of them whose sums failed.
    sums: HashSet<&'e Path>,
    restored: HashSet<Path>,
}

/// What there is against an earlier value.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Doubt {
    None,
    /// It is in a list, whose items may have moved.
    Position,
    /// Something around it was refused, so the model may change it on purpose.
    Surroundings,
}

impl Merge<'_> {
    fn part(&mut self, new: &mut Leaf, old: &Leaf, doubt: Doubt) {
        let is_faulted = self.faulted.contains(&old.path);
        let doubt = if is_faulted { Doubt::Surroundings } else { doubt };
        // What a second look showed of a value holds when the model gives it again.
        if new.is_leaf()
            && new.note.status == Status::Open
            && new.text() == old.text()
            && old.note.origin.reader == Reader::SecondLook
        {
            new.note = Verdict::of(new, &old.note.origin, self.policy);
        }
        // A model that copies a value from its last reply is sure of that, and no surer of the value.
        if new.is_leaf()
            && new.text() == old.text()
            && old.note.origin.probability < new.note.origin.probability
        {
            new.note.origin.probability = old.note.origin.probability.or(new.note.origin.probability);
        }
        // A sum that fails does not say that its field is not stated.
        if matches!(new.data, Data::Null)
            && new.role.need == Need::Required
            && self.sums.contains(&old.path)
            && found(old) > 0
        {
            self.restored.insert(old.path.clone());
            *new = old.clone();
        }
        let is_enum = new.role.nature == Nature::Judgement;
        match (&mut new.data, &old.data) {
            (Data::Object(news), Data::Object(olds)) if !is_enum || is_same_variant(news, olds) => {
                let positions: HashMap<String, usize> =
                    news.iter().enumerate().map(|(at, [key, _])| (key.text().into(), at)).collect();
                for [key, value] in olds {
                    match positions.get(key.text()) {
                        Some(at) => self.part(&mut news[*at][1], value, doubt),
                        None if doubt < Doubt::Surroundings && self.is_sound(value) => {
                            self.restored.insert(value.path.clone());
                            news.push([key.clone(), value.clone()]);
                        }
                        None => {}
                    }
                }
            }
            (Data::List(news), Data::List(olds)) if news.len() == olds.len() => {
                let doubt = if doubt == Doubt::None { Doubt::Position } else { doubt };
                for (new, old) in news.iter_mut().zip(olds).filter(|(new, old)| !conflict(new, old)) {
                    self.part(new, old, doubt);
                }
            }
            _ => {
                let is_spoiled = match doubt {
                    Doubt::None => found(new) <= found(old),
                    Doubt::Position => found(new) < found(old),
                    Doubt::Surroundings => new.is_leaf() && new.note.status == Status::Open,
                };
                if is_spoiled && self.is_sound(old) && (!old.is_leaf() || new.text() != old.text()) {
                    self.restored.insert(old.path.clone());
                    *new = old.clone();
                }
            }
        }
    }

    /// Whether something in a part was found in the input, and nothing in it was refused.
    fn is_sound(&self, part: &Leaf) -> bool {
        fn has_fault(part: &Leaf, faulted: &HashSet<&Path>) -> bool {
            faulted.contains(&part.path) || part.parts().iter().any(|child| has_fault(child, faulted))
        }
        let lacks_key = || self.faulted.iter().any(|fault| fault.ancestors().nth(1) == Some(&part.path));
        found(part) > 0 && !has_fault(part, &self.faulted) && (part.is_leaf() || !lacks_key())
    }
}

fn found(part: &Leaf) -> usize {
    let is_found = matches!(
        part.note.status,
        Status::Supported(Support::Quoted | Support::Converted | Support::Paraphrased)
    );
    usize::from(is_found && part.is_leaf()) + part.parts().iter().map(found).sum::<usize>()
}

/// Whether two items have different values from the input in one field, and so are different items.
fn conflict(new: &Leaf, old: &Leaf) -> bool {
    match &new.data {
        Data::Object(members) => {
            members.iter().any(|[key, value]| old.member(key.text()).is_some_and(|old| conflict(value, old)))
        }
        _ => new.is_leaf() && found(new) > 0 && found(old) > 0 && new.text() != old.text(),
    }
}

fn is_same_variant(news: &[[Leaf; 2]], olds: &[[Leaf; 2]]) -> bool {
    let label = |value: &Leaf| (value.role.nature == Nature::Judgement).then(|| value.text().to_owned());
    news.len() == olds.len()
        && news
            .iter()
            .zip(olds)
            .all(|([key, new], [old_key, old])| key.text() == old_key.text() && label(new) == label(old))
}
