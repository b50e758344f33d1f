//! Tries a model on labelled samples. `llm_evidence` chooses the examples and works out the calibration.

use crate::{Client, DynamicType, Error};
use futures_util::{StreamExt, future::BoxFuture, stream};
use llm_evidence::lesson::{Lesson, Sample, Trainer};

const AT_ONCE: usize = 8;

/// The learning of one [`Lesson`]. Add to it, then await it or [block](Self::blocking) on it.
#[must_use = "nothing is sent until it is awaited"]
pub struct Learn {
    client: Client,
    ty: DynamicType,
    samples: Vec<Sample>,
    hint: String,
    precision: Option<f64>,
    example_tokens: usize,
    progress: Box<dyn FnMut(usize, usize) + Send>,
}

impl Learn {
    pub(crate) fn new(client: Client, ty: DynamicType, samples: Vec<Sample>) -> Self {
        let example_tokens = Trainer::EXAMPLE_TOKENS;
        let progress = Box::new(|_, _| ());
        Self { client, ty, samples, hint: String::new(), precision: None, example_tokens, progress }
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

    /// Is told how many samples have been tried, and how many there are.
    pub fn progress(self, progress: impl FnMut(usize, usize) + Send + 'static) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// Learns and waits, for a program that is not async.
    pub fn blocking(self) -> Result<Lesson, Error> {
        crate::clock::block_on(self.into_future())
    }
}

impl IntoFuture for Learn {
    type Output = Result<Lesson, Error>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        let Self { client, ty, samples, hint, precision, example_tokens, mut progress } = self;
        Box::pin(async move {
            let trainer = Trainer::new(&ty, samples, client.model().into(), hint, example_tokens, precision)?;
            let trials = trainer.trials();
            let mut answers = Vec::new();
            let call = |index: usize| {
                let (at, text, lesson) = &trials[index];
                let mut call = client.extract_as(&ty, *text).lesson(lesson).min_confidence(0.0).in_pieces();
                call.job.task.is_partial = true;
                async move { (*at, super::extract(&call.tiers, &call.job, None, &mut |_| Ok(())).await) }
            };
            let mut results = stream::iter(0..trials.len()).map(call).buffer_unordered(AT_ONCE);
            while let Some((at, result)) = results.next().await {
                answers.push(match result {
                    // An outage says nothing of how well the model reads.
                    Err(error) if error.cause.is_unanswered() => return Err(error),
                    result => (at, result.ok().map(|done| done.value.answered)),
                });
                progress(answers.len(), trials.len());
            }
            Ok(trainer.finish(answers))
        })
    }
}
