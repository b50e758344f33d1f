//! The set of rules that one value must keep.

use super::Builder;
use crate::dynamic::import::Result;
use crate::dynamic::import::graph::{End, Graph, Node, NodeId, Rule, Types};
use std::collections::HashSet;

/// What gathering one rule counts for, against the limit of size.
const RULE_BYTES: usize = 8;

#[derive(Clone, Default)]
pub struct Parts<'g> {
    pub place: &'g str,
    /// With every `$ref` and `allOf` followed.
    pub rules: Vec<&'g Rule>,
    /// The schemas that describe the value, the outermost first.
    pub nodes: Vec<&'g Node>,
    /// Choices that only narrow an object which the other rules describe.
    pub narrowing: Vec<&'g Rule>,
}

impl<'g> Builder<'g> {
    pub(super) fn parts(&mut self, schemas: &[NodeId]) -> Result<Parts<'g>> {
        self.gather(Parts { place: "#", ..Parts::default() }, schemas)
    }

    /// The rules, with the choice at position `choice` replaced by one of its branches.
    pub(super) fn branch(&mut self, parts: &Parts<'g>, choice: usize, branch: NodeId) -> Result<Parts<'g>> {
        let mut outer = Parts { nodes: Vec::new(), ..parts.clone() };
        outer.rules.remove(choice);
        self.gather(outer, &[branch])
    }

    /// The branches of the first choice that can be something other than `null`.
    pub(super) fn branches(&mut self, parts: &Parts<'g>) -> Result<Vec<Parts<'g>>> {
        let Some((at, Rule::Choice { branches, .. })) = parts.choice() else { return Ok(Vec::new()) };
        let mut all =
            branches.iter().map(|branch| self.branch(parts, at, *branch)).collect::<Result<Vec<_>>>()?;
        all.retain(|branch| branch.types().without(Types::NULL) != Types::NONE);
        Ok(all)
    }

    fn gather(&mut self, mut parts: Parts<'g>, schemas: &[NodeId]) -> Result<Parts<'g>> {
        let graph: &'g Graph = self.graph;
        let mut seen = HashSet::new();
        let mut held: HashSet<_> = parts.rules.iter().map(|rule| std::ptr::from_ref(*rule)).collect();
        let mut waiting: Vec<NodeId> = schemas.iter().rev().copied().collect();
        parts.place = schemas.first().map_or(parts.place, |at| &graph.nodes[*at].place);
        while let Some(at) = waiting.pop() {
            let node = &graph.nodes[at];
            if !seen.insert(at) {
                continue;
            }
            self.spend(RULE_BYTES * (1 + node.rules.len()), parts.place)?;
            parts.nodes.push(node);
            let is_also = |rule: &&Rule| matches!(rule, Rule::Also(_));
            waiting.extend(node.rules.iter().rev().filter(is_also).flat_map(Rule::in_place));
            parts.rules.extend(node.rules.iter().filter(|rule| !is_also(rule) && held.insert(*rule)));
        }
        self.spend(RULE_BYTES * parts.rules.len(), parts.place)?;
        Ok(parts)
    }
}

impl<'g> Parts<'g> {
    /// The first choice that is still open, and its position.
    pub fn choice(&self) -> Option<(usize, &'g Rule)> {
        self.rules.iter().copied().enumerate().find(|(_, rule)| {
            matches!(rule, Rule::Choice { .. }) && !self.narrowing.iter().any(|own| std::ptr::eq(*own, *rule))
        })
    }

    /// The types that `type`, `enum` and `const` leave.
    pub fn types(&self) -> Types {
        self.rules.iter().fold(Types::ALL, |types, rule| match rule {
            Rule::Types(own) => types.and(*own),
            Rule::Values(values) => types.and(values.types),
            _ => types,
        })
    }

    /// Where no type is given, the keywords tell it: an author who writes `properties` means an object.
    pub fn likely_types(&self) -> Types {
        let implied = self.rules.iter().filter_map(|rule| rule.subject()).reduce(Types::or);
        Some(self.types()).filter(|types| *types != Types::ALL).or(implied).unwrap_or(Types::ALL)
    }

    /// The bounds on the characters, items or keys of a value of this type.
    pub fn counts(&self, of: Types) -> (Option<usize>, Option<usize>) {
        let all = |wanted| {
            self.rules.iter().filter_map(move |rule| match rule {
                &&Rule::Count(types, end, count) if (types, end) == (of, wanted) => Some(count),
                _ => None,
            })
        };
        (all(End::Min).max().filter(|min| *min > 0), all(End::Max).min())
    }

    /// It is equal for two sets that have the same shape.
    pub fn key(&self, graph: &Graph) -> Vec<usize> {
        let target = |at: &NodeId| match graph.nodes[*at].rules[..] {
            [Rule::Also(target)] => target,
            [Rule::Types(Types::NULL)] => usize::MAX,
            _ => *at,
        };
        let mut keys: Vec<Vec<usize>> = Vec::new();
        for rule in &self.rules {
            keys.push(match rule {
                // Pydantic writes a union out again at each use.
                Rule::Choice { branches, exclusive } => [branches.len(), usize::from(*exclusive)]
                    .into_iter()
                    .chain(branches.iter().map(target))
                    .collect(),
                _ => vec![usize::MAX, std::ptr::from_ref(*rule).addr()],
            });
        }
        keys.sort();
        keys.concat()
    }
}
