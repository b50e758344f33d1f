use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

const MAX_LINE_BYTES: u64 = 16 << 20;

/// One line of JSON Lines input. Other keys are ignored.
#[derive(Deserialize)]
pub struct Row {
    /// Passed through exactly as it is written.
    pub id: Option<Box<RawValue>>,
    pub text: String,
}

impl Row {
    /// The first 64 bits of the SHA-256 of the text.
    pub fn fingerprint(&self) -> u64 {
        Sha256::digest(&self.text).first_chunk().map_or(0, |bytes| u64::from_be_bytes(*bytes))
    }
}

/// Each line that is not blank, with its number, as a row or as the reason why it is none.
pub fn read(path: &Path) -> io::Result<impl Iterator<Item = io::Result<(u64, Result<Row, String>)>> + use<>> {
    let mut file = BufReader::new(
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(File::open(path)?),
    );
    let mut next_line = move || {
        let mut line = Vec::new();
        if (&mut file).take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64 == MAX_LINE_BYTES
            && !line.ends_with(b"\n")
        {
            file.skip_until(b'\n')?;
        }
        Ok(Some(line).filter(|line| !line.is_empty()))
    };
    let lines = (1..).zip(std::iter::from_fn(move || next_line().transpose()));
    Ok(lines
        .filter(|(_, line)| !matches!(line, Ok(line) if line.trim_ascii().is_empty()))
        .map(|(number, line)| line.map(|line| (number, parse(&line)))))
}

fn parse(line: &[u8]) -> Result<Row, String> {
    if line.len() as u64 == MAX_LINE_BYTES {
        return Err(format!("the line reaches the limit of {MAX_LINE_BYTES} bytes"));
    }
    let line = str::from_utf8(line).map_err(|_| "the line is not UTF-8")?;
    if !line.trim_start().starts_with('{') {
        return Err(r#"expected an object such as {"id": 1, "text": "…"} on one line"#.into());
    }
    match serde_json::from_str::<Row>(line.trim_end()) {
        Ok(row) if row.text.trim().is_empty() => Err("`text` is empty".into()),
        Ok(row) => Ok(row),
        Err(error) => Err(error.to_string().replace("line 1 column", "column")),
    }
}
