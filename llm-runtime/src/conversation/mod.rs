//! One extraction on one model. A reply travels one way, and is read once:
//!
//! ```text
//! task -> step -> request -> reply -> candidates -> decision -> next step, or the value
//! ```
//!
//! Only `run` and what it calls wait for anything. Nothing here knows the layers, or the user's type.

mod any_model;
mod log;
mod pace;
mod prompt;
mod repetition;
mod request;
mod run;
mod settings;
mod state;
mod step;
mod task;
mod tool;
mod transport;

pub use log::Log;
pub use pace::Pace;
pub use run::Run;
pub use settings::Settings;
#[cfg(feature = "cache")]
pub use state::Turn;
pub use state::{Accepted, Build, Conversation};
pub use task::Task;
pub use tool::Tool;
pub use transport::View;
