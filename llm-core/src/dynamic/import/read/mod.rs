//! JSON to a graph of rules. Only what the root reaches is read.

mod keywords;
mod references;

use super::ImportErrorKind::{Invalid, Limit};
use super::graph::{Graph, Node, NodeId, Rule, Types};
use super::pattern::Compiler;
use super::source::{Root, inside};
use super::{ImportError, MAX_DEPTH, MAX_SCHEMAS, Result};
use crate::json::Json;
use crate::shape::{Basis, Sum};
use std::collections::HashMap;

/// Whether the order of properties is the author's.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    AsWritten,
    MayBeSorted,
}

/// A piece of the document, and where it stands.
#[derive(Clone)]
struct Location<'j> {
    json: &'j Json,
    place: String,
    /// The nearest schema around it with an `$id`, and its place. A `#` refers to that.
    base: (&'j Json, usize),
}

struct SchemaParser<'j> {
    root: Location<'j>,
    order: Order,
    nodes: Vec<Node>,
    known: HashMap<*const Json, NodeId>,
    patterns: Compiler,
    depth: usize,
}

pub fn graph(root: &Root<'_>, order: Order) -> Result<Graph> {
    let location =
        Location { json: root.schema, place: root.place.clone(), base: (root.schema, root.place.len()) };
    let mut reader = SchemaParser {
        root: location.clone(),
        order,
        nodes: Vec::new(),
        known: HashMap::new(),
        patterns: Compiler::default(),
        depth: 0,
    };
    let at = reader.schema(&location)?;
    let description = &mut reader.nodes[at].description;
    *description = description.take().or(root.description.map(String::from));
    references::refuse_loops(&reader.nodes)?;
    Ok(Graph { nodes: reader.nodes, root: at })
}

impl<'j> Location<'j> {
    fn child(&self, key: &str, json: &'j Json) -> Self {
        let place = inside(&self.place, key);
        let is_base = json.text_at("$id").is_some_and(|id| !id.starts_with('#'));
        Self { json, base: if is_base { (json, place.len()) } else { self.base }, place }
    }

    fn at(&self, key: &str) -> Option<Self> {
        Some(self.child(key, self.json.at(key)?))
    }

    fn items(&self) -> Result<impl Iterator<Item = Self>> {
        let items = self.json.items().ok_or_else(|| self.must_be("a list"))?;
        Ok(items.iter().enumerate().map(|(at, json)| self.child(&at.to_string(), json)))
    }

    fn members(&self) -> Result<impl Iterator<Item = (&'j str, Self)>> {
        let members = self.json.members().ok_or_else(|| self.must_be("an object"))?;
        Ok(members.iter().map(|(key, json)| (&**key, self.child(key, json))))
    }

    fn text(&self) -> Result<&'j str> {
        self.json.scalar().as_str().ok_or_else(|| self.must_be("a string"))
    }

    fn must_be(&self, what: &str) -> ImportError {
        Invalid.at(&self.place, format!("it must be {what}"))
    }
}

impl<'j> SchemaParser<'j> {
    fn schema(&mut self, location: &Location<'j>) -> Result<NodeId> {
        if let Some(at) = self.known.get(&std::ptr::from_ref(location.json)) {
            return Ok(*at);
        }
        if self.depth >= MAX_DEPTH {
            return Err(ImportError::too_deep(&location.place));
        }
        let at = self.add(location, Vec::new())?;
        self.known.insert(location.json, at);
        self.depth += 1;
        let mut rules = match location.json.scalar().as_bool() {
            Some(true) => Vec::new(),
            Some(false) => vec![Rule::Types(Types::NONE)],
            None if location.json.members().is_some() => self.rules(location)?,
            None => return Err(location.must_be("a schema: an object, `true` or `false`")),
        };
        self.depth -= 1;
        // OpenAPI 3.0 has no type `null`.
        if location.json.is_true_at("nullable") {
            let branches =
                vec![self.add(location, rules)?, self.add(location, vec![Rule::Types(Types::NULL)])?];
            rules = vec![Rule::Choice { branches, exclusive: false }];
        }
        self.nodes[at].rules = rules;
        annotate(&mut self.nodes[at], location)?;
        Ok(at)
    }

    fn add(&mut self, location: &Location<'j>, rules: Vec<Rule>) -> Result<NodeId> {
        if self.nodes.len() >= MAX_SCHEMAS {
            return Err(
                Limit.at(&location.place, format!("the document passes the limit of {MAX_SCHEMAS} schemas"))
            );
        }
        self.nodes.push(Node { place: location.place.clone(), rules, ..Node::default() });
        Ok(self.nodes.len() - 1)
    }

    fn schemas(&mut self, list: &Location<'j>) -> Result<Vec<NodeId>> {
        list.items()?.map(|item| self.schema(&item)).collect()
    }

    fn schema_at(&mut self, location: &Location<'j>, key: &str) -> Result<Option<NodeId>> {
        location.at(key).map(|inner| self.schema(&inner)).transpose()
    }
}

fn annotate(node: &mut Node, location: &Location<'_>) -> Result<()> {
    let text =
        |key| location.json.text_at(key).map(str::trim).filter(|text| !text.is_empty()).map(String::from);
    node.title = text("title");
    node.description = text("description");
    let examples = location.json.at("examples").and_then(Json::items).unwrap_or_default();
    node.examples = examples.iter().chain(location.json.at("example")).map(Json::plain).collect();
    node.default = location.json.at("default").map(Json::plain);
    node.equals = location.at(Sum::KEYWORD).map(|formula| formula.text().map(String::from)).transpose()?;
    for basis in [Basis::Verbatim, Basis::Inferred] {
        let Some(flag) = location.at(basis.keyword()) else { continue };
        let is_set = flag.json.scalar().as_bool().ok_or_else(|| flag.must_be("true or false"))?;
        if is_set && node.basis.replace(basis).is_some() {
            return Err(Invalid.at(&flag.place, "give either `x-verbatim` or `x-inferred`, not both"));
        }
    }
    Ok(())
}
