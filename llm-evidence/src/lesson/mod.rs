//! What a model learns from a few labelled samples: examples for its prompt, and how far to trust its values.

mod calibration;
mod choose;
mod error;
mod nearest;
mod sample;
mod stored;
mod trainer;
mod trial;

pub use calibration::{Calibration, Estimate, Outlook};
pub use error::{LessonError, Misfit};
pub use sample::Sample;
pub use stored::{Lesson, example_tokens, examples_for, policy, shared_examples, tagger};
pub use trainer::Trainer;
