//! The text of a Word document, with tracked changes accepted. Headers come first, and footers and notes last.

use super::outline::Outline;
use anyhow::{Context, Result, bail, ensure};
use quick_xml::events::{BytesStart, Event};
use std::collections::HashMap;
use std::io::{Cursor, Read};
use zip::ZipArchive;
use zip::result::ZipError;

/// Word keeps a document that has a password in its older container.
const OLD_CONTAINER: &[u8] = b"\xd0\xcf\x11\xe0";
const DAMAGED: &str = "the file is damaged, or is not a Word document";

pub fn read(bytes: &[u8], limit: u64) -> Result<String> {
    ensure!(
        !bytes.starts_with(OLD_CONTAINER),
        "the document is locked with a password, or is an old .doc: save a plain .docx"
    );
    let mut package =
        Package { archive: ZipArchive::new(Cursor::new(bytes)).context(DAMAGED)?, limit, room: limit };
    let body = package.parts("document");
    let others = ["header", "footer", "footnotes", "endnotes"].map(|stem| package.parts(stem));
    ensure!(!body.is_empty(), DAMAGED);
    let mut headings = HashMap::new();
    for name in package.parts("styles") {
        headings.extend(heading_styles(&package.unpack(&name)?).context(DAMAGED)?);
    }
    let mut texts = Vec::new();
    let [headers, rest @ ..] = others;
    for name in [headers, body, rest.concat()].concat() {
        let text = text(&package.unpack(&name)?, &headings)?;
        // The first page, and the even ones, may each have a copy of one header.
        if !text.is_empty() && texts.last() != Some(&text) {
            texts.push(text);
        }
    }
    Ok(texts.join("\n\n"))
}

struct Package<'b> {
    archive: ZipArchive<Cursor<&'b [u8]>>,
    limit: u64,
    room: u64,
}

impl Package<'_> {
    /// The names of the parts of one kind, such as `word/header1.xml` and `word/header2.xml`.
    fn parts(&self, stem: &str) -> Vec<String> {
        let number = |name: &str| {
            Some(name.strip_prefix("word/")?.strip_prefix(stem)?.strip_suffix(".xml")?.to_owned())
        };
        let names = self.archive.file_names().flatten().map(|name| name.to_string());
        let mut names: Vec<_> = names
            .filter(|name| number(name).is_some_and(|number| number.chars().all(char::is_numeric)))
            .collect();
        names.sort();
        names
    }

    fn unpack(&mut self, name: &str) -> Result<String> {
        let part = match self.archive.by_name(name) {
            Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => {
                bail!("the document is locked with a password")
            }
            part => part.context(DAMAGED)?,
        };
        let size = part.size();
        let mut bytes = Vec::new();
        self.room = self.room.checked_sub(size).ok_or_else(|| super::too_large_unpacked(self.limit))?;
        // The size that the archive states may be false.
        ensure!(part.take(size + 1).read_to_end(&mut bytes).context(DAMAGED)? as u64 == size, DAMAGED);
        super::decode(&bytes, None).context(DAMAGED)
    }
}

/// Each event of a part, with an empty element as a start and an end.
fn each_event(xml: &str, mut take: impl FnMut(Event<'_>) -> Result<()>) -> Result<()> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut depth = 0_usize;
    reader.config_mut().expand_empty_elements = true;
    loop {
        let event = reader.read_event().context(DAMAGED)?;
        match event {
            Event::Eof if depth == 0 => return Ok(()),
            Event::Eof => bail!(DAMAGED),
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
        take(event)?;
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    tag.attributes().flatten().find(|one| one.key.local_name().as_ref() == name).map(|one| one.value.into())
}

/// The level of each style that is a heading. Its id depends on Word's language, and its name does not.
fn heading_styles(xml: &str) -> Result<HashMap<String, usize>> {
    let mut levels = HashMap::new();
    let mut id = None;
    each_event(xml, |event| {
        let Event::Start(tag) = event else { return Ok(()) };
        let level = || attribute(&tag, "val")?.to_lowercase().strip_prefix("heading ")?.parse::<usize>().ok();
        match tag.local_name().as_ref() {
            "style" => id = attribute(&tag, "styleId"),
            "name" => levels.extend(id.take().zip(level())),
            _ => {}
        }
        Ok(())
    })?;
    Ok(levels)
}

fn text(xml: &str, headings: &HashMap<String, usize>) -> Result<String> {
    let mut part = Part {
        headings,
        outline: Outline::default(),
        skipped: 0,
        is_in_text: false,
        is_hidden: false,
        paragraph: Paragraph::Plain,
    };
    each_event(xml, |event| {
        match event {
            Event::Start(_) if part.skipped > 0 => part.skipped += 1,
            Event::End(_) if part.skipped > 0 => part.skipped -= 1,
            Event::Start(tag) => part.start(&tag)?,
            Event::End(tag) => part.end(tag.local_name().as_ref()),
            Event::Text(text) if part.is_in_text => part.write(&text),
            Event::CData(text) if part.is_in_text => part.write(&text),
            Event::GeneralRef(name) if part.is_in_text => {
                part.write(&quick_xml::escape::unescape(&format!("&{};", &*name)).context(DAMAGED)?)
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(part.outline.finish())
}

struct Part<'h> {
    headings: &'h HashMap<String, usize>,
    outline: Outline,
    /// How many elements are open of one that is left out.
    skipped: usize,
    is_in_text: bool,
    is_hidden: bool,
    paragraph: Paragraph,
}

#[derive(PartialEq)]
enum Paragraph {
    Plain,
    Heading,
    Item,
}

impl Part<'_> {
    fn write(&mut self, text: &str) {
        if !self.is_hidden {
            self.outline.write(text);
        }
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        let value = || attribute(tag, "val").unwrap_or_default();
        match tag.local_name().as_ref() {
            // What was deleted or moved away, earlier formats, tab stops, pronunciation, and a second copy for older programs.
            "del" | "moveFrom" | "pPrChange" | "rPrChange" | "tabs" | "rt" | "Fallback" => self.skipped = 1,
            "t" => self.is_in_text = true,
            "r" => (self.is_hidden, self.outline.is_raised) = (false, false),
            "vanish" => self.is_hidden = !matches!(&value()[..], "0" | "false" | "off"),
            "vertAlign" => self.outline.is_raised = value() == "superscript",
            "tab" | "ptab" => self.write("\t"),
            "noBreakHyphen" => self.write("-"),
            "br" | "cr" | "p" => self.outline.end_line(),
            "pStyle" if let Some(level) = self.headings.get(&value()) => {
                self.paragraph = Paragraph::Heading;
                self.outline.start_heading(*level);
            }
            "numId" if self.paragraph == Paragraph::Plain && value() != "0" => {
                self.paragraph = Paragraph::Item;
                self.outline.mark("- ");
            }
            "tbl" => self.outline.start_table()?,
            "tc" => self.outline.start_cell(),
            "gridSpan" => self.outline.span(value().parse().unwrap_or(1), 1),
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, name: &str) {
        match name {
            "t" => self.is_in_text = false,
            "tr" => self.outline.end_row(),
            "tbl" => self.outline.end_table(),
            "p" => {
                self.outline.mark("");
                match std::mem::replace(&mut self.paragraph, Paragraph::Plain) {
                    Paragraph::Item => self.outline.end_line(),
                    _ => self.outline.end_paragraph(),
                }
            }
            _ => {}
        }
    }
}
