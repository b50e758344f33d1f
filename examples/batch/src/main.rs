mod output;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use futures_util::{StreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use llm_runtime::Client;
use output::{Done, Output};
use rows::{Failure, Record, Ticket};
use std::cell::RefCell;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::process::ExitCode;
use std::time::Duration;

/// Extracts a ticket from each row of a JSON Lines file.
///
/// Run it again to resume: rows with a value are kept, and the rest are tried. It exits with 2 if any row failed.
#[derive(Parser)]
struct Arguments {
    /// One `{"id": …, "text": "…"}` a line; `id` is optional.
    input: PathBuf,
    /// One result a line, in the order in which they finish.
    output: PathBuf,
    #[arg(long, value_name = "PROVIDER:MODEL")]
    model: String,
    /// How many rows are worked on at once.
    #[arg(long, default_value = "8")]
    concurrency: NonZeroU16,
    /// The most requests a minute.
    #[arg(long)]
    per_minute: Option<NonZeroU32>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode> {
    let Arguments { input, output: path, model, concurrency, per_minute } = Arguments::parse();
    let client = per_minute
        .into_iter()
        .fold(Client::from_env(&model)?, |client, rate| client.rate_limit(rate, Duration::from_secs(60)));
    let about = |path: &Path| path.display().to_string();
    // The input is read twice, which a pipe does not allow.
    ensure!(input.is_file(), "{} is not a file", about(&input));
    let (mut output, done) = Output::open(&path).with_context(|| about(&path))?;
    let total = count_rows(&input, &done).with_context(|| about(&input))?;
    output.tidy(&path).with_context(|| about(&path))?;

    let progress = ProgressBar::new(total)
        .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?)
        .with_position(done.count);
    let state = RefCell::new((output, 0));
    let save = |line, record: Record| {
        let (output, failed) = &mut *state.borrow_mut();
        *failed += u64::from(record.error.is_some());
        progress.inc(1);
        output.append(&Record { line: Some(line), ..record }).with_context(|| about(&path))
    };
    let mut halted = Ok(());
    let call = |read: std::io::Result<_>| match read? {
        (line, _) if done.contains(line) => Ok(None),
        (line, Ok::<rows::Row, String>(row)) => {
            Ok(Some(((line, row.fingerprint(), row.id), client.extract::<Ticket>(row.text))))
        }
        (line, Err(reason)) => {
            progress.suspend(|| eprintln!("{}, line {line}: {reason}", about(&input)));
            save(line, Record::new(None, 0, Err(Failure::new("malformed_row", reason)))).map(|()| None)
        }
    };
    {
        let calls = rows::read(&input)?
            .map(call)
            .map_while(|call| call.map_err(|error| halted = Err(error)).ok())
            .flatten();
        let mut results = pin!(llm_runtime::batch(stream::iter(calls), concurrency.get().into()));
        while let Some(((line, fingerprint, id), result)) = results.next().await {
            save(line, Record::new(id, fingerprint, result.map_err(Failure::from)))?;
        }
    }
    halted?;
    let (output, failed) = state.into_inner();
    output.close()?;
    progress.finish_and_clear();
    eprintln!(
        "{total} rows: {} done before, {} done now, {failed} failed",
        done.count,
        total.saturating_sub(done.count + failed)
    );
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::from(2) })
}

/// Also makes sure that the results so far are of this input.
fn count_rows(input: &Path, done: &Done) -> Result<u64> {
    let (mut total, mut sum) = (0, 0_u64);
    for read in rows::read(input)? {
        let (line, row) = read?;
        ensure!(line < output::MAX_LINES, "it has over {} lines", output::MAX_LINES);
        total += 1;
        if let (Ok(row), true) = (row, done.contains(line)) {
            sum = sum.wrapping_add(output::checksum(line, &row));
        }
    }
    ensure!(
        sum == done.sum,
        "rows that already have results were changed, moved or removed: restore them, or name a new output file"
    );
    Ok(total)
}
