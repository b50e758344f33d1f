//! Asks about a long text in rounds of smaller tasks. `llm_core` cuts the text, says what to ask, and merges the answers.

use super::fallback::{self, Job, Tier};
use crate::conversation::{Build, Task, View};
use crate::model::{ModelError, ModelErrorKind::InputTooLong};
use crate::{CacheUse, Cause, Dialect, Error, Extraction, ParseError};
use futures_util::{StreamExt, future, stream};
use llm_core::internal::pieces::{self, Reading, Round};
use llm_core::internal::{Answer, asking};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How many requests one extraction has in flight. After as many in a row got no reply, it starts no more.
const AT_ONCE: usize = 8;

#[derive(Clone, Copy)]
pub enum PieceSize {
    ForTheModel,
    Tokens(usize),
}

type Answered = Result<Extraction<Answer>, Error>;

pub async fn extract<'r>(
    tiers: &[Tier],
    job: &Job,
    view: Option<&'r mut dyn View>,
    build: Build<'r>,
) -> Answered {
    let size = job.piece_size.filter(|_| job.mistake.is_none()).map(|size| tokens(size, tiers, &job.task));
    let split = size.map(|size| (pieces::split(&job.task.text, size), size));
    let Some((pieces, size)) = split.filter(|(pieces, _)| pieces.len() > 1) else {
        return fallback::extract(tiers, job, view, build).await;
    };
    let input = job.task.input();
    if input.has_media || !job.task.tools.is_empty() {
        return Err(ModelError::config("a text that needs several pieces cannot have media or tools").into());
    }
    let reading = Reading::new(&job.task.ty, &input, pieces, size, job.task.bar(&tiers[0].settings));
    Box::pin(read(tiers, job, reading, build)).await
}

fn tokens(size: PieceSize, tiers: &[Tier], task: &Task) -> usize {
    let context = tiers.iter().filter_map(|tier| tier.settings.model.info().context_tokens).min();
    let prompt = || {
        let listing = &asking(&task.ty, Dialect::Local).listing;
        let told = (listing, &task.instructions, &task.hint, &task.examples, &task.history);
        pieces::tokens(&serde_json::to_string(&told).unwrap_or_default())
            + task.lesson.as_ref().map_or(0, crate::lesson::Lesson::tokens)
    };
    if let PieceSize::Tokens(tokens) = size { tokens } else { pieces::piece_tokens(context, prompt) }
}

async fn read(tiers: &[Tier], job: &Job, mut reading: Reading<'_>, build: Build<'_>) -> Answered {
    let mut all = Extraction::of(());
    let mut failure = None;
    while failure.is_none()
        && let Some(round) = reading.round()
    {
        let mut answers = Vec::new();
        let mut too_large = Vec::new();
        for (at, result) in ask(tiers, job, &round).await {
            match result.map(|one| all.absorb(one)) {
                Ok(answer) => answers.push((at, answer)),
                Err(Error { cause, attempts, .. }) => {
                    all.attempts.extend(attempts);
                    match round.is_tentative && is_too_large(&cause) {
                        true => too_large.push(at),
                        false => failure = failure.or(Some(cause)),
                    }
                }
            }
        }
        reading.hear(round, answers, &too_large);
    }
    all.usage = all.attempts.iter().map(|attempt| attempt.usage).sum();
    let settled = failure.map_or_else(|| reading.settle().map_err(Cause::NotStated), Err).and_then(|done| {
        let built = catch_unwind(AssertUnwindSafe(|| build(&done)));
        built.map_err(|panic| fallback::panicked(&*panic))?.map_err(ParseError::shortened)?;
        all.evidence = done.evidence;
        all.withheld = done.withheld;
        Ok(done.answer)
    });
    match settled {
        Ok(answer) => Ok(all.with_value(answer).0),
        Err(cause) => {
            Err(Error { cause, attempts: all.attempts, usage: all.usage, rest: reading.rest().map(Box::new) })
        }
    }
}

/// The result of each question that was asked, with its number, in order.
async fn ask(tiers: &[Tier], job: &Job, round: &Round) -> Vec<(usize, Answered)> {
    let mut tiers = tiers.to_vec();
    // A long reply is often a loop, which more room would only prolong.
    for Tier { settings, .. } in tiers.iter_mut().filter(|_| round.is_tentative) {
        settings.max_tokens_cap = settings.first_max_tokens();
    }
    let mut each = Task { text: String::new(), is_piece: true, ..job.task.clone() };
    if !round.is_of_pieces() {
        (each.examples, each.lesson) = Default::default();
    }
    let tiers = &tiers;
    let each = &each;
    let unanswered = &AtomicUsize::new(0);
    let goes_on = |_: &usize| future::ready(unanswered.load(Relaxed) < AT_ONCE);
    let calls = stream::iter(0..round.questions.len()).take_while(goes_on).map(|at| async move {
        let (ty, text) = round.questions[at].clone();
        let job = job.with_task(Task { ty, text, ..each.clone() });
        let result = fallback::extract(tiers, &job, None, &mut |_| Ok(())).await;
        match result.as_ref().map_err(|error| &error.cause) {
            Err(cause) if round.is_tentative && is_too_large(cause) => 0,
            Err(Cause::Model(_) | Cause::Timeout(_)) => unanswered.fetch_add(1, Relaxed),
            _ => unanswered.swap(0, Relaxed),
        };
        (at, result)
    });
    let mut results: Vec<_> = calls.buffer_unordered(AT_ONCE).collect().await;
    results.sort_by_key(|(at, _)| *at);
    results
}

fn is_too_large(cause: &Cause) -> bool {
    matches!(cause, Cause::CutOff(_) | Cause::Looped | Cause::Model(ModelError { kind: InputTooLong, .. }))
}

impl Extraction<()> {
    /// Adds how another went to how this one did, and gives its answer.
    fn absorb(&mut self, one: Extraction<Answer>) -> Answer {
        self.attempts.extend(one.attempts);
        if !self.model.split(", ").any(|known| known == one.model) {
            self.model.extend([if self.model.is_empty() { "" } else { ", " }, &one.model]);
        }
        self.reply.extend([if self.reply.is_empty() { "" } else { "\n" }, &one.reply]);
        self.repairs.append(&one.repairs);
        if matches!((&self.cache, &one.cache), (CacheUse::Off | CacheUse::Hit, _) | (_, CacheUse::Failed(_)))
        {
            self.cache = one.cache;
        }
        one.value
    }
}
