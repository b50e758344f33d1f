//! Times each feature through the library and the command, on a small and a large input. Linux only.
//!
//! The model is a mock in this process. Each contender is a process of its own, and only its CPU time counts.

#[path = "../files.rs"]
mod files;
mod inputs;
mod library;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use extraction_bench::process::cpu_seconds_of_ended_children;
use inputs::Input;
use runtime_tests::KEY;
use runtime_tests::hosted::{Hosted, SERVICES};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use test_support::Process;

#[derive(Parser)]
struct Arguments {
    /// The `llm-extract` to time.
    command: PathBuf,
    /// A Redis that is free for the queue. Without it, the queue is left out.
    #[arg(long)]
    redis: Option<String>,
    /// Only the features whose names have this text.
    #[arg(long, default_value = "")]
    only: String,
}

struct Feature {
    name: &'static str,
    input: Input,
    sizes: [usize; 2],
    /// The arguments of `library::run`, if the library has it.
    library: Option<&'static str>,
    /// Those of the command, if it has it.
    command: Option<&'static str>,
}

const RECORDS: [usize; 2] = [500, 20_000];
const ROWS: [usize; 2] = [500, 20_000];

#[rustfmt::skip]
const FEATURES: &[Feature] = &[
    feature("Records, with a sum to mend", Input::Records, RECORDS, "run", "run in.jsonl"),
    feature("With a lesson", Input::Records, RECORDS, "lesson", "run in.jsonl --lesson lesson.json"),
    feature("Each sent on to a stronger model", Input::Records, RECORDS, "escalate", "run in.jsonl --escalate openai:other"),
    feature("Through a batch API", Input::Records, RECORDS, "batch", "run in.jsonl --batch"),
    feature("With a budget", Input::Records, RECORDS, "", "run in.jsonl --prices input=3,output=15 --budget 1000"),
    feature("From CSV", Input::Records, RECORDS, "", "run in.csv"),
    feature("From a workbook", Input::Records, RECORDS, "", "run results.xlsx --text-column vendor"),
    feature("Twice, with a cache", Input::Records, RECORDS, "cache", ""),
    feature("`learn`, with no adapter", Input::Records, [50, 1_000], "learn", "learn samples.jsonl"),
    feature("`export` to CSV", Input::Records, RECORDS, "", "export results.jsonl --out new.csv"),
    feature("`export` to a workbook", Input::Records, RECORDS, "", "export results.jsonl --out new.xlsx"),
    feature("`review`", Input::Records, RECORDS, "", "review results.jsonl --out new.html"),
    feature("`score`", Input::Records, RECORDS, "", "score results.jsonl samples.jsonl"),
    feature("The queue", Input::Records, RECORDS, "", "submit in.jsonl"),
    feature("Rows of a table in Markdown", Input::Table, ROWS, "open in.md", "run in.md"),
    feature("In HTML", Input::Table, ROWS, "open in.html", "run in.html"),
    feature("In DOCX", Input::Table, ROWS, "open in.docx", "run in.docx"),
    feature("In a PDF", Input::Table, ROWS, "open in.pdf", "run in.pdf"),
    feature("In a mail", Input::Table, ROWS, "open in.eml", "run in.eml"),
    feature("Pages of prose, in pieces", Input::Prose, [50, 2_000], "open in.txt", "run in.txt"),
    feature("Fields of a type, in parts", Input::Fields, [50, 1_000], "open in.txt", "run in.txt"),
    feature("`diff` of such types", Input::Fields, [50, 1_000], "", "diff schema.json schema.json"),
    feature("The rows of such pages, in a typed stream", Input::Prose, [50, 2_000], "stream", ""),
];

const fn feature(
    name: &'static str,
    input: Input,
    sizes: [usize; 2],
    library: &'static str,
    command: &'static str,
) -> Feature {
    let library = if library.is_empty() { None } else { Some(library) };
    let command = if command.is_empty() { None } else { Some(command) };
    Feature { name, input, sizes, library, command }
}

fn main() -> Result<()> {
    if let [_, first, rest @ ..] = &Vec::from_iter(std::env::args())[..]
        && first == "library"
    {
        return library::run(&Vec::from_iter(rest.iter().map(String::as_str)));
    }
    let mut arguments = Arguments::parse();
    arguments.command = arguments.command.canonicalize()?;
    println!(
        "| Feature | Small | Library | Command | Large | Library | Command |\n|---|---|---|---|---|---|---|"
    );
    let is_wanted = |feature: &&Feature| {
        feature.name.contains(&arguments.only) && (arguments.redis.is_some() || feature.name != "The queue")
    };
    for feature in FEATURES.iter().filter(is_wanted) {
        let mut cells = vec![feature.name.to_owned()];
        for size in feature.sizes {
            let bench = Bench::new(&arguments, feature.input, size)?;
            let library = feature.library.map(|words| timed(|| bench.library(words))).transpose()?;
            let command = feature.command.map(|words| bench.timed_command(words)).transpose()?;
            cells.push(size.to_string());
            cells.extend(
                [library, command].map(|seconds| seconds.map_or(String::new(), |own| format!("{own:.2}"))),
            );
        }
        println!("| {} |", cells.join(" | "));
    }
    Ok(())
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = cpu_seconds_of_ended_children()?;
    work()?;
    Ok(cpu_seconds_of_ended_children()? - start)
}

/// A folder with one input, and the mock that reads it.
struct Bench<'a> {
    arguments: &'a Arguments,
    folder: tempfile::TempDir,
    size: usize,
    hosted: Hosted,
}

impl<'a> Bench<'a> {
    fn new(arguments: &'a Arguments, input: Input, size: usize) -> Result<Self> {
        // Anthropic takes the fewest optional fields in a schema.
        let service = SERVICES[if input == Input::Fields { 2 } else { 0 }];
        let hosted = Hosted::start(service, move |text| input.answer(text).to_string());
        let bench = Self { arguments, folder: tempfile::tempdir()?, size, hosted };
        input.write(bench.folder.path(), size)?;
        if input == Input::Records {
            bench.command("learn few.jsonl --out lesson.json")?;
            bench.command("run in.jsonl --out results.jsonl")?;
            bench.command("export results.jsonl --out results.xlsx")?;
        }
        Ok(bench)
    }

    fn process(&self, program: &Path, words: &str) -> Command {
        let mut process = Command::new(program);
        process.current_dir(self.folder.path()).args(words.split(' ')).stdout(Stdio::null());
        for provider in ["OPENAI", "ANTHROPIC"] {
            process
                .env(format!("{provider}_BASE_URL"), &self.hosted.url)
                .env(format!("{provider}_API_KEY"), KEY);
        }
        process
    }

    fn library(&self, words: &str) -> Result<()> {
        succeed(self.process(&std::env::current_exe()?, &format!("library {} {words}", self.hosted.model)))
    }

    fn command(&self, words: &str) -> Result<()> {
        let mut words = words.to_owned();
        if words.starts_with("run") || words.starts_with("learn") {
            let out = if words.contains("--out") { "" } else { " --out new.jsonl" };
            words += &format!(" --schema schema.json --model {}{out}", self.hosted.model);
        }
        succeed(self.process(&self.arguments.command, &words))
    }

    fn timed_command(&self, words: &str) -> Result<f64> {
        timed(|| if words.starts_with("submit") { self.queue(words) } else { self.command(words) })
    }

    /// Submits, works and fetches the results.
    fn queue(&self, submit: &str) -> Result<()> {
        let redis = self.arguments.redis.as_ref().context("the queue needs --redis")?;
        let queue = format!("--redis {redis} --queue bench-{}", fastrand::u64(..));
        self.command(&format!("{submit} --schema schema.json {queue}"))?;
        let asked = self.hosted.state().charges.len();
        let mut worker =
            self.process(&self.arguments.command, &format!("work --model {} {queue}", self.hosted.model));
        let mut worker = Process(worker.stderr(Stdio::null()).spawn()?);
        while self.hosted.state().charges.len() < asked + self.size {
            ensure!(worker.0.try_wait()?.is_none(), "the worker ended early");
            std::thread::sleep(Duration::from_millis(50));
        }
        worker.0.kill()?;
        worker.0.wait()?;
        self.command(&format!("results {queue}"))
    }
}

fn succeed(mut process: Command) -> Result<()> {
    let output = process.output()?;
    ensure!(output.status.success(), "{process:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
