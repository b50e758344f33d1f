//! Renders a step as a request for one model.

use super::prompt::{self, FormSource};
use super::settings::Settings;
use super::step::{Position, Step};
use super::task::Task;
use crate::model::{Message, Mode, ModelError, ModelErrorKind, Output, Request, ToolChoice, ToolSpec};
use crate::schema::Schema;
use crate::{Cause, Dialect};
use llm_core::__private::{Asking, asking, outline};
use llm_evidence::guide::{Guide, with_plain_amounts};
use llm_evidence::lesson::{adapter_for, examples_for, shared_examples};
use llm_evidence::readers::SecondLook;
use llm_evidence::split::shown;
use std::borrow::Cow;

/// What all requests of one conversation start from.
#[derive(Clone)]
pub struct Frame {
    /// The first request. Rounds of tool calls are added to its messages.
    pub opening: Request,
    /// The form of the answer.
    pub dialect: Dialect,
    /// What the server enforces once no tools are offered.
    pub output: Output,
}

impl Frame {
    pub fn new(settings: &Settings, task: &Task) -> Result<Self, Cause> {
        let info = settings.model.info();
        let dialect = settings.dialect();
        let asking = asking(&task.ty, dialect);
        let mut tools = tool_specs(task, info.dialect)?;
        let mut tool_choice = ToolChoice::Auto;
        let output = match settings.mode {
            Mode::Schema => enforcing(asking, asking.schema.clone()?, dialect),
            Mode::Json => Output::Json,
            Mode::Prompt => Output::Text,
            Mode::Tool => {
                let is_taken = tools.iter().any(|tool| tool.name == prompt::ANSWER_TOOL);
                let name = format!("{}{}", prompt::ANSWER_TOOL, if is_taken { "_result" } else { "" });
                tools.push(spec(&name, prompt::ANSWER_TOOL_DESCRIPTION, asking.schema.clone()?, dialect));
                tool_choice = ToolChoice::Answer(name);
                Output::Text
            }
        };
        let is_enforced = task.tools.is_empty() || info.tools_with_schema;
        let told = match (&tool_choice, settings.mode) {
            (ToolChoice::Answer(tool), _) => FormSource::Tool(tool),
            (_, Mode::Schema) if is_enforced && info.shows_schema => FormSource::Schema,
            _ => FormSource::Listing(&asking.listing),
        };
        let adapter =
            task.lesson.as_ref().and_then(|lesson| adapter_for(lesson, &settings.model_name)).cloned();
        let shown_lesson = task.lesson.as_ref().filter(|_| adapter.is_none());
        let learned = shown_lesson.iter().flat_map(|lesson| examples_for(lesson, &task.text));
        let own = task.examples.iter().map(|(input, answer)| (input, answer));
        let examples = own.chain(learned.map(|one| (&one.text, &one.value))).flat_map(|(input, answer)| {
            [Message::user(input), Message::assistant(asking.example(answer.clone()))]
        });
        // Instructions may tie one field to another, or ask for anything.
        let is_extraction = tools.is_empty() && task.instructions.is_empty();
        let is_guided = info.is_embedded && is_extraction && matches!(output, Output::Schema { .. });
        let mut text = task.shown.clone().unwrap_or_else(|| shown(&task.text));
        if is_guided && outline(&task.ty).has_amounts {
            text = with_plain_amounts(&text);
        }
        let asked = Message::User { text, media: task.media.clone() };
        let messages: Vec<_> = examples.chain(task.history.iter().cloned()).chain([asked]).collect();
        // Examples and earlier turns show whole answers.
        let is_bare = messages.len() == 1 && is_extraction && !task.is_piece && adapter.is_none();
        let standalone_fields = if is_bare { asking.standalone_fields.clone() } else { Default::default() };
        let shared_examples = task.examples.len() + shown_lesson.map_or(0, shared_examples);
        let opening = Request {
            system: prompt::system(task, told),
            messages,
            shared_messages: 2 * shared_examples,
            output: if is_enforced { output.clone() } else { Output::Text },
            tools,
            tool_choice,
            max_tokens: Some(settings.first_max_tokens()),
            max_tokens_is_guess: settings.max_tokens.is_none(),
            temperature: settings.temperature(),
            top_p: settings.top_p,
            reasoning: settings.reasoning,
            logprobs: info.logprobs,
            standalone_fields,
            guide: is_guided.then(|| Guide::new(task.ty.clone(), dialect, task.input())),
            adapter,
        };
        Ok(Self { opening, dialect, output })
    }

    pub fn request(&self, position: &Position, settings: &Settings) -> Cow<'_, Request> {
        let mut request = Cow::Borrowed(&self.opening);
        if request.max_tokens != Some(position.max_tokens) {
            request.to_mut().max_tokens = Some(position.max_tokens);
        }
        let Some(asked) = prompt::follow_up(&position.step) else { return request };
        let mut request = request.into_owned();
        // Tools run only before the first answer. A server that takes them beside a schema must still be told of those that were called.
        let has_rounds = request.messages.iter().any(|message| matches!(message, Message::ToolResults(_)));
        if !(has_rounds && settings.model.info().tools_with_schema) {
            request.tools.retain(
                |tool| matches!(&request.tool_choice, ToolChoice::Answer(name) if *name == tool.name),
            );
        } else if request.tool_choice == ToolChoice::Auto {
            request.tool_choice = ToolChoice::None;
        }
        request.output = self.output.clone();
        request.standalone_fields = Default::default();
        match (&position.step, request.messages.last_mut()) {
            (Step::ReAsk { reply, .. }, _) => {
                request.messages.extend([Message::assistant(prompt::quoted(reply)), Message::user(asked)])
            }
            // A small model that sees its reply again copies from that, and not from the text.
            (_, Some(Message::User { text, .. })) => text.extend(["\n\n", &asked]),
            _ => request.messages.push(Message::user(asked)),
        }
        if let Step::SecondLook { look, .. } = &position.step {
            self.ask_for_quotations(&mut request, look);
            // A small model may run on inside a quotation, and here no tokens go to reasoning.
            if let (true, Some(Message::User { text, .. })) =
                (settings.model.info().is_embedded, request.messages.last())
            {
                let most = look.max_tokens(text).try_into().unwrap_or(u32::MAX);
                request.max_tokens = Some(position.max_tokens.min(most));
            }
        }
        Cow::Owned(request)
    }

    fn ask_for_quotations(&self, request: &mut Request, look: &SecondLook) {
        let asking = asking(&look.form, self.dialect);
        let schema = asking.exact.clone().ok();
        request.guide = None;
        request.logprobs &= look.may_replace();
        if let (ToolChoice::Answer(name), Some(schema)) = (&request.tool_choice, &schema) {
            request
                .tools
                .iter_mut()
                .filter(|tool| tool.name == *name)
                .for_each(|tool| tool.parameters = schema.clone());
        } else if let Output::Schema { .. } = request.output {
            let schema = schema.filter(|_| look.is_enforceable());
            request.output = schema.map_or(Output::Text, |schema| enforcing(asking, schema, self.dialect));
        }
    }
}

fn enforcing(asking: &Asking, schema: Schema, dialect: Dialect) -> Output {
    Output::Schema { name: wire_name(&asking.name), schema, strict: dialect == Dialect::OpenAi }
}

fn spec(name: &str, description: &str, parameters: Schema, dialect: Dialect) -> ToolSpec {
    ToolSpec {
        name: name.into(),
        description: description.into(),
        parameters,
        strict: dialect == Dialect::OpenAi,
    }
}

fn tool_specs(task: &Task, dialect: Dialect) -> Result<Vec<ToolSpec>, Cause> {
    let mut specs: Vec<ToolSpec> = Vec::new();
    for tool in &task.tools {
        if tool.name != wire_name(&tool.name) || specs.iter().any(|spec| spec.name == tool.name) {
            let rule = format!(
                "the tool name {:?} must be unique, and 1 to 64 letters, digits, `_` or `-`",
                tool.name
            );
            return Err(ModelError::new(ModelErrorKind::Config, rule).into());
        }
        specs.push(spec(
            &tool.name,
            &tool.description,
            asking(tool.arguments, dialect).exact.clone()?,
            dialect,
        ));
    }
    Ok(specs)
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
