mod chart;
mod meter;
mod ours;
mod release;
mod report;
mod rival;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use extraction_bench::{Outcome, Record, Set, lines, process};
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

/// Runs extractors over labelled sets, and reports on all that have outcomes for those records. Linux only.
#[derive(Parser)]
struct Arguments {
    /// The sets' folders.
    #[arg(required = true)]
    sets: Vec<PathBuf>,
    /// Keeps replies, adapters and outcomes, so that nothing runs twice. To score changed code on the
    /// same replies, delete a folder of its `outcomes`.
    #[arg(long, value_name = "FOLDER")]
    store: PathBuf,
    /// What to run first.
    #[arg(long, value_delimiter = ',')]
    run: Vec<Contender>,
    /// Our own model: `local:WEIGHTS`, or a server's `provider:model`.
    #[arg(long, default_value_t = format!("local:{}", llm_local::LocalModel::DEFAULT))]
    model: String,
    /// The `llm-extract` of an earlier release.
    #[arg(long, value_name = "COMMAND")]
    release: Option<PathBuf>,
    /// The rivals' Ollama, or llama.cpp for rig. It must serve the model as `granite`.
    #[arg(long, default_value = "http://127.0.0.1:21434")]
    server: String,
    /// The process that computes, if it is not this one, to count its CPU time.
    #[arg(long)]
    server_pid: Option<u32>,
    /// A Python that has `tests/peers/rivals/requirements.txt`.
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    #[arg(long, default_value = "tune")]
    split: String,
    /// How many records of each set to take.
    #[arg(long, default_value_t = 40)]
    records: usize,
    /// Where to draw precision against recall, as SVG.
    #[arg(long)]
    chart: Option<PathBuf>,
}

/// Those from `lesson` on have the set's `learn` split to draw on.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Contender {
    Ours,
    /// Our model's first reply, with no steering and no check.
    Unchecked,
    /// Ours, as on a provider that gives no log-probabilities.
    NoLogprobs,
    Release,
    HandRolled,
    Rstructor,
    Rig,
    Instructor,
    Lesson,
    /// A lesson that is asked for a precision of 95%.
    #[value(name = "lesson-95")]
    Lesson95,
    ReleaseLesson,
    Langextract,
    Dspy,
}

/// An extractor that is ready for one set.
type Extractor<'e> = Box<dyn FnMut(&Record) -> Result<Outcome> + 'e>;

impl Contender {
    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    fn run(self, arguments: &Arguments, set: &Set) -> Result<()> {
        let is_ours =
            matches!(self, Self::Ours | Self::Unchecked | Self::NoLogprobs | Self::Lesson | Self::Lesson95);
        let provider = arguments.model.split(':').next().filter(|_| is_ours);
        let name = provider.map_or(self.name(), |provider| format!("{}-{provider}", self.name()));
        let path = arguments.store.join("outcomes").join(name).join(&set.name).with_extension("jsonl");
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut file = File::options().create(true).append(true).open(&path)?;
        let done: Vec<Outcome> = lines(&path)?;
        let due: Vec<_> =
            set.records.iter().filter(|record| done.iter().all(|done| done.id != record.id)).collect();
        if due.is_empty() {
            return Ok(());
        }
        let start = match self {
            Self::Release | Self::ReleaseLesson => release::start,
            _ if is_ours => ours::start,
            _ => rival::start,
        };
        let mut extract = start(self, arguments, set)?;
        for record in due {
            let (outcome, seconds) = arguments.timed(|| extract(record))?;
            let seconds = outcome.seconds.or(seconds);
            writeln!(file, "{}", serde_json::to_string(&Outcome { seconds, ..outcome })?)?;
        }
        Ok(())
    }
}

impl Arguments {
    fn replies(&self) -> PathBuf {
        self.store.join("replies")
    }

    /// With the model's CPU time, unless the work recorded no new reply.
    fn timed<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Option<f64>)> {
        let now = || -> Result<(f64, u64)> {
            let sizes = fs::read_dir(self.replies())?.map(|file| Ok(file?.metadata()?.len()));
            Ok((
                process::cpu_seconds(self.server_pid.unwrap_or(std::process::id()))?,
                sizes.sum::<Result<_>>()?,
            ))
        };
        let before = now()?;
        let done = work()?;
        let after = now()?;
        Ok((done, (after.1 > before.1).then_some(after.0 - before.0)))
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    fs::create_dir_all(arguments.replies())?;
    let load = |folder: &PathBuf| Set::load(folder, &arguments.split, arguments.records);
    let sets = arguments.sets.iter().map(load).collect::<Result<Vec<_>>>()?;
    for contender in &arguments.run {
        sets.iter().try_for_each(|set| contender.run(&arguments, set))?;
    }
    let results = report::read(&arguments.store.join("outcomes"), &sets)?;
    report::print(&sets, &results);
    arguments.chart.map_or(Ok(()), |path| chart::draw(&path, &results))
}
