//! Files that are read as one text. Headings, lists and tables come out as Markdown, at which long texts are cut.

mod docx;
mod html;
mod outline;
mod pdf;
#[cfg(test)]
mod tests;

use anyhow::{Result, anyhow, ensure};
use std::io::Read;
use std::path::Path;

/// The most that a file may have, and the most that it may unpack to.
const MAX_BYTES: u64 = 256 << 20;
/// About 10,000 pages.
const MAX_TEXT_BYTES: usize = 32 << 20;

pub struct Document {
    pub text: String,
    /// The byte of `text` at which each page starts. Empty if the format has no pages.
    pub page_starts: Vec<usize>,
}

enum Format {
    Text,
    Html,
    Pdf,
    Docx,
}

fn format(path: &Path) -> Option<Format> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "txt" | "text" | "md" | "markdown" => Some(Format::Text),
        "html" | "htm" | "xhtml" => Some(Format::Html),
        "pdf" => Some(Format::Pdf),
        "docx" => Some(Format::Docx),
        _ => None,
    }
}

/// Whether its extension is that of a document.
pub fn is_document(path: &Path) -> bool {
    format(path).is_some()
}

/// A file of no known format is read as text. An error says why, and leaves it to the caller to name the file.
pub fn read(path: &Path) -> Result<Document> {
    let file = std::fs::File::open(path)?;
    let mut bytes = Vec::new();
    // A pipe does not tell its length.
    let is_small = file.metadata()?.len() <= MAX_BYTES
        && file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_BYTES;
    ensure!(is_small, "the file is over the limit of {} MiB", MAX_BYTES >> 20);
    let format = format(path).unwrap_or(Format::Text);
    // A fault in a library must cost one file, and not the whole run.
    let document = std::panic::catch_unwind(|| parse(format, bytes))
        .unwrap_or_else(|_| Err(anyhow!("the file is damaged in a way that its reader cannot handle")))?;
    check_length(document.text.len())?;
    ensure!(!document.text.trim().is_empty(), "the file has no text");
    Ok(document)
}

fn parse(format: Format, bytes: Vec<u8>) -> Result<Document> {
    let text = match format {
        Format::Pdf => return pdf::read(bytes, MAX_BYTES),
        Format::Docx => docx::read(&bytes, MAX_BYTES)?,
        Format::Html => html::read(&decode(&bytes, html::declared_encoding(&bytes))?)?,
        Format::Text => decode(&bytes, None)?,
    };
    Ok(Document { text, page_starts: Vec::new() })
}

/// A byte order mark decides the encoding, and else it is UTF-8, or what the file declares. Lines end in `\n`.
fn decode(bytes: &[u8], declared: Option<&'static encoding_rs::Encoding>) -> Result<String> {
    // Editors save a page as UTF-8 and leave its old declaration.
    let encoding = declared.filter(|_| str::from_utf8(bytes).is_err()).unwrap_or(encoding_rs::UTF_8);
    let (text, encoding, has_errors) = encoding.decode(bytes);
    ensure!(
        !has_errors && !text.contains('\0'),
        "the file is not text in {}: save it as UTF-8",
        encoding.name()
    );
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn check_length(bytes: usize) -> Result<()> {
    ensure!(bytes <= MAX_TEXT_BYTES, "its text is over the limit of {} MiB", MAX_TEXT_BYTES >> 20);
    Ok(())
}

fn too_large_unpacked(limit: u64) -> anyhow::Error {
    anyhow!("the file unpacks to more than the limit of {} MiB", limit >> 20)
}
