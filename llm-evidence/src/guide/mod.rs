//! Tells an engine, while its model writes, which values the input does not bear out, and what it has in their place.
//!
//! The engine then looks for the value with the highest probability times weight. So a model that is sure
//! of a translation keeps it, and one that miscopies a name is steered to the input's words. Nothing is decided
//! here: the reply is read and checked as any other is.

mod amounts;
mod cursor;
mod doubt;
mod follower;
mod rows;
mod spellings;

pub use amounts::with_plain_amounts;
pub use doubt::Doubt;
pub use follower::{Finding, Fit, Follower};

use crate::input::Input;
use llm_core::{Dialect, DynamicType, ParseOptions};
use std::sync::Arc;

/// A type and an input, for an engine to hold a reply against. Clones are cheap.
#[derive(Clone)]
pub struct Guide(Arc<follower::Source>);

impl Guide {
    /// The reply is in this dialect's form.
    pub fn new(ty: DynamicType, dialect: Dialect, input: Input) -> Self {
        let options = ParseOptions { dialect, ..ParseOptions::default() };
        Self(Arc::new(follower::Source { ty, options, input, spellings: Default::default() }))
    }

    /// For a reply about one text, in the form that a local model is asked for.
    pub fn for_text(ty: DynamicType, text: &str) -> Self {
        Self::new(ty, Dialect::Local, Input::new(text))
    }

    /// For a reply that goes on from `start`.
    pub fn follow(&self, start: &str) -> Follower {
        Follower::new(self.0.clone(), start)
    }
}

/// The input stays out of logs.
impl std::fmt::Debug for Guide {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Guide").finish_non_exhaustive()
    }
}
