//! Text files as people save them.

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, BufRead, BufReader, Read};

/// Drops a byte order mark, and turns UTF-16 that has one into UTF-8. Other bytes pass as they are.
pub fn decode(reader: impl Read) -> impl BufRead {
    decode_from(reader, None)
}

/// Like [`decode`], for bytes that are in `encoding` unless a byte order mark says otherwise.
pub fn decode_from<R: Read>(reader: R, encoding: Option<&'static Encoding>) -> impl BufRead + use<R> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding.filter(|encoding| *encoding != UTF_8));
    BufReader::new(decoder.bom_override(true).utf8_passthru(true).strip_bom(true).build(reader))
}

pub struct Line {
    /// Counted from 1, with blank lines.
    pub number: u64,
    /// The text without the space around it, or why it cannot be read.
    pub text: Result<String, String>,
    /// Its bytes, if it does not end with a line break.
    pub unended: Option<Vec<u8>>,
}

/// Each line that is not blank. No more than `limit` bytes of one are ever held.
pub fn read(reader: impl Read, limit: usize) -> impl Iterator<Item = io::Result<Line>> {
    let mut reader = decode(reader);
    let mut number = 0;
    let mut next = move || loop {
        let mut bytes = Vec::new();
        if (&mut reader).take(limit as u64).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        number += 1;
        let is_whole = bytes.ends_with(b"\n");
        let text = if bytes.len() == limit && !is_whole {
            reader.skip_until(b'\n')?;
            Err(format!("the line reaches the limit of {} MiB", limit >> 20))
        } else {
            // Files that were joined have a byte order mark in the middle.
            let text = str::from_utf8(&bytes).map(|text| text.trim_start_matches('\u{feff}').trim().into());
            text.map_err(|_| "the line is not UTF-8".into())
        };
        if !text.as_ref().is_ok_and(String::is_empty) {
            return Ok(Some(Line { number, text, unended: (!is_whole).then_some(bytes) }));
        }
    };
    std::iter::from_fn(move || next().transpose())
}
