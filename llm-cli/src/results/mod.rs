//! Files of results: one [`Record`] a line.

mod record;

pub use record::Record;

use crate::lines;
use anyhow::{Context, Result, bail};
use std::fs::File;
use std::path::Path;

/// A line holds a whole document and its evidence.
const MAX_LINE_BYTES: usize = 512 << 20;

/// Each record of a file, of any format so far. An error names the file and the line.
pub fn read(path: &Path) -> Result<impl Iterator<Item = Result<Record>> + use<>> {
    let name = path.display().to_string();
    let lines = lines::read(File::open(path).context(name.clone())?, MAX_LINE_BYTES);
    Ok(lines.filter_map(move |line| {
        line.map_err(anyhow::Error::from).and_then(|line| parse(&line)).context(name.clone()).transpose()
    }))
}

/// `None` for a last line that a kill cut short, or that is still being written.
fn parse(line: &lines::Line) -> Result<Option<Record>> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }
    const START: &str = r#"{"format":"#;
    let (number, text) = (line.number, line.text.as_deref().unwrap_or_default());
    match serde_json::from_str::<Record>(text) {
        Ok(record) if record.format <= Record::FORMAT => Ok(Some(record)),
        _ => match serde_json::from_str(text) {
            Ok(Header { format }) if format > Record::FORMAT => {
                bail!("line {number} is in format {format}, from a later release")
            }
            Err(_) if !line.is_whole && (text.starts_with(START) || START.starts_with(text)) => Ok(None),
            _ => bail!("line {number} is not a result of llm-extract"),
        },
    }
}
