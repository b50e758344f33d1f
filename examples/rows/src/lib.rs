//! What the batch and queue examples share. Put your own type in place of [`Ticket`].

mod input;
mod record;

pub use input::{Row, read};
pub use record::{Failure, Record};

use llm_runtime::LlmOutput;
use serde::{Deserialize, Serialize};

/// A customer's message to support.
#[derive(Debug, Deserialize, Serialize, LlmOutput)]
pub struct Ticket {
    /// The problem in one line.
    #[llm(inferred, length(min = 1, max = 200))]
    pub summary: String,
    pub topic: Topic,
    /// Whether it cannot wait.
    pub urgent: bool,
}

#[derive(Debug, Deserialize, Serialize, LlmOutput)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Billing,
    Delivery,
    Fault,
    Other,
}
