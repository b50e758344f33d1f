//! Unpacks a PDF's streams once and keeps nothing, since the library has no limit and passes over damage.

use crate::error::{Error, Result};
use crate::limits::Quota;
use memchr::memmem;
use std::io::{self, Read};

/// How far before a stream its dictionary is looked for.
const DICTIONARY_BYTES: usize = 2_048;

/// Checks each stream that is only deflated, as nearly all are. Pictures have a limit of their own.
pub fn check(pdf: &[u8], quota: &Quota) -> Result<()> {
    let mut done = 0;
    let is_encrypted = memmem::find(pdf, b"/Encrypt").is_some();
    for at in memmem::find_iter(pdf, "stream") {
        let Some(before) = pdf.get(done.max(at.saturating_sub(DICTIONARY_BYTES))..at) else { continue };
        let dictionary = before[memmem::rfind(before, b"obj").unwrap_or(0)..].trim_ascii_end();
        let count = |word| memmem::find_iter(dictionary, word).count();
        let is_picture = count("/Image") > 0 && count("/Form") == 0;
        let has_other_filter = count("ASCII") + count("/LZW") + count("/RunLength") > 0;
        if !dictionary.ends_with(b">>") || count("/FlateDecode") == 0 || is_picture || has_other_filter {
            continue;
        }
        let data = pdf[at + "stream".len()..].trim_ascii_start();
        let mut stream = flate2::bufread::ZlibDecoder::new(data);
        let unpacked = io::copy(&mut (&mut stream).take(quota.left() + 1), &mut io::sink());
        done = at + stream.total_in() as usize;
        quota.spend(stream.total_out())?;
        if !is_encrypted && !data.starts_with(b"endstream") {
            unpacked.map_err(|_| Error::damaged(format!("the stream after byte {at} cannot be unpacked")))?;
        }
    }
    Ok(())
}
