//! `learn`: labelled samples to a lesson.

use crate::destination::{Destination, Kind, Overwrite};
use crate::{Exit, extractor, input, run, samples, task};
use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use llm_runtime::Cause;
use llm_runtime::lesson::{LessonError, Misfit, Outlook, Sample};
use std::path::PathBuf;

/// Tries the model on labelled samples, and writes a lesson for `run`, `submit` and `work`. A model in this process is also trained.
///
/// Each INPUT has one {"text": "…", "value": …} a line. With --teacher, they are documents and tables, as for `run`.
/// The lesson holds the samples' text. It exits with 2 if it cannot promise the precision.
#[derive(clap::Args)]
pub struct Arguments {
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
    /// Trains no adapter, which on a large model or on long texts can take hours.
    #[arg(long)]
    no_adapter: bool,
    /// A stronger model, which labels the inputs. Its results go beside the lesson, and are not asked for twice.
    #[arg(long, value_name = "PROVIDER:MODEL")]
    teacher: Option<String>,
    /// Asks the teacher through its batch API, which halves the price and may take a day.
    #[arg(long, requires = "teacher")]
    batch: bool,
    #[command(flatten)]
    task: task::Arguments,
    #[command(flatten)]
    input: input::Arguments,
    #[command(flatten)]
    model: extractor::Arguments,
}

/// Samples, and for each the file and the line that it is on.
#[derive(Default)]
struct Samples {
    all: Vec<Sample>,
    places: Vec<String>,
}

pub async fn run(arguments: Arguments) -> Result<Exit> {
    let Arguments {
        out,
        overwrite,
        precision,
        example_tokens,
        no_adapter,
        teacher,
        batch,
        task,
        input,
        mut model,
    } = arguments;
    let task = task.read()?;
    ensure!(
        task.lesson.is_none() && task.settings.min_confidence.is_none(),
        "`learn` takes neither --lesson nor --min-confidence: ask for a --precision"
    );
    ensure!(model.escalate.is_none(), "a lesson is for one model, so `learn` takes no --escalate");
    // A teacher is paid before the lesson is begun.
    LessonError::check_precision(precision)?;
    let answers = out.with_extension("teacher.jsonl");
    // Learning takes minutes, so a place that cannot take the lesson is refused first.
    let out = Destination::new(
        &out,
        Kind::Lesson,
        overwrite,
        &Vec::from_iter(input.paths.iter().map(PathBuf::as_path)),
    )?;
    out.check()?;
    let mut files = input.paths.clone();
    if let Some(teacher) = teacher {
        let results = run::Results::at(answers.clone(), batch);
        if run::extract(&task, input, &model.take_for_teacher(teacher)?, results).await? == Exit::Stopped {
            return Ok(Exit::Stopped);
        }
        eprintln!("The teacher's results are in {}, which `review` can show.", answers.display());
        files = vec![answers];
    }
    ensure!(!files.is_empty(), "name a file of samples, or give --teacher and some inputs");
    let [confirmed, model_labelled] = read(&files)?;
    let places = [confirmed.places, model_labelled.places].concat();

    let extractor = model.load().await?;
    let bar = ProgressBar::new(places.len() as u64)
        .with_style(ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")?);
    let shown = bar.clone();
    let hint = task.settings.hint.unwrap_or_default();
    let mut learn = extractor.client.learn_as(&task.ty, confirmed.all).model_labelled(model_labelled.all);
    learn = learn.concurrency(model.concurrency.get().into()).hint(hint).progress(move |done, of| {
        shown.set_length(of as u64);
        shown.set_position(done as u64);
    });
    if let Some(precision) = precision {
        learn = learn.precision(precision);
    }
    if let Some(tokens) = example_tokens {
        learn = learn.example_tokens(tokens);
    }
    if no_adapter {
        learn = learn.without_adapter();
    }
    bar.tick();
    let result = learn.await.map_err(|error| error.cause);
    bar.finish_and_clear();
    extractor.account.report();
    let lesson = match result {
        Ok(lesson) => lesson,
        Err(Cause::Lesson(LessonError::Misfits(misfits))) => {
            for Misfit { index, reason, .. } in &misfits {
                eprintln!("{}: {reason}", places[*index]);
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

/// The samples that a person labelled, and those that are a model's results.
fn read(files: &[PathBuf]) -> Result<[Samples; 2]> {
    let mut samples: [Samples; 2] = Default::default();
    for file in files {
        for sample in samples::read_with_results(file)? {
            let samples::Sample { line, text, value, model, .. } = sample?;
            let place = format!("{}, line {line}", file.display());
            let own = &mut samples[usize::from(model.is_some())];
            own.all.push(Sample { text: text.with_context(|| format!("{place}: it has no `text`"))?, value });
            own.places.push(place);
        }
    }
    Ok(samples)
}
