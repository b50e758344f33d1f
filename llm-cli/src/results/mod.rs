//! Files of results: one [`Record`] a line.

mod doubt;
mod fill;
mod record;
mod types;

pub use record::*;
pub use types::Types;

use crate::lines;
use anyhow::{Context, Result, bail};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use std::fs::File;
use std::path::Path;

/// A line holds a whole document and its evidence.
const MAX_LINE_BYTES: usize = 512 << 20;
/// How each line starts.
const START: &[u8] = br#"{"format":"#;

/// Each record of a file, of any format so far. An error names the file and the line.
pub fn read(path: &Path) -> Result<impl Iterator<Item = Result<Record>> + use<>> {
    let name = path.display().to_string();
    Ok(read_open(File::open(path).context(name.clone())?, name))
}

/// [`read`] from where an open file stands.
pub fn read_open(file: File, name: String) -> impl Iterator<Item = Result<Record>> {
    lines::read(file, MAX_LINE_BYTES).filter_map(move |line| {
        line.map_err(anyhow::Error::from).and_then(|line| parse(&line)).context(name.clone()).transpose()
    })
}

/// Whether a file starts with a record.
pub fn is_results(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
        && read(path).is_ok_and(|mut records| records.next().is_some_and(|record| record.is_ok()))
}

/// The first 16 hexadecimal digits of the SHA-256.
pub fn fingerprint(text: &str) -> String {
    Sha256::digest(text).iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

/// An id without its type, so that `7` in a workbook and `"7"` in a CSV file name the same row.
pub fn id_text(id: &RawValue) -> String {
    serde_json::from_str(id.get()).unwrap_or_else(|_| id.get().into())
}

/// `None` for a last line that a kill cut short, or that is still being written.
fn parse(line: &lines::Line) -> Result<Option<Record>> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }
    let number = line.number;
    let text = line.text.as_deref().unwrap_or_default();
    let is_cut = || {
        line.unended.as_ref().is_some_and(|bytes| bytes.starts_with(START) || START.starts_with(bytes))
            && serde_json::from_str::<serde_json::Value>(text).is_err_and(|error| error.is_eof())
    };
    match serde_json::from_str::<Record>(text) {
        Ok(record) if record.format <= Record::FORMAT => Ok(Some(record)),
        _ => match serde_json::from_str(text) {
            Ok(Header { format }) if format > Record::FORMAT => {
                bail!("line {number} is in format {format}, from a later release")
            }
            _ if is_cut() => Ok(None),
            _ => bail!("line {number} is not a result of llm-extract"),
        },
    }
}

#[test]
fn a_line_may_be_cut_at_any_byte() {
    let line =
        r#"{"format":2,"id":-1.5e-3,"value":{"名":[true,null,"\u00e9\n",0.25]},"input":""}"#.as_bytes();
    let read = |end| parse(&lines::read(&line[..end], MAX_LINE_BYTES).next().unwrap().unwrap()).unwrap();
    assert!((1..line.len()).all(|end| read(end).is_none()) && read(line.len()).is_some());
}
