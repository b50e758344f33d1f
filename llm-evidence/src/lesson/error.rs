use serde::Serialize;
use std::path::PathBuf;

/// Why a lesson cannot be learned, read or used.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LessonError {
    /// There is nothing to learn from.
    #[error("there are no samples to learn from")]
    NoSamples,
    /// These samples do not fit the type.
    #[error("{}", list(.0))]
    Misfits(Vec<Misfit>),
    /// The precision that was asked for is no share.
    #[error("a precision is above 0 and below 1, such as 0.95, and not {0}")]
    Precision(f64),
    /// The type has changed since the lesson was learned.
    #[error("the lesson was learned for another schema: learn it again for this one")]
    OtherSchema,
    /// The calibration is of another model.
    #[error(
        "the lesson was calibrated on {learned}, which says nothing of {given}: learn it again on that model"
    )]
    OtherModel {
        /// The lesson's model.
        learned: Box<str>,
        /// The client's.
        given: Box<str>,
    },
    /// A later release wrote it.
    #[error("lesson format {0} needs a later release of llm-runtime")]
    LaterFormat(u32),
    /// The text is no lesson, for this reason.
    #[error("not a lesson: {0}")]
    Damaged(String),
    /// A file cannot be read or written.
    #[error("{}: {reason}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// Why.
        reason: String,
    },
}

/// A sample that cannot be learned from.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Misfit {
    /// Its position among the samples, from 0.
    pub index: usize,
    /// What is wrong with it.
    pub reason: String,
}

fn list(misfits: &[Misfit]) -> String {
    const SHOWN: usize = 10;
    let line = |Misfit { index, reason }: &Misfit| format!("sample {}: {reason}", index + 1);
    let more = (misfits.len() > SHOWN).then(|| format!("and {} more", misfits.len() - SHOWN));
    misfits.iter().take(SHOWN).map(line).chain(more).collect::<Vec<_>>().join("\n")
}

impl LessonError {
    #[doc(hidden)]
    pub fn check_precision(precision: Option<f64>) -> Result<(), Self> {
        let wrong = precision.filter(|precision| !(*precision > 0.0 && *precision < 1.0));
        wrong.map_or(Ok(()), |precision| Err(Self::Precision(precision)))
    }
}
