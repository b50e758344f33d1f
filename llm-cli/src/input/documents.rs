//! A file as one document, with the pictures of its pages if the model is to see them.

use anyhow::{Result, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use llm_document::{Document, Encoding, Error, Pages, Reader};
use llm_runtime::model::Media;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Each page costs about as much as 1,500 tokens, and all go in one request.
const MAX_SENT_PAGES: usize = 20;
/// Providers scale a larger picture down.
const PAGE_PIXELS: u32 = 1_568;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The languages of scans and pictures, by Tesseract's names, such as `deu,eng` [default: eng]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    ocr_languages: Vec<String>,
    /// Sends a picture of each page of a PDF or a scan with its text, to a model that can see.
    #[arg(long)]
    send_pages: bool,
}

/// A page as a JPEG file, in Base64.
#[derive(Deserialize, Serialize)]
pub struct Picture(String);

impl Picture {
    pub fn media(&self) -> Media {
        Media::image("image/jpeg", BASE64_STANDARD.decode(&self.0).unwrap_or_default())
    }
}

impl Options {
    pub fn read(&self, path: &Path, encoding: Option<&'static Encoding>) -> Result<(Document, Vec<Picture>)> {
        let pictures = if self.send_pages { pictures(path)? } else { Vec::new() };
        let mut reader = Reader::new().ocr_languages(&self.ocr_languages);
        if let Some(encoding) = encoding {
            reader = reader.encoding(encoding);
        }
        let document = reader.open(path).map_err(|error| match error {
            Error::Illegible => anyhow!("{error}. The option is --ocr-languages"),
            Error::Encoding(_) => anyhow!("{error}, or give --encoding"),
            other => other.into(),
        })?;
        Ok((document, pictures))
    }
}

fn pictures(path: &Path) -> Result<Vec<Picture>> {
    let pages = Pages::open(path)?;
    let count = pages.count();
    ensure!(count <= MAX_SENT_PAGES, "it has {count} pages, and --send-pages takes up to {MAX_SENT_PAGES}");
    (1..=count).map(|page| Ok(Picture(BASE64_STANDARD.encode(pages.jpeg(page, PAGE_PIXELS)?)))).collect()
}
