//! Has the table reader of `llm_evidence` complete and correct a model's lists, and asks about the rows that it leaves.

use super::fallback::{Job, PieceSize, Tier};
use super::pieces;
use super::steps::{self, Outcome, Steps};
use crate::conversation::{Build, Task, View};
use crate::{Cause, DynamicType, Error, Rest, Segment};
use llm_core::__private::{for_tables, outline, with_only};
use llm_evidence::readers::{TableReading, Tables};
use llm_evidence::{Answered, Input, Policy, Read, decide};

pub async fn extract<'r>(
    tiers: &[Tier],
    job: &Job,
    view: Option<&'r mut dyn View>,
    build: Build<'r>,
) -> Outcome {
    let Job { task, .. } = job;
    // Instructions may ask for anything to be done to a row.
    let tables =
        task.instructions.is_empty().then(|| Tables::find(&task.text, &job.tables, &outline(&task.ty)));
    match tables.flatten() {
        Some(tables) => Box::pin(read(tiers, job, tables, view, build)).await,
        None => pieces::extract(tiers, job, view, build).await,
    }
}

async fn read<'r>(
    tiers: &[Tier],
    job: &Job,
    tables: Tables<'_>,
    mut view: Option<&'r mut dyn View>,
    build: Build<'r>,
) -> Outcome {
    let mut reader = Reader {
        tiers,
        job,
        tables,
        input: job.task.input(),
        policy: job.task.policy(&tiers[0].settings),
        steps: Steps::new(tiers, job),
    };
    let answers = loop {
        // A stream shows nothing of a sample, which is not the start of the list.
        let view = view.as_deref_mut().filter(|_| !reader.tables.is_shortened());
        match reader.answers(view.map(|view| view as &mut dyn View)).await {
            Ok(Some(answers)) => break answers,
            Ok(None) => {}
            Err(error) => return reader.steps.fail(error.cause, error.rest.map(|rest| *rest)),
        }
    };
    let Reader { tables, input, policy, steps, .. } = reader;
    let decision = decide(&job.task.ty, &input, Read::InSteps(&answers), &policy);
    let is_one_reply = !tables.is_shortened() && matches!(answers.parts[0].answered, Answered::Whole(_));
    match steps::build(&decision, &mut *build) {
        Ok(()) => steps.succeed(decision, Answered::InSteps(answers)),
        // Only a model that writes the whole value can be asked to mend it, or be replaced by a fallback.
        Err(cause) if is_one_reply && may_be_mended(&cause, tiers) => {
            steps.give_way_to(pieces::extract(tiers, job, view, build).await)
        }
        Err(cause) => steps.fail(cause, (!is_one_reply).then(|| Rest::from(decision))),
    }
}

fn may_be_mended(cause: &Cause, tiers: &[Tier]) -> bool {
    match cause {
        Cause::Parse(_) => tiers.len() > 1 || tiers[0].settings.re_asks > 0,
        Cause::NotStated(_) => tiers.len() > 1,
        _ => false,
    }
}

struct Reader<'j, 't> {
    tiers: &'j [Tier],
    job: &'j Job,
    tables: Tables<'t>,
    input: Input,
    policy: Policy,
    steps: Steps<'j>,
}

impl Reader<'_, '_> {
    /// `None` if a table that was shortened must be shown in full.
    async fn answers(&mut self, view: Option<&mut dyn View>) -> Result<Option<llm_evidence::Steps>, Error> {
        let Self { tiers, job, tables, input, policy, steps } = self;
        let ty = for_tables(&job.task.ty);
        let first = job.about(Task {
            ty: ty.clone(),
            text: tables.first_text(),
            is_partial: true,
            ..job.task.clone()
        });
        let first = steps.add(
            &ty,
            pieces::extract(tiers, &first, view.map(|view| view as &mut dyn View), &mut |_| Ok(())).await,
        )?;
        let mut candidates = vec![first.candidates(input, policy)];
        let mut follow_ups = Vec::new();
        loop {
            let reading = tables.read(&candidates);
            if tables.must_start_again(&reading) {
                return Ok(None);
            }
            if let Some(text) = tables.next_text(&reading) {
                let ty = only_lists(&ty, &reading);
                let mut rows = job.about(Task { ty: ty.clone(), text, is_piece: true, ..job.task.clone() });
                rows.piece_size = rows.piece_size.or(Some(PieceSize::ForTheModel));
                match steps.add(&ty, pieces::extract(tiers, &rows, None, &mut |_| Ok(())).await) {
                    Ok(step) => {
                        candidates.push(step.candidates(input, policy));
                        follow_ups.push(step);
                        continue;
                    }
                    Err(error) if tables.is_shortened() => return Err(Error { rest: None, ..error }),
                    // The model has seen these rows once and passed over them, and that stands.
                    Err(_) => {}
                }
            }
            return Ok(Some(llm_evidence::Steps { parts: vec![first], lists: reading.lists, follow_ups }));
        }
    }
}

/// The type without the fields that have no rows.
fn only_lists(ty: &DynamicType, reading: &TableReading) -> DynamicType {
    let is_listed = |name: &str| {
        let mut firsts = reading.lists.iter().filter_map(|rows| rows.list.segments().first().copied());
        firsts.any(|first| matches!(first, Segment::Field(own) if own == name))
    };
    with_only(ty, is_listed)
}
