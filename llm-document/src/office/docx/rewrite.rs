//! Rewrites one part of a Word document, so that each run has the text that Word shows for it.

use super::field::Field;
use super::styles::{RunProperties, Styles};
use super::symbols;
use super::xml::{self, Event};
use crate::error::Result;
use crate::limits::Limit;
use crate::script::Scripts;
use quick_xml::escape::escape;
use quick_xml::events::BytesStart;
use std::ops::Range;

/// anydoc's own limit.
const DEPTH: Limit = Limit::new(256, "elements inside each other");

#[derive(Default)]
pub struct Part {
    pub xml: String,
    /// What is inside the body.
    pub content: Range<usize>,
    /// For each inner file, the text of the paragraph that stands for it, and the id of its relationship.
    pub inner_files: Vec<(String, String)>,
}

pub fn part(source: &str, styles: &Styles) -> Result<Part> {
    let mut rewriter = Rewriter {
        styles,
        part: Part::default(),
        prefix: String::new(),
        open: Vec::new(),
        paragraphs: Vec::new(),
        field: Field::Other,
        properties_start: 0,
    };
    xml::each_event(source, |event| {
        match event {
            Event::Start(tag) => rewriter.start(tag),
            Event::End(_) => rewriter.end(),
            Event::Text(text) => rewriter.text(text),
        }
        DEPTH.check(rewriter.open.len())
    })?;
    Ok(rewriter.part)
}

struct Rewriter<'s> {
    styles: &'s Styles,
    part: Part,
    /// What the part writes before the names of Word's elements, which is nearly always `w:`.
    prefix: String,
    open: Vec<Element>,
    /// A text box puts paragraphs inside a paragraph.
    paragraphs: Vec<Paragraph>,
    field: Field,
    /// Where the last element of properties was written.
    properties_start: usize,
}

struct Element {
    /// Without the prefix. It is empty for an element that is not Word's own, such as one of an equation.
    name: String,
    /// What is written at its end. It is `None` if the element is left out with all that is in it.
    closing: Option<String>,
}

#[derive(Default)]
struct Paragraph {
    from_style: RunProperties,
    run: RunProperties,
    scripts: Scripts,
}

impl Rewriter<'_> {
    fn start(&mut self, tag: &BytesStart) {
        let full_name = tag.name();
        let full_name: &str = full_name.as_ref();
        if self.open.is_empty() {
            self.prefix = full_name[..full_name.len() - xml::local(full_name).len()].into();
        }
        let name =
            full_name.strip_prefix(&self.prefix).filter(|name| !name.contains(':')).unwrap_or_default();
        let is_left_out = self.open.last().is_some_and(|parent| parent.closing.is_none());
        let closing = if is_left_out { None } else { self.rewrite(name, full_name, tag) };
        self.open.push(Element { name: name.into(), closing });
    }

    /// Writes what stands for a start tag, and gives what stands for its end tag.
    fn rewrite(&mut self, name: &str, full_name: &str, tag: &BytesStart) -> Option<String> {
        let parent = self.open.last().map_or(String::new(), |parent| parent.name.clone());
        self.note_properties(&parent, name, tag);
        let is_hidden = self.paragraphs.last().is_some_and(|paragraph| paragraph.run.is_hidden == Some(true));
        let w = self.prefix.clone();
        match (parent.as_str(), name) {
            ("r", _) if is_hidden && name != "fldChar" => return None,
            // What was deleted or moved away, a guide to pronunciation, and the settings of a content control.
            (_, "del" | "moveFrom" | "rt" | "rubyPr" | "sdtPr" | "sdtEndPr") => return None,
            // anydoc limits the nodes of a part, so it gets only the properties that it reads.
            ("r", "rPr") | ("p", "pPr") | ("tc", "tcPr") => self.properties_start = self.part.xml.len(),
            ("pPr", "pStyle") if self.is_in_cell() && !self.styles.changes_text(&style(tag)) => return None,
            ("rPr", "rStyle" | "strike" | "dstrike") => {}
            ("pPr", "pStyle" | "numPr" | "outlineLvl") | ("tcPr", "gridSpan" | "vMerge" | "hMerge") => {}
            ("rPr" | "pPr" | "tcPr", _) => return None,
            // anydoc passes over the rows and the runs that are in these.
            (_, "sdt" | "sdtContent" | "customXml" | "rubyBase" | "t") => return Some(String::new()),
            (_, "ruby") => {
                self.part.xml += &format!("</{w}r>");
                return Some(format!("<{w}r>"));
            }
            ("r", "tab" | "ptab") => return self.replace("\t"),
            (_, "noBreakHyphen") => return self.replace("-"),
            (_, "sym") => return self.replace(&symbol(tag)?.to_string()),
            (_, "altChunk") => return self.replace_inner_file(tag),
            // As custom XML, a header or a footer can stand in the body, and keep its namespaces.
            (_, "hdr" | "ftr") => {
                self.part.xml += &format!("<{w}customXml{}>", tag.attributes_raw());
                return Some(format!("</{w}customXml>"));
            }
            // Their attributes are ids of revisions, by which equal headers would differ.
            (_, "p" | "r") if !tag.attributes_raw().contains("xmlns") => {
                self.part.xml.extend(["<", full_name, ">"]);
                return Some(format!("</{full_name}>"));
            }
            _ => {}
        }
        self.part.xml.extend(["<", &**tag, ">"]);
        if name == "body" {
            self.part.content.start = self.part.xml.len();
        }
        Some(format!("</{full_name}>"))
    }

    fn note_properties(&mut self, parent: &str, name: &str, tag: &BytesStart) {
        if name == "p" {
            self.paragraphs.push(Paragraph::default());
        }
        let Some(paragraph) = self.paragraphs.last_mut() else { return };
        match (parent, name) {
            (_, "r") => paragraph.run = paragraph.from_style.clone(),
            (_, "pStyle") => {
                paragraph.from_style = self.styles.resolve(&style(tag), &RunProperties::default())
            }
            (_, "rStyle") => paragraph.run = self.styles.resolve(&style(tag), &paragraph.from_style),
            ("rPr", _) => paragraph.run.set(tag),
            ("ffData" | "checkBox" | "ddList", _) => self.field.set(tag),
            (_, "br" | "cr") => paragraph.scripts = Scripts::default(),
            _ => {}
        }
    }

    fn is_in_cell(&self) -> bool {
        self.open.iter().any(|element| element.name == "tc")
    }

    fn end(&mut self) {
        let Some(Element { name, closing: Some(closing) }) = self.open.pop() else { return };
        if name == "body" {
            self.part.content.end = self.part.xml.len();
        }
        let is_empty = || {
            self.part.xml.get(self.properties_start..).is_some_and(|xml| xml.matches('<').nth(1).is_none())
        };
        if matches!(name.as_str(), "rPr" | "pPr" | "tcPr")
            && self.part.xml.len() > self.properties_start
            && is_empty()
        {
            return self.part.xml.truncate(self.properties_start);
        }
        self.part.xml += &closing;
        match name.as_str() {
            "p" => drop(self.paragraphs.pop()),
            "fldChar" => self.write_field(),
            _ => {}
        }
    }

    fn text(&mut self, text: &str) {
        match self.open.last() {
            Some(Element { name, closing: Some(_) }) if name == "t" => {
                let font = self.paragraphs.last().and_then(|paragraph| paragraph.run.font.as_deref());
                let shown: String =
                    text.chars().map(|char| symbols::shown(font.unwrap_or_default(), char)).collect();
                self.write(&shown);
            }
            // Indentation between Word's own elements would count as nodes.
            Some(Element { name, closing: Some(_) })
                if name.is_empty() || !text.trim().is_empty() || name == "instrText" =>
            {
                self.part.xml += &escape(text);
            }
            _ => {}
        }
    }

    /// Adds text to the open run.
    fn write(&mut self, text: &str) {
        let Some(Paragraph { run, scripts, .. }) = self.paragraphs.last_mut() else { return };
        if run.is_hidden != Some(true) {
            let separator = scripts.separator(text, run.script.unwrap_or_default());
            self.part.xml += &format!("<{w}t>{separator}{}</{w}t>", escape(text), w = self.prefix);
        }
    }

    /// Writes text in the place of an element, which is then left out.
    fn replace(&mut self, text: &str) -> Option<String> {
        self.write(text);
        None
    }

    fn replace_inner_file(&mut self, tag: &BytesStart) -> Option<String> {
        // No text has this character, which Unicode keeps for use inside programs.
        let placeholder = format!("\u{fdd0}{}", self.part.inner_files.len());
        let id = xml::attribute(tag, "id")?;
        self.part.xml += &format!("<{w}p><{w}r><{w}t>{placeholder}</{w}t></{w}r></{w}p>", w = self.prefix);
        self.part.inner_files.push((placeholder, id));
        None
    }

    /// Makes the state of a form's field its result, which is the part of a field that anydoc reads.
    fn write_field(&mut self) {
        if let Some(shown) = std::mem::take(&mut self.field).shown() {
            self.part.xml += &format!(r#"<{w}fldChar {w}fldCharType="separate"/>"#, w = self.prefix);
            self.write(shown);
        }
    }
}

fn style(tag: &BytesStart) -> String {
    xml::attribute(tag, "val").unwrap_or_default()
}

fn symbol(tag: &BytesStart) -> Option<char> {
    let code = u32::from_str_radix(&xml::attribute(tag, "char")?, 16).ok()?;
    Some(symbols::shown(&xml::attribute(tag, "font").unwrap_or_default(), char::from_u32(code)?))
}
