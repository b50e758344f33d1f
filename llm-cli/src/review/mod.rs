//! `review`: results as one page, which holds its own data, style and script.

mod entry;
mod mentions;
mod pictures;
mod released;
mod script;
mod summary;
mod units;

use crate::destination::{Destination, Kind, Overwrite};
use crate::results::{self, Record, Types};
use anyhow::{Result, ensure};
use entry::Entry;
use mentions::Mentions;
use pictures::Source;
use released::Released;
use script::{SCRIPT, data};
use serde::Serialize;
use serde_json::json;
use std::io::Write;
use std::path::{Path, PathBuf};
use summary::{Keys, Summary};

const STYLE: &str = include_str!("page/page.css");
const BODY: &str = include_str!("page/body.html");
/// The browser itself keeps the page from loading or sending anything.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'; form-action 'none'; base-uri 'none'";

/// Writes a page on which a person can check and correct results, and save them as labelled samples.
#[derive(clap::Args)]
pub struct Arguments {
    /// What `run` or `results` wrote.
    results: PathBuf,
    /// The HTML file to write.
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// How many pages of PDFs and scans to hold as pictures, for the most doubtful records first.
    #[arg(long, value_name = "N", default_value_t = 300)]
    pages: usize,
}

/// All of one record. The page reads it only to show the record or to save it.
#[derive(Serialize)]
struct Shown<'r> {
    entry: Entry<'r>,
    has_own_id: bool,
    /// Where its input is, unless its id says so.
    place: String,
    error: String,
    mentions: Mentions,
}

pub fn run(Arguments { results, out, overwrite, pages }: Arguments) -> Result<()> {
    let released = Released::replacing(&out);
    let overwrite = if released.is_replacing_page() { Overwrite::ALLOWED } else { overwrite };
    let page = Destination::new(&out, Kind::Page, overwrite, &[&results])?;
    page.check()?;
    let count = page.write(|page| write(&results, released, pages, page))?;
    eprintln!("Open {} in a browser, to review {count} records.", out.display());
    Ok(())
}

fn write(results: &Path, mut released: Released, max_pages: usize, page: &mut dyn Write) -> Result<usize> {
    write!(
        page,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
        <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
        <meta name=\"viewport\" content=\"width=device-width\">\n<title>Review</title>\n<style>\n{STYLE}</style>\n{BODY}"
    )?;
    let mut types = Types::default();
    // In the one form that the library writes.
    let mut schemas = Vec::new();
    let mut keys = Keys::default();
    let mut summaries = Vec::new();
    let mut sources = Vec::new();
    for (position, record) in results::read(results)?.enumerate() {
        let record = record?;
        let schema = types.position_of(&record)?;
        if schema == schemas.len() {
            schemas.push(serde_json::to_value(types.all()[schema].json_schema())?);
        }
        let entry = Entry::of(&record, schema);
        let key = keys.next(&record);
        sources.extend(Source::of(&record, position));
        released.find(&record, &schemas[schema], &key);
        summaries.push(Summary::of(&record, position, key, released.add(position, &entry)?));
        page.write_all(data(&format!("record-{position}"), &Shown::of(&record, entry))?.as_bytes())?;
    }
    ensure!(!summaries.is_empty(), "{} has no results", results.display());
    pictures::write(sources, results, max_pages, page)?;
    // The failed first, and then from the most doubtful on.
    summaries.sort_by(|one, other| one.trust.total_cmp(&other.trust));

    let name = results.file_name().unwrap_or_default().to_string_lossy();
    page.write_all(data("index", &json!({"name": name, "records": summaries}))?.as_bytes())?;
    page.write_all(data("schemas", &schemas)?.as_bytes())?;
    page.write_all(data("released", &released.keys())?.as_bytes())?;
    write!(page, "<script>\n'use strict';\n{SCRIPT}</script>\n")?;
    Ok(summaries.len())
}

impl<'r> Shown<'r> {
    fn of(record: &Record, entry: Entry<'r>) -> Self {
        let has_own_id = record.own_id().is_some();
        let place = match (&record.file, record.line) {
            (Some(file), Some(line)) if has_own_id => format!("{file}, line {line}"),
            _ => String::new(),
        };
        let error = record.error.as_ref().map(|error| error.counted_from_one()).unwrap_or_default();
        let mentions = Mentions::of(record.text.as_deref().unwrap_or_default());
        Self { entry, has_own_id, place, error, mentions }
    }
}
