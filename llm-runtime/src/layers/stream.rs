//! The attempt loop as a stream of events.

use crate::clock::detached;
use crate::conversation::View;
use crate::{DynamicType, Error, Extract, Extraction, LlmOutput, ParseOptions};
use futures_util::stream::{self, BoxStream, StreamExt};
use futures_util::task::AtomicWaker;
use llm_core::__private::{Items, Preview, shape_of};
use llm_evidence::Decision;
use serde_json::Value;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;

/// What a streamed extraction reports.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "callers match on `Done`, which comes once")]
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
    /// that is invalid is `null`. Nothing is withheld before `Done`.
    pub fn stream(self) -> BoxStream<'static, Result<Event<Value, T>, Error>> {
        events(self, Preview::default())
    }
}

impl<I: LlmOutput + Send> Extract<Vec<I>> {
    /// Streams each item of a list as soon as it is whole and has passed its own checks.
    /// If something in an item is withheld in the end, the list restarts.
    pub fn stream_items(self) -> BoxStream<'static, Result<Event<I, Vec<I>>, Error>> {
        events(self, Items::default())
    }
}

/// Makes partial results of a growing reply.
trait Parts<P>: Default + Send + 'static {
    /// A newer part replaces one that has not been taken yet.
    const SUPERSEDES: bool;

    /// The parts that the newest text gives.
    fn parts(&mut self, ty: &DynamicType, reply: &str, options: &ParseOptions<'_>) -> Vec<P>;

    /// Whether the parts so far stand, and those that are still due.
    fn finish(&self, _: &Decision) -> (bool, Vec<P>) {
        (true, Vec::new())
    }
}

impl Parts<Value> for Preview {
    const SUPERSEDES: bool = true;

    fn parts(&mut self, ty: &DynamicType, reply: &str, options: &ParseOptions<'_>) -> Vec<Value> {
        self.advance(shape_of(ty), reply, options).into_iter().collect()
    }
}

impl<I: LlmOutput> Parts<I> for Items {
    const SUPERSEDES: bool = false;

    fn parts(&mut self, ty: &DynamicType, reply: &str, options: &ParseOptions<'_>) -> Vec<I> {
        self.advance(shape_of(ty), reply, options)
    }

    fn finish(&self, decision: &Decision) -> (bool, Vec<I>) {
        let stand = decision.build::<Vec<Value>>().is_ok_and(|all| all.starts_with(self.given()));
        let mut items: Vec<I> = decision.build().unwrap_or_default();
        items.drain(..if stand { self.given().len().min(items.len()) } else { 0 });
        (stand, items)
    }
}

type Queue<P, T> = Arc<Mutex<VecDeque<Result<Event<P, T>, Error>>>>;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Feed<R, P, T> {
    parts_of: R,
    ty: DynamicType,
    reply: String,
    queue: Queue<P, T>,
    reader: Arc<AtomicWaker>,
}

impl<R: Parts<P>, P: Send, T: Send> Feed<R, P, T> {
    fn push(&mut self, parts: Vec<P>) {
        let mut queue = lock(&self.queue);
        for part in parts {
            queue.pop_back_if(|last| R::SUPERSEDES && matches!(last, Ok(Event::Partial(_))));
            queue.push_back(Ok(Event::Partial(part)));
            self.reader.wake();
        }
    }

    fn finish(&mut self, decision: &Decision) {
        let (stand, parts) = self.parts_of.finish(decision);
        if !stand {
            lock(&self.queue).push_back(Ok(Event::Restart));
        }
        self.push(parts);
    }
}

impl<R: Parts<P>, P: Send, T: Send> View for Feed<R, P, T> {
    fn begin(&mut self) {
        if !std::mem::take(&mut self.reply).is_empty() {
            self.parts_of = R::default();
            lock(&self.queue).push_back(Ok(Event::Restart));
            self.reader.wake();
        }
    }

    fn show(&mut self, piece: &str, options: &ParseOptions<'_>) {
        self.reply.push_str(piece);
        let parts = self.parts_of.parts(&self.ty, &self.reply, options);
        self.push(parts);
    }
}

/// From the first poll on, the loop runs as a task, so a slow reader never holds it up.
fn events<T: LlmOutput + Send, P: Send + 'static, R: Parts<P>>(
    extract: Extract<T>,
    parts_of: R,
) -> BoxStream<'static, Result<Event<P, T>, Error>> {
    let queue = Queue::default();
    let reader = Arc::new(AtomicWaker::new());
    let ty = extract.job.task.ty.clone();
    let reply = String::new();
    let mut feed = Feed { parts_of, ty, reply, queue: queue.clone(), reader: reader.clone() };
    let mut work = Some(Box::pin(detached(async move {
        let (done, decided) = extract.run(Some(&mut feed)).await?;
        feed.finish(&decided.decision);
        Ok(Event::Done(done))
    })));
    stream::poll_fn(move |context| {
        reader.register(context.waker());
        if let Some(Poll::Ready(last)) = work.as_mut().map(|work| work.as_mut().poll(context)) {
            work = None;
            lock(&queue).push_back(last);
        }
        match lock(&queue).pop_front() {
            None if work.is_some() => Poll::Pending,
            event => Poll::Ready(event),
        }
    })
    .boxed()
}
