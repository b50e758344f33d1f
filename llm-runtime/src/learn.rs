//! Tries a model on labelled samples. `llm_evidence` chooses the examples and works out the calibration.

use crate::layers::{self, Tier};
use crate::{Client, DynamicType, Error, Extract, LlmOutput};
use futures_util::{StreamExt, future::BoxFuture, stream};
use llm_evidence::lesson::{Lesson, Sample, Trainer};
use std::collections::HashSet;
use std::sync::Arc;

const DEFAULT_CONCURRENCY: usize = 8;
/// A text that no server has reason to refuse.
const HARMLESS: &str = "Hello.";

/// The learning of one [`Lesson`]. Add to it, then await it or [block](Self::blocking) on it.
///
/// A sample that the server refuses counts as a failed record. If it also spoils the requests that it is an example in,
/// it is left out. Learning fails only if the server gives no answer even to a harmless text, or to no sample.
#[must_use = "nothing is sent until it is awaited"]
pub struct Learn {
    client: Client,
    ty: DynamicType,
    samples: Vec<Sample>,
    hint: String,
    precision: Option<f64>,
    example_tokens: usize,
    concurrency: usize,
    progress: Box<dyn FnMut(usize, usize) + Send>,
}

impl Client {
    /// Learns a [`Lesson`] for this client's own model, with about one call for each sample.
    pub fn learn<T: LlmOutput>(&self, samples: impl IntoIterator<Item = Sample>) -> Learn {
        self.learn_as(DynamicType::of::<T>(), samples)
    }

    /// [`learn`](Self::learn) for a type that is known only at run time.
    pub fn learn_as(&self, ty: &DynamicType, samples: impl IntoIterator<Item = Sample>) -> Learn {
        Learn::new(
            Self { tiers: Arc::new(vec![Tier { escalates_to: None, ..self.tiers[0].clone() }]) },
            ty.clone(),
            samples.into_iter().collect(),
        )
    }
}

impl Learn {
    fn new(client: Client, ty: DynamicType, samples: Vec<Sample>) -> Self {
        let example_tokens = Trainer::EXAMPLE_TOKENS;
        let progress = Box::new(|_, _| ());
        let concurrency = DEFAULT_CONCURRENCY;
        Self {
            client,
            ty,
            samples,
            hint: String::new(),
            precision: None,
            example_tokens,
            concurrency,
            progress,
        }
    }

    /// The share of returned values that must be right, such as 0.95. The lesson says whether it can keep that.
    pub fn precision(self, precision: f64) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// As [`Extract::hint`](crate::Extract::hint). The lesson keeps it.
    pub fn hint(self, text: impl Into<String>) -> Self {
        Self { hint: text.into(), ..self }
    }

    /// About how many tokens the examples may add to each request: 2,500 by default.
    pub fn example_tokens(self, example_tokens: usize) -> Self {
        Self { example_tokens, ..self }
    }

    /// How many samples are tried at once: 8 by default.
    pub fn concurrency(self, count: usize) -> Self {
        Self { concurrency: count.max(1), ..self }
    }

    /// Is told how many samples have been tried, and how many there are.
    pub fn progress(self, progress: impl FnMut(usize, usize) + Send + 'static) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// Learns and waits, for a program that is not async.
    pub fn blocking(self) -> Result<Lesson, Error> {
        crate::spawn::block_on(self.into_future())
    }
}

impl IntoFuture for Learn {
    type Output = Result<Lesson, Error>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(mut self) -> Self::IntoFuture {
        Box::pin(async move {
            let mut round = self.round().await?;
            let refused = round.refused_examples(&self.client, &self.ty).await;
            if !refused.is_empty() {
                self.samples.retain(|sample| !refused.contains(&sample.text));
                round = self.round().await?;
            }
            round.into_lesson()
        })
    }
}

/// One trial of each sample.
struct Round {
    lesson: Lesson,
    trials: usize,
    /// The text of each trial that got no reply, and why.
    unanswered: Vec<(String, Error)>,
}

impl Learn {
    async fn round(&mut self) -> Result<Round, Error> {
        let Self { client, ty, samples, hint, precision, example_tokens, concurrency, progress } = self;
        let model = client.model().into();
        let trainer = Trainer::new(ty, samples.clone(), model, hint.clone(), *example_tokens, *precision)?;
        let trials = trainer.trials();
        let mut answers = Vec::new();
        let mut unanswered = Vec::new();
        let trial = |index: usize| {
            let (at, text, lesson) = &trials[index];
            let mut call = client.extract_as(ty, *text).lesson(lesson).min_confidence(0.0).in_pieces();
            call.job.task.is_partial = true;
            let probe = client.extract_as(ty, HARMLESS);
            async move {
                let result = layers::extract(&call.tiers, &call.job, None, &mut |_| Ok(())).await;
                let is_silent = result.as_ref().is_err_and(|error| error.cause.is_unanswered());
                // An outage says nothing of how well the model reads.
                let is_outage = is_silent && is_unanswered(probe).await;
                match result {
                    Err(error) if is_outage => Err(error),
                    result => Ok((*at, *text, result.map(|done| done.value.answered))),
                }
            }
        };
        let mut results = stream::iter(0..trials.len()).map(trial).buffer_unordered(*concurrency);
        while let Some((at, text, result)) = results.next().await.transpose()? {
            match result {
                Ok(answer) => answers.push((at, Some(answer))),
                Err(error) => {
                    answers.push((at, None));
                    unanswered.extend(error.cause.is_unanswered().then(|| (text.to_owned(), error)));
                }
            }
            progress(answers.len(), trials.len());
        }
        Ok(Round { lesson: trainer.finish(answers), trials: trials.len(), unanswered })
    }
}

impl Round {
    /// The texts that are refused by themselves, if other trials failed too, as they do when such a text is an example.
    async fn refused_examples(&self, client: &Client, ty: &DynamicType) -> HashSet<String> {
        let mut refused = HashSet::new();
        for (text, _) in &self.unanswered {
            if self.unanswered.len() > 1 && is_unanswered(client.extract_as(ty, text).in_pieces()).await {
                refused.insert(text.clone());
            }
        }
        if refused.len() < self.unanswered.len() { refused } else { HashSet::new() }
    }

    fn into_lesson(mut self) -> Result<Lesson, Error> {
        let is_all = self.unanswered.len() == self.trials;
        self.unanswered.pop().filter(|_| is_all).map_or(Ok(self.lesson), |(_, error)| Err(error))
    }
}

async fn is_unanswered(call: Extract<serde_json::Value>) -> bool {
    call.await.is_err_and(|error| error.cause.is_unanswered())
}
