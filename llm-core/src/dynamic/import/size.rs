//! Refuses shapes that would grow too large or too deep when a dialect writes their references out in place.

use super::{ImportError, MAX_DEPTH, MAX_EXPANDED, Result};
use crate::shape::{Dialect, Kind, Shape};

/// What one schema counts for, apart from its text.
pub const SCHEMA_BYTES: usize = 100;
pub const LABEL_BYTES: usize = 24;

pub fn check(root: &Shape, definitions: &[Shape]) -> Result<()> {
    let unmarked = || vec![false; definitions.len()];
    let mut walk =
        Walk { definitions, seen: unmarked(), recursive: unmarked(), open: Vec::new(), budget: MAX_EXPANDED };
    walk.find_cycles(root, 0)?;
    walk.expand(root, Dialect::LITE_RECURSION, 0)?;
    // The other dialects write each recursive definition once, by itself.
    walk.budget = MAX_EXPANDED;
    let kept: Vec<_> = definitions.iter().zip(walk.recursive.clone()).filter(|(_, kept)| *kept).collect();
    kept.into_iter().try_for_each(|(definition, _)| walk.expand(definition, 0, 0))
}

struct Walk<'a> {
    definitions: &'a [Shape],
    seen: Vec<bool>,
    recursive: Vec<bool>,
    open: Vec<usize>,
    budget: usize,
}

impl Walk<'_> {
    fn find_cycles(&mut self, shape: &Shape, depth: usize) -> Result<()> {
        let depth = deeper(shape, depth)?;
        let Some(index) = shape.position() else {
            return shape.children().into_iter().try_for_each(|child| self.find_cycles(child, depth));
        };
        self.recursive[index] |= self.open.contains(&index);
        if !std::mem::replace(&mut self.seen[index], true) {
            self.open.push(index);
            self.find_cycles(&self.definitions[index], depth)?;
            self.open.pop();
        }
        Ok(())
    }

    /// `turns` is how many more recursive definitions are written inside each other.
    fn expand(&mut self, shape: &Shape, turns: usize, depth: usize) -> Result<()> {
        let depth = deeper(shape, depth)?;
        self.budget = self.budget.checked_sub(bytes(shape)).ok_or_else(|| ImportError::too_expanded("#"))?;
        match shape.position() {
            None => shape.children().into_iter().try_for_each(|child| self.expand(child, turns, depth)),
            Some(index) if self.recursive[index] && (turns == 0 || self.open.contains(&index)) => Ok(()),
            Some(index) => {
                self.open.push(index);
                self.expand(&self.definitions[index], turns - usize::from(self.recursive[index]), depth)?;
                self.open.pop();
                Ok(())
            }
        }
    }
}

fn deeper(shape: &Shape, depth: usize) -> Result<usize> {
    let depth = depth + usize::from(!matches!(shape.kind, Kind::Option(_)));
    if depth > MAX_DEPTH { Err(ImportError::too_deep("#")) } else { Ok(depth) }
}

/// Roughly what a shape takes in a schema, without the shapes inside it.
pub fn bytes(shape: &Shape) -> usize {
    let text = |text: &Option<crate::shape::Name>| text.as_ref().map_or(0, |text| text.len());
    let json = |value: &serde_json::Value| value.to_string().len();
    let names: usize = match &shape.kind {
        Kind::Struct(record) => record
            .fields
            .iter()
            .map(|field| field.name.len() + field.default.as_deref().map_or(0, json))
            .sum(),
        Kind::Enum(choice) => {
            choice.variants.iter().map(|one| LABEL_BYTES + one.name.len() + text(&one.description)).sum()
        }
        _ => 0,
    };
    let limits = shape.rules.iter().map(|rules| &rules.limits).map(|limits| {
        limits.patterns.iter().map(|pattern| pattern.len()).sum::<usize>()
            + limits.conditions.iter().map(|condition| condition.bytes).sum::<usize>()
    });
    SCHEMA_BYTES
        + names
        + shape.rules.as_ref().map_or(0, |rules| rules.sums.bytes())
        + text(&shape.description)
        + shape.examples.iter().map(json).chain(limits).sum::<usize>()
}
