//! Rules to shapes.
//!
//! A value must keep all the rules of several schemas at once: its own, those of a `$ref` or an `allOf`, and
//! those of one branch of a choice. So the unit of work is a set of rules, and no two schemas are ever merged.

mod conditions;
mod lists;
mod objects;
mod parts;
mod scalars;
mod sums;
mod unions;

pub use sums::check_sums;

use super::ImportErrorKind::Invalid;
use super::graph::{Graph, NodeId, Rule, Types};
use super::validate::Validator;
use super::{ImportError, MAX_DEPTH, MAX_EXPANDED, Result, size};
use crate::shape::{Basis, Id, Kind, Shape};
use parts::Parts;
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// How many rules may be tried on the document's own values: `null`, defaults and labels.
const MAX_STEPS: usize = 4_000_000;

/// A shape, or `None` if no value fits.
type Built = Result<Option<Shape>>;

struct Builder<'g> {
    graph: &'g Arc<Graph>,
    validator: Validator<'g>,
    definitions: Vec<Shape>,
    /// A reference to the definition of each set of rules that has one.
    known: HashMap<Vec<usize>, Option<Shape>>,
    /// How many more bytes may be built, roughly.
    budget: usize,
    depth: usize,
    has_sums: bool,
    /// The places of the schemas whose `x-equals` an object has taken up.
    placed_sums: HashSet<&'g str>,
}

/// The root, and the definitions that its references give the positions of.
pub fn shapes(graph: Graph) -> Result<(Shape, Vec<Shape>)> {
    let graph = &Arc::new(graph);
    let mut builder = Builder {
        graph,
        validator: Validator::new(graph, MAX_STEPS),
        definitions: Vec::new(),
        known: HashMap::new(),
        budget: 2 * MAX_EXPANDED,
        depth: 0,
        has_sums: graph.nodes.iter().any(|node| node.equals.is_some()),
        placed_sums: HashSet::new(),
    };
    let root = builder.shape(&[graph.root])?.ok_or_else(|| Invalid.at("#", "no value fits it"))?;
    builder.refuse_stray_sums()?;
    Ok((root, builder.definitions))
}

impl<'g> Builder<'g> {
    /// The shape of a value that fits all these schemas.
    fn shape(&mut self, schemas: &[NodeId]) -> Built {
        let parts = self.parts(schemas)?;
        let takes_null = self.offers_null(&parts)? && self.allows(&parts, &Value::Null)?;
        let shape = match self.shared(&parts)? {
            Some(shape) if takes_null && !matches!(shape.kind, Kind::Any) => {
                Shape::new(Kind::Option(Box::new(shape)))
            }
            Some(shape) => shape,
            None if takes_null => Shape::new(Kind::Null),
            None => return Ok(None),
        };
        self.annotated(shape, &parts).map(Some)
    }

    /// The shape without `null`. Where it may contain itself or be used again, that is a reference.
    fn shared(&mut self, parts: &Parts<'g>) -> Built {
        let Some(name) = self.name(parts)? else { return self.in_place(parts) };
        let key = parts.key(self.graph);
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let position = self.definitions.len();
        let reference = Shape::reference(Id::new(), name, position);
        self.definitions.push(Shape::never());
        self.known.insert(key.clone(), Some(reference.clone()));
        match self.in_place(parts)? {
            Some(definition) => self.definitions[position] = definition,
            None => drop(self.known.insert(key.clone(), None)),
        }
        Ok(self.known[&key].clone())
    }

    fn name(&mut self, parts: &Parts<'g>) -> Result<Option<String>> {
        if !parts.types().meets(Types::OBJECT.or(Types::ARRAY)) {
            return Ok(None);
        }
        let own = parts.nodes.iter().find_map(|node| node.name.clone());
        // The branches of a choice are built in place, so a cycle through them must end at the choice.
        let branches = self.branches(parts)?;
        let refers = |branch: &Parts<'_>| branch.nodes.iter().any(|node| node.name.is_some());
        Ok(own.or((branches.len() > 1 && branches.iter().any(refers)).then(|| "Choice".into())))
    }

    /// The shape without `null`, and not a reference to it.
    fn in_place(&mut self, parts: &Parts<'g>) -> Built {
        if self.depth >= MAX_DEPTH {
            return Err(ImportError::too_deep(parts.place));
        }
        self.depth += 1;
        let shape = if parts.choice().is_some() { self.choice(parts) } else { self.by_type(parts) }?;
        self.depth -= 1;
        self.spend(shape.as_ref().map_or(0, size::bytes), parts.place)?;
        Ok(shape)
    }

    fn by_type(&mut self, parts: &Parts<'g>) -> Built {
        let types = parts.likely_types();
        if types == Types::ALL {
            return self.with_conditions(Shape::any().clone(), parts, Types::ALL, |_| false).map(Some);
        }
        if let Some(decimal) = scalars::decimal(parts) {
            return Ok(Some(decimal));
        }
        let mut shapes = Vec::new();
        for (name, one) in types.without(Types::NULL).each() {
            let shape = match one {
                Types::OBJECT => self.object(parts),
                Types::ARRAY => self.list(parts),
                _ => self.scalar(parts, one),
            };
            shapes.extend(shape?.map(|shape| (name.to_owned(), shape)));
        }
        Ok(unions::untagged(shapes))
    }

    /// Whether the schema means to take `null`, as opposed to only forgetting to give a `type`.
    fn offers_null(&mut self, parts: &Parts<'g>) -> Result<bool> {
        let offers = parts.likely_types().has(Types::NULL);
        let Some((at, Rule::Choice { branches, .. })) = parts.choice() else { return Ok(offers) };
        for branch in branches.iter().filter(|_| parts.types().has(Types::NULL)) {
            let branch = self.branch(parts, at, *branch)?;
            self.depth += 1;
            if self.depth > MAX_DEPTH {
                return Err(ImportError::too_deep(parts.place));
            }
            let offers = self.offers_null(&branch)?;
            self.depth -= 1;
            if offers {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn allows(&mut self, parts: &Parts<'g>, value: &Value) -> Result<bool> {
        let allows = parts.rules.iter().all(|rule| self.validator.satisfies(rule, value));
        if self.validator.steps == 0 { Err(ImportError::too_expanded(parts.place)) } else { Ok(allows) }
    }

    fn annotated(&mut self, mut shape: Shape, parts: &Parts<'g>) -> Result<Shape> {
        let mut lines: Vec<&str> =
            parts.nodes.iter().filter_map(|node| node.description.as_deref()).collect();
        lines.extend(shape.description.as_deref());
        lines.dedup();
        shape.description = (!lines.is_empty()).then(|| lines.join("\n").into());
        shape.examples.extend(parts.nodes.iter().flat_map(|node| node.examples.iter().cloned()));
        shape.examples.dedup();
        // The innermost wins, and a schema's own keywords come before those that it refers to.
        let shape = match shape.basis().or(parts.nodes.iter().rev().find_map(|node| node.basis)) {
            Some(Basis::Verbatim) => shape.verbatim(),
            Some(Basis::Inferred) => shape.inferred(),
            None => shape,
        };
        self.spend(size::bytes(&shape), parts.place)?;
        Ok(shape)
    }

    fn spend(&mut self, bytes: usize, place: &str) -> Result<()> {
        self.budget = self.budget.checked_sub(bytes).ok_or_else(|| ImportError::too_expanded(place))?;
        Ok(())
    }
}
