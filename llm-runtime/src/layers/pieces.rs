//! Asks about a long text in rounds of smaller tasks. `llm_evidence` cuts the text, says what to ask, and merges the answers.

use super::fallback::{self, Decided, Job, Tier};
use crate::conversation::{Build, Task, View};
use crate::model::{ModelError, ModelErrorKind::InputTooLong};
use crate::{CacheUse, Cause, Dialect, Error, Extraction};
use futures_util::{StreamExt, future, stream};
use llm_core::__private::{append_repairs, asking, shortened};
use llm_evidence::lesson::{self, Answered};
use llm_evidence::pieces::{InPieces, Next, Round};
use llm_evidence::{Decision, Failure, Reading, split};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How many requests one extraction has in flight. After as many in a row got no reply, it starts no more.
const AT_ONCE: usize = 8;

#[derive(Clone, Copy)]
pub enum PieceSize {
    ForTheModel,
    Tokens(usize),
}

type Outcome = Result<Extraction<Decided>, Error>;

pub async fn extract<'r>(
    tiers: &[Tier],
    job: &Job,
    view: Option<&'r mut dyn View>,
    build: Build<'r>,
) -> Outcome {
    let size = job.piece_size.filter(|_| job.mistake.is_none()).map(|size| tokens(size, tiers, &job.task));
    let cut = size.map(|size| (split::split(&job.task.text, size), size));
    let Some((pieces, size)) = cut.filter(|(pieces, _)| pieces.len() > 1) else {
        return fallback::extract(tiers, job, view, build).await;
    };
    let input = job.task.input();
    if input.has_media || !job.task.tools.is_empty() {
        return Err(ModelError::config("a text that needs several pieces cannot have media or tools").into());
    }
    let reading = InPieces::new(&job.task.ty, &input, pieces, size, job.task.policy(&tiers[0].settings));
    Box::pin(read(tiers, job, reading, build)).await
}

fn tokens(size: PieceSize, tiers: &[Tier], task: &Task) -> usize {
    let context = tiers.iter().filter_map(|tier| tier.settings.model.info().context_tokens).min();
    let prompt = || {
        let listing = &asking(&task.ty, Dialect::Local).listing;
        let told = (listing, &task.instructions, &task.hint, &task.examples, &task.history);
        split::tokens(&serde_json::to_string(&told).unwrap_or_default())
            + task.lesson.as_ref().map_or(0, lesson::example_tokens)
    };
    if let PieceSize::Tokens(tokens) = size { tokens } else { split::piece_tokens(context, prompt) }
}

async fn read(tiers: &[Tier], job: &Job, mut reading: InPieces<'_>, build: Build<'_>) -> Outcome {
    let mut all = Extraction::empty();
    let decided = rounds(tiers, job, &mut reading, &mut all).await.and_then(|decision| {
        let built = catch_unwind(AssertUnwindSafe(|| build(&decision)));
        match built.map_err(|panic| fallback::panicked(&*panic))? {
            Ok(()) => Ok(decision),
            Err(Failure::Invalid(error)) => Err(shortened(error).into()),
            Err(Failure::NotStated(lack)) => Err(Cause::NotStated(lack)),
        }
    });
    all.usage = all.attempts.iter().map(|attempt| attempt.usage).sum();
    match decided {
        Ok(mut decision) => {
            all.evidence = std::mem::take(&mut decision.evidence);
            all.withheld = std::mem::take(&mut decision.withheld);
            let answered = Answered::InPieces(reading.into_pieces());
            Ok(all.with_value(Decided { decision, answered, policy: job.task.policy(&tiers[0].settings) }).0)
        }
        Err(cause) => {
            Err(Error { cause, attempts: all.attempts, usage: all.usage, rest: reading.rest().map(Box::new) })
        }
    }
}

/// Asks until nothing is left to ask, or a question fails. `all` gathers the attempts.
async fn rounds(
    tiers: &[Tier],
    job: &Job,
    reading: &mut InPieces<'_>,
    all: &mut Extraction<()>,
) -> Result<Decision, Cause> {
    loop {
        let round = match reading.next() {
            Next::Ask(round) => round,
            Next::Done(decision) => return Ok(*decision),
        };
        let mut answers = Vec::new();
        let mut too_large = Vec::new();
        let mut failure = None;
        for (at, result) in ask(tiers, job, &round).await {
            match result {
                Ok(one) => {
                    let has_own_policy = !round.is_of_pieces() || one.model != tiers[0].settings.model_name;
                    if let Decided { answered: Answered::Whole(candidates), policy, .. } = all.absorb(one) {
                        answers.push((at, Reading { candidates, policy: has_own_policy.then_some(policy) }));
                    }
                }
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
        failure.map_or(Ok(()), Err)?;
    }
}

/// The result of each question that was asked, with its number, in order.
async fn ask(tiers: &[Tier], job: &Job, round: &Round) -> Vec<(usize, Outcome)> {
    let mut tiers = tiers.to_vec();
    // A long reply is often a loop, which more room would only prolong.
    for Tier { settings, .. } in tiers.iter_mut().filter(|_| round.is_tentative) {
        settings.max_tokens_cap = settings.first_max_tokens();
    }
    let mut each = Task { text: String::new(), page_starts: Vec::new(), is_piece: true, ..job.task.clone() };
    if !round.is_of_pieces() {
        each.examples.clear();
        each.lesson = None;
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
    fn absorb(&mut self, one: Extraction<Decided>) -> Decided {
        self.attempts.extend(one.attempts);
        if !self.model.split(", ").any(|known| known == one.model) {
            self.model.extend([if self.model.is_empty() { "" } else { ", " }, &one.model]);
        }
        self.reply.extend([if self.reply.is_empty() { "" } else { "\n" }, &one.reply]);
        append_repairs(&mut self.repairs, &one.repairs);
        if matches!((&self.cache, &one.cache), (CacheUse::Off | CacheUse::Hit, _) | (_, CacheUse::Failed(_)))
        {
            self.cache = one.cache;
        }
        one.value
    }
}
