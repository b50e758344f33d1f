//! One bad value does not cost the record. An invalid value that the type can do without is withheld.

use super::sums::terms;
use super::verdict::{Draft, Leaf, Status};
use crate::report::Reason;
use llm_core::__private::{Data, Need};
use llm_core::{Fault, FaultKind, Path, Segment};
use std::collections::HashMap;

/// Marks what must go for each fault to go. If one of them is in a required place, it marks nothing and says so.
pub fn withhold<'f>(draft: &mut Draft, faults: impl IntoIterator<Item = &'f Fault>) -> Result<(), Required> {
    let mut going: HashMap<Path, &Fault> = HashMap::new();
    for fault in faults {
        let way = way_to(&draft.root, fault.location());
        going.insert(dispensable(&way).ok_or(Required)?.path.clone(), fault);
        // A sum that fails does not say which of its terms is wrong.
        if let (FaultKind::Sum, [.., record, field]) = (fault.kind, &way[..]) {
            let own = record
                .role
                .sums
                .iter()
                .filter(|sum| field.path.last() == Some(&Segment::Field(sum.field().into())));
            let terms = own.filter(|sum| !sum.has_rows()).flat_map(|sum| terms(sum, record));
            going.extend(terms.filter(|term| is_optional(term)).map(|term| (term.path.clone(), fault)));
        }
    }
    if !going.is_empty() {
        mark(&mut draft.root, &going);
    }
    Ok(())
}

/// A fault is in a value that the type cannot do without.
pub struct Required;

/// The parts from the root to a path, as far as they are there.
fn way_to<'p>(root: &'p Leaf, path: &Path) -> Vec<&'p Leaf> {
    let mut way = vec![root];
    for segment in path.segments() {
        let next = match (segment, &way[way.len() - 1].data) {
            (Segment::Index(at), Data::List(items)) => items.get(*at),
            (Segment::Field(name) | Segment::Key(name), _) => way[way.len() - 1].member(name),
            _ => None,
        };
        let Some(next) = next else { break };
        way.push(next);
    }
    way
}

/// The innermost part on the way that can go. A row cannot, since that would leave a shorter list, and nor
/// can the whole answer.
fn dispensable<'p>(way: &[&'p Leaf]) -> Option<&'p Leaf> {
    let part = *way.iter().skip(1).rev().find(|part| part.role.need != Need::Required)?;
    let has_value = part.is_leaf() || !part.parts().is_empty();
    (has_value && (is_optional(part) || part.is_leaf())).then_some(part)
}

fn is_optional(part: &Leaf) -> bool {
    matches!(part.role.need, Need::Nullable | Need::Omittable)
}

fn mark(part: &mut Leaf, going: &HashMap<Path, &Fault>) {
    let Some(fault) = going.get(&part.path).filter(|_| !part.role.is_key) else {
        return part.parts_mut().iter_mut().for_each(|inner| mark(inner, going));
    };
    // What the input lacks keeps that reason.
    if fault.kind == FaultKind::NotInInput && part.is_leaf() {
        return;
    }
    part.note.withhold(Reason::Invalid);
    for leaf in part.leaves_mut() {
        leaf.note.status = Status::Withheld(Reason::Invalid);
        leaf.note.fault = Some(Box::new((*fault).clone()));
    }
}
