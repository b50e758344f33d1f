//! Whether a reply is the answer.

use super::call::Task;
use super::client::Settings;
use crate::model::{Message, Reply, ToolChoice, ToolResult};
use crate::repair::stream::Preview;
use crate::{Dialect, LlmOutput, ParseError, ParseErrorKind, ParseOptions, Parsed, RepairKind};
use crate::{schema, shape};
use std::borrow::Cow;

pub fn options<'a>(settings: &Settings, dialect: Dialect, source: Option<&'a str>) -> ParseOptions<'a> {
    ParseOptions { level: settings.repair, dialect, source, ..ParseOptions::default() }
}

/// The text that `verbatim` fields must come from. There is none to check against once media is shown.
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
) -> Result<Parsed<T>, ParseError> {
    let parsed = T::parse_repair_with(reply, options)?;
    match task.validators.iter().try_for_each(|check| check(&parsed.value)) {
        Ok(()) => Ok(parsed),
        Err(why) => {
            Err(ParseError::new(ParseErrorKind::Invalid, "", "a valid answer", format!("this fault: {why}")))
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

/// The reply without its invented text, if that is its only fault and the type can do without it.
/// It is only shown to the model, which may know better.
pub fn draft<T: LlmOutput>(reply: &str, error: &ParseError, options: &ParseOptions<'_>) -> Option<String> {
    let shape = shape::of::<T>();
    let mut value = Preview::default().advance(shape, reply, options)?;
    for fault in &error.faults {
        let pointer =
            format!("/{}", fault.path.replace(['.', '['], "/").replace(']', "").trim_start_matches('/'));
        *value.pointer_mut(&pointer).filter(|_| fault.is_invention())? = serde_json::Value::Null;
    }
    let draft = schema::example::write(shape, options.dialect, value);
    T::parse_repair_with(&draft, options).is_ok().then_some(draft)
}
