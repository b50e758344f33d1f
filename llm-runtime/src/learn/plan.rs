//! Tries the model on each sample with examples, and then with adapters, and keeps what did better.

use crate::conversation::{Conversation, Task};
use crate::{Client, DynamicType, Error, Extract, layers};
use futures_util::{StreamExt, stream};
use llm_core::__private::asking;
use llm_evidence::lesson::{Adapter, Answers, Fold, Lesson, Options, Sample, Trainer};
use std::collections::HashSet;

/// A text that no server has reason to refuse.
const HARMLESS: &str = "Hello.";
/// Training on a sample takes about as long as so many trials.
const TRAINING_STEPS: usize = 2;

pub struct Plan {
    pub client: Client,
    pub ty: DynamicType,
    pub samples: Vec<Sample>,
    pub model_labelled: Vec<Sample>,
    pub options: Options,
    pub trains: bool,
    pub concurrency: usize,
    pub progress: Box<dyn FnMut(usize, usize) + Send>,
}

/// A plan under way.
struct Run<'p> {
    plan: &'p mut Plan,
    trainer: Trainer,
    folds: Vec<Fold>,
    done: usize,
    steps: usize,
    /// The text of each trial that got no reply, and why.
    unanswered: Vec<(String, Error)>,
}

impl Plan {
    pub async fn run(mut self) -> Result<Lesson, Error> {
        let mut run = self.start()?;
        let mut answers = run.try_examples().await?;
        let refused = run.refused_examples().await;
        if !refused.is_empty() {
            let all = self.samples.iter().chain(&self.model_labelled);
            for (number, _) in (1..).zip(all).filter(|(_, sample)| refused.contains(&sample.text)) {
                tracing::warn!(
                    "sample {number} is left out of the lesson, since the model gives no answer for it"
                );
            }
            self.samples.retain(|sample| !refused.contains(&sample.text));
            self.model_labelled.retain(|sample| !refused.contains(&sample.text));
            run = self.start()?;
            answers = run.try_examples().await?;
        }
        if run.unanswered.len() == answers.len()
            && let Some((_, error)) = run.unanswered.pop()
        {
            return Err(error);
        }
        let trained = run.trained_lesson(&answers).await?;
        if run.done < run.steps {
            (run.plan.progress)(run.steps, run.steps);
        }
        Ok(trained.unwrap_or_else(|| run.trainer.finish(&answers)))
    }

    fn start(&mut self) -> Result<Run<'_>, Error> {
        let model = self.client.model().into();
        let trainer = Trainer::new(
            &self.ty,
            self.samples.clone(),
            self.model_labelled.clone(),
            model,
            self.options.clone(),
        )?;
        let trains = self.trains && self.client.tiers[0].settings.model.info().is_embedded;
        let folds = if trains { trainer.folds() } else { Vec::new() };
        let samples = trainer.samples().len();
        let of_folds: usize =
            folds.iter().map(|fold| TRAINING_STEPS * fold.trained.len() + fold.tried.len()).sum();
        let steps = samples + of_folds + if trains { TRAINING_STEPS * samples } else { 0 };
        Ok(Run { plan: self, trainer, folds, done: 0, steps, unanswered: Vec::new() })
    }
}

impl Run<'_> {
    async fn try_examples(&mut self) -> Result<Answers, Error> {
        self.try_all(self.trainer.trials()).await
    }

    /// `None` if the model cannot be trained, or does no better for it.
    async fn trained_lesson(&mut self, with_examples: &Answers) -> Result<Option<Lesson>, Error> {
        let mut answers = Vec::new();
        for Fold { trained, tried } in std::mem::take(&mut self.folds) {
            let Some(adapter) = self.train(&trained).await? else { return Ok(None) };
            let lesson = self.trainer.trying(adapter);
            answers.extend(self.try_all(tried.into_iter().map(|at| (at, lesson.clone())).collect()).await?);
        }
        let better = (!answers.is_empty()).then(|| self.trainer.better_calibration(&answers, with_examples));
        let Some(calibration) = better.flatten() else { return Ok(None) };
        let adapter = self.train(&Vec::from_iter(0..self.trainer.samples().len())).await?;
        Ok(adapter.map(|adapter| self.trainer.finish_with(adapter, calibration)))
    }

    /// Each sample is asked for as a call with no examples asks, which is how a call with the adapter will.
    async fn train(&mut self, samples: &[usize]) -> Result<Option<Adapter>, Error> {
        let Plan { client, ty, options, progress, .. } = &mut *self.plan;
        let settings = &client.tiers[0].settings;
        let mut examples = Vec::new();
        for Sample { text, value } in samples.iter().map(|at| &self.trainer.samples()[*at]) {
            let task = Task { hint: options.hint.clone(), ..Task::new(ty.clone(), "dynamic", text.clone()) };
            // A type that the model takes only in parts has no one request.
            let Ok(conversation) = Conversation::new(settings, &task) else { return Ok(None) };
            examples.push((
                conversation.request().into_owned(),
                asking(ty, settings.dialect()).example(value.clone()),
            ));
        }
        let own_steps = TRAINING_STEPS * samples.len();
        let mut show = |share: f64| progress(self.done + (share * own_steps as f64) as usize, self.steps);
        let adapter = settings.model.train(examples, &mut show).await?;
        self.done += own_steps;
        Ok(adapter)
    }

    /// Each trial is a sample's position, and a lesson that has not seen it.
    async fn try_all(&mut self, trials: Vec<(usize, Lesson)>) -> Result<Answers, Error> {
        let Plan { client, ty, concurrency, progress, .. } = &mut *self.plan;
        let samples = self.trainer.samples();
        let trial = |(at, lesson): (usize, Lesson)| {
            let mut call =
                client.extract_as(ty, &samples[at].text).lesson(&lesson).min_confidence(0.0).in_pieces();
            call.job.task.is_partial = true;
            let probe = client.extract_as(ty, HARMLESS);
            async move {
                let result = layers::extract(&call.tiers, &call.job, None, &mut |_| Ok(())).await;
                let is_silent = result.as_ref().is_err_and(|error| error.cause.is_unanswered());
                // An outage says nothing of how well the model reads.
                let is_outage = is_silent && is_unanswered(probe).await;
                match result {
                    Err(error) if is_outage => Err(error),
                    result => Ok((at, result.map(|done| done.value.answered))),
                }
            }
        };
        let mut answers = Vec::new();
        let mut results = stream::iter(trials).map(trial).buffer_unordered(*concurrency);
        while let Some((at, result)) = results.next().await.transpose()? {
            match result {
                Ok(answer) => answers.push((at, Some(answer))),
                Err(error) => {
                    answers.push((at, None));
                    self.unanswered
                        .extend(error.cause.is_unanswered().then(|| (samples[at].text.clone(), error)));
                }
            }
            self.done += 1;
            progress(self.done, self.steps);
        }
        Ok(answers)
    }

    /// The texts that are refused by themselves, if other trials failed too, as they do when such a text is an example.
    async fn refused_examples(&mut self) -> HashSet<String> {
        let mut refused = HashSet::new();
        for (text, _) in &self.unanswered {
            let call = self.plan.client.extract_as(&self.plan.ty, text).in_pieces();
            if self.unanswered.len() > 1 && is_unanswered(call).await {
                refused.insert(text.clone());
            }
        }
        if refused.len() < self.unanswered.len() { refused } else { HashSet::new() }
    }
}

async fn is_unanswered(call: Extract<serde_json::Value>) -> bool {
    call.await.is_err_and(|error| error.cause.is_unanswered())
}
