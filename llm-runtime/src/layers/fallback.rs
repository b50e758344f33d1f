//! Takes a task to each of a client's models in turn, through its cache, until one gives a value.

use crate::clock::Clock;
use crate::conversation::{Accepted, Build, Run, Settings, Task, View};
use crate::outcome::Log;
use crate::{CacheUse, Cause, Error, Extraction, telemetry};
use futures_util::FutureExt;
use llm_core::internal::Answer;
use std::{any::Any, panic::AssertUnwindSafe, pin::pin, sync::Arc};
use tokio::time::Instant;
use tracing::Instrument;

/// One model of a client.
#[derive(Clone)]
pub struct Tier {
    pub settings: Settings,
    /// A result with any doubt goes on to the next model too.
    pub escalates: bool,
    #[cfg(feature = "cache")]
    pub cache: Option<super::Cache>,
}

type Heard = (Accepted, CacheUse);

/// A task, with what the layers need to know of it.
pub struct Job {
    pub task: Task,
    /// What was wrong with the call as it was put together.
    pub mistake: Option<Cause>,
    /// `None` if the text is to be read whole.
    pub piece_size: Option<super::PieceSize>,
    /// Calls that name the same scope may share what their tools returned.
    pub cache_scope: Option<String>,
}

impl Job {
    pub fn with_task(&self, task: Task) -> Self {
        Self { task, mistake: None, piece_size: None, cache_scope: self.cache_scope.clone() }
    }
}

/// The value is left with `build`, so the extraction holds the answer that it was built from.
pub async fn extract<'r>(
    tiers: &[Tier],
    job: &Job,
    view: Option<&'r mut dyn View>,
    build: Build<'r>,
) -> Result<Extraction<Answer>, Error> {
    let span = telemetry::extraction_span(job.task.type_name);
    let started = Instant::now();
    let mut run = Run { log: Log::default(), clock: Default::default(), rounds: Vec::new(), view, build };
    let result = ask_in_turn(tiers, job, &mut run).instrument(span.clone()).await;
    let attempts = run.log.attempts;
    let usage = attempts.iter().map(|attempt| attempt.usage).sum();
    let result = match result {
        Ok(((Accepted { settled, reply, tool_results, .. }, cache), tier)) => {
            let mut value = settled.answer;
            let evidence = settled.evidence;
            let withheld = settled.withheld;
            value.repairs.trace();
            let repairs = std::mem::take(&mut value.repairs);
            let model = tier.settings.model_name.clone();
            Ok(Extraction {
                value,
                evidence,
                withheld,
                model,
                reply,
                repairs,
                attempts,
                usage,
                tool_results,
                cache,
            })
        }
        Err(cause) => Err(Error { cause, attempts, usage, rest: None }),
    };
    telemetry::extraction_ended(&span, job.task.type_name, &result, started.elapsed());
    result
}

/// A client has at least one model.
async fn ask_in_turn<'t>(
    mut tiers: &'t [Tier],
    job: &Job,
    run: &mut Run<'_>,
) -> Result<(Heard, &'t Tier), Cause> {
    job.mistake.clone().map_or(Ok(()), Err)?;
    let mut doubted = None;
    loop {
        let tier = &tiers[0];
        let clock = Arc::<Clock>::default();
        tiers = &tiers[1..];
        run.clock = clock.clone();
        // After a panic only the log is read.
        let ended = clock
            .run(tier.settings.timeout, pin!(AssertUnwindSafe(ask(tier, job, run)).catch_unwind()))
            .await;
        let ended = ended.unwrap_or(Ok(Err(Cause::Timeout(tier.settings.timeout))));
        let mut result = ended.unwrap_or_else(|panic| Err(panicked(&*panic)));
        run.log.close(tier.settings.model.info(), result.as_ref().err().cloned());
        let goes_on = match &mut result {
            Ok((accepted, _)) => tier.escalates && accepted.settled.has_doubt(),
            Err(cause) => !matches!(cause, Cause::Refused(_) | Cause::ToolRounds(_) | Cause::Panicked(_)),
        };
        let result = result.map(|heard| (heard, tier));
        if !goes_on || tiers.is_empty() {
            return result.or_else(|cause| doubted.filter(|_| cause.is_unanswered()).ok_or(cause));
        }
        doubted = result.ok().or(doubted);
    }
}

pub fn panicked(payload: &(dyn Any + Send)) -> Cause {
    let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
    Cause::Panicked(message.unwrap_or("it gave no message").into())
}

async fn ask(tier: &Tier, job: &Job, run: &mut Run<'_>) -> Result<Heard, Cause> {
    #[cfg(feature = "cache")]
    if let Some(cache) = &tier.cache {
        return Box::pin(cache.answer(run, &tier.settings, &job.task, job.cache_scope.as_deref())).await;
    }
    let conversation = run.open(&tier.settings, &job.task)?;
    Ok((run.converse(conversation).await?, CacheUse::Off))
}
