//! Turns a task into the first request for one model.

use super::call::Task;
use super::client::Settings;
use super::invention::Doubt;
use super::judge::Doubts;
use super::{Cause, prompt};
use crate::model::{Info, Message, Mode, ModelError, ModelErrorKind, Output, Request, ToolChoice, ToolSpec};
use crate::schema::{Schema, SchemaError};
use crate::shape::Shape;
use crate::{Dialect, LlmOutput};
use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};

/// The next request, and how to read its reply.
#[derive(Clone)]
pub struct Plan {
    pub request: Request,
    /// The form of the answer.
    pub dialect: Dialect,
    /// What the server enforces once no tools are offered.
    pub output: Output,
    /// What the prompt gives cause to doubt in a reply.
    pub doubt: Doubt,
    pub described: Arc<Described>,
    /// The conversation without the last re-ask. Each one replaces the one before, so they do not pile up.
    pub settled: Option<Vec<Message>>,
}

impl Plan {
    pub fn doubts(&self, info: &Info) -> Doubts {
        let grammar = matches!(self.request.output, Output::Schema { .. }) && !info.shows_schema;
        Doubts { filler: self.doubt, grammar }
    }
}

/// A type in one dialect.
pub struct Described {
    pub name: String,
    pub schema: Result<Schema, SchemaError>,
    pub listing: String,
    pub outline: llm_core::internal::Outline,
}

pub fn plan<T: LlmOutput>(settings: &Settings, task: &Task<T>) -> Result<Plan, Cause> {
    let (info, shape) = (settings.model.info(), llm_core::internal::of::<T>());
    let dialect = match settings.mode {
        Mode::Schema if settings.lite && !info.shows_schema => Dialect::LocalLite,
        _ if settings.lite => Dialect::Lite,
        Mode::Schema | Mode::Tool => info.dialect,
        // JSON mode needs an object at the root, and nothing else lowered.
        Mode::Json | Mode::Prompt => Dialect::Local,
    };
    let (described, strict) = (describe(shape, dialect), dialect == Dialect::OpenAi);
    let (mut tools, mut tool_choice) = (tool_specs(task, info.dialect)?, ToolChoice::Auto);
    let output = match settings.mode {
        Mode::Schema => {
            Output::Schema { name: described.name.clone(), schema: described.schema.clone()?, strict }
        }
        Mode::Json => Output::Json,
        Mode::Prompt => Output::Text,
        Mode::Tool => {
            let name = format!(
                "{}{}",
                prompt::ANSWER_TOOL,
                if tools.iter().any(|tool| tool.name == prompt::ANSWER_TOOL) { "_result" } else { "" }
            );
            tools.push(ToolSpec {
                name: name.clone(),
                description: prompt::ANSWER_TOOL_DESCRIPTION.into(),
                parameters: described.schema.clone()?,
                strict,
            });
            tool_choice = ToolChoice::Answer(name);
            Output::Text
        }
    };
    let is_enforced = task.tools.is_empty() || info.tools_with_schema;
    let form = match settings.mode {
        Mode::Tool => prompt::Form::Shown,
        Mode::Schema if is_enforced && info.shows_schema => prompt::Form::Shown,
        Mode::Schema if is_enforced => prompt::Form::Enforced(&described.outline),
        _ => prompt::Form::Listed(&described.listing),
    };
    let mut examples = Vec::new();
    for (input, answer) in &task.examples {
        let answer = answer
            .as_ref()
            .map_err(|error| config(format!("an example's answer cannot be written as JSON: {error}")))?;
        examples.extend([
            Message::user(input),
            Message::assistant(llm_core::internal::write_example(shape, dialect, answer.clone())),
        ]);
    }
    let prompt::Opening { system, messages, doubt } = prompt::opening(task, examples, form, &tool_choice);
    let request = Request {
        system,
        messages,
        output: if is_enforced { output.clone() } else { Output::Text },
        tools,
        tool_choice,
        max_tokens: settings.max_tokens,
        temperature: settings.temperature,
        top_p: settings.top_p,
        logprobs: false,
        reasoning: None,
    };
    Ok(Plan { request, dialect, output, doubt, described, settled: None })
}

fn tool_specs<T>(task: &Task<T>, dialect: Dialect) -> Result<Vec<ToolSpec>, Cause> {
    let mut specs: Vec<ToolSpec> = Vec::new();
    for tool in &task.tools {
        if tool.name != wire_name(&tool.name) || specs.iter().any(|spec| spec.name == tool.name) {
            return Err(config(format!(
                "the tool name {:?} must be unique, and 1 to 64 letters, digits, `_` or `-`",
                tool.name
            )));
        }
        let parameters = describe(tool.arguments, dialect).schema.clone()?;
        specs.push(ToolSpec {
            name: tool.name.clone(),
            description: tool.description.clone(),
            parameters,
            strict: dialect == Dialect::OpenAi,
        });
    }
    Ok(specs)
}

fn config(message: String) -> Cause {
    ModelError::new(ModelErrorKind::Config, message).into()
}

/// The nearest name that every provider takes.
fn wire_name(name: &str) -> String {
    let name: String = name
        .chars()
        .take(64)
        .map(|char| if char.is_ascii_alphanumeric() || char == '-' { char } else { '_' })
        .collect();
    if name.is_empty() { "answer".into() } else { name }
}

/// Built once for each type and dialect.
fn describe(shape: &'static Shape, dialect: Dialect) -> Arc<Described> {
    static ALL: RwLock<BTreeMap<(usize, u8), Arc<Described>>> = RwLock::new(BTreeMap::new());
    let key = (std::ptr::from_ref(shape).addr(), dialect as u8);
    if let Some(described) = ALL.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
        return described.clone();
    }
    let name = wire_name(shape.name().unwrap_or_default());
    let described = Arc::new(Described {
        name,
        schema: llm_core::internal::checked(shape, dialect),
        outline: llm_core::internal::outline(shape, dialect),
        listing: llm_core::internal::listing(shape, dialect),
    });
    ALL.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(described).clone()
}
