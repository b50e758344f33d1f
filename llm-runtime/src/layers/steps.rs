//! What the layers share that make one extraction of several smaller ones.

use super::fallback::{self, Decided, Job, Tier};
use crate::conversation::Build;
use crate::model::{ModelError, ModelErrorKind::InputTooLong};
use crate::{CacheUse, Cause, DynamicType, Error, Extraction, Fault, ParseError, Rest};
use llm_core::__private::{append_repairs, shortened};
use llm_evidence::{Answered, Decision, Failure, Step};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How many requests one layer has in flight.
pub const AT_ONCE: usize = 8;

pub type Outcome = Result<Extraction<Decided>, Error>;

/// Whether a smaller question may succeed.
pub fn is_too_large(cause: &Cause) -> bool {
    matches!(cause, Cause::CutOff(_) | Cause::Looped | Cause::Model(ModelError { kind: InputTooLong, .. }))
}

/// The same models, but a reply that is cut off gets no higher limit. It is often a loop, which that would only prolong.
pub fn without_more_room(tiers: &[Tier]) -> Vec<Tier> {
    let mut tiers = tiers.to_vec();
    for Tier { settings, .. } in &mut tiers {
        settings.max_tokens_cap = settings.first_max_tokens();
    }
    tiers
}

/// The attempts, replies and repairs of the smaller extractions so far.
pub struct Steps<'j> {
    tiers: &'j [Tier],
    job: &'j Job,
    all: Extraction<()>,
}

impl<'j> Steps<'j> {
    pub fn new(tiers: &'j [Tier], job: &'j Job) -> Self {
        Self { tiers, job, all: Extraction::empty() }
    }

    /// Takes note of how a question for `ty` went, and gives its answer.
    pub fn add(&mut self, ty: &DynamicType, outcome: Outcome) -> Result<Step, Error> {
        let all = &mut self.all;
        let one = outcome.map_err(|mut error| {
            all.attempts.append(&mut error.attempts);
            error
        })?;
        all.attempts.extend(one.attempts);
        for model in one.model.split(", ") {
            if !all.model.split(", ").any(|known| known == model) {
                all.model.extend([if all.model.is_empty() { "" } else { ", " }, model]);
            }
        }
        all.reply.extend([if all.reply.is_empty() { "" } else { "\n" }, &one.reply]);
        append_repairs(&mut all.repairs, &one.repairs);
        if matches!((&all.cache, &one.cache), (CacheUse::Off | CacheUse::Hit, _) | (_, CacheUse::Failed(_))) {
            all.cache = one.cache;
        }
        let is_own_model = one.model == self.tiers[0].settings.model_name;
        let Decided { answered, policy, .. } = one.value;
        Ok(Step { ty: ty.clone(), answered, policy: (!is_own_model).then_some(policy) })
    }

    /// Whether a model has already been told of one of these faults.
    pub fn has_re_asked_for(&self, error: &ParseError) -> bool {
        let is_named =
            |told: &Fault| error.faults.iter().any(|own| own.kind == told.kind && own.path == told.path);
        let mut causes = self.all.attempts.iter().filter_map(|attempt| attempt.error.as_ref());
        causes.any(|cause| matches!(cause, Cause::Parse(told) if told.faults.iter().any(is_named)))
    }

    /// Ends with the value of a decision, for which [`build`] has succeeded.
    pub fn succeed(mut self, mut decision: Decision, answered: Answered) -> Outcome {
        self.all.usage = self.all.attempts.iter().map(|attempt| attempt.usage).sum();
        self.all.evidence = std::mem::take(&mut decision.evidence);
        self.all.withheld = std::mem::take(&mut decision.withheld);
        let policy = self.job.task.policy(&self.tiers[0].settings);
        Ok(self.all.with_value(Decided { decision, answered, policy }).0)
    }

    pub fn fail(self, cause: Cause, rest: Option<Rest>) -> Outcome {
        let attempts = self.all.attempts;
        let usage = attempts.iter().map(|attempt| attempt.usage).sum();
        Err(Error { cause, attempts, usage, rest: rest.map(Box::new) })
    }

    /// Ends as another way of reading did, with the attempts that were spent before it.
    pub fn give_way_to(self, mut outcome: Outcome) -> Outcome {
        let (attempts, usage) = match &mut outcome {
            Ok(done) => (&mut done.attempts, &mut done.usage),
            Err(error) => (&mut error.attempts, &mut error.usage),
        };
        attempts.splice(..0, self.all.attempts);
        *usage = attempts.iter().map(|attempt| attempt.usage).sum();
        outcome
    }
}

/// Has the caller make its value of a decision. No re-ask follows, since no one reply holds that value.
pub fn build(decision: &Decision, build: Build<'_>) -> Result<(), Cause> {
    match catch_unwind(AssertUnwindSafe(|| build(decision))).map_err(|panic| fallback::panicked(&*panic))? {
        Ok(()) => Ok(()),
        Err(Failure::Invalid(error)) => Err(shortened(error).into()),
        Err(Failure::NotStated(lack)) => Err(Cause::NotStated(lack)),
    }
}
