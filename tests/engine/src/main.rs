use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use extraction_bench::{Counts, Outcome, Score, Set, process};
use futures_util::{StreamExt, stream};
use llm_local::{LocalModel, Shortcuts};
use llm_runtime::model::Provider;
use llm_runtime::{Cause, Client, batch};
use std::path::PathBuf;
use std::time::Instant;

/// Runs each contender in turn on each labelled set, through the same client. Linux only.
#[derive(Parser)]
struct Arguments {
    /// The sets' folders.
    #[arg(required = true)]
    sets: Vec<PathBuf>,
    #[arg(long, value_delimiter = ',', default_value = "local,local-batch")]
    contenders: Vec<Contender>,
    #[arg(long, default_value = "tune")]
    split: String,
    /// How many records of each set to time.
    #[arg(long, default_value_t = 16)]
    records: usize,
    /// How many calls a batch has in flight.
    #[arg(long, default_value_t = 8)]
    concurrency: usize,
    /// The engine's threads; 0 is one for each core.
    #[arg(long, default_value_t = 0)]
    threads: usize,
    #[arg(long, value_name = "PROVIDER:MODEL", default_value = "ollama:granite")]
    server: String,
    /// The server's process id, to count its CPU time.
    #[arg(long)]
    server_pid: Option<u32>,
}

/// Each takes one record at a time, unless its name says `batch`.
#[derive(Clone, Copy, Debug, ValueEnum)]
enum Contender {
    /// The engine with no shortcuts. Each of the next four adds one.
    Plain,
    PrefixCache,
    Forcing,
    Local,
    LocalBatch,
    /// The engine with the CPU's second fastest kernel.
    SlowerKernel,
    /// The server, asked for log-probabilities as the engine is.
    Server,
    /// The server without them, which is faster but gives no confidence.
    ServerFast,
    ServerFastBatch,
}

#[derive(Clone, Default)]
struct Totals {
    score: Score,
    seconds: f64,
    cpu_seconds: f64,
}

impl Contender {
    /// A client, and the process that computes for it.
    async fn start(self, arguments: &Arguments, starts: &mut Vec<f64>) -> Result<(Client, u32)> {
        let all = Shortcuts::default();
        let shortcuts = match self {
            Self::Plain => Shortcuts { guessing: false, forcing: false, prefix_cache: false, ..all },
            Self::PrefixCache => Shortcuts { guessing: false, forcing: false, ..all },
            Self::Forcing => Shortcuts { guessing: false, ..all },
            Self::Local | Self::LocalBatch => all,
            Self::SlowerKernel => Shortcuts { skipped_kernels: 1, ..all },
            Self::Server | Self::ServerFast | Self::ServerFastBatch => {
                let server = Provider::from_env(&arguments.server)?
                    .abilities(|info| info.logprobs = matches!(self, Self::Server));
                return Ok((
                    Client::new(server),
                    arguments.server_pid.context("a server needs --server-pid")?,
                ));
            }
        };
        let start = Instant::now();
        let model = LocalModel::builder().threads(arguments.threads).shortcuts(shortcuts).load().await?;
        starts.push(start.elapsed().as_secs_f64());
        Ok((Client::new(model), std::process::id()))
    }

    async fn run(
        self,
        arguments: &Arguments,
        set: &Set,
        (client, process): &(Client, u32),
    ) -> Result<Totals> {
        let client = client.clone().max_tokens(400, 400);
        let process = *process;
        // Untimed, so that each contender has its model in memory and has read the instructions.
        let (warm_up, records) = set.records.split_last().context("the set is empty")?;
        let _ = client.extract_as(&set.ty, &warm_up.text).await;

        let concurrency =
            if matches!(self, Self::LocalBatch | Self::ServerFastBatch) { arguments.concurrency } else { 1 };
        let calls = stream::iter(records).map(|record| (record, client.extract_as(&set.ty, &record.text)));
        let cpu_start = process::cpu_seconds(process)?;
        let start = Instant::now();
        let results: Vec<_> = batch(calls, concurrency).collect().await;
        let mut totals = Totals {
            seconds: start.elapsed().as_secs_f64(),
            cpu_seconds: process::cpu_seconds(process)? - cpu_start,
            ..Totals::default()
        };
        for (record, result) in results {
            // A server that is down would look fast.
            if let Err(error) = &result
                && matches!(error.cause, Cause::Model(_))
            {
                anyhow::bail!("{self:?} failed on {}: {error}", record.id);
            }
            totals.score.0.push(Counts::of(&record.value, &Outcome::of(&record.id, &result)));
        }
        Ok(totals)
    }
}

impl Totals {
    fn print(&self, set: &str, contender: Contender) {
        let [wall, cpu] =
            [self.seconds, self.cpu_seconds].map(|seconds| 1000.0 * seconds / self.score.0.len() as f64);
        println!("| {set} | {contender:?} | {} | {wall:.0} | {cpu:.0} |", self.score.cells());
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut all = vec![Totals::default(); arguments.contenders.len()];
    let mut starts = Vec::new();
    println!("{}---|---|", Score::HEADER.replacen('\n', " ms a record | CPU ms a record |\n", 1));
    let is_alone = arguments.contenders.len() == 1;
    let mut started = None;
    for folder in &arguments.sets {
        let set = Set::load(folder, &arguments.split, arguments.records + 1)?;
        for (&contender, all) in arguments.contenders.iter().zip(&mut all) {
            // Each starts afresh, so that none finds the records in a cache.
            let this = match started.take().filter(|_| is_alone) {
                Some(this) => this,
                None => contender.start(&arguments, &mut starts).await?,
            };
            let totals = contender.run(&arguments, &set, started.insert(this)).await?;
            totals.print(&folder.file_name().unwrap_or_default().to_string_lossy(), contender);
            all.score.0.extend(totals.score.0);
            all.seconds += totals.seconds;
            all.cpu_seconds += totals.cpu_seconds;
        }
    }
    arguments.contenders.iter().zip(all).for_each(|(&contender, all)| all.print("all", contender));
    starts.sort_by(f64::total_cmp);
    if let Some(median) = starts.get(starts.len() / 2) {
        println!("\nThe engine's median start took {median:.2} s.");
    }
    if is_alone {
        println!("This process had at most {:.0} MB resident.", process::peak_megabytes()?);
    }
    Ok(())
}
