//! `run`: each input to a record.

mod done;
mod output;
mod tally;

use crate::destination::Overwrite;
use crate::extractor::{self, Extractor};
use crate::input::{self, Input, Spool};
use crate::task::{self, Task};
use crate::{Exit, account, export};
use anyhow::{Context, Result, ensure};
use done::Done;
use futures_util::stream::{self, LocalBoxStream, StreamExt};
use llm_runtime::Cause;
use output::Output;
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::task::Poll;
use tally::Tally;

const NO_INPUTS: &str = "found no documents and no rows";

type Inputs = LocalBoxStream<'static, Result<Input>>;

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
    /// Uses the batch API of OpenAI or Anthropic, which halves the price and may take a day.
    #[arg(long, requires = "out")]
    batch: bool,
    #[command(flatten)]
    task: task::Arguments,
    #[command(flatten)]
    input: input::Arguments,
    #[command(flatten)]
    model: extractor::Arguments,
}

/// Where a run's records go, and how it gets them.
pub struct Results {
    /// The JSON Lines file, or else standard output.
    path: Option<PathBuf>,
    /// The table that the user named in its place.
    table: Option<(PathBuf, export::Companion)>,
    mix_models: bool,
    batch: bool,
}

impl Results {
    pub fn at(path: PathBuf, batch: bool) -> Self {
        Self { path: Some(path), table: None, mix_models: false, batch }
    }
}

pub async fn run(
    Arguments { out, overwrite, mix_models, batch, task, input, model }: Arguments,
) -> Result<Exit> {
    let task = task.read()?;
    // A table cannot be resumed, so its results go beside it.
    let table = out.as_deref().map(|out| export::Companion::at(out, overwrite)).transpose()?.flatten();
    let path = table.as_ref().map(|table| table.results.clone()).or(out.clone());
    extract(&task, input, &model, Results { path, table: out.zip(table), mix_models, batch }).await
}

pub async fn extract(
    task: &Task,
    input: input::Arguments,
    model: &extractor::Arguments,
    Results { path, table, mix_models, batch }: Results,
) -> Result<Exit> {
    let (out, table) = table.unzip();
    let mut done = Done::default();
    let mut output = Output::open(path.as_deref())?;
    path.iter().filter(|_| !batch).try_for_each(|path| account::check_no_batches(path))?;
    let journals = Vec::from_iter(path.as_deref().into_iter().flat_map(account::journals));
    let models = model.names();
    output.each_value(|record| done.add(&record, task, (!mix_models).then_some(&models[..])))?;
    done.sort();

    let mut tally = Tally::new()?;
    // Values that are already there have to be checked against all inputs first.
    let inputs = if input.is_standard_input() && done.is_empty() {
        as_they_come(input, &mut tally).await?
    } else {
        let outputs: Vec<&Path> = path.iter().chain(&out).chain(&journals).map(PathBuf::as_path).collect();
        all_that_are_left(&input, &outputs, &mut done, &mut tally)?
    };
    let extractor = model.load_with_batches(path.as_deref().filter(|_| batch)).await?;
    task.check_model(&extractor.client)?;
    output.keep_values(|record| done.update(record))?;

    let concurrency = usize::from(model.concurrency.get()).max(if batch { account::BATCH_INPUTS } else { 0 });
    let halt = extract_all(inputs, &extractor, task, concurrency, &mut output, &mut tally).await?;
    output.sync()?;
    if halt.is_none() {
        extractor.account.finish()?;
    }
    table.iter().try_for_each(export::Companion::write)?;
    Ok(tally.finish(halt, path.is_some(), &extractor.account))
}

/// Waits for the first input, so that a mistake shows before a model is loaded.
async fn as_they_come(input: input::Arguments, tally: &mut Tally) -> Result<Inputs> {
    tally.count_as_they_end();
    let mut inputs = input::live::read(input)?.boxed_local();
    let first = inputs.next().await.context(NO_INPUTS)??;
    Ok(stream::iter([Ok(first)]).chain(inputs).boxed_local())
}

fn all_that_are_left(
    input: &input::Arguments,
    outputs: &[&Path],
    done: &mut Done,
    tally: &mut Tally,
) -> Result<Inputs> {
    let mut spool = Spool::new()?;
    input.each(outputs, &mut |input| {
        let is_done = done.claim(&input);
        tally.found(&input, is_done);
        if !is_done {
            spool.push(&input);
        }
    })?;
    tally.end_reading();
    ensure!(tally.total() > 0, NO_INPUTS);
    done.check()?;
    Ok(stream::iter(spool.read()?).boxed_local())
}

/// Gives the reason if it stopped early. Calls that are under way then still end, since they are paid for.
async fn extract_all(
    mut inputs: Inputs,
    extractor: &Extractor,
    task: &Task,
    concurrency: usize,
    output: &mut Output,
    tally: &mut Tally,
) -> Result<Option<Cause>> {
    let mut halt = None;
    let is_halted = Cell::new(false);
    let inputs =
        stream::poll_fn(
            |context| if is_halted.get() { Poll::Ready(None) } else { inputs.poll_next_unpin(context) },
        );
    let calls = inputs.map(async |input| {
        let input = input?;
        anyhow::Ok((extractor.extract(task, &input).await, input))
    });
    let mut outcomes = calls.buffer_unordered(concurrency);
    tally.start()?;
    while let Some((outcome, input)) = outcomes.next().await.transpose()? {
        // An input that the budget held back has not failed, and is left for later.
        if !outcome.silence.as_ref().is_some_and(account::is_over_budget) {
            output.append(&outcome.record).context("cannot write a result")?;
            tally.ended(&input, &outcome.record);
        }
        if let Some(cause) = outcome.silence.filter(|_| halt.is_none()) {
            halt = match extractor.account.has_batches() {
                true => Some(cause).filter(|cause| !account::blames_input(cause)),
                false => extractor.probe(task).await.err(),
            };
            is_halted.set(halt.is_some());
        }
    }
    Ok(halt)
}
