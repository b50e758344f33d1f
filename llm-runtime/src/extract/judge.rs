//! Whether a reply is the answer.

use super::call::Task;
use super::client::Settings;
use super::forced;
use super::invention::{Doubt, Origins};
use crate::model::{Message, Reply, ToolChoice, ToolResult};
use crate::{Dialect, LlmOutput, ParseError, ParseErrorKind, ParseOptions, Parsed, RepairKind};
use llm_core::internal as repair;
use std::borrow::Cow;

/// What a request gives cause to doubt in its reply.
#[derive(Clone, Copy, Default)]
pub struct Doubts {
    pub filler: Doubt,
    /// The server holds the model to a schema that the model has not seen.
    pub grammar: bool,
}

pub fn options<'a>(settings: &Settings, dialect: Dialect, source: Option<&'a str>) -> ParseOptions<'a> {
    ParseOptions { level: settings.repair, dialect, source, ..ParseOptions::default() }
}

/// The text that `verbatim` fields must come from, and that an echo of the prompt is not in.
/// There is none to check against once media is shown.
pub fn source<'t, T>(task: &'t Task<T>, tool_results: &[ToolResult]) -> Option<Cow<'t, str>> {
    let mut source = Cow::from(&task.text);
    for message in &task.history {
        match message {
            Message::User { media, .. } if !media.is_empty() => return None,
            Message::User { text, .. } => source.to_mut().extend(["\0", text]),
            _ => {}
        }
    }
    for result in tool_results.iter().filter(|result| !result.is_error) {
        strings(&serde_json::from_str(&result.content).unwrap_or_default(), source.to_mut());
    }
    task.media.is_empty().then_some(source)
}

/// The text in a tool's result, without JSON's escapes.
fn strings(value: &serde_json::Value, all: &mut String) {
    match value {
        serde_json::Value::String(text) => all.extend(["\0", text]),
        serde_json::Value::Array(items) => items.iter().for_each(|item| strings(item, all)),
        serde_json::Value::Object(members) => members.iter().for_each(|(key, value)| {
            all.extend(["\0", key]);
            strings(value, all);
        }),
        scalar => all.extend(["\0", &scalar.to_string()]),
    }
}

pub fn accept<T: LlmOutput>(
    task: &Task<T>,
    reply: &str,
    options: &ParseOptions<'_>,
    doubts: Doubts,
) -> Result<Parsed<T>, ParseError> {
    if doubts.grammar && reply.len() <= options.max_bytes {
        forced::refuse(reply, options.source.unwrap_or(&task.text))?;
    }
    let (parsed, shape) = (T::parse_repair_with(reply, options)?, llm_core::internal::of::<T>());
    if let Some(source) = options.source
        && let Ok(mut answer) = repair::json(shape, reply, options)
    {
        Origins::new(source, doubts.filler).refuse_filler(shape, &mut answer)?;
    }
    match task.validators.iter().try_for_each(|check| check(&parsed.value)) {
        Ok(()) => Ok(parsed),
        Err(why) => {
            Err(ParseError::new(ParseErrorKind::Invalid, "a valid answer", format!("this fault: {why}")))
        }
    }
}

pub fn is_answer(choice: &ToolChoice, tool: &str) -> bool {
    matches!(choice, ToolChoice::Answer(name) if name == tool)
}

/// Several calls of the answer tool are several answers, which repair compares.
pub fn answer_text(reply: Reply, choice: &ToolChoice) -> String {
    let calls =
        reply.tool_calls.iter().filter(|call| is_answer(choice, &call.name) || reply.text.trim().is_empty());
    calls
        .map(|call| call.arguments.clone())
        .reduce(|all, next| format!("{all}\n{next}"))
        .unwrap_or(reply.text)
}

/// A server can reach its limit on the blanks after JSON that is complete.
pub fn is_provably_whole<T>(text: &str, parsed: &Parsed<T>) -> bool {
    text.trim_end().ends_with(['}', ']'])
        && parsed.repairs.iter().all(|repair| repair.kind == RepairKind::Default)
}
