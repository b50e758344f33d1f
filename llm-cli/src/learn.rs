//! `learn`: labelled samples to a lesson.

use crate::destination::{Destination, Kind, Overwrite};
use crate::{Exit, extractor, samples, task};
use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use llm_runtime::Cause;
use llm_runtime::lesson::{LessonError, Misfit, Outlook, Sample};
use std::path::{Path, PathBuf};

/// Tries the model on labelled samples, and writes a lesson for `run`, `submit` and `work`.
///
/// The lesson holds the samples' text. It exits with 2 if it cannot promise the precision.
#[derive(clap::Args)]
pub struct Arguments {
    /// One {"text": "…", "value": …} a line.
    samples: PathBuf,
    /// The lesson to write.
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// The share of returned values that must be right, such as 0.95.
    #[arg(long, value_name = "NUMBER")]
    precision: Option<f64>,
    /// About how many tokens the examples may add to each request [default: 2500]
    #[arg(long, value_name = "N")]
    example_tokens: Option<usize>,
    #[command(flatten)]
    task: task::Arguments,
    #[command(flatten)]
    model: extractor::Arguments,
}

pub async fn run(
    Arguments { samples, out, overwrite, precision, example_tokens, task, model }: Arguments,
) -> Result<Exit> {
    let task = task.read()?;
    ensure!(
        task.lesson.is_none() && task.settings.min_confidence.is_none(),
        "`learn` takes neither --lesson nor --min-confidence: ask for a --precision"
    );
    ensure!(model.escalate.is_none(), "a lesson is for one model, so `learn` takes no --escalate");
    // Learning takes minutes, so a place that cannot take the lesson is refused first.
    let out = Destination::new(&out, Kind::Lesson, overwrite, &[&samples])?;
    out.check()?;
    let (lines, all) = read(&samples)?;

    let extractor = model.load().await?;
    let bar = ProgressBar::new(all.len() as u64)
        .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?);
    let shown = bar.clone();
    let hint = task.settings.hint.unwrap_or_default();
    let mut learn = extractor.client.learn_as(&task.ty, all).concurrency(model.concurrency.get().into());
    learn = learn.hint(hint).progress(move |done, of| {
        shown.set_length(of as u64);
        shown.set_position(done as u64);
    });
    if let Some(precision) = precision {
        learn = learn.precision(precision);
    }
    if let Some(tokens) = example_tokens {
        learn = learn.example_tokens(tokens);
    }
    bar.tick();
    let result = learn.await.map_err(|error| error.cause);
    bar.finish_and_clear();
    extractor.account.report();
    let lesson = match result {
        Ok(lesson) => lesson,
        Err(Cause::Lesson(LessonError::Misfits(misfits))) => {
            for Misfit { index, reason, .. } in &misfits {
                eprintln!("{}, line {}: {reason}", samples.display(), lines[*index]);
            }
            bail!("{} of the samples do not fit the schema", misfits.len())
        }
        Err(cause) if cause.is_unanswered() => {
            eprintln!("{}", crate::account::stopped(&cause));
            return Ok(Exit::Stopped);
        }
        Err(cause) => return Err(cause.into()),
    };
    out.write(|file| Ok(writeln!(file, "{}", serde_json::to_string_pretty(&lesson)?)?))?;
    eprintln!("{lesson}");
    let outlook = lesson.calibration().map(|calibration| calibration.outlook);
    Ok(if matches!(outlook, Some(Outlook::Promised | Outlook::NotAsked)) {
        Exit::Done
    } else {
        Exit::SomeFailed
    })
}

/// The samples, and the line of each.
fn read(path: &Path) -> Result<(Vec<u64>, Vec<Sample>)> {
    let with_line = |sample: Result<samples::Sample>| {
        let samples::Sample { line, text, value, .. } = sample?;
        let text = text.with_context(|| format!("{}, line {line}: it has no `text`", path.display()))?;
        Ok((line, Sample { text, value }))
    };
    samples::read(path)?.map(with_line).collect()
}
