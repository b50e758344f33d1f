//! `submit`: inputs to jobs.

use super::job::Job;
use super::store::{Store, Submitted};
use super::{Address, health};
use crate::input::{self, Spool};
use crate::{Exit, task};
use anyhow::{Result, ensure};

/// Queues each document and row that has neither a value nor a job yet. Rows need an id.
///
/// It exits with 2 if an input is refused.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    task: task::Arguments,
    #[command(flatten)]
    input: input::Arguments,
    #[command(flatten)]
    address: Address,
}

pub async fn run(Arguments { task, input, address }: Arguments) -> Result<Exit> {
    let task = task.read()?;
    let mut spool = Spool::new()?;
    let mut store = Store::connect(address).await?;
    health::check_server(&mut store.redis).await;
    let mut count = 0;
    input.each(&[], &mut |input| {
        spool.push(&input);
        count += 1;
    })?;
    ensure!(count > 0, "found no documents and no rows");
    store.set_task(&task).await?;
    let mut queued = 0;
    let mut known = 0;
    for input in spool.read()? {
        let input = input?;
        let place = input.place();
        match Job::new(input) {
            Ok(job) => match store.submit(&job).await? {
                Submitted::Now => queued += 1,
                Submitted::Before => known += 1,
                Submitted::WithAnotherText => {
                    eprintln!("{place}: the id {} was already submitted with another text", job.id);
                }
            },
            Err(reason) => eprintln!("{place}: {reason}"),
        }
    }
    let refused = count - queued - known;
    eprintln!("{queued} queued, {known} submitted before, {refused} refused");
    Ok(if refused == 0 { Exit::Done } else { Exit::SomeFailed })
}
