//! Learns a lesson. `llm_evidence` chooses the examples, plans the trials and works out the calibration.

mod plan;

use crate::layers::Tier;
use crate::{Client, DynamicType, Error, LlmOutput};
use futures_util::future::BoxFuture;
use llm_evidence::lesson::{Lesson, Options, Sample};
use plan::Plan;
use std::sync::Arc;

const DEFAULT_CONCURRENCY: usize = 8;

/// The learning of one [`Lesson`]. Add to it, then await it or [block](Self::blocking) on it.
///
/// A sample that the server refuses counts as a failed record. If it also spoils the requests that it is an example in,
/// it is left out. Learning fails only if the server gives no answer even to a harmless text, or to no sample.
#[must_use = "nothing is sent until it is awaited"]
pub struct Learn(Plan);

impl Client {
    /// Learns a [`Lesson`] for this client's own model, with about one call for each sample. A model in this process is also trained.
    pub fn learn<T: LlmOutput>(&self, samples: impl IntoIterator<Item = Sample>) -> Learn {
        self.learn_as(DynamicType::of::<T>(), samples)
    }

    /// [`learn`](Self::learn) for a type that is known only at run time.
    pub fn learn_as(&self, ty: &DynamicType, samples: impl IntoIterator<Item = Sample>) -> Learn {
        Learn(Plan {
            client: Self { tiers: Arc::new(vec![Tier { escalates_to: None, ..self.tiers[0].clone() }]) },
            ty: ty.clone(),
            samples: samples.into_iter().collect(),
            model_labelled: Vec::new(),
            options: Options::default(),
            trains: true,
            concurrency: DEFAULT_CONCURRENCY,
            progress: Box::new(|_, _| ()),
        })
    }
}

impl Learn {
    /// The share of returned values that must be right, such as 0.95. The lesson says whether it can keep that.
    pub fn precision(mut self, precision: f64) -> Self {
        self.0.options.precision = Some(precision);
        self
    }

    /// As [`Extract::hint`](crate::Extract::hint). The lesson keeps it.
    pub fn hint(mut self, text: impl Into<String>) -> Self {
        self.0.options.hint = text.into();
        self
    }

    /// About how many tokens the examples may add to each request: 2,500 by default.
    pub fn example_tokens(mut self, example_tokens: usize) -> Self {
        self.0.options.example_tokens = example_tokens;
        self
    }

    /// Adds samples whose values a stronger model gave. They teach as the others do, but back no promise.
    /// In an error, their positions follow those of the others.
    pub fn model_labelled(mut self, samples: impl IntoIterator<Item = Sample>) -> Self {
        self.0.model_labelled.extend(samples);
        self
    }

    /// Trains no adapter, which on a large model or on long texts can take hours.
    pub fn without_adapter(mut self) -> Self {
        self.0.trains = false;
        self
    }

    /// How many samples are tried at once: 8 by default.
    pub fn concurrency(mut self, count: usize) -> Self {
        self.0.concurrency = count.max(1);
        self
    }

    /// Is told how many steps are done, and how many there are. Trying a sample is one step, and training on it counts as two.
    pub fn progress(mut self, progress: impl FnMut(usize, usize) + Send + 'static) -> Self {
        self.0.progress = Box::new(progress);
        self
    }

    /// Learns and waits, for a program that is not async.
    pub fn blocking(self) -> Result<Lesson, Error> {
        crate::spawn::block_on(self.into_future())
    }
}

impl IntoFuture for Learn {
    type Output = Result<Lesson, Error>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.0.run())
    }
}
