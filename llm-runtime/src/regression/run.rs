use super::report::{Outcome, Report, Sample};
use crate::{Attempt, Cause, Error, Extract, Extraction, LlmOutput, Path};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use tokio::time::Instant;

/// Makes the call that `extract` gives for each sample's input, at most `concurrency` at once.
pub async fn run<T: LlmOutput + Serialize + Send>(
    samples: impl IntoIterator<Item = Sample>,
    concurrency: usize,
    extract: impl Fn(String) -> Extract<T>,
) -> Report {
    let calls = stream::iter(samples).map(|Sample { input, expected }| {
        let call = extract(input);
        ((call.job.task.ty.clone(), expected, Instant::now()), call)
    });
    let mut results = std::pin::pin!(crate::batch(calls, concurrency));
    let mut report = None;
    while let Some(((ty, expected, started), result)) = results.next().await {
        let outcome = Outcome::new(&result, started.elapsed());
        report.get_or_insert_with(|| Report::of(&ty)).add(expected.as_ref(), &outcome);
    }
    report.unwrap_or_default()
}

impl<T: Serialize> From<&Extraction<T>> for Outcome {
    fn from(done: &Extraction<T>) -> Self {
        // Through text, an `f32` equals the same digits in a file of samples.
        let value = serde_json::to_string(&done.value).and_then(|json| serde_json::from_str(&json));
        let repairs = done.repairs.iter().map(|repair| repair.kind).collect();
        Self {
            value: Some(value.unwrap_or_default()),
            repairs,
            usage: done.usage,
            ..of(&done.attempts, None)
        }
    }
}

impl From<&Error> for Outcome {
    fn from(error: &Error) -> Self {
        Self { usage: error.usage, ..of(&error.attempts, Some(&error.cause)) }
    }
}

fn of(attempts: &[Attempt], end: Option<&Cause>) -> Outcome {
    let mut causes: Vec<&Cause> = attempts.iter().filter_map(|attempt| attempt.error.as_ref()).collect();
    causes.extend(end.filter(|cause| causes.last() != Some(cause)));
    let faults = causes.iter().flat_map(|cause| match cause {
        Cause::Parse(error) => error.faults.iter().map(|fault| fault.location()).collect(),
        Cause::NotStated(lack) => lack.fields.iter().collect(),
        _ => Vec::new(),
    });
    let errors = causes.iter().map(|cause| cause.kind());
    let faults = faults.map(Path::pattern);
    Outcome {
        calls: attempts.len(),
        errors: errors.collect(),
        faults: faults.collect(),
        ..Outcome::default()
    }
}
