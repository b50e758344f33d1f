//! Our own client with its default settings, on recorded replies where there are some.

use crate::{Arguments, Contender, Extractor};
use anyhow::Result;
use extraction_bench::{Outcome, Set, lines};
use llm_local::LocalModel;
use llm_runtime::Client;
use llm_runtime::lesson::{Adapter, Lesson, Sample};
use llm_runtime::model::{Info, Model, ModelError, Progress, Provider, Recorder, Reply, Request, Sink};
use sha2::{Digest, Sha256};
use std::fs;
use std::path::PathBuf;

pub fn start<'s>(contender: Contender, arguments: &Arguments, set: &'s Set) -> Result<Extractor<'s>> {
    let client = client(arguments, contender)?;
    let lesson = matches!(contender, Contender::Lesson | Contender::Lesson95)
        .then(|| learn(contender, arguments, set, &client))
        .transpose()?;
    Ok(Box::new(move |record| {
        let call = client.extract_as(&set.ty, &record.text).in_pieces();
        let result = lesson.iter().fold(call, |call, lesson| call.lesson(lesson)).blocking();
        if contender == Contender::Unchecked {
            let attempts = result.map_or_else(|error| error.attempts, |done| done.attempts);
            let value = attempts
                .first()
                .and_then(|first| serde_json::from_str(&first.reply).ok())
                .unwrap_or_default();
            return Ok(Outcome { id: record.id.clone(), value, calls: 1, ..Outcome::default() });
        }
        let mut outcome = Outcome::of(&record.id, &result);
        match result {
            Ok(done) => outcome.rank(&done, &record.value),
            Err(error) if error.cause.is_unanswered() => return Err(error.into()),
            Err(_) => {}
        }
        Ok(outcome)
    }))
}

/// A model that lacks what the contender must do without, and trains no adapter twice.
struct Filtered<M> {
    model: M,
    contender: Contender,
    store: PathBuf,
}

impl<M: Model> Model for Filtered<M> {
    fn info(&self) -> &Info {
        self.model.info()
    }

    async fn complete(&self, request: &Request, sink: Option<Sink<'_>>) -> Result<Reply, ModelError> {
        let mut request = request.clone();
        request.guide.take_if(|_| self.contender == Contender::Unchecked);
        let mut reply = self.model.complete(&request, sink).await?;
        reply.tokens.retain(|_| self.contender != Contender::NoLogprobs);
        Ok(reply)
    }

    async fn train(
        &self,
        examples: Vec<(Request, String)>,
        progress: Progress<'_>,
    ) -> Result<Option<Adapter>, ModelError> {
        let key = serde_json::to_vec(&(self.info(), &examples)).expect("requests are plain data");
        let path = self.store.join(format!("adapter-{:x}.json", Sha256::digest(key)));
        if let Some(adapter) = fs::read(&path).ok().and_then(|kept| serde_json::from_slice(&kept).ok()) {
            return Ok(adapter);
        }
        let adapter = self.model.train(examples, progress).await?;
        fs::write(path, serde_json::to_vec(&adapter).expect("so are adapters"))
            .expect("the store is writable");
        Ok(adapter)
    }
}

fn client(arguments: &Arguments, contender: Contender) -> Result<Client> {
    let is_unsteered = contender == Contender::Unchecked && arguments.model.starts_with("local:");
    let name = arguments.model.replace([':', '/'], "_") + if is_unsteered { "-unsteered" } else { "" };
    let recording = arguments.replies().join(name + ".jsonl");
    let store = arguments.store.clone();
    Ok(match arguments.model.strip_prefix("local:") {
        Some(weights) => {
            let loading = LocalModel::builder().weights(weights).threads(1).load();
            let model = Recorder::new(tokio::runtime::Runtime::new()?.block_on(loading)?, recording)?;
            Client::new(Filtered { model, contender, store })
        }
        None => {
            let model = Recorder::new(Provider::from_env(&arguments.model)?, recording)?;
            // No right reply is longer, and nothing else stops a server's model that repeats itself.
            Client::new(Filtered { model, contender, store }).max_tokens(600, 600)
        }
    })
}

fn learn(contender: Contender, arguments: &Arguments, set: &Set, client: &Client) -> Result<Lesson> {
    let learn = client.learn_as(&set.ty, lines::<Sample>(&set.folder.join("learn.jsonl"))?);
    let learn = if contender == Contender::Lesson95 { learn.precision(0.95) } else { learn };
    let (lesson, seconds) = arguments.timed(|| Ok(learn.blocking()?))?;
    let took = seconds.map_or("replayed".into(), |seconds| format!("{seconds:.0} s of CPU"));
    eprintln!("{} ({took}): {lesson}", set.name);
    Ok(lesson)
}
