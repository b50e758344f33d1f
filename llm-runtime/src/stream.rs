//! The attempt loop as a stream of events.

use crate::conversation::View;
use crate::spawn::detached;
use crate::{DynamicType, Error, Extract, Extraction, LlmOutput, LlmPartial, ParseOptions};
use futures_util::stream::{self, BoxStream, StreamExt};
use futures_util::task::AtomicWaker;
use llm_core::__private::{Items, Preview, shape_of};
use llm_evidence::Decision;
use serde_json::Value;
use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;

/// What a streamed extraction reports.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "callers match on `Done`, which comes once")]
pub enum Event<P, T> {
    /// The latest snapshot, or the next item. It is provisional until `Done`.
    Partial(P),
    /// The model is asked again, or what was shown does not stand: forget every `Partial` so far.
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

impl<T: LlmPartial<Partial: Send> + Send> Extract<T> {
    /// Streams snapshots of a type with `#[llm(partial)]`, as its partial type.
    ///
    /// Text grows as it is written, and a number, a date or a label appears only once it is whole. Each snapshot agrees
    /// with the later ones and with the value, unless a `Restart` comes between, as when something is withheld.
    pub fn stream_partials(self) -> BoxStream<'static, Result<Event<T::Partial, T>, Error>> {
        events(self, Typed::<T>::default())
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

    /// Whether the parts so far stand, and those that the newest text gives.
    fn parts(&mut self, ty: &DynamicType, reply: &str, options: &ParseOptions<'_>) -> (bool, Vec<P>);

    /// Whether the parts so far stand, and those that are still due.
    fn finish(&self, _: &Decision) -> (bool, Vec<P>) {
        (true, Vec::new())
    }
}

impl Parts<Value> for Preview {
    const SUPERSEDES: bool = true;

    fn parts(&mut self, ty: &DynamicType, reply: &str, options: &ParseOptions<'_>) -> (bool, Vec<Value>) {
        (true, self.advance(shape_of(ty), reply, options).into_iter().collect())
    }
}

/// Snapshots as the partial type of `T`.
struct Typed<T> {
    preview: Preview,
    shown: Value,
    of: PhantomData<fn() -> T>,
}

impl<T> Default for Typed<T> {
    fn default() -> Self {
        Self { preview: Preview::default(), shown: Value::Null, of: PhantomData }
    }
}

impl<T: LlmPartial> Parts<T::Partial> for Typed<T> {
    const SUPERSEDES: bool = true;

    fn parts(
        &mut self,
        ty: &DynamicType,
        reply: &str,
        options: &ParseOptions<'_>,
    ) -> (bool, Vec<T::Partial>) {
        let Some(snapshot) = self.preview.advance(shape_of(ty), reply, options) else {
            return (true, Vec::new());
        };
        let stand = grows_into(&self.shown, &snapshot);
        self.shown = snapshot;
        (stand, T::partial(&self.shown).into_iter().collect())
    }

    fn finish(&self, decision: &Decision) -> (bool, Vec<T::Partial>) {
        (decision.build::<Value>().is_ok_and(|whole| grows_into(&self.shown, &whole)), Vec::new())
    }
}

/// Whether the later value has all that the earlier one has.
fn grows_into(earlier: &Value, later: &Value) -> bool {
    match (earlier, later) {
        (Value::Null, _) => true,
        (Value::String(earlier), Value::String(later)) => later.starts_with(earlier),
        (Value::Array(earlier), Value::Array(later)) => {
            earlier.len() <= later.len()
                && earlier.iter().zip(later).all(|(earlier, later)| grows_into(earlier, later))
        }
        (Value::Object(earlier), Value::Object(_)) => {
            earlier.iter().all(|(key, value)| grows_into(value, &later[key]))
        }
        _ => earlier == later,
    }
}

impl<I: LlmOutput> Parts<I> for Items {
    const SUPERSEDES: bool = false;

    fn parts(&mut self, ty: &DynamicType, reply: &str, options: &ParseOptions<'_>) -> (bool, Vec<I>) {
        (true, self.advance(shape_of(ty), reply, options))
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
    fn push(&mut self, (stand, parts): (bool, Vec<P>)) {
        let mut queue = lock(&self.queue);
        if !stand {
            queue.push_back(Ok(Event::Restart));
            self.reader.wake();
        }
        for part in parts {
            queue.pop_back_if(|last| R::SUPERSEDES && matches!(last, Ok(Event::Partial(_))));
            queue.push_back(Ok(Event::Partial(part)));
            self.reader.wake();
        }
    }

    fn finish(&mut self, decision: &Decision) {
        self.push(self.parts_of.finish(decision));
    }
}

impl<R: Parts<P>, P: Send, T: Send> View for Feed<R, P, T> {
    fn begin(&mut self) {
        if !std::mem::take(&mut self.reply).is_empty() {
            self.parts_of = R::default();
            self.push((false, Vec::new()));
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
