//! Bytes to text.

use crate::error::{Error, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use std::io::{self, BufRead};

/// The encoding that a whole text is most likely in: that of its byte order mark, UTF-8 if it is valid as that, and
/// else what a browser would take it for.
pub fn detect_encoding(mut text: impl BufRead) -> io::Result<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(text.fill_buf()?) {
        return Ok(encoding);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    loop {
        let bytes = text.fill_buf()?;
        let length = bytes.len();
        detector.feed(bytes, length == 0);
        if length == 0 {
            return Ok(detector.guess(None, Utf8Detection::Allow));
        }
        text.consume(length);
    }
}

/// With no `encoding`, it is detected. A byte order mark overrules either. Lines end in `\n`.
pub fn decode(bytes: &[u8], encoding: Option<&'static Encoding>) -> Result<String> {
    let encoding = encoding.map_or_else(|| detect_encoding(bytes), Ok)?;
    let (text, encoding, has_errors) = encoding.decode(bytes);
    if has_errors || text.contains('\0') {
        return Err(Error::Encoding(encoding.name()));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
