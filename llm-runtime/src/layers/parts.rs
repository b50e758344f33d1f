//! Asks for a type that is too large for the model in parts, and checks the whole value.

use super::fallback::{Job, Tier};
use super::steps::{self, AT_ONCE, Outcome, Steps, is_too_large};
use super::tables;
use crate::conversation::{Build, Settings, Task, View};
use crate::model::{Mode, ModelError, ModelErrorKind::InputTooLong};
use crate::{Cause, Dialect, DynamicType, Rest};
use futures_util::{StreamExt, stream};
use llm_core::__private::{asking, in_halves, in_parts};
use llm_evidence::{Answered, Read, decide, split};

/// If a server finds an input too long, a type that is smaller than this is not the cause.
const MIN_BLAMED_TOKENS: usize = 500;

pub async fn extract<'r>(
    tiers: &[Tier],
    job: &Job,
    view: Option<&'r mut dyn View>,
    build: Build<'r>,
) -> Outcome {
    let Job { task, .. } = job;
    // Each part would run the tools again, and might get other results.
    if job.mistake.is_some() || !task.tools.is_empty() {
        return super::pieces::extract(tiers, job, view, build).await;
    }
    let mut steps = Steps::new(tiers, job);
    let parts = match parts_for(&tiers[0].settings, task) {
        Some(parts) => parts,
        None => {
            let outcome =
                tables::extract(tiers, job, view.map(|view| view as &mut dyn View), &mut *build).await;
            let is_refused = outcome.as_ref().is_err_and(|error| is_refused_for_its_type(&error.cause, task));
            let Some(halves) = is_refused.then(|| in_halves(&task.ty)).flatten() else { return outcome };
            let _ = steps.add(&task.ty, outcome);
            halves.into()
        }
    };
    Box::pin(read(tiers, job, parts, steps, build)).await
}

/// `None` if the type fits the model as it is, or cannot be made to.
fn parts_for(settings: &Settings, task: &Task) -> Option<Vec<DynamicType>> {
    let dialect = settings.dialect();
    let is_enforced = matches!(settings.mode, Mode::Schema | Mode::Tool);
    // A reply is about as long as its type. A long text can be cut, so the type always gets a share of the context.
    let context = settings.model.info().context_tokens.map(|tokens| tokens as usize);
    let room = context.map(|context| context.saturating_sub(split::tokens(&task.text)).max(context / 2) / 2);
    let is_expressible = |ty: &DynamicType| !is_enforced || asking(ty, dialect).schema.is_ok();
    let fits = |ty: &DynamicType| is_expressible(ty) && room.is_none_or(|room| tokens(ty, dialect) <= room);
    in_parts(&task.ty, &fits).filter(|parts| parts.len() > 1)
}

fn tokens(ty: &DynamicType, dialect: Dialect) -> usize {
    split::tokens(&asking(ty, dialect).listing)
}

/// Many servers do not say how large their context is until a request is too long for it.
fn is_refused_for_its_type(cause: &Cause, task: &Task) -> bool {
    matches!(cause, Cause::Model(ModelError { kind: InputTooLong, .. }))
        && tokens(&task.ty, Dialect::Local) > split::tokens(&task.text).max(MIN_BLAMED_TOKENS)
}

async fn read(
    tiers: &[Tier],
    job: &Job,
    mut open: Vec<DynamicType>,
    mut steps: Steps<'_>,
    build: Build<'_>,
) -> Outcome {
    let mut answers = llm_evidence::Steps::default();
    let mut failure = None;
    while !open.is_empty() && failure.is_none() {
        let ask = |ty: DynamicType| async move {
            let part = job.about(Task { ty: ty.clone(), is_piece: true, ..job.task.clone() });
            (ty, tables::extract(tiers, &part, None, &mut |_| Ok(())).await)
        };
        let mut outcomes = stream::iter(std::mem::take(&mut open)).map(ask).buffered(AT_ONCE);
        while let Some((ty, outcome)) = outcomes.next().await {
            match steps.add(&ty, outcome) {
                Ok(step) => answers.parts.push(step),
                Err(error)
                    if is_too_large(&error.cause)
                        && let Some(halves) = in_halves(&ty) =>
                {
                    open.extend(halves)
                }
                Err(error) => {
                    let is_outage = error.cause.is_unanswered();
                    failure.get_or_insert(error.cause);
                    if is_outage {
                        break;
                    }
                }
            }
        }
    }
    let policy = job.task.policy(&tiers[0].settings);
    let decision = decide(&job.task.ty, &job.task.input(), Read::InSteps(&answers), &policy);
    match failure.map_or_else(|| steps::build(&decision, build), Err) {
        Ok(()) => steps.succeed(decision, Answered::InSteps(answers)),
        Err(cause) => steps.fail(cause, (!answers.parts.is_empty()).then(|| Rest::from(decision))),
    }
}
