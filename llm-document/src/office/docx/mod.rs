//! Prepares a Word document for anydoc, which reads its lists, tables, notes and equations well.
//!
//! anydoc shows hidden text, and drops headers, footers, symbols, form fields, inner files and the mark of raised text.
//! So the document is first rewritten into plain runs of what Word shows.

mod field;
mod relationships;
mod rewrite;
mod sections;
mod styles;
mod symbols;

use super::package::Package;
use super::xml;
use crate::block::{Block, ReadInner};
use crate::error::{Error, Result};
use crate::format::Format;
use relationships::Relationships;
use sections::Margin;
use std::collections::{HashMap, HashSet};
use styles::Styles;

pub struct Prepared {
    pub package: Vec<u8>,
    /// The blocks of each inner file, by the text of the paragraph that stands for it.
    pub inner_files: HashMap<String, Vec<Block>>,
}

pub fn prepare(mut package: Package, read_inner: ReadInner) -> Result<Prepared> {
    let root = Relationships::of(&mut package, "")?;
    let main = root.of_type("officeDocument").unwrap_or("word/document.xml").to_owned();
    let related = Relationships::of(&mut package, &main)?;
    let styles = Styles::parse(&package.text(related.of_type("styles").unwrap_or("word/styles.xml"))?)?;
    let source = package.text(&main)?;
    let mut body = rewrite::part(&source, &styles)?;

    let settings = package.text(related.of_type("settings").unwrap_or("word/settings.xml"))?;
    let mut headers = String::new();
    let mut footers = String::new();
    let mut seen_parts = HashSet::new();
    let mut seen_texts = HashSet::new();
    for (margin, id) in sections::shown_margins(&source, &settings)? {
        let Some(name) = related.target(&id).filter(|name| seen_parts.insert(*name)) else { continue };
        let xml = rewrite::part(&package.text(name)?, &styles)?.xml;
        // The first page, the even ones and each section may all have a copy of one header.
        if seen_texts.insert(xml.clone()) {
            *(if margin == Margin::Header { &mut headers } else { &mut footers }) += &xml;
        }
    }
    body.xml.insert_str(body.content.end, &footers);
    body.xml.insert_str(body.content.start, &headers);

    let mut parts = HashMap::from([(main, body.xml)]);
    for name in ["footnotes", "endnotes"].into_iter().filter_map(|kind| related.of_type(kind)) {
        parts.insert(name.into(), rewrite::part(&package.text(name)?, &styles)?.xml);
    }
    let mut inner_files = HashMap::new();
    for (placeholder, id) in body.inner_files {
        let name = related.target(&id).ok_or_else(|| Error::damaged("a file inside it is missing"))?;
        inner_files.insert(placeholder, inner_file(&mut package, name, read_inner)?);
    }
    Ok(Prepared { package: package.with_parts(&parts)?, inner_files })
}

fn inner_file(package: &mut Package, name: &str, read_inner: ReadInner) -> Result<Vec<Block>> {
    let bytes = package.bytes(name)?;
    // One part may be shown any number of times.
    package.unpacked.spend(bytes.len())?;
    let is_web_archive = name.ends_with(".mht") || name.ends_with(".mhtml");
    let format = if is_web_archive { Format::Mail } else { Format::from_path(name).unwrap_or(Format::Html) };
    read_inner(&bytes, format).map_err(|cause| Error::Attachment { name: name.into(), cause: cause.into() })
}
