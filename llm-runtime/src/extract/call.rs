use super::{Client, Error, Extraction, Tool, attempts};
use crate::LlmOutput;
use crate::model::{Media, Message};
use futures_util::future::BoxFuture;
use std::pin::Pin;
use std::task::{Context, Poll};

/// One extraction. Add to it, then await it or [stream](Self::stream) it.
#[must_use = "nothing is sent until it is awaited"]
pub struct Extract<T> {
    pub(super) client: Client,
    pub(super) task: Task<T>,
    running: Option<BoxFuture<'static, Result<Extraction<T>, Error>>>,
}

type Validator<T> = Box<dyn Fn(&T) -> Result<(), String> + Send + Sync>;

/// What is asked, whichever model answers.
pub(super) struct Task<T> {
    pub text: String,
    pub media: Vec<Media>,
    pub instructions: String,
    pub history: Vec<Message>,
    /// Inputs, each with its answer as JSON.
    pub examples: Vec<(String, serde_json::Result<serde_json::Value>)>,
    pub tools: Vec<Tool>,
    pub validators: Vec<Validator<T>>,
}

impl<T: LlmOutput + Send> Extract<T> {
    pub(super) fn new(client: Client, text: String) -> Self {
        Self { client, task: Task { text, ..Task::default() }, running: None }
    }

    /// What to do with the text, in place of the default, which is to extract what it states.
    pub fn instructions(mut self, text: impl Into<String>) -> Self {
        self.task.instructions = text.into();
        self
    }

    /// Earlier turns of the conversation.
    pub fn history(mut self, messages: impl IntoIterator<Item = Message>) -> Self {
        self.task.history.extend(messages);
        self
    }

    /// Shows the model an input with its right answer.
    pub fn example(mut self, input: impl Into<String>, answer: &T) -> Self
    where
        T: serde::Serialize,
    {
        // Through text, an `f32` keeps its short spelling.
        self.task
            .examples
            .push((input.into(), serde_json::to_string(answer).and_then(|json| serde_json::from_str(&json))));
        self
    }

    /// Shows the model an image or a PDF with the text.
    pub fn media(mut self, media: Media) -> Self {
        self.task.media.push(media);
        self
    }

    /// Lets the model call a tool before it answers.
    pub fn tool(mut self, tool: Tool) -> Self {
        self.task.tools.push(tool);
        self
    }

    /// Checks the value once it has passed the type's own constraints. The message goes into the re-ask.
    pub fn validate<E: std::fmt::Display>(
        mut self,
        check: impl Fn(&T) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        self.task.validators.push(Box::new(move |value| check(value).map_err(|error| error.to_string())));
        self
    }
}

impl<T: LlmOutput + Send> Future for Extract<T> {
    type Output = Result<Extraction<T>, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { client, task, running } = &mut *self;
        running
            .get_or_insert_with(|| Box::pin(attempts::run(client.clone(), std::mem::take(task), None)))
            .as_mut()
            .poll(context)
    }
}

impl<T> std::fmt::Debug for Extract<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Extract").field("client", &self.client).finish_non_exhaustive()
    }
}

impl<T> Default for Task<T> {
    fn default() -> Self {
        Self {
            text: String::new(),
            media: Vec::new(),
            instructions: String::new(),
            history: Vec::new(),
            examples: Vec::new(),
            tools: Vec::new(),
            validators: Vec::new(),
        }
    }
}
