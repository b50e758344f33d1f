//! Records a model's replies, and replays them.

mod file;

pub(super) use file::hash;

use super::{Info, Model, ModelError, ModelErrorKind, Progress, Reply, Request, Sink, ToolChoice};
use crate::lesson::Adapter;
use file::{Outcome, Recording, recording_error};
use std::path::Path;
use std::sync::Arc;

/// Writes another model's replies to a file, for [`Replay`].
///
/// Replies that the file already has are given again, and the model is asked only for the rest, so
/// a run that was stopped carries on. The file has a hash of each request, and no prompt or key.
/// Of the errors, only [`InputTooLong`](ModelErrorKind::InputTooLong) is kept. Start a new file
/// after changing a setting that requests do not show, such as a provider's `body_field`.
///
/// ```no_run
/// use llm_runtime::Client;
/// use llm_runtime::model::{Provider, Recorder, Replay};
///
/// let once = Client::new(Recorder::new(Provider::from_env("ollama:qwen3")?, "replies.jsonl")?);
/// let ever_after = Client::new(Replay::open("replies.jsonl")?);
/// # Ok::<(), llm_runtime::model::ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Recorder<M> {
    model: M,
    info: Info,
    recording: Arc<Recording>,
}

/// Gives the replies that a [`Recorder`] wrote, each once and only to the very same request.
///
/// Identical requests get their replies in the order of the file. Clones share their place in it.
#[derive(Clone, Debug)]
pub struct Replay {
    recording: Arc<Recording>,
}

impl<M: Model> Recorder<M> {
    /// Creates the file, or adds to one that was recorded from the same model.
    pub fn new(model: M, path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let recording =
            Recording::resume(path.as_ref(), model.info()).map_err(recording_error(path.as_ref()))?;
        let info = Info { server: model.info().server.clone(), ..recording.info.clone() };
        Ok(Self { recording: recording.into(), info, model })
    }
}

impl Replay {
    /// Reads the whole file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        Ok(Self { recording: Recording::open(path.as_ref()).map_err(recording_error(path.as_ref()))?.into() })
    }
}

impl<M: Model> Model for Recorder<M> {
    fn info(&self) -> &Info {
        &self.info
    }

    async fn complete(&self, request: &Request, sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        let hash = hash(request)?;
        if let Ok(outcome) = self.recording.take(&hash) {
            return play(outcome, request, sink);
        }
        let outcome = match self.model.complete(request, sink).await {
            Ok(reply) => Outcome::Reply(reply),
            Err(error) if error.kind == ModelErrorKind::InputTooLong => Outcome::Error(error),
            Err(error) => return Err(error),
        };
        play(
            self.recording.append(hash, outcome).map_err(recording_error(&self.recording.path))?,
            request,
            None,
        )
    }

    async fn train(
        &self,
        examples: Vec<(Request, String)>,
        progress: Progress<'_>,
    ) -> Result<Option<Adapter>, ModelError> {
        self.model.train(examples, progress).await
    }

    fn identity(&self) -> String {
        self.model.identity()
    }

    fn timeout(&self) -> std::time::Duration {
        self.model.timeout()
    }
}

impl Model for Replay {
    fn info(&self) -> &Info {
        &self.recording.info
    }

    async fn complete(&self, request: &Request, sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        let outcome = self.recording.take(&hash(request)?);
        play(outcome.map_err(recording_error(&self.recording.path))?, request, sink)
    }
}

fn play(outcome: Outcome, request: &Request, sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
    let reply = match outcome {
        Outcome::Reply(reply) => reply,
        Outcome::Error(error) => return Err(error),
    };
    let called = |name: &str| reply.tool_calls.iter().find(|call| call.name == name);
    let answer = match &request.tool_choice {
        ToolChoice::Auto | ToolChoice::None => Some(&reply.text),
        ToolChoice::Answer(name) => called(name).map(|call| &call.arguments),
    };
    if let (Some(sink), Some(answer)) = (sink, answer) {
        sink(answer);
    }
    Ok(reply)
}
