//! What a model learns from a few labelled samples: examples for its prompt, and how far to trust its values.

mod calibration;
mod choose;
mod course;
mod curve;
mod error;
mod leaks;
mod trial;

pub use calibration::{Calibration, Estimate, Outlook};
#[doc(hidden)]
pub use course::Course;
pub(crate) use curve::Curve;
pub use error::{LessonError, Misfit};

use crate::DynamicType;
use crate::evidence::Bar;
use crate::schema::Schema;
use leaks::Shown;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use std::path::Path;
use std::sync::Arc;

const FORMAT: u32 = 1;

/// An input with its right value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The input.
    pub text: String,
    /// The right value, as JSON.
    pub value: Value,
}

/// Examples and a calibration, for one type and one model. It holds the text of some samples. Clones are cheap.
///
/// It displays as a summary of what to expect from it.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Contents")]
pub struct Lesson {
    contents: Arc<Contents>,
    ty: DynamicType,
    shown: Arc<Shown>,
}

/// What the file has.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Contents {
    format: u32,
    model: String,
    calibration: Option<Calibration>,
    hint: String,
    schema: Schema,
    examples: Vec<Sample>,
}

impl Lesson {
    /// Reads a file that [`save`](Self::save) or `llm-extract learn` wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LessonError> {
        let failed = |reason: String| LessonError::File { path: path.as_ref().into(), reason };
        let text = std::fs::read_to_string(&path).map_err(|error| failed(error.to_string()))?;
        text.parse().map_err(|error: LessonError| failed(error.to_string()))
    }

    /// Writes it as indented JSON.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), LessonError> {
        let failed = |reason: String| LessonError::File { path: path.as_ref().into(), reason };
        let text = serde_json::to_string_pretty(self).map_err(|error| failed(error.to_string()))?;
        std::fs::write(&path, text + "\n").map_err(|error| failed(error.to_string()))
    }

    /// The model that it was learned on, as `provider:model`.
    pub fn model(&self) -> &str {
        &self.contents.model
    }

    /// What that model was told besides.
    pub fn hint(&self) -> &str {
        &self.contents.hint
    }

    /// The samples that go into the prompt, in their order there.
    pub fn examples(&self) -> &[Sample] {
        &self.contents.examples
    }

    /// What to expect of the model with these examples.
    pub fn calibration(&self) -> Option<&Calibration> {
        self.contents.calibration.as_ref()
    }

    /// The same examples for any model, with no calibration and so no promise.
    pub fn without_calibration(&self) -> Self {
        let contents = Contents { calibration: None, ..Contents::clone(&self.contents) };
        Self { contents: Arc::new(contents), ..self.clone() }
    }

    /// Fails unless it is for this type and, if it has a calibration, for this `provider:model`.
    pub fn check(&self, ty: &DynamicType, model: &str) -> Result<(), LessonError> {
        if ty.plain_schema() != self.ty.plain_schema() {
            return Err(LessonError::OtherSchema);
        }
        match self.calibration() {
            Some(_) if model != self.model() => {
                Err(LessonError::OtherModel { learned: self.model().into(), given: model.into() })
            }
            _ => Ok(()),
        }
    }

    /// What the values of a model must reach. The calibration says nothing of a fallback.
    #[doc(hidden)]
    pub fn bar(&self, model: &str) -> Bar {
        let calibration = self.calibration().filter(|_| model == self.model());
        calibration
            .map_or_else(Bar::default, |own| Bar { minimum: own.min_confidence, curve: Some(own.curve) })
    }

    fn new(ty: &DynamicType, contents: Contents) -> Self {
        Self {
            shown: Arc::new(Shown::in_examples(ty, &contents.examples)),
            ty: ty.clone(),
            contents: Arc::new(contents),
        }
    }
}

impl TryFrom<Contents> for Lesson {
    type Error = LessonError;

    /// A person may have edited the file.
    fn try_from(mut contents: Contents) -> Result<Self, LessonError> {
        if contents.format != FORMAT {
            return Err(LessonError::LaterFormat(contents.format));
        }
        let ty: DynamicType =
            contents.schema.to_string().parse().map_err(|error| LessonError::Damaged(format!("{error}")))?;
        if !contents.calibration.as_ref().is_none_or(Calibration::is_in_range) {
            return Err(LessonError::Damaged("its calibration is out of range".into()));
        }
        contents.examples = course::fitted(&ty, contents.examples)?;
        Ok(Self::new(&ty, contents))
    }
}

impl std::str::FromStr for Lesson {
    type Err = LessonError;

    fn from_str(json: &str) -> Result<Self, LessonError> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let json = json.trim_start_matches('\u{feff}');
        let damaged = |error: serde_json::Error| LessonError::Damaged(error.to_string());
        match serde_json::from_str(json).map_err(damaged)? {
            Header { format: FORMAT } => serde_json::from_str::<Contents>(json).map_err(damaged)?.try_into(),
            Header { format } => Err(LessonError::LaterFormat(format)),
        }
    }
}

impl Serialize for Lesson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Contents::serialize(&self.contents, serializer)
    }
}

impl std::fmt::Display for Lesson {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "The lesson has {} examples", self.examples().len())?;
        match self.calibration() {
            Some(calibration) => write!(f, ", and is for {}.\n{calibration}", self.model()),
            None => f.write_str(", and no calibration."),
        }
    }
}

/// The samples' text stays out of logs.
impl std::fmt::Debug for Lesson {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Lesson")
            .field("model", &self.model())
            .field("calibration", &self.calibration())
            .finish_non_exhaustive()
    }
}
