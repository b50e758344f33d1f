//! The way from a file to a document: find its format, read it into blocks, and write those as one text.

use crate::block::Block;
use crate::error::{Error, Result, contain_panic};
use crate::format::Format;
use crate::limits::{self, Budget, load};
use crate::{Document, encoding, text, writer};
use encoding_rs::Encoding;
use std::path::Path;

/// Reads files with options. Its calls block, and a scan takes seconds a page.
///
/// ```no_run
/// let reader = llm_document::Reader::new().ocr_languages(["deu", "eng"]);
/// let document = reader.open("scans/acme.pdf")?;
/// # Ok::<(), llm_document::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    ocr_languages: Vec<String>,
    encoding: Option<&'static Encoding>,
}

impl Reader {
    /// A reader with the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// The languages of scans and pictures, by Tesseract's names, such as `deu` or `chi_sim`. The default is `eng`.
    #[must_use]
    pub fn ocr_languages(mut self, languages: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.ocr_languages = languages.into_iter().map(Into::into).collect();
        self
    }

    /// The encoding of text and HTML files that have no byte order mark. By default it is [detected](crate::detect_encoding).
    #[must_use]
    pub fn encoding(mut self, encoding: &'static Encoding) -> Self {
        self.encoding = Some(encoding);
        self
    }

    /// Reads a file in the format that its extension names, or else its signature. Any other file is read as text.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Document, Error> {
        let bytes = load(path.as_ref())?;
        let format = Format::from_path(path).or_else(|| Format::from_signature(&bytes));
        self.read(&bytes, format.unwrap_or(Format::Text))
    }

    /// Reads the bytes of a file. Files are often misnamed, so a signature overrules any `format` but text.
    pub fn read(&self, bytes: &[u8], format: Format) -> Result<Document, Error> {
        limits::FILE.check(bytes.len())?;
        let document = contain_panic(|| match format {
            Format::Text => text::read(bytes, self.encoding),
            _ => writer::write(self.blocks(bytes, format, &Budget::default(), 0)?),
        })?;
        if document.text.trim().is_empty() { Err(Error::NoText) } else { Ok(document) }
    }

    /// Reads the visible sheets of a workbook as cells, for a caller that takes each row as a record.
    #[cfg(feature = "office")]
    pub fn open_sheets(&self, path: impl AsRef<Path>) -> Result<Vec<crate::Sheet>, Error> {
        let bytes = load(path.as_ref())?;
        let budget = Budget::default();
        let read_inner = |bytes: &[u8], format| self.blocks(bytes, format, &budget, 1);
        contain_panic(|| crate::office::sheets(&bytes, &budget, &read_inner))
    }

    /// Gives an XLSX workbook without its struck text, and with `^` before what is raised, for a caller that streams its cells.
    #[cfg(feature = "office")]
    pub fn rewrite_xlsx(&self, path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
        let bytes = load(path.as_ref())?;
        contain_panic(|| crate::office::rewrite_xlsx(&bytes, &Budget::default()))
    }

    /// `depth` is the number of files that this one is inside of.
    fn blocks(&self, bytes: &[u8], format: Format, budget: &Budget, depth: usize) -> Result<Vec<Block>> {
        limits::NESTED_FILES.check(depth)?;
        let read_inner = |bytes: &[u8], format| -> Result<Vec<Block>> {
            let mut blocks = self.blocks(bytes, format, budget, depth + 1)?;
            // The pages of an inner file are not pages of the whole.
            blocks.retain(|block| !matches!(block, Block::Page));
            Ok(blocks)
        };
        // A file inside another has an encoding of its own.
        let encoding = self.encoding.filter(|_| depth == 0);
        #[cfg(feature = "ocr")]
        let ocr = crate::ocr::Ocr { languages: &self.ocr_languages, budget };
        match Format::from_signature(bytes).unwrap_or(format) {
            Format::Text => Ok(vec![Block::Paragraph(encoding::decode(bytes, encoding)?)]),
            Format::Html => cfg_select! {
                feature = "html" => crate::html::read(bytes, encoding, budget),
                _ => Err(Error::FeatureOff("html")),
            },
            Format::Mail => cfg_select! {
                feature = "mail" => crate::mail::read(bytes, &read_inner),
                _ => Err(Error::FeatureOff("mail")),
            },
            Format::Office => cfg_select! {
                feature = "office" => crate::office::read(bytes, budget, &read_inner),
                _ => Err(Error::FeatureOff("office")),
            },
            Format::Pdf => cfg_select! {
                all(feature = "pdf", feature = "ocr") => {
                    crate::pdf::read(bytes, budget, &|page, typed| {
                        crate::pdf::recognised(page, typed, |picture| ocr.recognise(picture))
                    })
                }
                feature = "pdf" => crate::pdf::read(bytes, budget, &|_, _| Err(Error::FeatureOff("ocr"))),
                _ => Err(Error::FeatureOff("pdf")),
            },
            Format::Picture => cfg_select! {
                feature = "ocr" => ocr.read_picture(bytes),
                _ => Err(Error::FeatureOff("ocr")),
            },
        }
    }
}
