use crate::store::{Job, Store};
use anyhow::{Result, bail};
use apalis::prelude::*;
use apalis_redis::Config;
use llm_runtime::{Cause, Client};
use rows::{Failure, Record, Row, Ticket};
use std::time::Duration;

/// How often a job is run while its provider is down.
const MAX_RUNS: usize = 5;

/// Works until it is interrupted. It keeps no state, so it can be killed at any time.
pub async fn run(store: Store, client: Client, concurrency: usize, heartbeat: Duration) -> Result<()> {
    let config = Config::default().batch_size(concurrency).heartbeat_interval(heartbeat).missed_heartbeats(4);
    let worker = WorkerBuilder::new(uuid::Uuid::new_v4().to_string())
        .backend(store.jobs(config))
        .concurrency(concurrency)
        .build(move |job: Job, attempt: Attempt| {
            let (store, client) = (store.clone(), client.clone());
            async move { handle(job, attempt.current(), store, client).await.map_err(BoxDynError::from) }
        });
    Ok(worker.run_until(tokio::signal::ctrl_c()).await?)
}

/// An error makes apalis run the job again later.
async fn handle(job: Job, run: usize, mut store: Store, client: Client) -> Result<()> {
    if store.has_result(&job.id).await? {
        return Ok(());
    }
    let row = Row { id: Some(serde_json::value::to_raw_value(&job.id)?), text: job.text };
    let result = match job.format {
        Job::FORMAT => match client.extract::<Ticket>(&row.text).await {
            Err(error)
                if run < MAX_RUNS
                    && matches!(&error.cause, Cause::Model(cause) if cause.kind.is_transient()) =>
            {
                bail!(error.cause.kind())
            }
            result => result.map_err(Failure::from),
        },
        format => Err(Failure::new(
            "unknown_format",
            format!("the job is in format {format}, from a later release"),
        )),
    };
    let fingerprint = row.fingerprint();
    store.save(&job.id, &Record::new(row.id, fingerprint, result)).await
}
