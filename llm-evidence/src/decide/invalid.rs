//! One bad value does not cost the record. An invalid value that the type can do without is withheld.

use super::sums::{absent_terms, terms};
use super::verdict::{Draft, Leaf, Status};
use crate::report::Reason;
use llm_core::__private::{Data, Need, Sum};
use llm_core::{Fault, FaultKind, Path, Segment};
use std::collections::HashMap;

/// Marks what must go for each fault to go. If one of them is in a required place, it marks nothing and says so.
pub fn withhold<'f>(draft: &mut Draft, faults: impl IntoIterator<Item = &'f Fault>) -> Result<(), Required> {
    let mut going: HashMap<Path, &Fault> = HashMap::new();
    for fault in faults {
        let way = way_to(&draft.root, fault.location());
        // A sum that fails does not say which of its terms is wrong.
        let mut is_explained = false;
        if let (FaultKind::Sum, [.., record, field]) = (fault.kind, &way[..]) {
            let is_own = |sum: &&Sum| field.path.last() == Some(&Segment::Field(sum.field().into()));
            for sum in record.role.sums.iter().filter(is_own).filter(|sum| !sum.has_rows()) {
                let terms = terms(sum, record);
                is_explained |= lacks_an_operand(sum, record, &terms, field);
                let optional = terms.into_iter().filter(|term| is_optional(term));
                going.extend(optional.map(|term| (term.path.clone(), fault)));
            }
        }
        match dispensable(&way) {
            _ if is_explained => {}
            Some(part) => _ = going.insert(part.path.clone(), fault),
            None => return Err(Required),
        }
    }
    if !going.is_empty() {
        mark(&mut draft.root, &going);
    }
    Ok(())
}

/// Whether a sum can do without all its operands, and one of them is absent or does not stand. That it fails
/// then says nothing against its field.
fn lacks_an_operand(sum: &Sum, record: &Leaf, terms: &[&Leaf], field: &Leaf) -> bool {
    let mut operands = terms.iter().filter(|term| term.path != field.path);
    operands.clone().all(|term| is_optional(term))
        && (operands.any(|term| !term.note.is_supported()) || !absent_terms(sum, record).is_empty())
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
