//! Scores and times extraction from documents, with a model in this process.

mod files;
mod labelled;
mod statement;
mod texts;

use anyhow::Result;
use clap::{Parser, Subcommand};
use extraction_bench::process::cpu_seconds;
use llm_local::LocalModel;
use llm_runtime::Client;
use llm_runtime::model::Recorder;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    benchmark: Benchmark,
    /// A model on Hugging Face, or its folder. Without it, the embedded default.
    #[arg(long, global = true)]
    weights: Option<PathBuf>,
    /// The engine's threads; 0 is one for each core.
    #[arg(long, global = true, default_value_t = 0)]
    threads: usize,
    /// Keeps the replies, so that no request is made twice. Times then leave out those that were kept.
    #[arg(long, global = true)]
    recording: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Benchmark {
    /// A folder with `schema.json`, and `labels.jsonl` whose lines have a `file` and its `value`.
    Invoices {
        #[command(flatten)]
        set: labelled::Options,
        /// Declares that `total` is `net + tax`.
        #[arg(long)]
        sums: bool,
    },
    /// A folder of ExtractBench, in which each PDF has a `.gold.json`.
    ExtractBench(labelled::Options),
    /// A made-up bank statement, beside the model copying its first rows.
    Statement(statement::Options),
    /// A folder with `schema.json`, and for each split lines with an `id`, a `text` and its `value`.
    Texts(texts::Options),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let builder = LocalModel::builder().threads(arguments.threads);
    let model = arguments.weights.into_iter().fold(builder, llm_local::Builder::weights).load().await?;
    let client = match arguments.recording {
        Some(path) => Client::new(Recorder::new(model, path)?),
        None => Client::new(model),
    };
    // A slow machine must not change the score.
    let client = client.timeout(Duration::from_secs(4 * 3600));
    match arguments.benchmark {
        Benchmark::Invoices { set, sums } => {
            labelled::score(&client, labelled::invoices(&set, sums)?, &set).await
        }
        Benchmark::ExtractBench(set) => labelled::score(&client, labelled::extract_bench(&set)?, &set).await,
        Benchmark::Texts(options) => texts::score(&client, &options).await,
        Benchmark::Statement(options) => statement::run(&client, &options).await,
    }
}

/// What some work gives, and the seconds of CPU that it took.
async fn timed<T>(work: impl Future<Output = T>) -> Result<(T, f64)> {
    let start = cpu_seconds(std::process::id())?;
    let result = work.await;
    Ok((result, cpu_seconds(std::process::id())? - start))
}
