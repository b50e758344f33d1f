//! Reads a reply while it arrives, with the same grammar.
//!
//! Text is read again only once it has grown by a fixed share, so the total work is linear.

use super::conform::Conformer;
use super::syntax::{Context, Hint, Parser};
use super::{ParseOptions, locate, names};
use crate::shape::Shape;
use crate::tape::{Text, Value};
use serde::de::DeserializeOwned;

/// Says when text that was `seen` bytes long is worth reading again.
fn has_grown(seen: &mut usize, len: usize, share: usize) -> bool {
    let has_grown = len > *seen + *seen / share;
    if has_grown {
        *seen = len;
    }
    has_grown
}

/// Snapshots of a value that is still being written.
#[derive(Default)]
pub struct Preview {
    seen: usize,
    last: serde_json::Value,
}

impl Preview {
    /// What is known so far, in the type's own form, if that has changed.
    pub fn advance(
        &mut self,
        shape: &Shape,
        reply: &str,
        options: &ParseOptions<'_>,
    ) -> Option<serde_json::Value> {
        if !has_grown(&mut self.seen, reply.len(), 64)
            || reply.len() > options.max_bytes.min(super::MOST_BYTES)
        {
            return None;
        }
        let mut text = Text::new(reply);
        let mut parser =
            Parser::new(&mut text, locate::first_opener(reply)?..reply.len(), Vec::new(), options);
        parser.partial = true;
        parser.value(Hint::new(shape, true), Context::Root).ok()?;
        let Parser { nodes, trail, .. } = parser;
        let (reading, _) =
            Conformer::new(&mut text, trail, false, options).run(shape, Value::first(&nodes), true);
        let snapshot = reading.json(&text);
        let is_news = !snapshot.is_null()
            && snapshot != self.last
            && snapshot.as_object().is_none_or(|object| !object.is_empty());
        is_news.then(|| {
            self.last.clone_from(&snapshot);
            snapshot
        })
    }
}

/// The items of a root list, each once it is whole and valid.
#[derive(Default)]
pub struct Items {
    /// Where the next item starts, once the list has been found.
    next: Option<usize>,
    /// How much of the text from there on has been read.
    seen: usize,
    given: Vec<serde_json::Value>,
    /// An item had a fault, so no later one may go ahead of it.
    stopped: bool,
}

impl Items {
    /// The items that the newest text completes.
    pub fn advance<I: DeserializeOwned>(
        &mut self,
        list: &Shape,
        reply: &str,
        options: &ParseOptions<'_>,
    ) -> Vec<I> {
        if self.stopped || !has_grown(&mut self.seen, reply.len() - self.next.unwrap_or(0), 256) {
            return Vec::new();
        }
        let shape = names::record_of(list);
        self.next = self.next.or_else(|| list_start(shape, reply));
        std::iter::from_fn(|| self.item(shape, reply, options)).collect()
    }

    /// The items so far, as JSON.
    pub fn given(&self) -> &[serde_json::Value] {
        &self.given
    }

    fn item<I: DeserializeOwned>(
        &mut self,
        shape: &Shape,
        reply: &str,
        options: &ParseOptions<'_>,
    ) -> Option<I> {
        let mut text = Text::new(reply);
        let mut parser = Parser::new(&mut text, self.next?..reply.len(), Vec::new(), options);
        parser.skip().ok()?;
        parser.value(Hint::new(shape, true), Context::Item).ok()?;
        // Only what follows an item shows that it is over; after a number, even a comma may not.
        let after = parser.rest().trim_start();
        let rest = after.strip_prefix(',').filter(|rest| !rest.is_empty() || !Hint::guess(shape).is_number());
        let is_closed = parser.nodes.first().is_some_and(|node| node.is_container() && !node.open);
        let rest = rest
            .or(Some(after).filter(|after| after.starts_with(']') || (is_closed && after.starts_with('{'))))?;
        let Parser { nodes, trail, has_strays, .. } = parser;

        let (reading, error) =
            Conformer::new(&mut text, trail, has_strays, options).run(shape, Value::first(&nodes), false);
        let json = reading.json(&text);
        let item = error.is_none().then(|| reading.build(&text, options.level).ok()).flatten();
        self.stopped = item.is_none();
        let item = item?.value;
        self.given.push(json);
        self.next = Some(reply.len() - rest.len());
        self.seen = 0;
        Some(item)
    }
}

/// The position after the `[` of `[…` or of `{"items": […`.
fn list_start(item: &Shape, reply: &str) -> Option<usize> {
    let mut rest = &reply[locate::first_opener(reply)?..];
    if let Some(wrapper) = rest.strip_prefix('{') {
        let (key, after) = super::syntax::key_at(wrapper.trim_start())?;
        rest =
            Some(after.trim_start()).filter(|_| key == "items" || names::under_key(item, key).is_none())?;
    }
    rest.strip_prefix('[').map(|items| reply.len() - items.len())
}
