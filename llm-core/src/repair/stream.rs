//! Reads a reply while it arrives, with the same grammar.
//!
//! Text is read again only once it has grown by a fixed share, so the total work is linear.

use super::conform::Conformer;
use super::syntax::{Context, Hint, Parser};
use super::{ParseOptions, locate, names};
use crate::DynamicType;
use crate::answer::Answer;
use crate::shape::{LlmOutput, Shape};
use crate::tape::{Text, Value};
use std::marker::PhantomData;

/// Says when text that was `seen` bytes long is worth reading again.
fn has_grown(seen: &mut usize, len: usize, share: usize) -> bool {
    let has_grown = len > *seen + *seen / share;
    if has_grown {
        *seen = len;
    }
    has_grown
}

/// Makes partial results of a growing reply.
pub trait Parts: Default + Send + 'static {
    /// One result.
    type Part: Send;
    /// A newer part replaces one that has not been taken yet.
    const SUPERSEDES: bool;

    /// The parts that the newest text gives.
    fn advance(&mut self, ty: &DynamicType, reply: &str, options: &ParseOptions<'_>) -> Vec<Self::Part>;

    /// Whether the parts so far stand, and those that are still due.
    fn finish(&self, _: &DynamicType, _: &Answer) -> (bool, Vec<Self::Part>) {
        (true, Vec::new())
    }
}

/// Snapshots of a value that is still being written.
#[derive(Default)]
pub struct Preview {
    seen: usize,
    last: serde_json::Value,
}

impl Parts for Preview {
    type Part = serde_json::Value;
    const SUPERSEDES: bool = true;

    fn advance(&mut self, ty: &DynamicType, reply: &str, options: &ParseOptions<'_>) -> Vec<Self::Part> {
        self.snapshot(ty, reply, options).into_iter().collect()
    }
}

impl Preview {
    /// What is known so far, in the type's own form, if that has changed.
    fn snapshot(
        &mut self,
        ty: &DynamicType,
        reply: &str,
        options: &ParseOptions<'_>,
    ) -> Option<serde_json::Value> {
        if !has_grown(&mut self.seen, reply.len(), 64)
            || reply.len() > options.max_bytes.min(super::MOST_BYTES)
        {
            return None;
        }
        let (shape, mut text) = (ty.shape(), Text::new(reply));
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
pub struct Items<I> {
    /// Where the next item starts, once the list has been found.
    next: Option<usize>,
    /// How much of the text from there on has been read.
    seen: usize,
    given: Vec<serde_json::Value>,
    /// An item had a fault, so no later one may go ahead of it.
    stopped: bool,
    item: PhantomData<fn() -> I>,
}

impl<I> Default for Items<I> {
    fn default() -> Self {
        Self { next: None, seen: 0, given: Vec::new(), stopped: false, item: PhantomData }
    }
}

impl<I: LlmOutput + Send> Parts for Items<I> {
    type Part = I;
    const SUPERSEDES: bool = false;

    fn advance(&mut self, ty: &DynamicType, reply: &str, options: &ParseOptions<'_>) -> Vec<I> {
        if self.stopped || !has_grown(&mut self.seen, reply.len() - self.next.unwrap_or(0), 256) {
            return Vec::new();
        }
        let shape = names::record_of(ty.shape());
        self.next = self.next.or_else(|| list_start(shape, reply));
        std::iter::from_fn(|| self.item(shape, reply, options)).collect()
    }

    fn finish(&self, ty: &DynamicType, answer: &Answer) -> (bool, Vec<I>) {
        let stand = answer.build::<Vec<serde_json::Value>>(ty).is_ok_and(|all| all.starts_with(&self.given));
        let mut items: Vec<I> = answer.build(ty).unwrap_or_default();
        items.drain(..if stand { self.given.len().min(items.len()) } else { 0 });
        (stand, items)
    }
}

impl<I: LlmOutput> Items<I> {
    fn item(&mut self, shape: &Shape, reply: &str, options: &ParseOptions<'_>) -> Option<I> {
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
        (self.next, self.seen) = (Some(reply.len() - rest.len()), 0);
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
