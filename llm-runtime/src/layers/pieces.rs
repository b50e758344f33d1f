//! Asks about each piece of a long text as a task of its own. `llm_core` cuts the text and merges the answers.

use super::fallback::{self, Job, Tier};
use crate::conversation::{Build, Task, View};
use crate::model::ModelError;
use crate::{CacheUse, Cause, Dialect, Error, Extraction};
use futures_util::{StreamExt, future, stream};
use llm_core::internal::pieces::{self, Answers, Piece};
use llm_core::internal::{Answer, asking};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How many requests one extraction has in flight. After as many in a row got no reply, it starts no more.
const AT_ONCE: usize = 8;

/// How large the pieces of a text are.
#[derive(Clone, Copy)]
pub enum PieceSize {
    ForTheModel,
    Tokens(usize),
}

pub async fn extract<'r>(
    tiers: &[Tier],
    job: &Job,
    view: Option<&'r mut dyn View>,
    build: Build<'r>,
) -> Result<Extraction<Answer>, Error> {
    let size = job.piece_size.filter(|_| job.mistake.is_none()).map(|size| tokens(size, tiers, &job.task));
    match size.map(|size| (pieces::split(&job.task.text, size), size)) {
        Some((pieces, size)) if pieces.len() > 1 => {
            Box::pin(in_pieces(tiers, job, &pieces, size, build)).await
        }
        _ => fallback::extract(tiers, job, view, build).await,
    }
}

fn tokens(size: PieceSize, tiers: &[Tier], task: &Task) -> usize {
    if let PieceSize::Tokens(tokens) = size {
        return tokens;
    }
    let context = tiers.iter().filter_map(|tier| tier.settings.model.info().context_tokens).min();
    pieces::piece_tokens(context, || {
        let told =
            (&asking(&task.ty, Dialect::Local).listing, &task.instructions, &task.hint, &task.examples);
        pieces::tokens(&serde_json::to_string(&(told, &task.history)).unwrap_or_default())
    })
}

async fn in_pieces(
    tiers: &[Tier],
    job: &Job,
    pieces: &[Piece],
    size: usize,
    build: Build<'_>,
) -> Result<Extraction<Answer>, Error> {
    let (task, input) = (&job.task, job.task.input());
    if input.has_media || !task.tools.is_empty() {
        return Err(ModelError::config("a text that needs several pieces cannot have media or tools").into());
    }
    let mut answers = Answers::new(&task.ty, &input, pieces, size);
    let mut calls = Calls { tiers, job, failure: None, all: Extraction::of(()) };
    let each = Task { ty: pieces::for_pieces(&task.ty), text: String::new(), is_piece: true, ..task.clone() };
    let read = calls.ask(pieces.len(), |at| Task { text: pieces[at].text(&task.text), ..each.clone() }).await;
    let is_anything_read = !read.is_empty();
    read.into_iter().for_each(|(at, answer)| answers.add(at, answer));
    while calls.failure.is_none()
        && let disputes = answers.disputes()
        && !disputes.is_empty()
    {
        let bare = Task { examples: Vec::new(), is_piece: false, ..each.clone() };
        let task = |at: usize| Task {
            ty: disputes[at].form.clone(),
            text: disputes[at].passages.clone(),
            ..bare.clone()
        };
        let decisions = calls.ask(disputes.len(), task).await;
        answers.decide(decisions.into_iter().map(|(at, answer)| (&disputes[at], answer)));
    }
    let Calls { failure, all, .. } = calls;
    let settled =
        failure.map_or_else(|| answers.settle().map_err(Cause::NotStated), Err).and_then(|settled| {
            let built = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| build(&settled)));
            built.map_err(|panic| fallback::panicked(&*panic))?.map_err(|error| error.shortened())?;
            Ok(settled)
        });
    match settled {
        Ok(done) => Ok(Extraction {
            evidence: done.evidence,
            withheld: done.withheld,
            ..all.with_value(done.answer).0
        }),
        Err(cause) => {
            let rest = is_anything_read.then(|| Box::new(answers.rest()));
            Err(Error { cause, attempts: all.attempts, usage: all.usage, rest })
        }
    }
}

/// All the extractions that one in pieces makes.
struct Calls<'c> {
    tiers: &'c [Tier],
    job: &'c Job,
    /// That of the first which failed.
    failure: Option<Cause>,
    /// Their replies and attempts together.
    all: Extraction<()>,
}

impl Calls<'_> {
    /// The answers to those of `count` tasks that got one, each with its number.
    async fn ask(&mut self, count: usize, task: impl Fn(usize) -> Task + Sync) -> Vec<(usize, Answer)> {
        let (tiers, job, unanswered) = (self.tiers, self.job, &AtomicUsize::new(0));
        let started =
            stream::iter(0..count).take_while(|_| future::ready(unanswered.load(Relaxed) < AT_ONCE));
        let calls = started.map(|at| (at, job.with_task(task(at)))).map(|(at, job)| async move {
            let result = fallback::extract(tiers, &job, None, &mut |_| Ok(())).await;
            match &result {
                Err(Error { cause: Cause::Model(_) | Cause::Timeout(_), .. }) => {
                    unanswered.fetch_add(1, Relaxed)
                }
                _ => unanswered.swap(0, Relaxed),
            };
            (at, result)
        });
        let mut results: Vec<_> = calls.buffer_unordered(AT_ONCE).collect().await;
        results.sort_by_key(|(at, _)| *at);
        results.into_iter().filter_map(|(at, result)| Some((at, self.note(result)?))).collect()
    }

    fn note(&mut self, result: Result<Extraction<Answer>, Error>) -> Option<Answer> {
        let (all, (attempts, usage, answer)) = (
            &mut self.all,
            match result {
                Ok(one) => (one.attempts, one.usage, Some((one.value, one.reply, one.repairs, one.cache))),
                Err(error) => {
                    self.failure.get_or_insert(error.cause);
                    (error.attempts, error.usage, None)
                }
            },
        );
        all.attempts.extend(attempts);
        all.usage = [all.usage, usage].into_iter().sum();
        let (answer, reply, repairs, cache) = answer?;
        all.reply.extend([if all.reply.is_empty() { "" } else { "\n" }, &reply]);
        all.repairs.append(&repairs);
        if matches!((&all.cache, &cache), (CacheUse::Off, _) | (CacheUse::Hit, _) | (_, CacheUse::Failed(_)))
        {
            all.cache = cache;
        }
        Some(answer)
    }
}
