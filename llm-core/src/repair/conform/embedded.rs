//! JSON inside a string.

use super::Conformer;
use crate::repair::syntax::{Context, Halt, Hint, Parser};
use crate::repair::{ParseOptions, RepairKind};
use crate::shape::{Kind, Shape};
use crate::tape::{Node, Tag, Text, Value};

/// Each level copies the text, and no model stringifies more often.
const MAX_LEVELS: usize = 3;

impl<'s> Conformer<'s, '_, '_> {
    /// Whether a string stands where a list or an object should, and looks like one.
    pub(super) fn holds_json(&self, shape: &Shape, value: Value<'_>) -> bool {
        let wants_container = match &shape.kind {
            Kind::List { .. } | Kind::Tuple(_) | Kind::Map { .. } | Kind::Struct(_) => true,
            Kind::Enum(own) => !own.is_labels() && own.variants.iter().all(|variant| !variant.untagged),
            _ => false,
        };
        let text = self.text.of(value.node).trim_start();
        wants_container && value.tag() == Tag::String && text.trim_start_matches('"').starts_with(['{', '['])
    }

    pub(super) fn embedded(&mut self, shape: &'s Shape, value: Value<'_>) {
        let is_any = matches!(shape.kind, Kind::Any);
        match self.read_embedded(shape, value) {
            Ok(nodes) => {
                if !is_any {
                    self.replaced(RepairKind::Stringified, value, Value::first(&nodes));
                }
                self.visits += super::VISITS_PER_NODE * nodes.len();
                self.embedded += 1;
                // The caller checks the constraints.
                self.by_kind(shape, Value::first(&nodes));
                self.embedded -= 1;
            }
            Err(Halt::TooDeep) => {
                self.exhausted = true;
                self.out.push(Node::NULL);
            }
            // Asked for a string of JSON, a model may write plain text.
            Err(_) if is_any && !self.text.of(value.node).trim_start().starts_with(['{', '[', '"']) => {
                self.copy(value)
            }
            Err(_) => self.mismatch(shape, value),
        }
    }

    pub(super) fn read_embedded(&mut self, shape: &'s Shape, value: Value<'_>) -> Result<Vec<Node>, Halt> {
        if self.embedded == MAX_LEVELS {
            return Err(Halt::TooDeep);
        }
        let content = self.text.of(value.node).trim().to_owned();
        let mut inner = Text::new(&content);
        let max_depth = self.options.max_depth.saturating_sub(self.trail.depth());
        let options = ParseOptions { max_depth, ..self.options };
        let mut parser = Parser::new(&mut inner, 0..content.len(), Vec::new(), &options);
        parser.value(Hint::guess(shape), Context::Root)?;
        let is_whole = parser.rest().is_empty();
        let mut nodes = parser.nodes;
        if !is_whole || matches!(nodes[..], [Node { tag: Tag::Word, .. }] | [_, Node { tag: Tag::Word, .. }])
        {
            return Err(Halt::Broken(&"JSON"));
        }
        for node in nodes.iter_mut().filter(|node| !node.is_container()) {
            *node = self.text.rewrite(value.node, node.tag, inner.of(*node));
        }
        Ok(nodes)
    }
}
