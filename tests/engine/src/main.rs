mod tokens;

use anyhow::{Context, Result};
use clap::Parser;
use extraction_bench::command::{self, Cost};
use extraction_bench::{Counts, Score, Set, process};
use llm_local::LocalModel;
use std::path::PathBuf;
use std::process::Command;

/// Times `llm-extract run` on each set, with the model in its process and then on llama.cpp. Linux only.
///
/// Start the server afresh, with the same weights and threads, so that it has none of the records in its cache.
#[derive(Parser)]
struct Arguments {
    /// The sets' folders.
    sets: Vec<PathBuf>,
    /// A release build of `llm-extract`.
    #[arg(long)]
    command: PathBuf,
    #[arg(long, default_value = LocalModel::DEFAULT)]
    weights: String,
    #[arg(long, default_value_t = 2)]
    threads: usize,
    /// The address of llama.cpp.
    #[arg(long, default_value = "http://127.0.0.1:21435")]
    server: String,
    /// Its process id, to count its memory.
    #[arg(long)]
    server_pid: u32,
    #[arg(long, default_value = "tune")]
    split: String,
    /// How many records of each set to time.
    #[arg(long, default_value_t = 16)]
    records: usize,
    /// How many records are worked on at once.
    #[arg(long, default_value_t = 1)]
    concurrency: usize,
    /// Also times the reading of prompts of about so many tokens, and the writing after each.
    #[arg(long, value_delimiter = ',')]
    prompts: Vec<usize>,
}

#[derive(Clone, Default)]
struct Totals {
    score: Score,
    seconds: f64,
    peak_megabytes: f64,
}

impl Totals {
    fn add(&mut self, other: &Self) {
        self.score.0.extend(&other.score.0);
        self.seconds += other.seconds;
        self.peak_megabytes = self.peak_megabytes.max(other.peak_megabytes);
    }

    fn print(&self, set: &str, contender: &str) {
        let milliseconds = 1000.0 * self.seconds / self.score.0.len() as f64;
        let f1 = self.score.f1();
        println!("| {set} | {contender} | {milliseconds:.0} | {:.0} | {f1:.0} |", self.peak_megabytes);
    }
}

impl Arguments {
    /// The engine's time includes its start. The server has started already.
    fn run(&self, set: &Set, model: &str) -> Result<Totals> {
        let mut run = Command::new(&self.command);
        run.args(["run", "--model", model, "--threads", &self.threads.to_string()]);
        run.args(["--concurrency", &self.concurrency.to_string()]);
        run.env("LLAMACPP_BASE_URL", format!("{}/v1", self.server));
        let (outcomes, Cost { seconds, peak_megabytes, .. }) = command::run(&mut run, set, &set.records)?;
        let mut score = Score::default();
        for record in &set.records {
            let outcome = outcomes.iter().find(|outcome| outcome.id == record.id);
            score.0.push(Counts::of(&record.value, outcome.context("a record has no result")?));
        }
        Ok(Totals { score, seconds, peak_megabytes })
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut all_ours = Totals::default();
    let mut all_theirs = Totals::default();
    println!("| Set | Engine | ms a record | Peak MB | F1 |\n|---|---|---|---|---|");
    for folder in &arguments.sets {
        let set = Set::load(folder, &arguments.split, arguments.records)?;
        let ours = arguments.run(&set, &format!("local:{}", arguments.weights))?;
        ours.print(&set.name, "llm-local");
        all_ours.add(&ours);
        let mut theirs = arguments.run(&set, "llamacpp:model")?;
        theirs.peak_megabytes = process::peak_megabytes(arguments.server_pid)?;
        theirs.print(&set.name, "llama.cpp");
        all_theirs.add(&theirs);
    }
    if arguments.sets.len() > 1 {
        all_ours.print("all", "llm-local");
        all_theirs.print("all", "llama.cpp");
    }
    tokio::runtime::Runtime::new()?.block_on(tokens::print(&arguments))
}
