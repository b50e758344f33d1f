mod store;
mod worker;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use llm_runtime::Client;
use rows::Row;
use std::io::Write;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use store::{Job, Store};

/// Extracts tickets on as many machines as you start workers on.
#[derive(Parser)]
struct Arguments {
    #[arg(
        long,
        global = true,
        env = "REDIS_URL",
        hide_env_values = true,
        default_value = "redis://127.0.0.1:6379"
    )]
    redis: String,
    /// The prefix of every key.
    #[arg(long, global = true, default_value = "tickets")]
    queue: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Queues each `{"id": …, "text": "…"}` of a JSON Lines file that has no value yet. Exits with 2 if a row is refused.
    Submit { input: PathBuf },
    /// Works on jobs until it is interrupted.
    Work {
        #[arg(long, value_name = "PROVIDER:MODEL")]
        model: String,
        #[arg(long, default_value = "8")]
        concurrency: NonZeroU16,
        /// Seconds between signs of life. After four are missed, other workers take this one's jobs.
        #[arg(long, default_value = "10")]
        heartbeat: NonZeroU16,
    },
    /// Prints how many jobs are submitted, done and failed.
    Status,
    /// Prints each value as a line of JSON.
    Results,
    /// Prints each failure, with the model's replies.
    Failures,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode> {
    let Arguments { redis, queue, command } = Arguments::parse();
    let mut store = Store::connect(&redis, queue).await?;
    let print = |record| writeln!(std::io::stdout(), "{record}");
    match command {
        Command::Submit { input } => {
            return submit(store, &input).await.with_context(|| input.display().to_string());
        }
        Command::Work { model, concurrency, heartbeat } => {
            worker::run(
                store,
                Client::from_env(&model)?,
                concurrency.get().into(),
                Duration::from_secs(heartbeat.get().into()),
            )
            .await?;
        }
        Command::Status => {
            let (submitted, done, failed) = store.counts().await?;
            println!("{submitted} submitted, {done} done, {failed} failed");
        }
        Command::Results => store.each("results", print).await?,
        Command::Failures => store.each("failures", print).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn submit(mut store: Store, input: &Path) -> Result<ExitCode> {
    let (mut jobs, mut queued, mut refused) = (store.jobs(Default::default()), 0, 0);
    for read in rows::read(input)? {
        let (line, row) = read?;
        let reason = match row.and_then(job) {
            Err(reason) => reason,
            Ok(job) if !store.claim(&job).await? => {
                format!("the id {:?} was already submitted with another text", job.id)
            }
            Ok(job) if store.has_result(&job.id).await? => continue,
            Ok(job) => {
                store.push(&mut jobs, job).await?;
                queued += 1;
                continue;
            }
        };
        eprintln!("{}, line {line}: {reason}", input.display());
        refused += 1;
    }
    eprintln!("{queued} queued, {refused} refused");
    Ok(if refused == 0 { ExitCode::SUCCESS } else { ExitCode::from(2) })
}

fn job(row: Row) -> Result<Job, String> {
    let id = row.id.as_ref().map_or("", |id| id.get());
    let is_number = id.starts_with(|char: char| char.is_ascii_digit() || char == '-');
    let id = if is_number {
        id.into()
    } else {
        serde_json::from_str(id).map_err(|_| "the row needs an `id` that is a string or a number")?
    };
    Ok(Job { format: Job::FORMAT, id, text: row.text })
}
