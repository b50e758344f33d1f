use crate::conversation::{Task, Tool, View};
use crate::layers::{self, Decided, Job, PieceSize, Tier};
use crate::lesson::Lesson;
use crate::model::{Media, Message, ModelError};
use crate::{Document, DynamicType, Error, Extraction, LlmOutput};
use futures_util::future::BoxFuture;
use llm_core::__private::refusal;
use llm_evidence::{Decision, Failure};
use std::sync::Arc;

/// One extraction. Add to it, then await it, [stream](Self::stream) it or [block](Self::blocking) on it.
#[must_use = "nothing is sent until it is awaited"]
pub struct Extract<T> {
    pub(crate) tiers: Arc<Vec<Tier>>,
    pub(crate) job: Job,
    validators: Vec<Validator<T>>,
}

type Validator<T> = Box<dyn Fn(&T) -> Result<(), String> + Send + Sync>;

impl<T: LlmOutput + Send> Extract<T> {
    pub(crate) fn new(
        tiers: Arc<Vec<Tier>>,
        ty: DynamicType,
        type_name: &'static str,
        document: Document,
    ) -> Self {
        let task = Task { page_starts: document.page_starts, ..Task::new(ty, type_name, document.text) };
        let job =
            Job { task, tables: document.tables.into(), mistake: None, piece_size: None, cache_scope: None };
        Self { tiers, job, validators: Vec::new() }
    }

    /// Tells the model something that helps it extract, such as today's date or that days come before months.
    pub fn hint(mut self, text: impl Into<String>) -> Self {
        self.job.task.hint = text.into();
        self
    }

    /// What to do with the text, in place of the default, which is to extract what it states.
    /// The values are then taken as the model's judgement, so none is withheld for lack of a trace.
    pub fn instructions(mut self, text: impl Into<String>) -> Self {
        self.job.task.instructions = text.into();
        self
    }

    /// Earlier turns of the conversation.
    pub fn history(mut self, messages: impl IntoIterator<Item = Message>) -> Self {
        self.job.task.history.extend(messages);
        self
    }

    /// Shows the model an input with its right answer.
    pub fn example(mut self, input: impl Into<String>, answer: &T) -> Self
    where
        T: serde::Serialize,
    {
        // Through text, an `f32` keeps its short spelling.
        match serde_json::to_string(answer).and_then(|json| serde_json::from_str(&json)) {
            Ok(answer) => self.job.task.examples.push((input.into(), answer)),
            Err(error) => self.refuse(format!("an example's answer cannot be written as JSON: {error}")),
        }
        self
    }

    /// Shows the model a lesson's examples, and withholds what its calibration does not trust.
    /// It is an error if the lesson is for another type or model. Its hint holds unless the call has one.
    pub fn lesson(mut self, lesson: &Lesson) -> Self {
        let task = &mut self.job.task;
        if task.hint.is_empty() {
            task.hint = lesson.hint().into();
        }
        task.lesson = Some(lesson.clone());
        self
    }

    /// Shows the model an image or a PDF with the text.
    pub fn media(mut self, media: Media) -> Self {
        self.job.task.media.push(media);
        self
    }

    /// Lets the model call a tool before it answers.
    pub fn tool(mut self, tool: Tool) -> Self {
        self.job.task.tools.push(tool);
        self
    }

    /// Checks the value once it has passed the type's own constraints. The message goes into the re-ask.
    pub fn validate<E: std::fmt::Display>(
        mut self,
        check: impl Fn(&T) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        self.validators.push(Box::new(move |value| check(value).map_err(|error| error.to_string())));
        self
    }

    /// Makes the text field at `path`, such as `category` or `rows[].unit`, one of these labels.
    pub fn choices(mut self, path: &str, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        match self.job.task.ty.with_choices(path, labels) {
            Ok(ty) => self.job.task.ty = ty,
            Err(error) => self.refuse(error.to_string()),
        }
        self
    }

    /// [`Client::min_confidence`](crate::Client::min_confidence) for this call alone.
    pub fn min_confidence(mut self, minimum: f32) -> Self {
        self.job.task.min_confidence = Some(minimum);
        self
    }

    /// Lets a long text be read in overlapping pieces, whose answers are merged. Spans refer to the whole text.
    /// If a piece fails, so does the call, and [`Error::rest`] has what the others gave.
    ///
    /// A text is cut only if it is too much for the model, or if it is long and the type gathers lists from it.
    /// One that is cut cannot have media or tools, and streams only when it is done.
    pub fn in_pieces(mut self) -> Self {
        self.job.piece_size.get_or_insert(PieceSize::ForTheModel);
        self
    }

    /// [`in_pieces`](Self::in_pieces) of about this many tokens, whatever the type and the model.
    pub fn in_pieces_of(mut self, tokens: usize) -> Self {
        self.job.piece_size = Some(PieceSize::Tokens(tokens));
        self
    }

    /// Lets the cache keep an answer for which tools ran, and give it to each call that names the same scope.
    /// Name one only if the tools would return the same to all those callers.
    #[cfg(feature = "cache")]
    pub fn cache_scope(mut self, scope: impl Into<String>) -> Self {
        self.job.cache_scope = Some(scope.into());
        self
    }

    /// Runs the extraction and waits for it, for a program that is not async.
    pub fn blocking(self) -> Result<Extraction<T>, Error> {
        crate::spawn::block_on(self.into_future())
    }

    fn refuse(&mut self, mistake: String) {
        self.job.mistake.get_or_insert(ModelError::config(mistake).into());
    }

    /// The only part of an extraction that knows `T`.
    pub(crate) async fn run(self, view: Option<&mut dyn View>) -> Result<(Extraction<T>, Decided), Error> {
        if let Some(lesson) = &self.job.task.lesson {
            lesson.check(&self.job.task.ty, &self.tiers[0].settings.model_name)?;
        }
        let mut value = None;
        let mut build = |decision: &Decision| {
            let built: T = decision.build()?;
            self.validators
                .iter()
                .try_for_each(|check| check(&built))
                .map_err(|why| Failure::Invalid(refusal(why)))?;
            value = Some(built);
            Ok(())
        };
        let done =
            layers::extract(&self.tiers, &self.job, view.map(|view| view as &mut dyn View), &mut build)
                .await?;
        Ok(done.with_value(value.ok_or_else(|| ModelError::config("an answer was accepted and not built"))?))
    }
}

impl<T: LlmOutput + Send> IntoFuture for Extract<T> {
    type Output = Result<Extraction<T>, Error>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { Ok(self.run(None).await?.0) })
    }
}

impl<T> std::fmt::Debug for Extract<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Extract").field("type", &self.job.task.type_name).finish_non_exhaustive()
    }
}
