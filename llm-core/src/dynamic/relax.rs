//! The type that a piece is asked for. It lacks the constraints that only the whole value can meet.

use super::DynamicType;
use crate::shape::{Id, Kind, Shape, Sum};
use std::collections::{HashMap, HashSet};

/// The type without the lengths and validators of all that may be spread over several pieces.
/// Those of a scalar or a plain row stay, so that a re-ask can mend it.
pub fn for_pieces(ty: &DynamicType) -> DynamicType {
    relaxed(ty, |_| false)
}

/// Likewise for an answer whose lists code will complete. The sums that add up no rows stay.
pub fn for_tables(ty: &DynamicType) -> DynamicType {
    relaxed(ty, |sum| !sum.has_rows())
}

fn relaxed(ty: &DynamicType, keeps: fn(&Sum) -> bool) -> DynamicType {
    let mut shape = ty.shape().clone();
    let mut relaxing = Relaxing { keeps, definitions: Vec::new(), known: HashMap::new(), has_changed: false };
    relaxing.visit(&mut shape, false);
    if relaxing.has_changed { DynamicType::new(shape.linked(relaxing.definitions)) } else { ty.clone() }
}

struct Relaxing {
    keeps: fn(&Sum) -> bool,
    definitions: Vec<Shape>,
    /// A reference to the new definition of each named type, inside an item and outside one.
    known: HashMap<(Id, bool), Shape>,
    has_changed: bool,
}

impl Relaxing {
    fn visit(&mut self, shape: &mut Shape, is_in_item: bool) {
        if shape.rules.is_some() && shape.is_container() && (!is_in_item || grows(shape, &mut HashSet::new()))
        {
            shape.keep_only_sums(self.keeps);
            self.has_changed = true;
        }
        if let Kind::Named(named) = &shape.kind {
            let key = (named.id, is_in_item);
            if !self.known.contains_key(&key) {
                let position = self.definitions.len();
                let mut definition = named.definition().clone();
                self.known.insert(key, Shape::reference(Id::new(), named.name.to_string(), position));
                self.definitions.push(Shape::never());
                self.visit(&mut definition, is_in_item);
                self.definitions[position] = definition;
            }
            shape.kind = self.known[&key].kind.clone();
        }
        let is_in_item = is_in_item || matches!(shape.kind, Kind::List { .. });
        shape.children_mut().into_iter().for_each(|child| self.visit(child, is_in_item));
    }
}

/// Whether there is a list or a map in it.
fn grows(shape: &Shape, seen: &mut HashSet<Id>) -> bool {
    match &shape.kind {
        Kind::List { .. } | Kind::Map { .. } | Kind::Any => true,
        Kind::Named(named) => seen.insert(named.id) && grows(named.definition(), seen),
        _ => shape.children().into_iter().any(|child| grows(child, seen)),
    }
}
