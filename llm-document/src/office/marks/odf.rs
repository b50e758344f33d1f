//! OpenDocument. Comments and hidden sections, rows, sheets and slides are left out, and headers and footers join the text.

use crate::error::{Error, Result};
use crate::office::package::Package;
use crate::office::xml::{self, Edit};
use quick_xml::events::BytesStart;
use std::collections::{HashMap, HashSet};

pub fn rewrite(mut package: Package) -> Result<Vec<u8>> {
    if package.text("META-INF/manifest.xml")?.contains("encryption-data") {
        return Err(Error::Locked);
    }
    let mut editor = Editor::default();
    let mut content = xml::edit(&package.text("content.xml")?, |name, tag| editor.edit(name, tag))?;
    let styles = xml::edit(&package.text("styles.xml")?, |name, tag| editor.edit(name, tag))?;
    let start = content.find("<office:text").and_then(|at| Some(at + content[at..].find('>')? + 1));
    if let (Some(start), Some(end)) = (start, content.rfind("</office:text>")) {
        content.insert_str(end.max(start), &editor.margins(&styles, "footer")?);
        content.insert_str(start, &editor.margins(&styles, "header")?);
    }
    package.with_parts(&HashMap::from([("content.xml".into(), content), ("styles.xml".into(), styles)]))
}

#[derive(Default)]
struct Editor {
    /// The name of the last style that was opened.
    style: Option<String>,
    hidden_styles: HashSet<String>,
    used_pages: HashSet<String>,
}

impl Editor {
    fn edit(&mut self, name: &str, tag: &BytesStart) -> Edit {
        let get = |name| xml::attribute(tag, name);
        let is = |name, value: &str| get(name).is_some_and(|found| found == value);
        match name {
            "style" => {
                self.style = get("name");
                self.used_pages.extend(get("master-page-name"));
            }
            "table-properties" if is("display", "false") => self.hidden_styles.extend(self.style.take()),
            "drawing-page-properties" if is("visibility", "hidden") => {
                self.hidden_styles.extend(self.style.take())
            }
            "text-properties" => return Edit::Attributes(text_properties(tag)),
            "annotation" | "ruby-text" => return Edit::Remove,
            "section" if is("display", "none") => return Edit::Remove,
            "table-row" if is("visibility", "collapse") || is("visibility", "filter") => return Edit::Remove,
            "table" | "page"
                if get("style-name").is_some_and(|style| self.hidden_styles.contains(&style)) =>
            {
                return Edit::Remove;
            }
            // anydoc runs the text of a shape into the paragraph that holds it.
            "custom-shape" | "rect" => return Edit::Between("<text:line-break/>"),
            _ => {}
        }
        Edit::Keep
    }

    /// The headers or the footers of the kinds of page that are used, as sections of the text.
    fn margins(&self, styles: &str, kind: &str) -> Result<String> {
        let mut margins = Vec::new();
        for page in xml::elements(styles, |name, _| name == "master-page")? {
            let is_used = |name: String| name == "Standard" || self.used_pages.contains(&name);
            let mut is_shown = false;
            let is_margin = |name: &str, tag: &BytesStart| {
                is_shown |= name == "master-page" && xml::attribute(tag, "name").is_some_and(is_used);
                is_shown
                    && name.starts_with(kind)
                    && xml::attribute(tag, "display").as_deref() != Some("false")
            };
            for margin in xml::elements(page, is_margin)? {
                let inside = margin.split_once('>').and_then(|(_, rest)| rest.rsplit_once("</"));
                margins.extend(inside.map(|(inside, _)| inside).filter(|inside| !margins.contains(inside)));
            }
        }
        Ok(margins.concat())
    }
}

fn text_properties(tag: &BytesStart) -> String {
    let mut attributes = String::new();
    if let Some(position) = xml::attribute(tag, "text-position") {
        let shift = position.split(' ').next().unwrap_or_default();
        let style = if shift == "super" || super::is_raised(shift) { "italic" } else { "normal" };
        attributes += &format!(r#" fo:font-style="{style}""#);
    }
    let is_hidden = xml::attribute(tag, "display").as_deref() == Some("none");
    let is_struck = xml::attribute(tag, "text-line-through-style").map(|line| line != "none");
    if let Some(is_left_out) = if is_hidden { Some(true) } else { is_struck } {
        let line = if is_left_out { "solid" } else { "none" };
        attributes += &format!(r#" style:text-line-through-style="{line}""#);
    }
    attributes
}
