//! What to extract: all that shapes a call besides its text and its model.

mod fields;

use crate::{lines, results};
use anyhow::{Context, Result, ensure};
use llm_runtime::lesson::Lesson;
use llm_runtime::model::Media;
use llm_runtime::{Client, Document, DynamicType, Extract};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Above the library's limit for a schema, since a snapshot holds two.
const MAX_SCHEMA_MIB: u64 = 8;
/// The adapter for a model of 3B takes 40 MB.
const MAX_LESSON_MIB: u64 = 256;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "What to extract")]
pub struct Arguments {
    /// A JSON Schema of the value.
    #[arg(long, value_name = "FILE", group = "type")]
    schema: Option<PathBuf>,
    /// In place of a schema, such as "vendor, total: number, date: date". Each field is optional.
    #[arg(long, value_name = "LIST", group = "type")]
    fields: Option<String>,
    /// Something that helps the model, such as "Dates are day-first."
    #[arg(long, value_name = "TEXT", requires = "type")]
    hint: Option<String>,
    /// Withholds each value with a lower confidence, from 0 to 1.
    #[arg(long, value_name = "NUMBER", requires = "type")]
    min_confidence: Option<f32>,
    /// What `learn` wrote for this schema and model.
    #[arg(long, value_name = "FILE", requires = "type")]
    lesson: Option<PathBuf>,
}

pub struct Task {
    pub settings: Settings,
    pub ty: DynamicType,
    pub lesson: Option<Lesson>,
    /// Tells its records from those of another task.
    pub fingerprint: String,
}

/// A task as a queue stores it. Leave a new setting out while it is not set, so that fingerprints stay the same.
#[derive(Deserialize, Serialize)]
pub struct Settings {
    format: u32,
    pub schema: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_confidence: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lesson: Option<Value>,
}

impl Arguments {
    pub fn is_given(&self) -> bool {
        self.schema.is_some() || self.fields.is_some()
    }

    pub fn read(self) -> Result<Task> {
        let Self { schema, fields, hint, min_confidence, lesson } = self;
        ensure!(
            min_confidence.is_none_or(|minimum| (0.0..=1.0).contains(&minimum)),
            "--min-confidence runs from 0 to 1"
        );
        let (schema, origin) = match schema {
            Some(path) => (read_json(&path)?, path.display().to_string()),
            None => {
                let list = fields.context("say what to extract, with --schema FILE or --fields LIST")?;
                (fields::schema(&list).context("--fields")?, "--fields".into())
            }
        };
        let lesson = lesson.map(|path| anyhow::Ok(serde_json::to_value(read_lesson(&path)?)?)).transpose()?;
        Task::new(Settings { format: Task::FORMAT, schema, hint, min_confidence, lesson }).context(origin)
    }
}

impl Task {
    const FORMAT: u32 = 1;

    pub fn new(settings: Settings) -> Result<Self> {
        ensure!(settings.format == Self::FORMAT, "it is in format {}, from a later release", settings.format);
        let fingerprint = results::fingerprint(&serde_json::to_string(&settings)?);
        let ty = settings.schema.to_string().parse()?;
        let lesson: Option<Lesson> =
            settings.lesson.as_ref().map(|lesson| lesson.to_string().parse()).transpose()?;
        lesson.iter().try_for_each(|lesson| lesson.check(&ty, lesson.model()))?;
        Ok(Self { settings, ty, lesson, fingerprint })
    }

    /// Fails if its lesson is for another model, which every call would then find out.
    pub fn check_model(&self, client: &Client) -> Result<()> {
        Ok(self.lesson.iter().try_for_each(|lesson| lesson.check(&self.ty, client.model()))?)
    }

    /// The one place where a call is built.
    pub fn call(&self, client: &Client, document: impl Into<Document>, pages: Vec<Media>) -> Extract<Value> {
        let call = client.extract_as(&self.ty, document);
        // A piece of the text could not be given its own part of a picture.
        let mut call =
            if pages.is_empty() { call.in_pieces() } else { pages.into_iter().fold(call, Extract::media) };
        if let Some(lesson) = &self.lesson {
            call = call.lesson(lesson);
        }
        if let Some(hint) = &self.settings.hint {
            call = call.hint(hint);
        }
        if let Some(minimum) = self.settings.min_confidence {
            call = call.min_confidence(minimum);
        }
        call
    }
}

pub fn read_lesson(path: &Path) -> Result<Lesson> {
    read_up_to(path, MAX_LESSON_MIB)?.to_string().parse().with_context(|| path.display().to_string())
}

/// Reads a schema, or a snapshot of one.
pub fn read_json(path: &Path) -> Result<Value> {
    read_up_to(path, MAX_SCHEMA_MIB)
}

fn read_up_to(path: &Path, max_mib: u64) -> Result<Value> {
    use std::io::Read;
    let read = || {
        let mut bytes = Vec::new();
        lines::decode(std::fs::File::open(path)?).take(max_mib << 20).read_to_end(&mut bytes)?;
        ensure!((bytes.len() as u64) < max_mib << 20, "it is over {max_mib} MiB");
        serde_json::from_slice(&bytes).context("it is not JSON")
    };
    read().with_context(|| path.display().to_string())
}
