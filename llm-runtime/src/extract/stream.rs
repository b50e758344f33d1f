//! The attempt loop as a stream of events.

use super::{Error, Extract, Extraction, attempts};
use crate::shape::Shape;
use crate::{LlmOutput, ParseOptions};
use futures_util::stream::{self, BoxStream, StreamExt};
use llm_core::internal::{Items, Preview};
use serde_json::Value;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;

/// What a streamed extraction reports.
#[derive(Clone, Debug)]
pub enum Event<P, T> {
    /// The latest snapshot, or the next item. It is provisional until `Done`.
    Partial(P),
    /// The model is asked again: forget every `Partial` so far.
    Restart,
    /// The value, after every check. Nothing follows it.
    Done(Extraction<T>),
}

impl<T: LlmOutput + Send> Extract<T> {
    /// Streams snapshots of the value for display, as JSON in the type's own form.
    ///
    /// Text grows as it is written. A number or a label appears only once it is whole, and a part
    /// that is invalid is `null`.
    pub fn stream(self) -> BoxStream<'static, Result<Event<Value, T>, Error>> {
        events(self, Snapshots { shape: llm_core::internal::of::<T>(), preview: Preview::default() })
    }
}

impl<I: LlmOutput + Send> Extract<Vec<I>> {
    /// Streams each item of a list as soon as it is whole and has passed its own checks.
    pub fn stream_items(self) -> BoxStream<'static, Result<Event<I, Vec<I>>, Error>> {
        events(self, Items::default())
    }
}

/// What the attempt loop tells a stream.
pub trait View: Send {
    /// A request is about to be sent.
    fn begin(&mut self);
    fn show(&mut self, piece: &str, options: &ParseOptions<'_>);
    /// This reply is the answer.
    fn finish(&mut self, reply: &str, options: &ParseOptions<'_>);
}

/// Makes partial results of a growing reply.
trait Reader: Send + 'static {
    type Part: Send;
    /// A newer part replaces one that has not been taken yet.
    const SUPERSEDES: bool;
    fn reset(&mut self);
    fn advance(&mut self, reply: &str, options: &ParseOptions<'_>) -> Vec<Self::Part>;
    /// Whether the parts so far stand, and those that are still due.
    fn finish(&mut self, reply: &str, options: &ParseOptions<'_>) -> (bool, Vec<Self::Part>);
}

struct Snapshots {
    shape: &'static Shape,
    preview: Preview,
}

impl Reader for Snapshots {
    type Part = Value;
    const SUPERSEDES: bool = true;

    fn reset(&mut self) {
        self.preview = Preview::default();
    }

    fn advance(&mut self, reply: &str, options: &ParseOptions<'_>) -> Vec<Value> {
        self.preview.advance(self.shape, reply, options).into_iter().collect()
    }

    fn finish(&mut self, _: &str, _: &ParseOptions<'_>) -> (bool, Vec<Value>) {
        (true, Vec::new())
    }
}

impl<I: LlmOutput + Send> Reader for Items<I> {
    type Part = I;
    const SUPERSEDES: bool = false;

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn advance(&mut self, reply: &str, options: &ParseOptions<'_>) -> Vec<I> {
        Items::advance(self, reply, options)
    }

    fn finish(&mut self, reply: &str, options: &ParseOptions<'_>) -> (bool, Vec<I>) {
        Items::finish(self, reply, options)
    }
}

type Queue<P, T> = Arc<Mutex<VecDeque<Result<Event<P, T>, Error>>>>;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Feed<R: Reader, T> {
    reader: R,
    reply: String,
    queue: Queue<R::Part, T>,
}

impl<R: Reader, T: Send> Feed<R, T> {
    fn push(&mut self, parts: Vec<R::Part>) {
        let mut queue = lock(&self.queue);
        for part in parts {
            queue.pop_back_if(|last| R::SUPERSEDES && matches!(last, Ok(Event::Partial(_))));
            queue.push_back(Ok(Event::Partial(part)));
        }
    }
}

impl<R: Reader, T: Send> View for Feed<R, T> {
    fn begin(&mut self) {
        if !std::mem::take(&mut self.reply).is_empty() {
            self.reader.reset();
            lock(&self.queue).push_back(Ok(Event::Restart));
        }
    }

    fn show(&mut self, piece: &str, options: &ParseOptions<'_>) {
        self.reply.push_str(piece);
        let parts = self.reader.advance(&self.reply, options);
        self.push(parts);
    }

    fn finish(&mut self, reply: &str, options: &ParseOptions<'_>) {
        let (stand, parts) = self.reader.finish(reply, options);
        if !stand {
            lock(&self.queue).push_back(Ok(Event::Restart));
        }
        self.push(parts);
    }
}

/// The loop runs only while the stream is polled and has nothing queued, so no task is spawned.
fn events<T: LlmOutput + Send, R: Reader>(
    extract: Extract<T>,
    reader: R,
) -> BoxStream<'static, Result<Event<R::Part, T>, Error>> {
    let queue = Queue::default();
    let mut feed = Feed { reader, reply: String::new(), queue: queue.clone() };
    let mut work = Some(Box::pin(async move {
        let result = attempts::run(extract.client, extract.task, Some(&mut feed)).await;
        lock(&feed.queue).push_back(result.map(Event::Done));
    }));
    stream::poll_fn(move |context| {
        if lock(&queue).is_empty() {
            work.take_if(|work| work.as_mut().poll(context).is_ready());
        }
        match lock(&queue).pop_front() {
            None if work.is_some() => Poll::Pending,
            event => Poll::Ready(event),
        }
    })
    .boxed()
}
