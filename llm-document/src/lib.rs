//! Reads a file as a person sees it, and gives a [`Document`]: its text, with pages, headings and tables as cells.
//!
//! ```
//! use llm_document::Format;
//!
//! let page = "<table><tr><th>Item<th>Price<tr><td>Boots<td><s>120</s> 89</table>";
//! let document = llm_document::from_bytes(page.as_bytes(), Format::Html)?;
//! assert_eq!(document.text, "| Item | Price |\n|---|---|\n| Boots | 89 |");
//!
//! let price = document.tables[0].rows[1][1].clone();
//! assert_eq!(&document.text[price], "89");
//! # Ok::<(), llm_document::Error>(())
//! ```
//!
//! [`open`] reads a file, and a [`Reader`] has options. Plain text is always read. Each other format is a feature, and
//! all are on by default: `html`, `mail`, `markdown`, `ocr`, `office` and `pdf`.

// Each shared helper serves several formats, so a build with only some of them leaves a few unused.
#![cfg_attr(
    not(all(feature = "mail", feature = "ocr", feature = "office", feature = "pdf")),
    allow(unused, clippy::only_used_in_recursion)
)]
#![warn(missing_docs)]

mod block;
mod encoding;
mod error;
mod format;
#[cfg(feature = "html")]
mod html;
#[cfg(any(feature = "ocr", feature = "pdf"))]
mod layout;
mod limits;
#[cfg(feature = "mail")]
mod mail;
#[cfg(feature = "ocr")]
mod ocr;
#[cfg(feature = "office")]
mod office;
#[cfg(feature = "ocr")]
mod pages;
#[cfg(feature = "pdf")]
mod pdf;
#[cfg(feature = "ocr")]
mod picture;
mod reader;
mod script;
mod symbols;
mod text;
mod writer;

pub use encoding::detect_encoding;
pub use encoding_rs::Encoding;
pub use error::Error;
pub use format::Format;
pub use llm_evidence::{Document, Heading, Table};
#[cfg(feature = "office")]
pub use office::Sheet;
#[cfg(feature = "ocr")]
pub use pages::Pages;
pub use reader::Reader;

use std::path::Path;

/// Reads a file with the default options. See [`Reader::open`].
pub fn open(path: impl AsRef<Path>) -> Result<Document, Error> {
    Reader::new().open(path)
}

/// Reads the bytes of a file with the default options. See [`Reader::read`].
pub fn from_bytes(bytes: &[u8], format: Format) -> Result<Document, Error> {
    Reader::new().read(bytes, format)
}

#[cfg(all(doctest, feature = "ocr"))]
#[doc = include_str!("../../docs/documents.md")]
struct Manual;
