//! A recording on disk: a line with the format and the model, and then a line for each reply.

use crate::model::{Info, Message, ModelError, Reply, Request};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::{HashMap, VecDeque};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

const FORMAT: u64 = 1;

type BoxError = Box<dyn std::error::Error + Send + Sync>;

#[derive(Serialize, Deserialize)]
struct Header {
    format: u64,
    info: Info,
}

#[derive(Serialize, Deserialize)]
struct Line {
    request: String,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "nearly all are replies")]
pub enum Outcome {
    Reply(Reply),
    Error(ModelError),
}

pub struct Recording {
    pub info: Info,
    pub path: PathBuf,
    file: Mutex<File>,
    /// By the hash of their request.
    unplayed: Mutex<HashMap<String, VecDeque<Outcome>>>,
}

pub fn hash(request: &Request) -> Result<String, ModelError> {
    let mut request = request.clone();
    // An echo only repeats an earlier reply, and the order of its keys depends on the build.
    request.messages.iter_mut().for_each(Message::forget_echo);
    let json = serde_json::to_vec(&request).map_err(|error| ModelError::config(error.to_string()))?;
    Ok(format!("{:x}", Sha256::digest(json)))
}

impl Recording {
    pub fn open(path: &Path) -> Result<Self, BoxError> {
        Self::parse(path, File::open(path)?, whole_lines(&fs::read(path)?))
    }

    pub fn resume(path: &Path, info: &Info) -> Result<Self, BoxError> {
        // The same model may be at another address next time.
        let info = Info { server: None, ..info.clone() };
        let header = line(&Header { format: FORMAT, info: info.clone() })?;
        let mut file = File::options().append(true).create(true).open(path)?;
        let mut bytes = fs::read(path)?;
        if let Some(missing) = header.strip_prefix(bytes.as_slice()) {
            file.write_all(missing)?;
            bytes = header;
        }
        let whole = whole_lines(&bytes);
        let recording = Self::parse(path, file.try_clone()?, whole)?;
        // A recording goes on with the token limits that it began with, since they are part of each request.
        let info = Info { reasoning_max_tokens: recording.info.reasoning_max_tokens, ..info };
        if recording.info != info {
            return Err(format!("it is of {:?}, not of {info:?}", recording.info).into());
        }
        if whole.len() < bytes.len() {
            File::options().write(true).open(path)?.set_len(whole.len() as u64)?;
        } else if !whole.ends_with(b"\n") {
            file.write_all(b"\n")?;
        }
        Ok(recording)
    }

    fn parse(path: &Path, file: File, bytes: &[u8]) -> Result<Self, BoxError> {
        let mut lines = str::from_utf8(bytes)?.trim_start_matches('\u{FEFF}').lines();
        let header: serde_json::Value = lines.next().unwrap_or_default().parse().unwrap_or_default();
        match header["format"].as_u64().ok_or("it does not begin with a format number")? {
            FORMAT => {}
            other => return Err(format!("it has format {other}, and only {FORMAT} is known").into()),
        }
        let mut unplayed = HashMap::<_, VecDeque<_>>::new();
        for (line, number) in lines.zip(2..).filter(|(line, _)| !line.trim().is_empty()) {
            let line: Line = serde_json::from_str(line).map_err(|_| format!("line {number} is damaged"))?;
            unplayed.entry(line.request).or_default().push_back(line.outcome);
        }
        let info = Header::deserialize(header)?.info;
        Ok(Self { info, path: path.into(), file: file.into(), unplayed: unplayed.into() })
    }

    pub fn take(&self, hash: &str) -> Result<Outcome, BoxError> {
        let mut unplayed = self.unplayed.lock().unwrap_or_else(PoisonError::into_inner);
        let unknown =
            "it has no reply to this request; record again if a type, an input or a setting changed";
        let outcomes = unplayed.get_mut(hash).ok_or(unknown)?;
        Ok(outcomes.pop_front().ok_or("this request was made more often than it was recorded")?)
    }

    /// Gives the outcome back.
    pub fn append(&self, request: String, outcome: Outcome) -> Result<Outcome, BoxError> {
        let new = Line { request, outcome };
        self.file.lock().unwrap_or_else(PoisonError::into_inner).write_all(&line(&new)?)?;
        Ok(new.outcome)
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recording").field("path", &self.path).finish_non_exhaustive()
    }
}

/// Leaves out a last line that was cut short when its writer was killed.
fn whole_lines(bytes: &[u8]) -> &[u8] {
    let last = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
    let is_cut = last > 0 && serde_json::from_slice::<serde::de::IgnoredAny>(&bytes[last..]).is_err();
    if is_cut { &bytes[..last] } else { bytes }
}

fn line(value: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    Ok((serde_json::to_string(value)? + "\n").into())
}

pub fn recording_error(path: &Path) -> impl Fn(BoxError) -> ModelError {
    move |cause| ModelError::config(format!("the recording {}: {cause}", path.display()))
}
