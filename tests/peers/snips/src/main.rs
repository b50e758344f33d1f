//! Slot filling on SNIPS, beside the rivals. Each outcome is saved as it comes, so a run can be resumed.

mod data;
mod deep_types;
mod intents;
mod meter;
mod nested;
mod rivals;
mod score;

use anyhow::Result;
use clap::{Parser, Subcommand, ValueEnum};
use data::Utterance;
use intents::for_intent;
use llm_runtime::model::{Mode, Provider};
use llm_runtime::{Client, LlmOutput};
use meter::{Cost, Meter};
use rivals::{hand_rolled, rig, rstructor};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Every contender's budget for asking again.
const RE_ASKS: usize = 2;

#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value = "http://127.0.0.1:11434")]
    ollama: String,
    #[arg(long, default_value = "snips")]
    model: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Runs one contender on the utterances that it has not had yet.
    Run {
        row: Row,
        #[command(flatten)]
        set: Set,
    },
    /// Prints the table of each contender that has had the whole set.
    Report {
        #[command(flatten)]
        set: Set,
    },
    /// Compares the lite form with the nested one on deep types.
    Nested {
        /// Let only the prompt ask for the form, and no schema enforce it.
        #[arg(long)]
        prompt_only: bool,
        /// Sentences for each type.
        #[arg(long, default_value = "50")]
        records: usize,
        /// Tune with another seed than the one that is reported.
        #[arg(long, default_value = "2")]
        seed: u64,
    },
}

#[derive(clap::Args)]
struct Set {
    /// The folder of SNIPS files.
    data: PathBuf,
    /// The folder of saved outcomes.
    outcomes: PathBuf,
    #[arg(long, default_value = "train")]
    split: String,
    /// Only the first so many utterances of each intent.
    #[arg(long, default_value = "300")]
    each: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Row {
    Defaults,
    PromptOnly,
    Lite,
    HandRolled,
    Rstructor,
    Rig,
}

pub struct Server {
    url: String,
    model: String,
    http: reqwest::Client,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    text: String,
    result: Result<Value, String>,
    cost: Cost,
    seconds: f64,
}

impl Server {
    fn client(&self) -> Result<Client> {
        Ok(Client::new(Provider::new(&format!("ollama:{}", self.model))?.base_url(&self.url)?)
            .temperature(0.0)
            .re_asks(RE_ASKS))
    }
}

impl Set {
    fn file(&self, row: Row) -> PathBuf {
        self.outcomes.join(format!("{}-{}.jsonl", name(row), self.split))
    }
}

fn name(row: Row) -> String {
    row.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

fn saved(path: &Path) -> Result<Vec<Saved>> {
    Ok(fs::read_to_string(path)
        .unwrap_or_default()
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Arguments { ollama, model, command } = Arguments::parse();
    let meter = Meter::start(ollama).await?;
    let server = Server { url: meter.url.clone(), model, http: reqwest::Client::new() };
    match command {
        Command::Run { row, set } => run(row, &set, &server, &meter).await,
        Command::Nested { prompt_only, records, seed } => {
            let mode = if prompt_only { Mode::Prompt } else { Mode::Schema };
            // A right answer takes under 200 tokens. One that reaches 400 is a loop.
            nested::compare(&server.client()?.mode(mode).max_tokens(400, 400), records, seed).await
        }
        Command::Report { set } => {
            let utterances = data::load(&set.data, &set.split, set.each)?;
            println!("{}", score::HEADER);
            for &row in Row::value_variants() {
                score::line(&utterances, &saved(&set.file(row))?)
                    .inspect(|line| println!("| {} | {line}", name(row)));
            }
            Ok(())
        }
    }
}

async fn run(row: Row, set: &Set, server: &Server, meter: &Meter) -> Result<()> {
    fs::create_dir_all(&set.outcomes)?;
    let (done, client) = (saved(&set.file(row))?, server.client()?);
    let mut file = File::options().create(true).append(true).open(set.file(row))?;
    for Utterance { intent, text, .. } in data::load(&set.data, &set.split, set.each)? {
        if done.iter().any(|saved| saved.text == text) {
            continue;
        }
        let (started, client) = (Instant::now(), client.clone());
        let result = match row {
            Row::Defaults => for_intent!(intent, our_types, ours(client, &text)),
            Row::PromptOnly => for_intent!(intent, our_types, ours(client.mode(Mode::Prompt), &text)),
            Row::Lite => for_intent!(intent, our_types, ours(client.lite(true), &text)),
            Row::HandRolled => for_intent!(intent, schemars_types, hand_rolled(server, &text)),
            Row::Rstructor => for_intent!(intent, rstructor_types, rstructor(server, &text)),
            Row::Rig => for_intent!(intent, schemars_types, rig(server, &text)),
        };
        let saved = Saved {
            text,
            result: result.map_err(|error| format!("{error:#}")),
            cost: meter.take(),
            seconds: started.elapsed().as_secs_f64(),
        };
        file.write_all((serde_json::to_string(&saved)? + "\n").as_bytes())?;
    }
    Ok(())
}

async fn ours<T: LlmOutput + Serialize + Send>(client: Client, text: &str) -> Result<Value> {
    Ok(serde_json::to_value(client.extract::<T>(text).await?.value)?)
}
