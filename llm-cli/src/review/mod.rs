//! `review`: results as one page, which holds its own data, style and script.

mod entry;

use crate::destination::{Destination, Kind, Overwrite};
use crate::results;
use anyhow::{Context, Result, ensure};
use entry::{Entry, Summary};
use llm_runtime::DynamicType;
use llm_runtime::schema::Schema;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::io::Write;
use std::path::{Path, PathBuf};

const STYLE: &str = include_str!("page/page.css");
const BODY: &str = include_str!("page/body.html");
const SCRIPT: &str = concat!(
    include_str!("page/elements.js"),
    include_str!("page/schema.js"),
    include_str!("page/sample.js"),
    include_str!("page/form.js"),
    include_str!("page/text.js"),
    include_str!("page/work.js"),
    include_str!("page/page.js"),
);
/// The browser itself keeps the page from loading or sending anything.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; form-action 'none'; base-uri 'none'";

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
}

/// All that the page reads when it opens. It reads a record only to show it or to save it.
#[derive(Default, Serialize)]
struct Index {
    name: String,
    /// Tells this page's corrections from those of others, in the browser's storage.
    digest: String,
    /// In the one form that the library writes.
    schemas: Vec<Schema>,
    /// The failed first, and then from the most doubtful on.
    records: Vec<Summary>,
}

pub fn run(Arguments { results, out, overwrite }: Arguments) -> Result<()> {
    let page = Destination::new(&out, Kind::Page, overwrite, &[&results])?;
    let count = page.write(|page| write(&results, page))?;
    eprintln!("Open {} in a browser, to review {count} records.", out.display());
    Ok(())
}

fn write(results: &Path, mut page: impl Write) -> Result<usize> {
    write!(
        page,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
        <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
        <meta name=\"viewport\" content=\"width=device-width\">\n<title>Review</title>\n<style>\n{STYLE}</style>\n{BODY}"
    )?;
    let mut index = Index::default();
    let mut digest = Sha256::new();
    let mut written_schemas = Vec::<Value>::new();
    for (position, record) in results::read(results)?.enumerate() {
        let mut record = record?;
        let schema = record.schema.take().unwrap_or(Value::Bool(true));
        let known = written_schemas.iter().position(|known| *known == schema);
        if known.is_none() {
            let ty = schema.to_string().parse::<DynamicType>();
            index
                .schemas
                .push(ty.with_context(|| format!("the schema of result {}", position + 1))?.json_schema());
            written_schemas.push(schema);
        }
        index.records.push(Summary::of(&record, position));
        let data = data(
            &format!("record-{position}"),
            &Entry::of(&record, known.unwrap_or(index.schemas.len() - 1)),
        )?;
        digest.update(&data);
        page.write_all(data.as_bytes())?;
    }
    ensure!(!index.records.is_empty(), "{} has no results", results.display());
    index.records.sort_by(|one, other| one.trust.total_cmp(&other.trust));
    index.name = results.file_name().unwrap_or_default().to_string_lossy().into();
    index.digest = format!("{:x}", digest.finalize());
    write!(page, "{}<script>\n'use strict';\n{SCRIPT}</script>\n", data("index", &index)?)?;
    page.flush()?;
    Ok(index.records.len())
}

/// With no `<` in it, nothing in users' text can end the element.
fn data(id: &str, value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value)?.replace('<', "\\u003c");
    Ok(format!("<script type=\"application/json\" id=\"{id}\">{json}</script>\n"))
}
