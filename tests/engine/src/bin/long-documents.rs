use anyhow::Result;
use clap::Parser;
use extraction_bench::{Counts, Outcome, Score, Set};
use llm_local::LocalModel;
use llm_runtime::Client;
use llm_runtime::model::Recorder;
use std::path::PathBuf;
use std::time::Duration;

/// Scores the embedded model on a labelled set of long documents, read in pieces and whole.
#[derive(Parser)]
struct Arguments {
    /// The set's folder.
    set: PathBuf,
    /// Keeps the replies, so that no request is made twice.
    #[arg(long)]
    recording: PathBuf,
    #[arg(long, default_value = "tune")]
    split: String,
    /// Each is `pieces`, `whole`, or a size of piece in tokens.
    #[arg(long, value_delimiter = ',', default_value = "pieces,whole")]
    readings: Vec<String>,
    /// The engine's threads; 0 is one for each core.
    #[arg(long, default_value_t = 0)]
    threads: usize,
    /// Prints each result as JSON, on standard error.
    #[arg(long)]
    verbose: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let model = LocalModel::builder().threads(arguments.threads).load().await?;
    // A slow machine must not change the score, and a reply that loops is not given more room.
    let client = Client::new(Recorder::new(model, &arguments.recording)?)
        .timeout(Duration::from_secs(3600))
        .max_tokens(1024, 1024);
    let set = Set::load(&arguments.set, &arguments.split, usize::MAX)?;
    println!("{}", Score::HEADER);
    for reading in &arguments.readings {
        let mut score = Score::default();
        for record in &set.records {
            let call = client.extract_as(&set.ty, &record.text);
            let result = match reading.as_str() {
                "whole" => call.await,
                "pieces" => call.in_pieces().await,
                tokens => call.in_pieces_of(tokens.parse()?).await,
            };
            if arguments.verbose {
                eprintln!(
                    "{}",
                    serde_json::json!({"id": record.id, "label": record.value, "result": result})
                );
            }
            score.0.push(Counts::of(&record.value, &Outcome::of(&record.id, &result)));
        }
        println!("| {} | {reading} | {} |", arguments.split, score.cells());
    }
    Ok(())
}
