//! Asks about a long text in rounds of smaller tasks. `llm_evidence` cuts the text, says what to ask, and merges the answers.

use super::fallback::{self, Job, PieceSize, Tier};
use super::steps::{self, AT_ONCE, Outcome, Steps, is_too_large};
use crate::conversation::{Build, Task, View};
use crate::model::{ModelError, Provider};
use crate::{Cause, Dialect};
use futures_util::{StreamExt, future, stream};
use llm_core::__private::{asking, outline};
use llm_evidence::lesson::{Lesson, adapter_for, example_tokens};
use llm_evidence::pieces::{InPieces, Next, Round};
use llm_evidence::split::{self, Piece};
use llm_evidence::{Answered, Decision, Reading, Step};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A text of no more tokens is not what was too much for a model.
const MIN_SECOND_TRY: usize = 500;

pub async fn extract<'r>(
    tiers: &[Tier],
    job: &Job,
    view: Option<&'r mut dyn View>,
    build: Build<'r>,
) -> Outcome {
    let Job { task, .. } = job;
    let Some(size) = job.piece_size.filter(|_| job.mistake.is_none()) else {
        return fallback::extract(tiers, job, view, build).await;
    };
    let size = tokens(size, tiers, task);
    let pieces = split::split(&task.text, size);
    let mut steps = Steps::new(tiers, job);
    if pieces.len() > 1 {
        return Box::pin(read(tiers, job, (pieces, size), steps, build)).await;
    }
    let whole = fallback::extract(tiers, job, view.map(|view| view as &mut dyn View), &mut *build).await;
    let tokens = split::tokens(&task.text);
    let is_to_blame =
        |cause: &Cause| is_too_large(cause) && (cause.is_unanswered() || tokens > split::LONG_TEXT);
    if !whole.as_ref().is_err_and(|error| is_to_blame(&error.cause) && can_be_cut(task)) {
        return whole;
    }
    let size = split::smaller(tokens).max(MIN_SECOND_TRY);
    let pieces = split::split(&task.text, size);
    if pieces.len() == 1 {
        return whole;
    }
    let _ = steps.add(&task.ty, whole);
    Box::pin(read(tiers, job, (pieces, size), steps, build)).await
}

fn tokens(size: PieceSize, tiers: &[Tier], task: &Task) -> usize {
    if let PieceSize::Tokens(tokens) = size {
        return tokens;
    }
    // Nothing says how much such a back end can take, or that it would refuse a text instead of cutting it short.
    let is_unknown = |tier: &Tier| {
        let info = tier.settings.model.info();
        info.context_tokens.is_none() && !Provider::is_known(&info.provider)
    };
    let most = if tiers.iter().any(is_unknown) && can_be_cut(task) { split::SMALL_PIECE } else { usize::MAX };
    let context = tiers.iter().filter_map(|tier| tier.settings.model.info().context_tokens).min();
    let listing = &asking(&task.ty, Dialect::Local).listing;
    let told = (listing, &task.instructions, &task.hint, &task.examples, &task.history);
    let is_shown =
        |lesson: &&Lesson| tiers.iter().any(|tier| adapter_for(lesson, &tier.settings.model_name).is_none());
    let prompt = split::tokens(&serde_json::to_string(&told).unwrap_or_default())
        + task.lesson.as_ref().filter(is_shown).map_or(0, example_tokens);
    split::piece_tokens(&task.text, outline(&task.ty).gathers() && can_be_cut(task), context, prompt)
        .min(most)
}

fn can_be_cut(task: &Task) -> bool {
    task.tools.is_empty() && !task.has_media()
}

async fn read(
    tiers: &[Tier],
    job: &Job,
    (pieces, size): (Vec<Piece>, usize),
    mut steps: Steps<'_>,
    build: Build<'_>,
) -> Outcome {
    if !can_be_cut(&job.task) {
        return Err(ModelError::config("a text that needs several pieces cannot have media or tools").into());
    }
    let input = job.task.input();
    let mut reading = InPieces::new(&job.task.ty, &input, pieces, size, job.task.policy(&tiers[0].settings));
    let decided = rounds(tiers, job, &mut reading, &mut steps).await;
    match decided.and_then(|decision| steps::build(&decision, build).map(|()| decision)) {
        Ok(decision) => steps.succeed(decision, Answered::InPieces(reading.into_pieces())),
        Err(cause) => steps.fail(cause, reading.rest()),
    }
}

/// Asks until nothing is left to ask, or a question fails.
async fn rounds(
    tiers: &[Tier],
    job: &Job,
    reading: &mut InPieces<'_>,
    steps: &mut Steps<'_>,
) -> Result<Decision, Cause> {
    loop {
        let round = match reading.next() {
            Next::Ask(round) => round,
            Next::Done(decision) => return Ok(*decision),
        };
        let mut answers = Vec::new();
        let mut too_large = Vec::new();
        let mut failure = None;
        for (at, outcome) in ask(tiers, job, &round).await {
            // A dispute is asked without the lesson.
            let own_policy =
                outcome.as_ref().ok().filter(|_| !round.is_of_pieces()).map(|one| one.value.policy.clone());
            match steps.add(&round.questions[at].0, outcome) {
                Ok(Step { answered: Answered::Whole(candidates), policy, .. }) => {
                    answers.push((at, Reading { candidates, policy: own_policy.or(policy) }));
                }
                Ok(_) => {}
                Err(error) if round.is_tentative && is_too_large(&error.cause) => too_large.push(at),
                Err(error) => failure = failure.or(Some(error.cause)),
            }
        }
        reading.hear(round, answers, &too_large);
        failure.map_or(Ok(()), Err)?;
    }
}

/// The result of each question that was asked, with its number, in order. After [`AT_ONCE`] in a row got no
/// reply, no more are started.
async fn ask(tiers: &[Tier], job: &Job, round: &Round) -> Vec<(usize, Outcome)> {
    let tiers = if round.is_tentative { steps::without_more_room(tiers) } else { tiers.to_vec() };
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
        let job = job.about(Task { ty, text, ..each.clone() });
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
