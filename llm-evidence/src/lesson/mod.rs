//! What a model learns from a few labelled samples: examples for its prompt or an adapter, and how far to trust its values.

mod adapter;
mod calibration;
mod choose;
mod error;
mod nearest;
mod sample;
mod stored;
mod trainer;
mod trial;

pub use adapter::Adapter;
pub use calibration::{Calibration, Estimate, Outlook};
pub use error::{LessonError, Misfit};
pub use sample::Sample;
pub use stored::{Lesson, adapter_for, example_tokens, examples_for, policy, shared_examples, tagger};
pub use trainer::{Answers, Fold, Options, Trainer};
