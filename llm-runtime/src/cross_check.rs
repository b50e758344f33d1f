use crate::{Error, Extract, Extraction, LlmOutput};
use serde::Serialize;

/// What two models made of one input.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CrossCheck<T> {
    /// They agree, apart from what was left out. Either value will do.
    Agreed([Extraction<T>; 2]),
    /// They differ, so a person should look.
    Differ {
        /// Both values.
        extractions: [Extraction<T>; 2],
        /// Where they differ, such as `rows[1].qty`; empty text stands for the whole value.
        paths: Vec<String>,
    },
    /// One or both gave no value.
    Failed([Result<Extraction<T>, Error>; 2]),
}

/// Runs two extractions at once, and compares their values.
///
/// `ignore` names what may differ, such as free text: `"summary"`, or `"rows[].note"` for each item of a list.
/// In a map, give a key, or `*` for all.
pub async fn cross_check<T: LlmOutput + Serialize + Send>(
    first: Extract<T>,
    second: Extract<T>,
    ignore: &[&str],
) -> CrossCheck<T> {
    let ty = first.job.task.ty.clone();
    let extractions = match futures_util::future::join(first.into_future(), second.into_future()).await {
        (Ok(first), Ok(second)) => [first, second],
        (first, second) => return CrossCheck::Failed([first, second]),
    };
    let paths = match extractions.each_ref().map(|extraction| serde_json::to_value(&extraction.value)) {
        [Ok(first), Ok(second)] => llm_evidence::equality::differences(&ty, [&first, &second], ignore),
        // What cannot be written as JSON cannot be shown to agree.
        _ => vec![String::new()],
    };
    if paths.is_empty() { CrossCheck::Agreed(extractions) } else { CrossCheck::Differ { extractions, paths } }
}
