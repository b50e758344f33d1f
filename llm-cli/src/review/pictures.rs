//! Pictures of the pages of PDFs and scans, which the review page holds and shows beside their text.

use super::script::data;
use crate::results::{Record, fingerprint};
use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use indicatif::ProgressBar;
use llm_document::{Format, Pages};
use serde::Serialize;
use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Pixels on the longer side. Small print can be read at this, and a page takes about 150 KB.
const SIDE: u32 = 1_600;
/// Of a longer document, those pages are shown that its values are on, and then its first ones.
const MAX_PAGES: usize = 20;

/// The file that a record was read from.
pub struct Source {
    /// Of the record among the results.
    position: usize,
    trust: f32,
    file: PathBuf,
    /// The fingerprint of the record's text.
    text: String,
    /// The pages that its values are on.
    cited: BTreeSet<usize>,
}

#[derive(Serialize)]
struct Pictures {
    count: usize,
    /// Each page's number, and its JPEG in Base64.
    pages: Vec<(usize, String)>,
}

/// Writes up to `limit` pages in all, those of the most doubtful records first, and says what it left out.
pub fn write(mut sources: Vec<Source>, results: &Path, limit: usize, page: &mut dyn Write) -> Result<()> {
    sources.sort_by(|one, other| one.trust.total_cmp(&other.trust));
    let mut room = limit;
    let mut failures = Vec::new();
    let mut unseen = 0;
    let bar = ProgressBar::new(sources.len().min(limit) as u64);
    for source in &sources {
        if room == 0 {
            unseen += 1;
            continue;
        }
        match source.pictures(results, room) {
            Ok(pictures) => {
                room -= pictures.pages.len();
                page.write_all(data(&format!("pictures-{}", source.position), &pictures)?.as_bytes())?;
            }
            Err(error) => failures.push(format!("{}: {error:#}", source.file.display())),
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    if let Some(first) = failures.first() {
        eprintln!("Documents whose pages cannot be shown: {}, such as {first}", failures.len());
    }
    if unseen > 0 && limit > 0 {
        eprintln!("Documents whose pages are left out, past the {limit} that --pages allows: {unseen}");
    }
    Ok(())
}

impl Source {
    /// `None` unless the record is the text of a PDF or a picture.
    pub fn of(record: &Record, position: usize) -> Option<Self> {
        let file = PathBuf::from(record.file.as_ref()?);
        if record.line.is_some() || !matches!(Format::from_path(&file)?, Format::Pdf | Format::Picture) {
            return None;
        }
        let text = fingerprint(record.text.as_ref()?);
        let cited = record.traces().filter_map(|trace| trace.page).collect();
        Some(Self { position, trust: record.trust(), file, text, cited })
    }

    fn pictures(&self, results: &Path, room: usize) -> Result<Pictures> {
        let pages = Pages::open(self.locate(results)?)?;
        let count = pages.count();
        let cited = self.cited.iter().copied().filter(|number| (1..=count).contains(number));
        let others = (1..=count).filter(|number| !self.cited.contains(number));
        let numbers: BTreeSet<usize> = cited.chain(others).take(room.min(MAX_PAGES)).collect();
        let picture = |number| Ok((number, STANDARD.encode(pages.jpeg(number, SIDE)?)));
        Ok(Pictures { count, pages: numbers.into_iter().map(picture).collect::<Result<_>>()? })
    }

    /// A record names its file from where `run` was called, which is most often here or beside the results.
    fn locate(&self, results: &Path) -> Result<PathBuf> {
        let places = [self.file.clone(), results.parent().unwrap_or(results).join(&self.file)];
        let file = places.into_iter().find(|place| place.is_file()).context("it is not there")?;
        // A scanner uses its names again, and the picture of another invoice would mislead. To read a scan is
        // slow, so only a file that is newer than the results is read.
        let is_newer = file.metadata()?.modified()? > results.metadata()?.modified()?;
        ensure!(
            !is_newer || fingerprint(&llm_document::open(&file)?.text) == self.text,
            "it has changed since the run"
        );
        Ok(file)
    }
}
