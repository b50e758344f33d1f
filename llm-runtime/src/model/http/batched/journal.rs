//! The file that says what has been paid for: a line with the format and the model, and then a line for each step of a batch.
//!
//! Each line is on the disk before its step has any effect, so a last line that a kill cut short never happened.

use crate::model::{ModelError, Reply};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

const FORMAT: u64 = 1;

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// A batch that is about to be submitted, with all that is needed to find it if the provider's answer is lost.
#[derive(Clone, Serialize, Deserialize)]
pub struct Batch {
    /// Our own name for it.
    pub label: String,
    /// The `custom_id` of each request.
    pub requests: Vec<String>,
    pub bytes: usize,
    /// When the provider's newest batch was created, by its clock. This one is no older.
    pub since: String,
    /// The provider's name for it, once that is known.
    #[serde(skip)]
    pub id: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Submitting(Batch),
    Submitted {
        label: String,
        id: String,
    },
    /// With the replies by `custom_id`. A request that has none was not paid for.
    Ended {
        label: String,
        replies: BTreeMap<String, Reply>,
    },
}

pub struct Journal {
    path: PathBuf,
    /// `None` once it is closed.
    file: Option<File>,
}

impl Journal {
    /// Also gives the steps so far.
    pub fn open(path: &Path, model: &str) -> Result<(Self, Vec<Step>), ModelError> {
        let (file, steps) = read(path, model).map_err(error_in(path))?;
        Ok((Self { path: path.into(), file: Some(file) }, steps))
    }

    pub fn append(&mut self, step: &Step) -> Result<(), ModelError> {
        let file = self.file.as_mut().ok_or("it is closed".into());
        file.and_then(|file| write_line(file, step)).map_err(error_in(&self.path))
    }

    pub fn close(&mut self) {
        self.file = None;
    }

    pub fn delete(&mut self) -> Result<(), ModelError> {
        if self.file.take().is_none() {
            return Ok(());
        }
        fs::remove_file(&self.path).map_err(|error| error_in(&self.path)(error.into()))
    }
}

fn read(path: &Path, model: &str) -> Result<(File, Vec<Step>), BoxError> {
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    file.try_lock().map_err(|_| "another program is using it")?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let header = json!({"format": FORMAT, "model": model});
    if header.to_string().as_bytes().starts_with(&bytes) {
        file.set_len(0)?;
        write_line(&mut file, &header)?;
        return Ok((file, Vec::new()));
    }
    let whole = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
    let mut lines = str::from_utf8(&bytes[..whole])?.lines();
    let found: serde_json::Value = lines.next().unwrap_or_default().parse().unwrap_or_default();
    let (Some(format), Some(earlier)) = (found["format"].as_u64(), found["model"].as_str()) else {
        return Err("it is another kind of file".into());
    };
    if format != FORMAT {
        return Err(format!("it has format {format}, and only {FORMAT} is known").into());
    }
    if earlier != model {
        return Err(format!("its batches are of {earlier}, not of {model}").into());
    }
    let step = |(line, number)| serde_json::from_str(line).map_err(|_| format!("line {number} is damaged"));
    let steps = lines.zip(2..).map(step).collect::<Result<_, _>>()?;
    file.set_len(whole as u64)?;
    Ok((file, steps))
}

fn write_line(file: &mut File, value: &impl Serialize) -> Result<(), BoxError> {
    let line = serde_json::to_string(value)? + "\n";
    let length = file.metadata()?.len();
    if let Err(error) = file.write_all(line.as_bytes()).and_then(|()| file.sync_data()) {
        // On a full disk, half a line would spoil the next.
        file.set_len(length)?;
        return Err(error.into());
    }
    Ok(())
}

fn error_in(path: &Path) -> impl Fn(BoxError) -> ModelError {
    move |cause| ModelError::config(format!("the journal {}: {cause}", path.display()))
}
