//! Files as a user has them, through the public API.
#![cfg(all(feature = "mail", feature = "markdown", feature = "ocr", feature = "office", feature = "pdf"))]

mod fixtures;
mod limits;
mod make;
mod pdf;
mod scans;
mod tables;
mod text;

use llm_document::{Document, Error, Format};

#[track_caller]
fn text(bytes: impl AsRef<[u8]>, format: Format) -> String {
    llm_document::from_bytes(bytes.as_ref(), format).unwrap().text
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, format: Format, why: &str) {
    let read: Result<Document, Error> = llm_document::from_bytes(bytes.as_ref(), format);
    let error = read.map(|document| document.text).unwrap_err().to_string();
    assert!(error.contains(why), "{error}");
}
