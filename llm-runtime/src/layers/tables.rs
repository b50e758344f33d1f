//! Has the table reader of `llm_evidence` complete and correct a model's lists, and asks about the rows that it leaves.

use super::fallback::{Job, PieceSize, Tier};
use super::pieces;
use super::steps::{self, Outcome, Steps};
use crate::conversation::{Build, Task, View};
use crate::{Cause, DynamicType, Error, ParseOptions, Rest, Segment};
use llm_core::__private::{Preview, for_tables, outline, shape_of, with_only};
use llm_evidence::readers::{TableAnswer, Tables};
use llm_evidence::{Answered, Input, Policy, Read, Step, decide};
use serde_json::Value;
use std::collections::HashSet;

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
        ty: for_tables(&job.task.ty),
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
    let is_one_reply =
        !tables.is_shortened() && matches!(answers.parts[..], [Step { answered: Answered::Whole(_), .. }]);
    match steps::build(&decision, &mut *build) {
        Ok(()) => steps.succeed(decision, Answered::InSteps(answers)),
        // Only a model that writes the whole value can be asked to mend it, or be replaced by a fallback.
        Err(cause) if is_one_reply && may_be_mended(&cause, tiers, &steps) => {
            steps.give_way_to(pieces::extract(tiers, job, view, build).await)
        }
        Err(cause) => steps.fail(cause, (!is_one_reply).then(|| Rest::from(decision))),
    }
}

fn may_be_mended(cause: &Cause, tiers: &[Tier], steps: &Steps<'_>) -> bool {
    match cause {
        Cause::Parse(error) => {
            tiers.len() > 1 || (tiers[0].settings.re_asks > 0 && !steps.has_re_asked_for(error))
        }
        Cause::NotStated(_) => tiers.len() > 1,
        _ => false,
    }
}

/// Whether a list in a value has fewer different items than repeats of them.
fn is_mostly_repeats(value: &Value) -> bool {
    match value {
        Value::Array(items) => {
            HashSet::<String>::from_iter(items.iter().map(Value::to_string)).len() * 2 < items.len()
        }
        Value::Object(fields) => fields.values().any(is_mostly_repeats),
        _ => false,
    }
}

struct Reader<'j, 't> {
    tiers: &'j [Tier],
    job: &'j Job,
    tables: Tables<'t>,
    /// The type without the checks that only whole lists can pass.
    ty: DynamicType,
    input: Input,
    policy: Policy,
    steps: Steps<'j>,
}

impl Reader<'_, '_> {
    /// `None` if a table that was shortened must be shown in full.
    async fn answers(&mut self, view: Option<&mut dyn View>) -> Result<Option<llm_evidence::Steps>, Error> {
        let job = self.job.about(self.task(self.ty.clone(), self.tables.first_text()));
        let tiers = steps::without_more_room(self.tiers);
        let mut outcome =
            pieces::extract(&tiers, &job, view.map(|view| view as &mut dyn View), &mut |_| Ok(())).await;
        let start = outcome.as_ref().err().and_then(|error| self.start_of_loop(error));
        let may_grow =
            self.tiers.iter().any(|tier| tier.settings.first_max_tokens() < tier.settings.max_tokens_cap);
        if may_grow
            && start.is_none()
            && outcome.as_ref().is_err_and(|error| matches!(error.cause, Cause::CutOff(_)))
        {
            let _ = self.steps.add(&self.ty, outcome);
            outcome = pieces::extract(self.tiers, &job, None, &mut |_| Ok(())).await;
        }
        match (self.steps.add(&self.ty, outcome), start) {
            (Ok(first), _) => {
                let rows = self.rows(&first, false).await?;
                Ok(rows.map(|rows| llm_evidence::Steps { parts: vec![first], ..rows }))
            }
            (Err(error), Some(start)) => self.after_loop(start, error).await,
            (Err(error), None) => Err(error),
        }
    }

    fn task(&self, ty: DynamicType, text: String) -> Task {
        Task { ty, text, is_partial: true, ..self.job.task.clone() }
    }

    /// Asks about rows until none is left. `None` as for [`answers`](Self::answers).
    async fn rows(&mut self, first: &Step, broke_off: bool) -> Result<Option<llm_evidence::Steps>, Error> {
        let root = first.candidates(&self.input, &self.policy);
        let mut answers = vec![TableAnswer { root, broke_off, is_from_cards: false }];
        let mut follow_ups = Vec::new();
        loop {
            let reading = self.tables.read(&answers, &self.policy);
            if self.tables.must_start_again(&reading) {
                return Ok(None);
            }
            if let Some(question) = self.tables.next_question(&reading) {
                let ty = with_only(&self.ty, |name| reading.is_about(name));
                let is_from_cards = question.cards.is_some();
                let mut job = self.job.about(Task {
                    shown: question.cards,
                    is_piece: true,
                    ..self.task(ty.clone(), question.text)
                });
                job.piece_size = (!is_from_cards).then(|| job.piece_size.unwrap_or(PieceSize::ForTheModel));
                match self.steps.add(
                    &ty,
                    pieces::extract(&steps::without_more_room(self.tiers), &job, None, &mut |_| Ok(())).await,
                ) {
                    Ok(step) => {
                        let root = step.candidates(&self.input, &self.policy);
                        answers.push(TableAnswer { root, broke_off: false, is_from_cards });
                        follow_ups.push(step);
                        continue;
                    }
                    Err(error) if broke_off || self.tables.is_shortened() => {
                        return Err(Error { rest: None, ..error });
                    }
                    // The model has seen each row once, and what it made of them stands.
                    Err(_) => {}
                }
            }
            return Ok(Some(llm_evidence::Steps { parts: Vec::new(), lists: reading.lists, follow_ups }));
        }
    }

    /// What a model wrote before it began to repeat itself. That has no probabilities to hold against a minimum.
    fn start_of_loop(&self, error: &Error) -> Option<Value> {
        let has_minimum = self.policy.min_confidence.is_some_and(|minimum| minimum > 0.0);
        let attempt = error.attempts.last().filter(|_| {
            matches!(error.cause, Cause::Looped | Cause::CutOff(_)) && error.rest.is_none() && !has_minimum
        })?;
        let options =
            ParseOptions { dialect: self.tiers.last()?.settings.dialect(), ..ParseOptions::default() };
        let start = Preview::default().advance(shape_of(&self.ty), &attempt.reply, &options)?;
        (error.cause == Cause::Looped || is_mostly_repeats(&start)).then_some(start)
    }

    /// A model that loops in a list has still shown its table. Code completes that, and the model gives the other fields.
    async fn after_loop(
        &mut self,
        mut start: Value,
        error: Error,
    ) -> Result<Option<llm_evidence::Steps>, Error> {
        let Some(whole) = Step::of_value(&self.ty, &start, &self.input) else { return Err(error) };
        let Some(mut answers) = self.rows(&whole, true).await? else { return Ok(None) };
        let mut names = Vec::new();
        for rows in &answers.lists {
            match &rows.list.segments()[..] {
                [] => {}
                [Segment::Field(name)] => names.push(name.clone()),
                // What stands beside such a list may have been lost in the loop.
                _ => return Err(error),
            }
        }
        let is_list = |name: &str| names.iter().any(|own| own == name);
        if let Value::Object(fields) = &mut start {
            fields.retain(|name, _| is_list(name));
        }
        let lists = Step::of_value(&with_only(&self.ty, is_list), &start, &self.input);
        answers.parts.push(lists.filter(|_| !answers.lists.is_empty()).ok_or(error)?);
        let others = with_only(&self.ty, |name| !is_list(name));
        if !names.is_empty() && !outline(&others).is_empty() {
            let job = self.job.about(self.task(others.clone(), self.tables.first_text()));
            let outcome = pieces::extract(self.tiers, &job, None, &mut |_| Ok(())).await;
            answers.parts.insert(0, self.steps.add(&others, outcome)?);
        }
        Ok(Some(answers))
    }
}
