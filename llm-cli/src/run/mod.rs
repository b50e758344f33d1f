//! `run`: each input to a record.

mod done;
mod output;
mod tally;

use crate::extractor::{self, Extractor};
use crate::input::{self, Spool};
use crate::task::{self, Task};
use crate::{Exit, export};
use anyhow::{Context, Result, ensure};
use done::Done;
use futures_util::{StreamExt, stream};
use llm_runtime::Cause;
use output::Output;
use std::cell::Cell;
use std::path::{Path, PathBuf};
use tally::Tally;

/// Extracts a value from each document and each row.
///
/// With --out, run it again to resume: inputs that have a value are kept, and the rest are tried.
/// It exits with 1 for a mistake, with 2 if any input failed, and with 3 if it stopped early.
#[derive(clap::Args)]
pub struct Arguments {
    /// The JSON Lines file to write [default: standard output]. A name that ends in .csv gives a table too.
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Resumes a file whose values came from another model.
    #[arg(long, requires = "out")]
    mix_models: bool,
    #[command(flatten)]
    task: task::Arguments,
    #[command(flatten)]
    input: input::Arguments,
    #[command(flatten)]
    model: extractor::Arguments,
}

pub async fn run(Arguments { out, mix_models, task, input, model }: Arguments) -> Result<Exit> {
    let task = task.read()?;
    let (path, table) = out.map(files).transpose()?.unzip();
    let table = table.flatten();
    let mut done = Done::default();
    let mut output = Output::open(path.as_deref())?;
    output.each_value(|record| done.add(&record, &task, (!mix_models).then_some(&model.model)))?;
    done.sort();

    let mut spool = Spool::new()?;
    let mut tally = Tally::new()?;
    let outputs: Vec<&Path> = path.iter().chain(&table).map(PathBuf::as_path).collect();
    input.each(&outputs, &mut |input| {
        let is_done = done.claim(&input);
        tally.found(&input, is_done);
        if !is_done {
            spool.push(&input);
        }
    })?;
    tally.end_reading();
    ensure!(tally.total() > 0, "found no documents and no rows");
    done.check()?;
    let extractor = model.load().await?;
    task.check_model(&extractor.client)?;
    output.keep_values(|record| done.update(record))?;

    let halt = extract_all(spool, &extractor, &task, model.concurrency.get().into(), &mut output, &mut tally)
        .await?;
    output.sync()?;
    if let (Some(path), Some(table)) = (&path, &table) {
        export::write(path, Some(table))?;
    }
    Ok(tally.finish(halt, path.is_some()))
}

/// The results file and the table, if `--out` names one. A table cannot be resumed, so the results go beside it.
fn files(out: PathBuf) -> Result<(PathBuf, Option<PathBuf>)> {
    let extension = out.extension().unwrap_or_default().to_ascii_lowercase();
    ensure!(extension != "xlsx", "--out writes JSON Lines, or CSV if the name ends in .csv");
    if extension != "csv" {
        return Ok((out, None));
    }
    let results = out.with_added_extension("jsonl");
    let is_ours = results.metadata().is_ok_and(|results| results.len() > 0);
    ensure!(is_ours || !out.exists(), "{} is not a table that `run` wrote: name a new file", out.display());
    Ok((results, Some(out)))
}

/// Gives the reason if it stopped early. Calls that are under way then still end, since they are paid for.
async fn extract_all(
    spool: Spool,
    extractor: &Extractor,
    task: &Task,
    concurrency: usize,
    output: &mut Output,
    tally: &mut Tally,
) -> Result<Option<Cause>> {
    let mut halt = None;
    let is_halted = Cell::new(false);
    let inputs = spool.read()?.take_while(|_| !is_halted.get());
    let calls = stream::iter(inputs).map(async |input| anyhow::Ok(extractor.extract(task, &input?).await));
    let mut outcomes = calls.buffer_unordered(concurrency);
    tally.start()?;
    while let Some(outcome) = outcomes.next().await.transpose()? {
        output.append(&outcome.record).context("cannot write a result")?;
        tally.ended(&outcome.record);
        if outcome.silence.is_some() && halt.is_none() {
            halt = extractor.probe(task).await.err();
            is_halted.set(halt.is_some());
        }
    }
    Ok(halt)
}
