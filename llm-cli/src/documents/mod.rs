//! Files that are read as one text.

use anyhow::Result;
use std::io::Read;
use std::path::Path;

pub struct Document {
    pub text: String,
    /// The byte of `text` at which each page starts. Empty if the format has no pages.
    pub page_starts: Vec<usize>,
}

/// Whether its extension is that of a document.
pub fn is_document(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"))
}

/// An error says why, and leaves it to the caller to name the file.
pub fn read(path: &Path) -> Result<Document> {
    let mut text = String::new();
    crate::lines::decode(std::fs::File::open(path)?).read_to_string(&mut text)?;
    Ok(Document { text, page_starts: Vec::new() })
}
