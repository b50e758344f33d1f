//! The job, and what follows it. Small models are sensitive to each: measure a change as docs/benchmarks.md says.

use super::step::Step;
use super::task::Task;

pub const ANSWER_TOOL: &str = "submit";
pub const ANSWER_TOOL_DESCRIPTION: &str = "Submits the final answer.";
const JOB: &str =
    "Extract data from the user's text. Copy its exact words. Use null for whatever it does not state.";
/// How much of a reply is shown to the model again.
const MAX_QUOTED_REPLY: usize = 8 << 10;

/// How the model learns the form of the answer.
pub enum FormSource<'a> {
    /// The server shows it the schema.
    Schema,
    /// It must call this tool.
    Tool(&'a str),
    /// Only the prompt tells it.
    Listing(&'a str),
}

pub fn system(task: &Task, told: FormSource<'_>) -> String {
    let job = if task.instructions.is_empty() { JOB } else { &task.instructions };
    let hint = if task.hint.is_empty() { String::new() } else { format!("\n{}", task.hint) };
    let tools = if task.tools.is_empty() { "" } else { "Call tools as needed. " };
    let form = match told {
        FormSource::Schema => "Reply with JSON.".into(),
        FormSource::Tool(tool) => format!("Give the answer by calling `{tool}`."),
        FormSource::Listing(listing) => ["Reply with JSON on one line, in this form:\n", listing].concat(),
    };
    [job, &hint, "\n", tools, &form].concat()
}

/// What a step adds to the first request.
pub fn follow_up(step: &Step) -> Option<String> {
    match step {
        Step::Ask => None,
        Step::ReAsk { error, .. } => {
            Some(format!("That cannot be used: {error}\nReply again with the whole, corrected JSON."))
        }
        Step::SecondLook { look, .. } => Some(look.prompt()),
    }
}

/// A reply as the model is shown it again.
pub fn quoted(reply: &str) -> String {
    match reply.floor_char_boundary(MAX_QUOTED_REPLY) {
        // Providers refuse an empty turn.
        0 => "(no answer)".into(),
        len if len < reply.len() => format!("{}\n(and so on)", &reply[..len]),
        _ => reply.into(),
    }
}
