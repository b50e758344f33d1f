//! All the words that a model gets from us. They are tuned on a small model: see docs/benchmarks.md before changing one.

use super::call::Task;
use crate::ParseError;
use crate::model::{Message, ToolChoice};
use crate::schema::Outline;

pub const ANSWER_TOOL: &str = "submit";
pub const ANSWER_TOOL_DESCRIPTION: &str = "Submits the final answer.";
const EXTRACT: &str =
    "Extract data from the text as JSON. Copy values exactly; leave out what it does not state.";
/// Told to leave keys out, a small model still fills them all. Shown it, it does so less.
const DEMONSTRATION: [&str; 2] = [
    "Keys: owner, colour, animal, age, place\nText: Find a cat near the old mill",
    r#"{"animal": "cat", "place": "the old mill"}"#,
];
/// How much of a failed reply is shown to the model again.
const MAX_QUOTED_REPLY: usize = 8 << 10;

/// How the model learns the form of the answer.
pub enum Form<'a> {
    /// The server shows it the schema.
    Shown,
    /// The server enforces a schema that it does not show.
    Enforced(&'a Outline),
    /// Only the prompt tells it.
    Listed(&'a str),
}

/// The system prompt, and the turns of the first request.
pub fn opening<T>(
    task: &Task<T>,
    mut messages: Vec<Message>,
    form: Form<'_>,
    choice: &ToolChoice,
) -> (String, Vec<Message>) {
    messages.extend(task.history.iter().cloned());
    let is_plain =
        task.instructions.is_empty() && messages.is_empty() && task.tools.is_empty() && task.media.is_empty();
    let job = match &task.instructions {
        own if !own.is_empty() => own,
        _ => "Extract data from the user's input. Invent nothing that it does not state.",
    };
    let tools = if task.tools.is_empty() { "" } else { "Call tools as needed. " };
    let system = match (form, choice) {
        (Form::Enforced(outline), _) if is_plain && outline.has_optional => {
            let [input, answer] = DEMONSTRATION;
            let asked = Message::user(format!("Keys:{}\nText: {}", outline.keys, task.text));
            return (
                format!("{EXTRACT}{}", outline.about),
                vec![Message::user(input), Message::assistant(answer), asked],
            );
        }
        (_, ToolChoice::Answer(tool)) => format!("{job}\n{tools}Give the answer by calling `{tool}`."),
        (Form::Shown, _) => format!("{job}\n{tools}Reply with JSON."),
        (Form::Enforced(outline), _) => {
            format!("{job}{}\n{tools}Reply with JSON with these keys:{}", outline.about, outline.keys)
        }
        (Form::Listed(listing), _) => format!("{job}\n{tools}Reply with JSON in this form:\n{listing}"),
    };
    messages.push(Message::User { text: task.text.clone(), media: task.media.clone() });
    (system, messages)
}

/// Adds to a conversation what follows a reply that gave no value. `draft` is that reply without its invented text.
pub fn re_ask(messages: &mut Vec<Message>, reply: &str, error: &ParseError, draft: Option<String>) {
    match (messages.last_mut(), draft.filter(|draft| draft.len() <= MAX_QUOTED_REPLY)) {
        // A small model that sees its inventions again repeats them.
        (Some(Message::User { text, .. }), Some(draft)) => {
            *text += &format!(
                "\nA first try invented values. Without them it is {draft}. Repeat it, adding only what the text states."
            );
        }
        _ => {
            let quoted = &reply[..reply.floor_char_boundary(MAX_QUOTED_REPLY)];
            let quoted =
                if quoted.len() < reply.len() { format!("{quoted}\n(and so on)") } else { quoted.into() };
            let faults = format!("That cannot be used: {error}\nReply again with the whole, corrected JSON.");
            messages.extend([Message::assistant(quoted), Message::user(faults)]);
        }
    }
}
