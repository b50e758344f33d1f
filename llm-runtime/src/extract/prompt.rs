//! All the words that a model gets from us. They are tuned on a small model: see docs/benchmarks.md before changing one.

use super::call::Task;
use super::invention::{Doubt, Draft};
use crate::ParseError;
use crate::model::{Message, ToolChoice};
use llm_core::internal::Outline;

pub const ANSWER_TOOL: &str = "submit";
pub const ANSWER_TOOL_DESCRIPTION: &str = "Submits the final answer.";
/// Shows a small model how to copy words as they stand, and to leave keys out.
pub const DEMONSTRATION: [&str; 2] = [
    "Keys: owner, colour, animal, age, date\nText: Get goats next harvest",
    r#"{"animal": "goats", "date": "next harvest"}"#,
];
/// Its values are rare ones, so that an answer that borrows them can be told from a true one. None is
/// a number, which would come back in another spelling.
pub const DEMONSTRATED: &[&str] = &["goats", "next harvest"];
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

/// The words of the first request.
pub struct Opening {
    pub system: String,
    pub messages: Vec<Message>,
    pub doubt: Doubt,
}

pub fn opening<T>(
    task: &Task<T>,
    mut messages: Vec<Message>,
    form: Form<'_>,
    choice: &ToolChoice,
) -> Opening {
    messages.extend(task.history.iter().cloned());
    let is_plain =
        task.instructions.is_empty() && messages.is_empty() && task.tools.is_empty() && task.media.is_empty();
    let job = match &task.instructions {
        own if !own.is_empty() => own,
        _ => "Extract data from the user's input. Invent nothing that it does not state.",
    };
    let tools = if task.tools.is_empty() { "" } else { "Call tools as needed. " };
    let system = match (form, choice) {
        (Form::Enforced(outline), _) if is_plain && outline.needs_demonstration => {
            let [input, answer] = DEMONSTRATION;
            let asked = Message::user(format!("Keys:{}\nText: {}", outline.keys, task.text));
            return Opening {
                system: format!("Extract only stated values.{}", outline.about),
                messages: vec![Message::user(input), Message::assistant(answer), asked],
                doubt: Doubt::Demonstrated,
            };
        }
        (_, ToolChoice::Answer(tool)) => format!("{job}\n{tools}Give the answer by calling `{tool}`."),
        (Form::Shown, _) => format!("{job}\n{tools}{}", reply_with(None)),
        (Form::Enforced(outline), _) => {
            format!("{job}{}\n{tools}Reply with JSON with these keys:{}", outline.about, outline.keys)
        }
        (Form::Listed(listing), _) => format!("{job}\n{tools}{}", reply_with(Some(listing))),
    };
    messages.push(Message::User { text: task.text.clone(), media: task.media.clone() });
    Opening { system, messages, doubt: Doubt::Nothing }
}

pub fn reply_with(listing: Option<&str>) -> String {
    listing.map_or("Reply with JSON.".into(), |listing| format!("Reply with JSON in this form:\n{listing}"))
}

/// Turns a conversation about `input` into what follows a reply that gave no value.
pub fn re_ask(
    messages: &mut Vec<Message>,
    input: &str,
    reply: &str,
    error: &ParseError,
    draft: Option<Draft>,
) {
    // A small model that sees its inventions or the descriptions again repeats them.
    match (messages.last_mut(), draft) {
        (Some(Message::User { text, .. }), Some(Draft::Empty { keys })) => {
            *text = format!("Keys: {keys}\nText: {input}");
        }
        (Some(Message::User { text, .. }), Some(Draft::Rest { json, left_out }))
            if json.len() + left_out.len() <= MAX_QUOTED_REPLY =>
        {
            *text = format!(
                "Text: {input}\nA first try invented {left_out}. Copy them from the text if it has them, or else repeat this answer:\n{json}"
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
