//! What a type asks for, in the terms that decide how a long text is best read.

use super::DynamicType;
use crate::shape::{Basis, Id, Kind, Shape};
use std::collections::HashSet;

/// The kinds of value that a type has.
#[derive(Default)]
pub struct Outline {
    /// It has a list.
    pub has_lists: bool,
    /// It has a list of records.
    pub has_rows: bool,
    /// Such a list is inside another list.
    pub has_nested_rows: bool,
    /// Outside its lists it has a single value, such as a name or a total.
    pub has_facts: bool,
    /// One of those is a boolean or is `inferred`.
    pub has_judgement: bool,
    /// It has a map.
    pub has_entries: bool,
    /// It has a number that need not be whole.
    pub has_amounts: bool,
    /// One of those is inside a list.
    pub has_amounts_in_lists: bool,
}

/// Looks through a type once.
pub fn outline(ty: &DynamicType) -> Outline {
    let mut outline = Outline::default();
    outline.visit(ty.shape(), false, &mut HashSet::new());
    outline
}

impl Outline {
    /// Whether it asks for nothing, as a record with no fields does.
    pub fn is_empty(&self) -> bool {
        !(self.has_lists || self.has_facts || self.has_entries)
    }

    /// Whether its answer grows with the text.
    pub fn gathers(&self) -> bool {
        self.has_rows || self.has_entries || !self.has_facts
    }

    fn visit(&mut self, shape: &Shape, is_in_list: bool, seen: &mut HashSet<(Id, bool)>) {
        self.has_judgement |= !is_in_list && shape.basis() == Some(Basis::Inferred);
        match &shape.kind {
            Kind::Named(named) if seen.insert((named.id, is_in_list)) => {
                self.visit(named.definition(), is_in_list, seen)
            }
            Kind::Named(_) => {}
            Kind::List { item, .. } => {
                self.has_lists = true;
                let has_records = item.is_container();
                self.has_rows |= has_records;
                self.has_nested_rows |= has_records && is_in_list;
                self.visit(item, true, seen);
            }
            Kind::Map { value, .. } => {
                self.has_entries = true;
                self.visit(value, true, seen);
            }
            _ if shape.children().is_empty() && !matches!(shape.kind, Kind::Struct(_)) => {
                self.has_facts |= !is_in_list;
                let is_amount = matches!(shape.kind, Kind::Float { .. } | Kind::Decimal);
                self.has_amounts |= is_amount;
                self.has_amounts_in_lists |= is_amount && is_in_list;
                self.has_judgement |= !is_in_list && matches!(shape.kind, Kind::Bool);
            }
            _ => shape.children().into_iter().for_each(|child| self.visit(child, is_in_list, seen)),
        }
    }
}
