//! What a model learns from a few labelled samples: examples for its prompt, and how far to trust its values.

mod calibration;
mod choose;
mod course;
mod curve;
mod error;
mod leaks;
mod nearest;
mod review;
mod tagger;
mod trial;

pub use calibration::{Calibration, Estimate, Outlook};
#[doc(hidden)]
pub use course::Course;
pub use error::{LessonError, Misfit};
pub(crate) use {curve::Curves, tagger::Tagger};

use crate::answer::{Answer, Part};
use crate::evidence::{Bar, Input};
use crate::schema::Schema;
use crate::{DynamicType, ParseOptions};
use leaks::Leaks;
use nearest::Index;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// Format 1 is the same without the tagger's curves.
const FORMAT: u32 = 2;
/// Each is read anew in every call, where the fixed ones are cached.
const NEAREST: usize = 3;

/// An input with its right value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The input.
    pub text: String,
    /// The right value, as JSON.
    pub value: Value,
}

impl Sample {
    /// Its text, and the leaves of its value with their places there.
    fn traced(&self, ty: &DynamicType) -> (Input, Vec<Part>) {
        let input = Input::new(&self.text);
        let mut answer = Answer::examine(ty, &self.value.to_string(), &[], &ParseOptions::default(), &input);
        let leaves = answer.iter_mut().flat_map(|answer| answer.root.leaves());
        (input, leaves.map(|leaf| leaf.clone()).collect())
    }
}

/// Examples and a calibration, for one type and one model. It holds the text of some samples. Clones are cheap.
///
/// It displays as a summary of what to expect from it.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Contents")]
pub struct Lesson {
    contents: Arc<Contents>,
    ty: DynamicType,
    studied: Arc<Studied>,
    /// While a sample is tried: its position, and the fixed examples that are left out with it.
    trial: Option<(usize, Range<usize>)>,
}

/// What is worked out from the examples once.
struct Studied {
    tokens: Vec<usize>,
    index: Index,
    leaks: Leaks,
    tagger: OnceLock<Tagger>,
}

/// What the file has.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Contents {
    format: u32,
    model: String,
    calibration: Option<Calibration>,
    hint: String,
    schema: Schema,
    /// How many of the examples, from the first, every prompt has.
    fixed_examples: usize,
    /// The room for those that are most like the call's text.
    nearest_tokens: usize,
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

    /// The samples that it can show a model.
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

    /// The examples for one text: the fixed ones, and then those most like it, with the likest last.
    #[doc(hidden)]
    pub fn examples_for(&self, text: &str) -> impl Iterator<Item = &Sample> {
        let (tried, fold) = self.trial.clone().unwrap_or((usize::MAX, 0..0));
        let mut room = self.contents.nearest_tokens;
        let fits = |at: &usize| {
            *at != tried && room.checked_sub(self.studied.tokens[*at]).map(|left| room = left).is_some()
        };
        let nearest: Vec<usize> = self.studied.index.like(text).filter(fits).take(NEAREST).collect();
        let fixed = (0..self.contents.fixed_examples).filter(move |at| !fold.contains(at));
        fixed.chain(nearest.into_iter().rev()).filter_map(|at| self.examples().get(at))
    }

    /// The most tokens that its examples take.
    #[doc(hidden)]
    pub fn tokens(&self) -> usize {
        let fixed: usize = self.studied.tokens.iter().take(self.contents.fixed_examples).sum();
        fixed.saturating_add(self.contents.nearest_tokens)
    }

    /// What the values of a model must reach. The calibration says nothing of a fallback.
    #[doc(hidden)]
    pub fn bar(&self, model: &str) -> Bar<'_> {
        let Some(calibration) = self.calibration().filter(|_| model == self.model()) else {
            return Bar::default();
        };
        let examples = self.examples().iter().filter(|_| calibration.curves.tagger.is_some());
        let tagger = self.studied.tagger.get_or_init(|| Tagger::learn(&self.ty, examples));
        Bar { minimum: calibration.min_confidence, lesson: Some((calibration.curves, tagger)), adds_to: None }
    }

    fn new(ty: &DynamicType, contents: Contents) -> Self {
        let studied = Studied {
            tokens: contents.examples.iter().map(|example| choose::cost(ty, example)).collect(),
            index: Index::new(contents.examples.iter().map(|example| example.text.as_str())),
            leaks: Leaks::of(ty, &contents.examples),
            tagger: OnceLock::new(),
        };
        Self { contents: Arc::new(contents), ty: ty.clone(), studied: Arc::new(studied), trial: None }
    }
}

impl TryFrom<Contents> for Lesson {
    type Error = LessonError;

    /// A person may have edited the file.
    fn try_from(mut contents: Contents) -> Result<Self, LessonError> {
        if !(1..=FORMAT).contains(&contents.format) {
            return Err(LessonError::LaterFormat(contents.format));
        }
        let ty: DynamicType =
            contents.schema.to_string().parse().map_err(|error| LessonError::Damaged(format!("{error}")))?;
        if contents.fixed_examples > contents.examples.len() {
            return Err(LessonError::Damaged("it has fewer examples than `fixed_examples`".into()));
        }
        if !contents.calibration.as_ref().is_none_or(Calibration::is_in_range) {
            return Err(LessonError::Damaged("its calibration is out of range".into()));
        }
        contents.format = FORMAT;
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
            Header { format: 1..=FORMAT } => {
                serde_json::from_str::<Contents>(json).map_err(damaged)?.try_into()
            }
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
        let all = self.examples().len();
        let fixed = self.contents.fixed_examples;
        write!(f, "The lesson has {all} examples, of which {fixed} are in every prompt")?;
        match self.calibration() {
            Some(calibration) => write!(f, ". It is for {}.\n{calibration}", self.model()),
            None => f.write_str(". It has no calibration."),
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
