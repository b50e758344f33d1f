//! A model at work on a task.

use crate::account::{self, Account};
use crate::input::{Input, Picture};
use crate::results::Record;
use crate::task::Task;
use anyhow::{Context, Result, ensure};
use llm_local::LocalModel;
use llm_runtime::model::Reasoning;
use llm_runtime::{Cause, Client, Error};
use std::num::{NonZeroU16, NonZeroU32};
use std::path::Path;
use std::time::Duration;

/// The time for a call that has a model to itself, as the library allows it.
const CALL_TIME: Duration = Duration::from_mins(10);
/// The pieces of one long text are read this many at a time.
const PIECES_AT_ONCE: u16 = 8;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Model")]
pub struct Arguments {
    /// Such as `ollama:qwen3`. `local:` and a folder or a Hugging Face name runs in this process, as the default does.
    #[arg(long, value_name = "PROVIDER:MODEL", default_value_t = format!("local:{}", LocalModel::DEFAULT))]
    pub model: String,
    /// A stronger model, which takes each input that fails or has a doubtful value.
    #[arg(long, value_name = "PROVIDER:MODEL")]
    pub escalate: Option<String>,
    /// How hard a model that can reason should think [default: off on a local server, and else as its provider decides]
    #[arg(long, value_name = "EFFORT")]
    reasoning: Option<Effort>,
    /// The sampling temperature, from 0 to 2 [default: 0 for a local model, and else as its provider decides]
    #[arg(long, value_name = "NUMBER", value_parser = temperature)]
    temperature: Option<f64>,
    /// How many inputs are worked on at once.
    #[arg(long, value_name = "N", default_value = "8")]
    pub concurrency: NonZeroU16,
    /// The most requests a minute.
    #[arg(long, value_name = "N")]
    per_minute: Option<NonZeroU32>,
    /// The seconds that a call may take [default: 600 on a server, and 4800 in this process]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZeroU32>,
    /// The threads of a model in this process [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
    #[command(flatten)]
    account: account::Arguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Effort {
    Off,
    Low,
    Medium,
    High,
}

impl From<Effort> for Reasoning {
    fn from(effort: Effort) -> Self {
        match effort {
            Effort::Off => Self::Off,
            Effort::Low => Self::Low,
            Effort::Medium => Self::Medium,
            Effort::High => Self::High,
        }
    }
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=2.0).contains(number)).ok_or("it runs from 0 to 2")
}

pub struct Extractor {
    pub client: Client,
    pub account: Account,
    model: String,
    stronger: Option<String>,
}

impl Arguments {
    /// Each model that may answer, as the user named it.
    pub fn names(&self) -> Vec<&str> {
        [&self.model].into_iter().chain(&self.escalate).map(String::as_str).collect()
    }

    /// The same for a teacher. It takes the settings that are for a large model or a server, which these then lack.
    pub fn take_for_teacher(&mut self, model: String) -> Result<Self> {
        ensure!(
            self.model.starts_with("local:") || !self.account.has_prices(),
            "--prices and --budget would count only the teacher: `run` it first, and then `learn` from its results"
        );
        Ok(Self {
            model,
            escalate: None,
            reasoning: self.reasoning.take(),
            temperature: self.temperature.take(),
            account: std::mem::take(&mut self.account),
            ..*self
        })
    }

    pub async fn load(&self) -> Result<Extractor> {
        self.load_with_batches(None).await
    }

    /// Given a results file, requests go in batches, whose journals are beside it.
    pub async fn load_with_batches(&self, results: Option<&Path>) -> Result<Extractor> {
        let mut account = self.account.open(&self.names(), results)?;
        let mut client = self.client(&self.model, &mut account).await?;
        if let Some(stronger) = &self.escalate {
            client = client.escalate(self.client(stronger, &mut account).await.context("--escalate")?);
        }
        Ok(Extractor { client, account, model: self.model.clone(), stronger: self.escalate.clone() })
    }

    async fn client(&self, name: &str, account: &mut Account) -> Result<Client> {
        let mut client = match name.strip_prefix("local:") {
            Some(weights) => {
                let threads = self.threads.map_or(0, |threads| threads.get().into());
                let model = LocalModel::builder().weights(weights).threads(threads).load().await;
                // Calls share one processor, so each also waits for the others.
                let sharing = self.concurrency.get().max(PIECES_AT_ONCE);
                Client::new(model.context("cannot load the model")?).timeout(CALL_TIME * sharing.into())
            }
            None => account.client(name)?,
        };
        if let Some(rate) = self.per_minute {
            client = client.rate_limit(rate, Duration::from_secs(60));
        }
        if let Some(seconds) = self.timeout {
            client = client.timeout(Duration::from_secs(seconds.get().into()));
        }
        if let Some(effort) = self.reasoning {
            client = client.reasoning(effort.into());
        }
        if let Some(temperature) = self.temperature {
            client = client.temperature(temperature);
        }
        Ok(client)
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
        let mut record = blank_record(input);
        record.task = Some(task.fingerprint.clone());
        record.schema = Some(task.settings.schema.clone());
        let Ok(document) = &input.document else { return Outcome { record, silence: None } };
        let call = task.call(&self.client, document, input.pictures.iter().map(Picture::media).collect());
        // As a task of its own, the call goes on while its caller waits for something else.
        let result = match tokio::spawn(call.into_future()).await {
            Ok(result) => result,
            Err(error) => std::panic::resume_unwind(error.into_panic()),
        };
        let is_escalated = result.as_ref().is_ok_and(|done| done.model != self.client.model());
        record.model = Some(self.stronger.as_ref().filter(|_| is_escalated).unwrap_or(&self.model).clone());
        record.fill(&result);
        let held_back =
            account::held_back(result.as_ref().map_or_else(|error| &error.attempts, |done| &done.attempts));
        Outcome { record, silence: held_back.or(result.err().and_then(silence)) }
    }

    /// Fails if the model gives no reply even to a harmless text, as with a wrong key or an outage.
    ///
    /// Counting failures could not tell that from a row of inputs that each upset the server,
    /// and those would then stop every resumed run at the same place.
    pub async fn probe(&self, task: &Task) -> Result<(), Cause> {
        self.account.check_budget()?;
        task.call(&self.client, "Hello.", Vec::new()).await.err().and_then(silence).map_or(Ok(()), Err)
    }
}

fn silence(error: Error) -> Option<Cause> {
    error.cause.is_unanswered().then_some(error.cause)
}

/// It has no value yet, and an error only if the input could not be read.
fn blank_record(input: &Input) -> Record {
    Record {
        format: Record::FORMAT,
        id: input.id.clone().or_else(|| Record::id_by_place(&input.file, input.line)),
        error: input.document.as_ref().err().cloned(),
        file: Some(input.file.clone()).filter(|file| !file.is_empty()),
        line: input.line,
        input: crate::results::fingerprint(input.text().unwrap_or_default()),
        text: input.text().map(String::from),
        columns: input.columns.clone(),
        ..Record::default()
    }
}
