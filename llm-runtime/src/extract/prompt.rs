//! All the words that a model gets from us.

use crate::ParseError;
use crate::model::{Message, ToolChoice};

pub const ANSWER_TOOL: &str = "submit";
pub const ANSWER_TOOL_DESCRIPTION: &str = "Submits the final answer.";
/// How much of a failed reply is shown to the model again.
const MAX_QUOTED_REPLY: usize = 8 << 10;

pub fn system(instructions: &str, listing: Option<&String>, has_tools: bool, choice: &ToolChoice) -> String {
    let task = if instructions.is_empty() { "Extract data from the user's text." } else { instructions };
    let tools = if has_tools { "Call tools as needed. " } else { "" };
    match (choice, listing) {
        (ToolChoice::Answer(tool), _) => format!("{task}\n{tools}Give the answer by calling `{tool}`."),
        (_, Some(listing)) => format!("{task}\n{tools}Reply with JSON in this form:\n{listing}"),
        (_, None) => format!("{task}\n{tools}Reply with JSON."),
    }
}

/// The turns that follow a reply that gave no value.
pub fn re_ask(reply: &str, error: &ParseError) -> [Message; 2] {
    let quoted = &reply[..reply.floor_char_boundary(MAX_QUOTED_REPLY)];
    let quoted = if quoted.len() < reply.len() { format!("{quoted}\n(and so on)") } else { quoted.into() };
    [
        Message::assistant(quoted),
        Message::user(format!("That cannot be used: {error}\nReply again with the whole, corrected JSON.")),
    ]
}
