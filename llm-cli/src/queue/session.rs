//! One apalis worker, from its first job until something halts it.

use super::job;
use super::store::Store;
use crate::extractor::{Extractor, Outcome};
use crate::results::id_text;
use crate::task::Task;
use anyhow::{Result, anyhow};
use apalis::prelude::{BackendExt, Codec, TaskId, WorkerBuilder, WorkerBuilderExt};
use llm_runtime::Cause;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::time::sleep;

/// How often a job is run if the server fails on it while it answers other texts.
const MAX_RUNS: usize = 5;

#[derive(Clone)]
pub struct Session {
    store: Store,
    extractor: Arc<Extractor>,
    task: Arc<Task>,
    /// The task as Redis has it.
    settings: Arc<str>,
}

pub enum Halt {
    /// By a signal.
    Asked,
    /// The queue was deleted, and may have been made again for another schema.
    NewTask,
    Redis(anyhow::Error),
    /// It answers no text at all.
    Model(Cause),
}

impl Session {
    pub fn new(store: Store, extractor: Arc<Extractor>, task: Arc<Task>, settings: String) -> Self {
        Self { store, extractor, task, settings: settings.into() }
    }

    /// However it halts, the jobs that were begun end first, and the others go back to the queue.
    pub async fn run(self, concurrency: usize, heartbeat: Duration, stop: impl Future<Output = ()>) -> Halt {
        let name = uuid::Uuid::new_v4().to_string();
        let mut store = self.store.clone();
        match store.confirm_task(&self.settings, &self.task.fingerprint).await {
            Ok(true) => {}
            Ok(false) => return Halt::NewTask,
            Err(error) => return Halt::Redis(error),
        }
        let (sender, mut halts) = mpsc::unbounded_channel();
        let worker = WorkerBuilder::new(name.clone())
            .backend(store.jobs(concurrency, heartbeat).with_codec(AsBytes))
            .concurrency(concurrency)
            .build(move |job: Vec<u8>, job_id: TaskId| {
                self.clone().start(job, job_id.to_string(), sender.clone())
            });
        let work = async {
            let halt = tokio::select! {
                biased;
                () = stop => Halt::Asked,
                Some(halt) = halts.recv() => halt,
                ended = worker.run() => Halt::Redis(ended.map_or_else(|error| anyhow!("{error}"), |()| anyhow!("the worker ended"))),
            };
            // Each job that is under way holds a sender.
            while halts.recv().await.is_some() {}
            halt
        };
        let keep_alive = async {
            loop {
                sleep(heartbeat).await;
                // The worker notices for itself when Redis is away.
                store.keep_alive(&name).await.ok();
            }
        };
        let halt = tokio::select! { halt = work => halt, never = keep_alive => never };
        // If Redis is away, the next worker to give a sign of life finds these jobs orphaned, and takes them.
        store.release(&name).await.ok();
        halt
    }

    /// The job runs as a task of its own, so that an answer which is paid for outlasts the apalis worker.
    async fn start(
        self,
        job: Vec<u8>,
        job_id: String,
        halts: mpsc::UnboundedSender<Halt>,
    ) -> Result<(), tokio::task::JoinError> {
        let is_done =
            tokio::spawn(
                async move { self.handle(&job, &job_id).await.map_err(|halt| halts.send(halt)).is_ok() },
            );
        if !is_done.await? {
            // apalis must hear of no end, so that the job is still held when the session hands its jobs back.
            std::future::pending::<()>().await;
        }
        Ok(())
    }

    async fn handle(mut self, job: &[u8], job_id: &str) -> Result<(), Halt> {
        let mut input = job::decode(job);
        if input.id.is_none() {
            let id = self.store.input_id(job_id).await.map_err(Halt::Redis)?;
            input.id = serde_json::value::to_raw_value(id.as_deref().unwrap_or(job_id)).ok();
        }
        let id = input.id.as_deref().map(id_text).unwrap_or_default();
        if !self.store.has_task(&self.task).await.map_err(Halt::Redis)? {
            return Err(Halt::NewTask);
        }
        if !self.store.is_wanted(&id, job_id).await.map_err(Halt::Redis)? {
            return Ok(());
        }
        let mut runs = 0;
        let record = loop {
            let Outcome { record, silence } = self.extractor.extract(&self.task, &input).await;
            let Some(cause) = silence else { break record };
            self.extractor.probe(&self.task).await.map_err(Halt::Model)?;
            runs += 1;
            if runs == MAX_RUNS || !matches!(cause, Cause::Model(error) if error.kind.is_transient()) {
                break record;
            }
        };
        let mut is_said = false;
        while let Err(error) = self.store.save(&id, job_id, &record).await {
            if !std::mem::replace(&mut is_said, true) {
                eprintln!("Waiting, because Redis does not take a result: {error}");
            }
            sleep(Duration::from_secs(1)).await;
        }
        Ok(())
    }
}

#[derive(Clone)]
struct AsBytes;

impl Codec<Vec<u8>> for AsBytes {
    type Error = Infallible;
    type Compact = Vec<u8>;

    fn encode(&self, bytes: &Vec<u8>) -> Result<Vec<u8>, Infallible> {
        Ok(bytes.clone())
    }

    fn decode(&self, bytes: &Vec<u8>) -> Result<Vec<u8>, Infallible> {
        Ok(bytes.clone())
    }
}
