//! `run`: each input to a record.

mod done;
mod output;
mod tally;

use crate::destination::Overwrite;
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
    /// The JSON Lines file to write [default: standard output]. A name that ends in .csv or .xlsx gives a table too.
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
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

pub async fn run(Arguments { out, overwrite, mix_models, task, input, model }: Arguments) -> Result<Exit> {
    let task = task.read()?;
    // A table cannot be resumed, so its results go beside it.
    let table = out.as_deref().map(|out| export::Companion::at(out, overwrite)).transpose()?.flatten();
    let path = table.as_ref().map(|table| table.results.clone()).or(out.clone());
    let mut done = Done::default();
    let mut output = Output::open(path.as_deref())?;
    output.each_value(|record| done.add(&record, &task, (!mix_models).then_some(&model.model)))?;
    done.sort();

    let mut spool = Spool::new()?;
    let mut tally = Tally::new()?;
    let outputs: Vec<&Path> = path.iter().chain(&out).map(PathBuf::as_path).collect();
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
    table.iter().try_for_each(export::Companion::write)?;
    Ok(tally.finish(halt, path.is_some()))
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
