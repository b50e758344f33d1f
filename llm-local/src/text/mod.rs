//! From a request to the tokens of its prompt and the grammar of its reply.

mod grammar;
mod template;
mod tools;
mod vocabulary;

pub use grammar::consume_forced_tokens;
pub use tools::CallFormat;
pub use vocabulary::Vocabulary;

use crate::LoadError;
use crate::files::{TOKENIZER, TOKENIZER_CONFIG, read_json};
use crate::network::Config;
use llguidance::toktrie::TokenizerEnv;
use llguidance::{Matcher, ParserFactory};
use llm_runtime::model::{ModelError, ModelErrorKind, Output, Request, ToolChoice};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Arc;
use template::Template;

/// Prose has about four bytes a token. A prompt with this many is refused without being tokenised.
const MAX_BYTES_PER_TOKEN: usize = 32;

/// One model's tokenizer, chat template and grammars.
pub struct Processor {
    pub vocabulary: Arc<Vocabulary>,
    /// How the model writes a tool call, if it can.
    pub call_format: Option<CallFormat>,
    template: Template,
    grammars: ParserFactory,
}

impl Processor {
    pub fn read(folder: &Path, config: &Config) -> Result<Self, LoadError> {
        let path = folder.join(TOKENIZER_CONFIG);
        let settings = if path.exists() { read_json(&path)? } else { Value::Null };
        let path = folder.join(TOKENIZER);
        let vocabulary = Arc::new(Vocabulary::read(&path, config, special_token(&settings, "eos_token"))?);
        let template = Template::read(folder, &settings, &vocabulary)?;
        let mut grammars = ParserFactory::new_simple(&(vocabulary.clone() as _))
            .map_err(|error| LoadError::damaged(&path, error))?;
        // Its logs and its verbose errors quote the reply.
        grammars.quiet().limits_mut().verbose_errors = false;
        Ok(Self { call_format: CallFormat::learn(&template, &vocabulary), vocabulary, template, grammars })
    }

    /// With `reply_prefix` as the start of the reply. Fails unless that leaves room for more in `context` tokens.
    pub fn prompt(
        &self,
        request: &Request,
        reply_prefix: &str,
        context: usize,
    ) -> Result<Vec<u32>, ModelError> {
        if !request.tools.is_empty() && self.call_format.is_none() {
            return Err(ModelError::new(
                ModelErrorKind::Unsupported,
                "this model's chat template has no tool calls in JSON",
            ));
        }
        let too_long = |size| {
            ModelError::new(
                ModelErrorKind::InputTooLong,
                format!("the prompt has {size}, and the context is {context} tokens"),
            )
        };
        let mut conversation = template::conversation(request)?;
        self.vocabulary.escape_control_tokens(&mut conversation);
        let text = self
            .template
            .render(&conversation)
            .map_err(|error| bad_request(format!("the chat template failed: {error}")))?;
        if text.len() / MAX_BYTES_PER_TOKEN >= context {
            return Err(too_long(format!("{} bytes", text.len())));
        }
        let prompt = self.vocabulary.encode_prompt(&text).map_err(bad_request)?;
        match [prompt, self.vocabulary.tokenize(reply_prefix)].concat() {
            tokens if tokens.is_empty() => Err(bad_request("the prompt is empty")),
            tokens if tokens.len() >= context => Err(too_long(format!("{} tokens", tokens.len()))),
            tokens => Ok(tokens),
        }
    }

    /// A reply as the model would write it, with the token that ends its turn.
    pub fn reply(&self, text: &str) -> Vec<u32> {
        let turns =
            json!({"messages": [{"role": "user", "content": "Hello"}, template::assistant("Hello", &[])]});
        let shown = self.template.render(&turns).unwrap_or_default();
        let shown = self.vocabulary.encode_prompt(&shown).unwrap_or_default();
        let end = shown.into_iter().rfind(|token| self.vocabulary.is_end(*token));
        self.vocabulary.tokenize(text).into_iter().chain(end).collect()
    }

    /// How the reply to a request would call tools, if it may.
    pub fn calls_for(&self, request: &Request) -> Option<&CallFormat> {
        let may_call = !request.tools.is_empty() && request.tool_choice != ToolChoice::None;
        self.call_format.as_ref().filter(|_| may_call)
    }

    pub fn grammar(&self, request: &Request, follows_key: bool) -> Result<Matcher, ModelError> {
        let grammar = match &request.output {
            Output::Schema { schema, .. } if follows_key => grammar::after_key(schema.into()),
            _ => grammar::grammar(request, self.calls_for(request), &self.vocabulary),
        };
        let parser = self.grammars.create_parser(grammar);
        let parser =
            parser.map_err(|error| bad_request(format!("the schema cannot be enforced: {error}")))?;
        Ok(Matcher::new(Ok(parser)))
    }
}

pub fn bad_request(message: impl ToString) -> ModelError {
    ModelError::new(ModelErrorKind::BadRequest, message.to_string())
}

/// `tokenizer_config.json` gives one either as text or as an object.
fn special_token<'a>(settings: &'a Value, name: &str) -> Option<&'a str> {
    settings[name].as_str().or(settings[name]["content"].as_str())
}
