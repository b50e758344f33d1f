//! Takes a task to each of a client's models in turn, through its cache, until one gives a value.

use crate::conversation::{Accepted, Build, Run, Settings, Task, View};
use crate::outcome::Log;
use crate::{CacheUse, Cause, Error, Extraction, telemetry};
use futures_util::FutureExt;
use llm_core::internal::Answer;
use std::{any::Any, panic::AssertUnwindSafe, pin::pin};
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
    let (span, started) = (telemetry::extraction_span(job.task.type_name), Instant::now());
    let mut run = Run { log: Log::default(), clock: Default::default(), rounds: Vec::new(), view, build };
    let mut result = Err(job.mistake.clone().unwrap_or(Cause::Timeout(std::time::Duration::ZERO)));
    let mut doubted = None;
    for tier in tiers.iter().filter(|_| job.mistake.is_none()) {
        run.clock = Default::default();
        let (limit, clock) = (tier.settings.timeout, run.clock.clone());
        result = {
            // After a panic only the log is read.
            let asked = pin!(AssertUnwindSafe(ask(tier, job, &mut run)).catch_unwind());
            let ended = clock.run(limit, asked).instrument(span.clone()).await;
            let ended = ended.unwrap_or(Ok(Err(Cause::Timeout(limit))));
            ended
                .unwrap_or_else(|panic| Err(panicked(&*panic)))
                .map(|(accepted, cache)| (accepted, cache, tier))
        };
        run.log.close(tier.settings.model.info(), result.as_ref().err().cloned());
        if result.as_mut().is_ok_and(|(accepted, ..)| tier.escalates && accepted.settled.has_doubt()) {
            doubted = std::mem::replace(&mut result, Err(Cause::Timeout(limit))).ok();
        } else if matches!(result, Ok(_) | Err(Cause::Refused(_) | Cause::ToolRounds(_) | Cause::Panicked(_)))
        {
            break;
        }
    }
    let result = result.or_else(|cause| doubted.filter(|_| cause.is_unanswered()).ok_or(cause));
    let attempts = run.log.attempts;
    let usage = attempts.iter().map(|attempt| attempt.usage).sum();
    let result = match result {
        Ok((Accepted { settled, reply, tool_results, .. }, cache, tier)) => {
            let (mut value, evidence, withheld) = (settled.answer, settled.evidence, settled.withheld);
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

pub fn panicked(payload: &(dyn Any + Send)) -> Cause {
    let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
    Cause::Panicked(message.unwrap_or("it gave no message").into())
}

async fn ask(tier: &Tier, job: &Job, run: &mut Run<'_>) -> Result<(Accepted, CacheUse), Cause> {
    #[cfg(feature = "cache")]
    if let Some(cache) = &tier.cache {
        return Box::pin(cache.answer(run, &tier.settings, &job.task, job.cache_scope.as_deref())).await;
    }
    let conversation = run.open(&tier.settings, &job.task)?;
    Ok((run.converse(conversation).await?, CacheUse::Off))
}
