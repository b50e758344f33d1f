//! A labelled set of long texts.

use crate::timed;
use anyhow::Result;
use extraction_bench::{Counts, Outcome, Score, Set};
use llm_runtime::Client;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    folder: PathBuf,
    #[arg(long, default_value = "tune")]
    split: String,
    /// Only the first so many.
    #[arg(long)]
    records: Option<usize>,
    /// Cuts each text into pieces of so many tokens, whether that is needed or not.
    #[arg(long)]
    pieces_of: Option<usize>,
}

pub async fn score(client: &Client, options: &Options) -> Result<()> {
    let set = Set::load(&options.folder, &options.split, options.records.unwrap_or(usize::MAX))?;
    let mut score = Score::default();
    let mut all_seconds = 0.0;
    for record in &set.records {
        let call = client.extract_as(&set.ty, &record.text).in_pieces();
        let call = options.pieces_of.into_iter().fold(call, llm_runtime::Extract::in_pieces_of);
        let (result, seconds) = timed(call.into_future()).await?;
        all_seconds += seconds;
        score.0.push(Counts::of(&record.value, &Outcome::of(&record.id, &result)));
    }
    println!("{}\n| {} | {} | {} |", Score::HEADER, set.name, client.model(), score.cells());
    println!("\nThat took {all_seconds:.0} CPU seconds.");
    Ok(())
}
