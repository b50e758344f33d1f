//! Takes a task to each of a client's models in turn, through its cache, until one gives a value.

use crate::clock::Clock;
use crate::conversation::{Accepted, Build, Log, Run, Settings, Task, View};
use crate::{CacheUse, Cause, Error, Extraction, telemetry};
use futures_util::FutureExt;
use llm_core::__private::trace_repairs;
use llm_evidence::{Answered, Decision, Policy, Table};
use std::{any::Any, panic::AssertUnwindSafe, pin::pin, sync::Arc};
use tokio::time::Instant;
use tracing::Instrument;

/// One model of a client.
#[derive(Clone)]
pub struct Tier {
    pub settings: Settings,
    /// The position of the model that takes a result with any doubt. A failure goes to the next one.
    pub escalates_to: Option<usize>,
    #[cfg(feature = "cache")]
    pub cache: Option<super::Cache>,
}

type Heard = (Accepted, CacheUse);

/// A decision, and what it was made from.
pub struct Decided {
    pub decision: Decision,
    pub answered: Answered,
    pub policy: Policy,
}

/// A task, with what the layers need to know of it.
pub struct Job {
    pub task: Task,
    /// Those that the text came with.
    pub tables: Arc<[Table]>,
    /// What was wrong with the call as it was put together.
    pub mistake: Option<Cause>,
    /// `None` if the text is to be read whole.
    pub piece_size: Option<PieceSize>,
    /// Calls that name the same scope may share what their tools returned.
    pub cache_scope: Option<String>,
}

#[derive(Clone, Copy)]
pub enum PieceSize {
    ForTheModel,
    Tokens(usize),
}

impl Job {
    /// Another task of the same call.
    pub fn about(&self, task: Task) -> Self {
        let Self { tables, piece_size, cache_scope, .. } = self;
        Self {
            task,
            tables: tables.clone(),
            mistake: None,
            piece_size: *piece_size,
            cache_scope: cache_scope.clone(),
        }
    }
}

/// The value is left with `build`, so the extraction holds the decision that it was built from.
pub async fn extract<'r>(
    tiers: &[Tier],
    job: &Job,
    view: Option<&'r mut dyn View>,
    build: Build<'r>,
) -> Result<Extraction<Decided>, Error> {
    let span = telemetry::extraction_span(job.task.type_name);
    let started = Instant::now();
    let mut run = Run { log: Log::default(), clock: Default::default(), rounds: Vec::new(), view, build };
    let result = ask_in_turn(tiers, job, &mut run).instrument(span.clone()).await;
    let attempts = run.log.attempts;
    let usage = attempts.iter().map(|attempt| attempt.usage).sum();
    let result = match result {
        Ok(((accepted, cache), tier)) => {
            let Accepted { mut decision, candidates, policy, reply, tool_results, .. } = accepted;
            trace_repairs(&decision.answer.repairs);
            Ok(Extraction {
                evidence: std::mem::take(&mut decision.evidence),
                withheld: std::mem::take(&mut decision.withheld),
                repairs: std::mem::take(&mut decision.answer.repairs),
                value: Decided { decision, answered: Answered::Whole(candidates), policy },
                model: tier.settings.model_name.clone(),
                reply,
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
    tiers: &'t [Tier],
    job: &Job,
    run: &mut Run<'_>,
) -> Result<(Heard, &'t Tier), Cause> {
    job.mistake.clone().map_or(Ok(()), Err)?;
    let mut doubted = None;
    let mut at = 0;
    loop {
        let tier = &tiers[at];
        match (ask_in_time(tier, job, run).await, tier.escalates_to) {
            (Ok(heard), Some(stronger)) if heard.0.decision.is_doubtful => {
                doubted = Some((heard, tier));
                at = stronger;
            }
            (Ok(heard), _) => return Ok((heard, tier)),
            (Err(cause), _) if at + 1 < tiers.len() && may_fall_back(&cause) => at += 1,
            (Err(cause), _) => return doubted.filter(|_| cause.is_unanswered()).ok_or(cause),
        }
    }
}

fn may_fall_back(cause: &Cause) -> bool {
    !matches!(cause, Cause::Refused(_) | Cause::ToolRounds(_) | Cause::Panicked(_))
}

async fn ask_in_time(tier: &Tier, job: &Job, run: &mut Run<'_>) -> Result<Heard, Cause> {
    let clock = Arc::<Clock>::default();
    run.clock = clock.clone();
    let limit = tier.settings.timeout;
    // After a panic only the log is read.
    let result = match clock.run(limit, pin!(AssertUnwindSafe(ask(tier, job, run)).catch_unwind())).await {
        Some(Ok(result)) => result,
        Some(Err(panic)) => Err(panicked(&*panic)),
        None => Err(Cause::Timeout(limit)),
    };
    run.log.close(tier.settings.model.info(), result.as_ref().err().cloned());
    result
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
    let mut conversation = run.open(&tier.settings, &job.task)?;
    Ok((run.converse(&mut conversation).await?, CacheUse::Off))
}
