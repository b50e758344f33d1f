//! A model at work on a task.

use crate::input::Input;
use crate::results::Record;
use crate::task::Task;
use anyhow::{Context, Result};
use llm_local::LocalModel;
use llm_runtime::{Cause, Client, Error};
use std::num::{NonZeroU16, NonZeroU32};
use std::time::Duration;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Model")]
pub struct Arguments {
    /// Such as `ollama:qwen3`. `local:` and a folder or a Hugging Face name runs in this process, as the default does.
    #[arg(long, value_name = "PROVIDER:MODEL", default_value_t = format!("local:{}", LocalModel::DEFAULT))]
    pub model: String,
    /// How many inputs are worked on at once.
    #[arg(long, value_name = "N", default_value = "8")]
    pub concurrency: NonZeroU16,
    /// The most requests a minute.
    #[arg(long, value_name = "N")]
    per_minute: Option<NonZeroU32>,
    /// The seconds that a call may take [default: 600 on a server, and a day in this process]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZeroU32>,
    /// The threads of a model in this process [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
}

pub struct Extractor {
    pub client: Client,
    model: String,
}

impl Arguments {
    pub async fn load(&self) -> Result<Extractor> {
        let mut client = match self.model.strip_prefix("local:") {
            Some(weights) => {
                let threads = self.threads.map_or(0, |threads| threads.get().into());
                let model = LocalModel::builder().weights(weights).threads(threads).load().await;
                // There is no server that could hang, and calls spend much of their time waiting for each other.
                Client::new(model.context("cannot load the model")?).timeout(Duration::from_hours(24))
            }
            None => Client::from_env(&self.model).map_err(|error| error.cause)?,
        };
        if let Some(rate) = self.per_minute {
            client = client.rate_limit(rate, Duration::from_secs(60));
        }
        if let Some(seconds) = self.timeout {
            client = client.timeout(Duration::from_secs(seconds.get().into()));
        }
        Ok(Extractor { client, model: self.model.clone() })
    }
}

/// What came of one input.
pub struct Outcome {
    pub record: Record,
    /// Why the model gave no reply, if it gave none. [`Extractor::probe`] tells whether the input is to blame.
    pub silence: Option<Cause>,
}

impl Extractor {
    pub async fn extract(&self, task: &Task, input: &Input) -> Outcome {
        let mut record = Record::of(input);
        record.task = Some(task.fingerprint.clone());
        record.schema = Some(task.settings.schema.clone());
        let Ok(text) = &input.text else { return Outcome { record, silence: None } };
        // As a task of its own, the call goes on while its caller waits for something else.
        let result = match tokio::spawn(task.call(&self.client, text).into_future()).await {
            Ok(result) => result,
            Err(error) => std::panic::resume_unwind(error.into_panic()),
        };
        record.model = Some(self.model.clone());
        record.fill(&result, &input.page_starts);
        Outcome { record, silence: result.err().and_then(silence) }
    }

    /// Fails if the model gives no reply even to a harmless text, as with a wrong key or an outage.
    ///
    /// Counting failures could not tell that from a row of inputs that each upset the server,
    /// and those would then stop every resumed run at the same place.
    pub async fn probe(&self, task: &Task) -> Result<(), Cause> {
        task.call(&self.client, "Hello.").await.err().and_then(silence).map_or(Ok(()), Err)
    }
}

fn silence(error: Error) -> Option<Cause> {
    error.cause.is_unanswered().then_some(error.cause)
}
