//! The text of a PDF, page by page. hayro says which glyphs a page draws and where, and `lines` puts them in order.

mod glyphs;
mod lines;
mod streams;

use super::Document;
use anyhow::{Result, anyhow, bail, ensure};
use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::object::dict::keys::CONTENTS;
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use memchr::memmem;

pub fn read(bytes: Vec<u8>, limit: u64) -> Result<Document> {
    ensure!(memmem::find(&bytes[..bytes.len().min(1024)], b"%PDF-").is_some(), "the file is not a PDF");
    // The library makes the best of a damaged file, which would lose text quietly.
    let last = |word: &str| memmem::rfind(&bytes, word.as_bytes());
    ensure!(last("%%EOF") > last("endobj"), "the PDF is damaged: its end is missing");
    streams::check(&bytes, limit)?;
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => {
            anyhow!("the PDF is locked with a password")
        }
        LoadPdfError::Decryption(error) => anyhow!("the PDF is locked: {error}"),
        LoadPdfError::Invalid => anyhow!("the PDF is damaged: its pages cannot be found"),
    })?;
    let mut text = String::new();
    let mut page_starts = Vec::new();
    let cache = InterpreterCache::new();
    let mut pictures = 0;
    let mut written = 0;
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        if page.page_stream().is_none() && page.raw().contains_key(CONTENTS) {
            bail!("the PDF is damaged: page {number} cannot be read");
        }
        let drawn = glyphs::of(page, &cache)
            .ok_or_else(|| anyhow!("page {number} of the PDF draws too much to be read"))?;
        let own = lines::text(drawn.glyphs);
        page_starts.push(text.len());
        if own.is_empty() && drawn.has_picture {
            pictures += 1;
            text += &format!("[Page {number} is a picture, and has no text.]");
        }
        written += usize::from(!own.is_empty());
        text.extend([&own, "\n\n"]);
        super::check_length(text.len())?;
    }
    let scan = format!("{pictures} of its {} pages are pictures with no text", page_starts.len());
    ensure!(pictures <= written, "the PDF is a scan, as {scan}: run OCR on it first");
    ensure!(
        text.matches(char::REPLACEMENT_CHARACTER).count() * 10 <= text.chars().count(),
        "the PDF's fonts do not say which letters they draw: run OCR on it first"
    );
    text.truncate(text.len().saturating_sub(2));
    Ok(Document { text, page_starts })
}
