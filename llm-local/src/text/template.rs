//! The checkpoint's chat template, run as transformers runs it.

use super::vocabulary::Piece;
use super::{Vocabulary, special_token};
use crate::LoadError;
use crate::files::{TEMPLATE, read_text};
use llm_runtime::model::{Message, ModelError, ModelErrorKind, Request, ToolCall};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, Error, ErrorKind};
use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter, Serializer};
use serde_json::{Value, json};
use std::fmt::Write;
use std::io;
use std::path::Path;

const NAME: &str = "chat";
/// For a folder with no template, whose tokenizer has these tokens.
const CHAT_ML: &str = "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n\n";
/// A template is a stranger's program. Real ones take about a hundred steps a message.
const MAX_STEPS: u64 = 10_000_000;

pub struct Template(Environment<'static>);

impl Template {
    /// `settings` is `tokenizer_config.json`.
    pub fn read(folder: &Path, settings: &Value, vocabulary: &Vocabulary) -> Result<Self, LoadError> {
        let path = folder.join(TEMPLATE);
        let inline = &settings["chat_template"];
        let named = inline.as_array().and_then(|all| all.iter().find(|one| one["name"] == "default"));
        let source = match inline.as_str().or(named.and_then(|one| one["template"].as_str())) {
            _ if path.exists() => read_text(&path)?,
            Some(source) => source.into(),
            None if matches!(vocabulary.pieces("<|im_start|>")[..], [Piece::Control(_)]) => CHAT_ML.into(),
            None => {
                return Err(LoadError::unsupported(
                    "it has no chat template; use a model that is tuned to follow instructions",
                ));
            }
        };
        let failed =
            |error: Error| LoadError::unsupported(format!("its chat template fails: {error}")).because(error);
        let template = Self::new(&source, settings).map_err(failed)?;
        let greeting = json!({"role": "user", "content": "Hello"});
        let probe = json!({"messages": [greeting], "add_generation_prompt": true});
        template.render(&probe).map_err(failed)?;
        Ok(template)
    }

    fn new(source: &str, settings: &Value) -> Result<Self, Error> {
        let mut jinja = Environment::new();
        jinja.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        jinja.set_fuel(Some(MAX_STEPS));
        jinja.set_debug(false);
        jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        jinja.add_filter("tojson", to_json);
        jinja.add_function("raise_exception", |message: String| Err::<String, _>(failure(message)));
        jinja.add_function("strftime_now", |format: &str| {
            let mut text = String::new();
            write!(text, "{}", chrono::Utc::now().format(format)).map(|()| text).map_err(failure)
        });
        for name in ["bos_token", "eos_token"] {
            jinja.add_global(name, special_token(settings, name).unwrap_or_default());
        }
        // A grammar holds from the reply's first token, which leaves no room for thinking.
        jinja.add_global("enable_thinking", false);
        jinja.add_template_owned(NAME, without_generation_tags(source))?;
        Ok(Self(jinja))
    }

    pub fn render(&self, conversation: &Value) -> Result<String, Error> {
        self.0.get_template(NAME)?.render(Serde(conversation))
    }
}

/// transformers marks the assistant's text with a `generation` block, for training. It changes no text.
fn without_generation_tags(source: &str) -> String {
    let statement = |tag: &str| {
        let body = tag.split("%}").next().unwrap_or_default();
        match body.trim_matches(['-', '+']).trim() {
            "generation" => tag.replacen("generation", "if true", 1),
            "endgeneration" => tag.replacen("endgeneration", "endif", 1),
            _ => tag.into(),
        }
    };
    source.split("{%").map(statement).collect::<Vec<_>>().join("{%")
}

/// The variables that a template reads.
pub fn conversation(request: &Request) -> Result<Value, ModelError> {
    let mut messages = Vec::new();
    if !request.system.is_empty() {
        messages.push(json!({"role": "system", "content": request.system}));
    }
    for message in &request.messages {
        match message {
            Message::User { text, media } if media.is_empty() => {
                messages.push(json!({"role": "user", "content": text}))
            }
            Message::User { .. } => {
                return Err(ModelError::new(
                    ModelErrorKind::Unsupported,
                    "this model reads no images or PDFs",
                ));
            }
            Message::Assistant { text, tool_calls, .. } => messages.push(assistant(text, tool_calls)),
            Message::ToolResults(results) => {
                for result in results {
                    messages.push(json!({"role": "tool", "name": result.name, "content": result.content}));
                }
            }
        }
    }
    let tools = request.tools.iter().map(|tool| {
        let function =
            json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters});
        json!({"type": "function", "function": function})
    });
    let tools = (!request.tools.is_empty()).then(|| tools.collect::<Vec<_>>());
    Ok(json!({"messages": messages, "tools": tools, "add_generation_prompt": true}))
}

pub fn assistant(text: &str, calls: &[ToolCall]) -> Value {
    let mut message = json!({"role": "assistant", "content": text});
    if !calls.is_empty() {
        let calls = calls.iter().map(|call| {
            let arguments = serde_json::from_str(&call.arguments).unwrap_or_else(|_| json!(call.arguments));
            json!({"type": "function", "function": {"name": call.name, "arguments": arguments}})
        });
        message["tool_calls"] = calls.collect();
    }
    message
}

fn failure(message: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidOperation, message.to_string())
}

/// Python's spacing, which the model learned, and none of Jinja's escapes for HTML.
fn to_json(value: minijinja::Value, options: Kwargs) -> Result<String, Error> {
    let mut json = Vec::new();
    let written = match options.get::<Option<u8>>("indent")?.map(|indent| vec![b' '; indent.into()]) {
        Some(indent) => {
            value.serialize(&mut Serializer::with_formatter(&mut json, PrettyFormatter::with_indent(&indent)))
        }
        None => value.serialize(&mut Serializer::with_formatter(&mut json, Spaced)),
    };
    written.map_err(failure)?;
    String::from_utf8(json).map_err(failure)
}

struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + io::Write>(&mut self, json: &mut W, is_first: bool) -> io::Result<()> {
        json.write_all(if is_first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + io::Write>(&mut self, json: &mut W, is_first: bool) -> io::Result<()> {
        self.begin_array_value(json, is_first)
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, json: &mut W) -> io::Result<()> {
        json.write_all(b": ")
    }
}
