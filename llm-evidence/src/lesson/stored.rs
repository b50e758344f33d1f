//! A lesson, and its file.

use super::adapter::Adapter;
use super::calibration::{Calibration, Outlook};
use super::choose::{self, NEAREST};
use super::error::LessonError;
use super::nearest::Index;
use super::sample::{Sample, fitted};
use crate::policy::{Leaks, Policy};
use crate::readers::Tagger;
use llm_core::__private::have_one_schema;
use llm_core::DynamicType;
use llm_core::schema::Schema;
use serde::{Deserialize, Serialize, Serializer};
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub const FORMAT: u32 = 3;
/// It has the same keys, but its figures are from a scorer that ignored signs, decimal points and rows. It is written
/// again as it was, since results and queues know their task by those bytes. Format 1 lacks the tagger's curves.
const UNVERIFIED_FORMAT: u32 = 2;

/// Examples or an adapter, and a calibration, for one type and one model. It holds the text of some samples. Clones are cheap.
///
/// It displays as a summary of what to expect from it.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Contents")]
pub struct Lesson {
    contents: Arc<Contents>,
    /// That of the contents, with the outlook that can be backed today.
    calibration: Option<Arc<Calibration>>,
    pub(super) ty: DynamicType,
    prepared: Arc<Prepared>,
    /// While a sample is tried: its position, and the fixed examples that are left out with it.
    trial: Option<(usize, Range<usize>)>,
}

/// What is worked out from the examples once.
struct Prepared {
    tokens: Vec<usize>,
    index: Index,
    leaks: Arc<Leaks>,
    tagger: OnceLock<Tagger>,
}

/// What the file has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contents {
    pub format: u32,
    pub model: String,
    pub calibration: Option<Calibration>,
    pub hint: String,
    pub schema: Schema,
    /// How many of the examples, from the first, every prompt has.
    pub fixed_examples: usize,
    /// The room for those that are most like the call's text.
    pub nearest_tokens: usize,
    pub examples: Vec<Sample>,
    /// The model gets it in place of the examples, which still serve the tagger and any other model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adapter: Option<Adapter>,
}

impl Lesson {
    /// Reads a file that [`save`](Self::save) or `llm-extract learn` wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LessonError> {
        let failed = |reason: String| LessonError::File { path: path.as_ref().into(), reason };
        let text = fs::read_to_string(&path).map_err(|error| failed(error.to_string()))?;
        text.parse().map_err(|error: LessonError| failed(error.to_string()))
    }

    /// Writes it as indented JSON. An earlier file stays as it is until the new one is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), LessonError> {
        let failed = |reason: String| LessonError::File { path: path.as_ref().into(), reason };
        let text = serde_json::to_string_pretty(self).map_err(|error| failed(error.to_string()))?;
        replace(path.as_ref(), &(text + "\n")).map_err(|error| failed(error.to_string()))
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

    /// What the model gets in place of the examples, if training did better than they did.
    pub fn adapter(&self) -> Option<&Adapter> {
        self.contents.adapter.as_ref()
    }

    /// What to expect of the model with this lesson.
    pub fn calibration(&self) -> Option<&Calibration> {
        self.calibration.as_deref()
    }

    /// The same examples for any model, with no adapter, no calibration and so no promise.
    pub fn without_calibration(&self) -> Self {
        self.with_calibration(None).with_adapter(None)
    }

    /// Fails unless it is for this type and, if it has a calibration, for this `provider:model`.
    pub fn check(&self, ty: &DynamicType, model: &str) -> Result<(), LessonError> {
        if !have_one_schema(ty, &self.ty) {
            return Err(LessonError::OtherSchema);
        }
        if model != self.model() && self.calibration().is_some() {
            return Err(LessonError::OtherModel { learned: self.model().into(), given: model.into() });
        }
        Ok(())
    }

    pub(super) fn new(ty: &DynamicType, contents: Contents) -> Self {
        let prepared = Prepared {
            tokens: contents.examples.iter().map(|example| choose::cost(ty, example)).collect(),
            index: Index::new(contents.examples.iter().map(|example| example.text.as_str())),
            leaks: Arc::new(Leaks::of(contents.examples.iter().flat_map(|example| example.traced(ty).1))),
            tagger: OnceLock::new(),
        };
        let mut calibration = contents.calibration.clone();
        if let Some(calibration) = calibration.as_mut().filter(|_| contents.format == UNVERIFIED_FORMAT) {
            calibration.outlook = Outlook::Unverified;
        }
        Self {
            contents: Arc::new(contents),
            calibration: calibration.map(Arc::new),
            ty: ty.clone(),
            prepared: Arc::new(prepared),
            trial: None,
        }
    }

    pub(super) fn with_calibration(&self, calibration: Option<Calibration>) -> Self {
        let contents = Contents { calibration: calibration.clone(), ..Contents::clone(&self.contents) };
        Self { contents: Arc::new(contents), calibration: calibration.map(Arc::new), ..self.clone() }
    }

    pub(super) fn with_adapter(&self, adapter: Option<Adapter>) -> Self {
        Self { contents: Arc::new(Contents { adapter, ..Contents::clone(&self.contents) }), ..self.clone() }
    }

    /// For trying the sample at a position, with some fixed examples left out too.
    pub(super) fn without(&self, sample: usize, fixed: Range<usize>) -> Self {
        Self { trial: Some((sample, fixed)), ..self.clone() }
    }

    pub(super) fn fixed_examples(&self) -> usize {
        self.contents.fixed_examples
    }

    /// A calibration says nothing of another model, such as a fallback.
    fn calibration_for(&self, model: &str) -> Option<&Calibration> {
        self.calibration().filter(|_| model == self.model())
    }
}

// These serve the client. They would be methods, if users did not see the type.

/// Another model, such as a fallback, gets the examples.
pub fn adapter_for<'l>(lesson: &'l Lesson, model: &str) -> Option<&'l Adapter> {
    lesson.adapter().filter(|_| model == lesson.model())
}

/// The examples for one text: the fixed ones, and then those most like it, with the likest last.
pub fn examples_for<'l>(lesson: &'l Lesson, text: &str) -> impl Iterator<Item = &'l Sample> + use<'l> {
    let (tried, left_out) = lesson.trial.clone().unwrap_or((usize::MAX, 0..0));
    let mut room = lesson.contents.nearest_tokens;
    let fits = |at: &usize| {
        *at != tried && room.checked_sub(lesson.prepared.tokens[*at]).map(|left| room = left).is_some()
    };
    let nearest: Vec<usize> = lesson.prepared.index.like(text).filter(fits).take(NEAREST).collect();
    let fixed = (0..lesson.fixed_examples()).filter(move |at| !left_out.contains(at));
    fixed.chain(nearest.into_iter().rev()).filter_map(|at| lesson.examples().get(at))
}

/// How many of the first [examples](examples_for) are the same for every text.
pub fn shared_examples(lesson: &Lesson) -> usize {
    let left_out = lesson.trial.clone().map_or(0..0, |(_, left_out)| left_out);
    (0..lesson.fixed_examples()).filter(|at| !left_out.contains(at)).count()
}

/// The most tokens that a lesson's examples take.
pub fn example_tokens(lesson: &Lesson) -> usize {
    let fixed: usize = lesson.prepared.tokens.iter().take(lesson.fixed_examples()).sum();
    fixed.saturating_add(lesson.contents.nearest_tokens)
}

/// How the values of a model are decided with a lesson.
pub fn policy(lesson: &Lesson, model: &str) -> Policy {
    let calibration = lesson.calibration_for(model);
    Policy {
        min_confidence: calibration.and_then(|calibration| calibration.min_confidence),
        needs_probabilities: calibration
            .is_some_and(|own| own.min_confidence > Some(0.0) && own.curves.hears_model()),
        leaks: Some(lesson.prepared.leaks.clone()),
        curves: calibration.map(|calibration| calibration.curves),
        tagger_adds: true,
        ..Policy::default()
    }
}

/// A lesson's tagger, if it is heard beside this model.
pub fn tagger<'l>(lesson: &'l Lesson, model: &str) -> Option<&'l Tagger> {
    let learn = || Tagger::learn(&Vec::from_iter(lesson.examples().iter().map(|one| one.traced(&lesson.ty))));
    lesson.calibration_for(model)?.curves.hears_tagger().then(|| lesson.prepared.tagger.get_or_init(learn))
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
        contents.format = contents.format.max(UNVERIFIED_FORMAT);
        contents.examples = fitted(&ty, contents.examples)?;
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
        match self.adapter() {
            Some(_) => f.write_str("The lesson has an adapter, so its prompts need no examples")?,
            None => write!(f, "The lesson has {all} examples, of which {fixed} are in every prompt")?,
        }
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

/// Writes a file beside the one at `path`, and then puts it in its place.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let old = path.metadata().ok();
    // A pipe or a device cannot be replaced.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, text);
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let draft = path.with_added_extension(format!("{}.part", std::process::id()));
    let mut file = File::create_new(&draft)?;
    let write = || {
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(&draft, &path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft)))
}
