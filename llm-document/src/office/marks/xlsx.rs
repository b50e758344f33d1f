//! Excel, of whose fonts anydoc reads nothing. So struck text is removed here, and raised text gets its mark.

use crate::error::Result;
use crate::office::package::Package;
use crate::office::xml::{self, Edit};
use quick_xml::events::BytesStart;
use std::collections::HashMap;

pub fn rewrite(mut package: Package) -> Result<Vec<u8>> {
    let struck_styles = struck_styles(&package.text("xl/styles.xml")?)?;
    let has_text = |name: &String| name.contains("worksheets/") || name.contains("sharedStrings");
    let mut parts = HashMap::new();
    for name in package.names().into_iter().filter(|name| has_text(name) && name.ends_with(".xml")) {
        let source = package.text(&name)?;
        if struck_styles.contains(&true) || source.contains("strike") || source.contains("superscript") {
            let mut editor = Editor { struck_styles: &struck_styles, is_struck: false, is_raised: false };
            parts.insert(name, xml::edit(&source, |name, tag| editor.edit(name, tag))?);
        }
    }
    package.with_parts(&parts)
}

/// For each style of a cell, whether its font is struck.
fn struck_styles(styles: &str) -> Result<Vec<bool>> {
    let part =
        |wanted: &str| Ok::<_, crate::Error>(xml::elements(styles, |name, _| name == wanted)?.concat());
    let mut fonts = Vec::new();
    xml::each_tag(&part("fonts")?, |name, tag| match (name, fonts.last_mut()) {
        ("font", _) => fonts.push(false),
        ("strike", Some(is_struck)) => *is_struck = xml::is_on(tag),
        _ => {}
    })?;
    let mut struck = Vec::new();
    xml::each_tag(&part("cellXfs")?, |name, tag| {
        struck.extend((name == "xf").then(|| at(&fonts, tag, "fontId")))
    })?;
    Ok(struck)
}

/// The flag whose position an attribute gives.
fn at(flags: &[bool], tag: &BytesStart, attribute: &str) -> bool {
    xml::attribute(tag, attribute).and_then(|at| flags.get(at.parse::<usize>().ok()?)) == Some(&true)
}

/// Follows the font of the open cell or run.
struct Editor<'s> {
    struck_styles: &'s [bool],
    is_struck: bool,
    is_raised: bool,
}

impl Editor<'_> {
    fn edit(&mut self, name: &str, tag: &BytesStart) -> Edit {
        match name {
            "c" | "si" | "r" => {
                self.is_struck = name == "c" && at(self.struck_styles, tag, "s");
                self.is_raised = false;
            }
            "strike" => self.is_struck = xml::is_on(tag),
            "vertAlign" => self.is_raised = xml::attribute(tag, "val").as_deref() == Some("superscript"),
            "t" | "v" if self.is_struck => return Edit::Remove,
            "t" if self.is_raised => return Edit::Prefix("^"),
            _ => {}
        }
        Edit::Keep
    }
}
