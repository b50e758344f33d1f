//! `x-equals`. It stands on a property, and becomes a rule of the object around that.

use super::Builder;
use crate::dynamic::import::ImportErrorKind::{Invalid, Unsupported};
use crate::dynamic::import::Result;
use crate::dynamic::import::graph::NodeId;
use crate::shape::{Declaration, Naming, Shape, Sum};
use std::collections::HashSet;

impl Builder<'_> {
    /// The sums that the schemas of one property declare.
    pub(super) fn sums_of(&mut self, key: &str, schemas: &[NodeId]) -> Result<Vec<Declaration>> {
        if !self.has_sums {
            return Ok(Vec::new());
        }
        let parts = self.parts(schemas)?;
        let mut nodes = parts.nodes.clone();
        // Zod writes what is said of a nullable number inside its `anyOf`.
        if let [only] = &self.branches(&parts)?[..] {
            nodes.extend(&only.nodes);
        }
        let mut sums = Vec::new();
        for node in nodes {
            let Some(formula) = &node.equals else { continue };
            self.spend(key.len() + formula.len() + node.place.len(), parts.place)?;
            self.placed_sums.insert(&node.place);
            sums.push(Declaration {
                field: key.to_owned().into(),
                formula: formula.clone().into(),
                naming: Naming::Wire,
                place: format!("{}/{}", node.place, Sum::KEYWORD),
            });
        }
        Ok(sums)
    }

    /// A sum that no object took up would never be checked.
    pub(super) fn refuse_stray_sums(&self) -> Result<()> {
        let mut declaring = self.graph.nodes.iter().filter(|node| node.equals.is_some());
        let Some(stray) = declaring.find(|node| !self.placed_sums.contains(&*node.place)) else {
            return Ok(());
        };
        let reason = "it must stand on a property of an object, and not under a condition";
        Err(Unsupported.at(&format!("{}/{}", stray.place, Sum::KEYWORD), reason))
    }
}

/// Looks up the names of every formula, which takes a shape whose references are linked.
pub fn check_sums(root: &Shape) -> Result<()> {
    let mut seen = HashSet::new();
    let mut waiting = vec![root];
    while let Some(shape) = waiting.pop() {
        if let Some(Err(bad)) = shape.rules.as_ref().map(|rules| rules.sums.of(shape)) {
            return Err(Invalid.at(&bad.place, &*crate::repair::clip(&bad.reason, 400)));
        }
        waiting
            .extend(shape.as_named().filter(|named| seen.insert(named.id)).map(|named| named.definition()));
        waiting.extend(shape.children());
    }
    Ok(())
}
