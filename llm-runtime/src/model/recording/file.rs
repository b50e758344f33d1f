//! A recording on disk: a line with the format and the model, and then a line for each reply.

use crate::model::{Info, Message, ModelError, Reply, Request};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::{HashMap, VecDeque};
use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

const FORMAT: u64 = 1;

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
pub enum Outcome {
    Reply(Reply),
    Error(ModelError),
}

pub struct Recording {
    pub info: Info,
    path: PathBuf,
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
    pub fn open(path: &Path) -> Result<Self, ModelError> {
        let (mut file, mut bytes) = (File::open(path).map_err(fault(path))?, Vec::new());
        file.read_to_end(&mut bytes).map_err(fault(path))?;
        Self::parse(path, file, whole_lines(&bytes))
    }

    pub fn resume(path: &Path, info: &Info) -> Result<Self, ModelError> {
        // The same model may be at another address next time.
        let info = Info { server: None, ..info.clone() };
        let header = line(&Header { format: FORMAT, info: info.clone() }).map_err(fault(path))?;
        let mut file =
            File::options().read(true).append(true).create(true).open(path).map_err(fault(path))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(fault(path))?;
        if let Some(missing) = header.strip_prefix(bytes.as_slice()) {
            file.write_all(missing).map_err(fault(path))?;
            bytes = header;
        }
        let whole = whole_lines(&bytes);
        let recording = Self::parse(path, file.try_clone().map_err(fault(path))?, whole)?;
        if recording.info != info {
            return Err(fault(path)(format!("it is of {:?}, not of {info:?}", recording.info)));
        }
        if whole.len() < bytes.len() {
            let cut =
                File::options().write(true).open(path).and_then(|file| file.set_len(whole.len() as u64));
            cut.map_err(fault(path))?;
        } else if !whole.ends_with(b"\n") {
            file.write_all(b"\n").map_err(fault(path))?;
        }
        Ok(recording)
    }

    fn parse(path: &Path, file: File, bytes: &[u8]) -> Result<Self, ModelError> {
        let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
        let mut lines =
            bytes.split(|byte| *byte == b'\n').zip(1..).filter(|(line, _)| !line.trim_ascii().is_empty());
        let header = lines.next().map_or(&[][..], |(line, _)| line);
        match serde_json::from_slice::<serde_json::Value>(header).unwrap_or_default()["format"].as_u64() {
            Some(FORMAT) => {}
            Some(other) => {
                return Err(fault(path)(format!("it has format {other}, and only {FORMAT} is known")));
            }
            None => return Err(fault(path)("it does not begin with a format number")),
        }
        let Header { info, .. } = serde_json::from_slice(header).map_err(fault(path))?;
        let mut unplayed = HashMap::<_, VecDeque<_>>::new();
        for (line, number) in lines {
            let Line { request, outcome } = serde_json::from_slice(line).map_err(|error| {
                fault(path)(format!("line {number} is damaged at column {}", error.column()))
            })?;
            unplayed.entry(request).or_default().push_back(outcome);
        }
        Ok(Self { info, path: path.into(), file: file.into(), unplayed: unplayed.into() })
    }

    pub fn take(&self, hash: &str) -> Result<Outcome, ModelError> {
        let mut unplayed = self.unplayed.lock().unwrap_or_else(PoisonError::into_inner);
        let outcomes = unplayed.get_mut(hash).ok_or(
            "it has no reply to this request; record again if the input, the type, a setting or this library changed",
        );
        outcomes
            .and_then(|outcomes| {
                outcomes.pop_front().ok_or("this request was made more often than it was recorded")
            })
            .map_err(fault(&self.path))
    }

    /// Gives the outcome back.
    pub fn append(&self, request: String, outcome: Outcome) -> Result<Outcome, ModelError> {
        let new = Line { request, outcome };
        let bytes = line(&new).map_err(fault(&self.path))?;
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(&bytes).map_err(fault(&self.path))?;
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
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}

fn fault<E: Display>(path: &Path) -> impl Fn(E) -> ModelError {
    move |cause| ModelError::config(format!("the recording {}: {cause}", path.display()))
}
