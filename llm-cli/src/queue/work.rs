//! `work`: a worker, which outlasts outages of Redis and of its model.

use super::session::{Halt, Session};
use super::store::Store;
use super::{Address, health};
use crate::extractor::{self, Extractor};
use crate::task::{self, Task};
use crate::{Exit, account};
use anyhow::{Context, Result};
use llm_runtime::Cause;
use std::num::NonZeroU16;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::watch;
use tokio::time::sleep;

/// Works on a queue's jobs. On Ctrl-C or SIGTERM it ends the jobs that it has begun, and exits.
///
/// It takes the schema from the queue. If its model refuses all work, it hands its jobs back and exits with 3.
#[derive(clap::Args)]
pub struct Arguments {
    /// Seconds between signs of life. After four are missed, other workers take this one's jobs.
    #[arg(long, value_name = "SECONDS", default_value = "10")]
    heartbeat: NonZeroU16,
    #[command(flatten)]
    model: extractor::Arguments,
    #[command(flatten)]
    address: Address,
    #[command(flatten)]
    task: task::Arguments,
}

pub async fn run(Arguments { heartbeat, model, address, task }: Arguments) -> Result<Exit> {
    let task = task.is_given().then(|| task.read()).transpose()?;
    let mut store = Store::connect(address).await?;
    let heartbeat = Duration::from_secs(heartbeat.get().into());
    health::check_clock(&mut store.redis, heartbeat).await;
    let extractor = Arc::new(model.load().await?);
    if let Some(task) = &task {
        task.check_model(&extractor.client)?;
        store.set_task(task).await?;
    }
    let signals = count_signals()?;
    let after = |count| {
        let mut signals = signals.clone();
        async move { drop(signals.wait_for(|seen| *seen >= count).await) }
    };
    let work = async {
        loop {
            let settings = tokio::select! { biased; () = after(1) => return Ok(Exit::Done), settings = settings(&mut store) => settings };
            let read = serde_json::from_str(&settings).map_err(anyhow::Error::from).and_then(Task::new);
            let task = Arc::new(read.context("cannot read the queue's schema")?);
            task.check_model(&extractor.client)?;
            let session = Session::new(store.clone(), extractor.clone(), task.clone(), settings);
            match session.run(model.concurrency.get().into(), heartbeat, after(1)).await {
                Halt::Asked => return Ok(Exit::Done),
                Halt::NewTask => {}
                Halt::Redis(error) => {
                    eprintln!("Starting again, after trouble with Redis: {error:#}");
                    sleep(Duration::from_secs(1)).await;
                }
                Halt::Model(cause) => tokio::select! {
                    () = after(1) => return Ok(Exit::Done),
                    recovered = recover(&extractor, &task, cause) => if let Err(cause) = recovered {
                        eprintln!("{}\nIts jobs are back in the queue.", account::stopped(&cause));
                        return Ok(Exit::Stopped);
                    },
                },
            }
        }
    };
    // After a second signal, other workers take the jobs as they would after a kill.
    let exit = tokio::select! { exit = work => exit, () = after(2) => Ok(Exit::Stopped) };
    extractor.account.report();
    exit
}

/// Waits until Redis answers and the queue has a task.
async fn settings(store: &mut Store) -> String {
    let mut said = String::new();
    loop {
        let reason = match store.task().await {
            Ok(Some(settings)) => return settings,
            Ok(None) => {
                "the queue has no schema yet. `submit` gives it one, and so does `work --schema`".into()
            }
            Err(error) => format!("Redis does not answer: {error}"),
        };
        if reason != said {
            eprintln!("Waiting, because {reason}");
            said = reason;
        }
        sleep(Duration::from_millis(500)).await;
    }
}

/// Waits out an outage, with no job in hand. Fails for a cause that waiting cannot mend, such as a wrong key.
async fn recover(extractor: &Extractor, task: &Task, mut cause: Cause) -> Result<(), Cause> {
    let mut pause = Duration::ZERO;
    while matches!(&cause, Cause::Model(error) if error.kind.is_transient())
        || matches!(cause, Cause::Timeout(_))
    {
        if pause.is_zero() {
            eprintln!("Waiting, because the model does not answer: {cause}");
        }
        pause = (pause * 2).clamp(Duration::from_secs(1), Duration::from_secs(30));
        sleep(pause).await;
        let Err(again) = extractor.probe(task).await else {
            eprintln!("The model answers again");
            return Ok(());
        };
        cause = again;
    }
    Err(cause)
}

/// How often the process has been asked to stop.
fn count_signals() -> Result<watch::Receiver<u32>> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) =
        (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_shutdown()?);
    let (sender, receiver) = watch::channel(0);
    tokio::spawn(async move {
        loop {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
            sender.send_modify(|seen| *seen += 1);
        }
    });
    Ok(receiver)
}
