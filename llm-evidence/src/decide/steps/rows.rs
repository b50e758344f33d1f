//! Where code and the model have both read a row of a table, code's reading stands.

use crate::candidate::{Candidate, Row, Rows};
use crate::decide::confidence;
use crate::decide::verdict::{Leaf, Status, Verdict};
use crate::equality::key;
use crate::policy::Policy;
use crate::report::Reason;
use llm_core::__private::{Data, Need};
use llm_core::Path;
use std::collections::HashMap;

/// Puts the rows into their lists, and gives the model's values that lose their place.
pub fn put_in(root: &mut Leaf, lists: &[Rows], follow_ups: &[Leaf], policy: &Policy) -> Vec<Leaf> {
    let mut filling = Filling { policy, later: HashMap::new(), displaced: Vec::new() };
    for (answer, root) in (1..).zip(follow_ups) {
        filling.index(answer, root);
    }
    let lists = lists.iter().map(|rows| (&rows.list, &rows.rows[..])).collect();
    filling.visit(root, &lists);
    give_back(root, &filling.displaced, policy);
    filling.displaced
}

/// A required total that lost its words to an item has them again if that item proves to be the total's own line.
fn give_back(root: &mut Leaf, displaced: &[Leaf], policy: &Policy) {
    let is_lost = |leaf: &&mut Leaf| {
        leaf.role.need == Need::Required && leaf.note.status == Status::Withheld(Reason::Contested)
    };
    for leaf in root.leaves_mut().into_iter().filter(is_lost) {
        if displaced.iter().flat_map(Leaf::leaves).any(|cell| cell.note.place() == leaf.note.place()) {
            leaf.note.status = Verdict::of(leaf, &leaf.note.origin, policy).status;
            confidence::hold_to_callers_minimum(leaf, policy);
        }
    }
}

struct Filling<'a> {
    policy: &'a Policy,
    /// The objects of the later answers, by the number of the answer and their path.
    later: HashMap<(usize, Path), &'a Leaf>,
    displaced: Vec<Leaf>,
}

impl<'a> Filling<'a> {
    fn index(&mut self, answer: usize, part: &'a Leaf) {
        if let Data::Object(_) = part.data {
            self.later.insert((answer, part.path.clone()), part);
        }
        part.parts().iter().for_each(|inner| self.index(answer, inner));
    }

    fn visit(&mut self, part: &mut Leaf, lists: &HashMap<&Path, &[Row]>) {
        match (&mut part.data, lists.get(&part.path)) {
            (Data::List(items), Some(rows)) => *items = self.list(std::mem::take(items), rows),
            _ => part.parts_mut().iter_mut().for_each(|inner| self.visit(inner, lists)),
        }
    }

    /// The model's order stands unless rows are added. Then the list is in the order of the text.
    fn list(&mut self, given: Vec<Leaf>, rows: &[Row]) -> Vec<Leaf> {
        let mut row_of = HashMap::new();
        for row in rows {
            row_of.extend(row.items.iter().filter(|(answer, _)| *answer == 0).map(|(_, path)| (path, row)));
        }
        let mut items: Vec<(usize, Leaf)> = Vec::new();
        for item in given {
            match row_of.get(&item.path) {
                Some(Row { start, items: all, cells: Some(cells) }) if all[0].1 == item.path => {
                    items.push((*start, self.with_cells(item, cells)));
                }
                Some(_) => self.displace(item),
                None => {
                    let start = item.leaves().iter().find_map(|leaf| Some(leaf.note.place()?.start));
                    items.push((start.or(items.last().map(|(start, _)| *start)).unwrap_or(0), item));
                }
            }
        }
        let count = items.len();
        for Row { start, items: said, cells } in rows {
            let Some(cells) = cells else { continue };
            let item = match said.first() {
                None => Some(self.weighed(cells)),
                Some(later) => {
                    self.later.get(later).copied().map(|item| self.with_cells(item.clone(), cells))
                }
            };
            items.extend(item.map(|item| (*start, item)));
        }
        if items.len() > count {
            items.sort_by_key(|(start, _)| *start);
        }
        items.into_iter().map(|(_, item)| item).collect()
    }

    fn with_cells(&mut self, mut given: Leaf, cells: &Candidate) -> Leaf {
        match &cells.data {
            Data::Object(others) => {
                let Data::Object(members) = &mut given.data else { return given };
                for [name, cell] in others {
                    match members.iter_mut().find(|[own, _]| own.text() == name.text()) {
                        Some([_, own]) => *own = self.with_cells(std::mem::take(own), cell),
                        None if cell.leaves().is_empty() => {}
                        None => members.push([name, cell].map(|part| self.weighed(part))),
                    }
                }
            }
            Data::Null if given.note.is_supported() && !given.text().is_empty() => {
                given.note.withhold(Reason::Overruled)
            }
            Data::Null => {}
            _ if key(&given) != key(cells) => {
                let read = self.weighed(cells);
                self.displace(std::mem::replace(&mut given, read));
            }
            _ if given.note.is_supported() && given.note.place() == cells.note.trace.place() => {}
            _ => given = self.weighed(cells),
        }
        given
    }

    fn weighed(&self, cells: &Candidate) -> Leaf {
        let mut part = cells.map(&mut |leaf| Verdict::of(leaf, &leaf.note, self.policy));
        for leaf in part.leaves_mut() {
            leaf.note.confidence = leaf.note.confidence.map(|own| self.policy.calibrated(own));
            // Its column is borne out by several rows or by a second question, which a single value is not.
            confidence::hold_to_callers_minimum(leaf, self.policy);
        }
        part
    }

    fn displace(&mut self, mut part: Leaf) {
        part.leaves_mut().into_iter().for_each(|leaf| leaf.note.withhold(Reason::Overruled));
        self.displaced.push(part);
    }
}
