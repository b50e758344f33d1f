use anyhow::{Context, Result};
use clap::Parser;
use extraction_bench::{Counts, Outcome, Record, Score, Set, auroc, lines, values};
use llm_runtime::model::{Provider, Recorder};
use llm_runtime::{Client, Extraction};
use serde_json::Value;
use std::path::PathBuf;

/// Runs a model over labelled sets, with the default settings and no examples.
#[derive(Parser)]
struct Arguments {
    /// The sets' folders.
    #[arg(required = true)]
    sets: Vec<PathBuf>,
    #[arg(long, value_name = "PROVIDER:MODEL")]
    model: String,
    /// Keeps the replies, so that no request is made twice.
    #[arg(long)]
    recording: PathBuf,
    #[arg(long, default_value = "tune")]
    split: String,
    /// How many records of each set to run.
    #[arg(long, default_value_t = 40)]
    records: usize,
    /// A folder with another extractor's outcomes, as SET.jsonl, to score beside ours.
    #[arg(long)]
    beside: Option<PathBuf>,
    #[arg(long)]
    min_confidence: Option<f32>,
    /// Prints each result as JSON, on standard error.
    #[arg(long)]
    verbose: bool,
}

/// Confidence, and whether the value is right.
#[derive(Default)]
struct Ranking {
    returned: Vec<(f32, bool)>,
    withheld: Vec<(f32, bool)>,
}

impl Ranking {
    fn add(&mut self, record: &Record, done: &Extraction<Value>) {
        let label = values("", &record.value);
        // There is evidence for each leaf, and it comes in the order of each list.
        let mut given = values("", &done.value);
        for evidence in &done.evidence {
            let value = given
                .iter()
                .position(|(path, _)| *path == evidence.path.pattern())
                .map(|at| given.remove(at));
            self.returned.extend(evidence.confidence.zip(value.map(|value| label.contains(&value))));
        }
        for withheld in &done.withheld {
            let value = values(&withheld.path.pattern(), &withheld.value).pop();
            self.withheld
                .extend(value.map(|value| (withheld.confidence.unwrap_or(0.0), label.contains(&value))));
        }
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let model = Recorder::new(Provider::from_env(&arguments.model)?, &arguments.recording)?;
    let client = Client::new(model).max_tokens(400, 400);
    let client = arguments.min_confidence.into_iter().fold(client, Client::min_confidence);
    let (mut all, mut ranking) = ([Score::default(), Score::default()], Ranking::default());
    println!("{}", Score::HEADER);
    for folder in &arguments.sets {
        let name = folder.file_name().context("a set's folder needs a name")?.to_string_lossy();
        let set = Set::load(folder, &arguments.split, arguments.records)?;
        let others: Option<Vec<Outcome>> = arguments
            .beside
            .as_ref()
            .map(|beside| lines(&beside.join(format!("{name}.jsonl"))))
            .transpose()?;
        let mut scores = [Score::default(), Score::default()];
        for record in &set.records {
            let result = client.extract_as(&set.ty, &record.text).blocking();
            if arguments.verbose {
                eprintln!(
                    "{}",
                    serde_json::json!({"set": name, "text": record.text, "label": record.value, "result": result})
                );
            }
            result.iter().for_each(|done| ranking.add(record, done));
            scores[0].0.push(Counts::of(&record.value, &Outcome::of(&record.id, &result)));
            if let Some(others) = &others {
                let other = others
                    .iter()
                    .find(|other| other.id == record.id)
                    .with_context(|| format!("{name} lacks {}", record.id))?;
                scores[1].0.push(Counts::of(&record.value, other));
            }
        }
        print_rows(&name, &scores);
        all.iter_mut().zip(scores).for_each(|(all, score)| all.0.extend(score.0));
    }
    print_rows("all", &all);
    let Ranking { returned, withheld } = ranking;
    println!("\nAUROC of confidence: {:.2} on the {} values returned", auroc(&returned), returned.len());
    let right = withheld.iter().filter(|(_, is_right)| *is_right).count();
    println!(
        "and {:.2} with the {} withheld, of which {right} were right",
        auroc(&[returned, withheld.clone()].concat()),
        withheld.len()
    );
    Ok(())
}

fn print_rows(set: &str, scores: &[Score; 2]) {
    for (extractor, score) in ["ours", "other"].iter().zip(scores).filter(|(_, score)| !score.0.is_empty()) {
        println!("| {set} | {extractor} | {} |", score.cells());
    }
}
