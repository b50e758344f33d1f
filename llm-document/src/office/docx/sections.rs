//! Which headers and footers Word shows. A document keeps those that are switched off, too.

use super::xml;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Margin {
    Header,
    Footer,
}

/// The id of the relationship to each.
pub fn shown_margins(document: &str, settings: &str) -> Result<Vec<(Margin, String)>> {
    let mut has_even_pages = false;
    xml::each_tag(settings, |name, tag| has_even_pages |= name == "evenAndOddHeaders" && xml::is_on(tag))?;
    let mut shown = Vec::new();
    // A section takes over those of the section before it.
    let mut for_first_page = Vec::new();
    xml::each_tag(document, |name, tag| {
        let margin = match name {
            "headerReference" => Margin::Header,
            "footerReference" => Margin::Footer,
            "titlePg" if xml::is_on(tag) => return shown.append(&mut for_first_page),
            _ => return,
        };
        let reference = (margin, xml::attribute(tag, "id").unwrap_or_default());
        match xml::attribute(tag, "type").as_deref() {
            Some("first") => {
                for_first_page.retain(|(earlier, _)| *earlier != margin);
                for_first_page.push(reference);
            }
            Some("even") if !has_even_pages => {}
            _ => shown.push(reference),
        }
    })?;
    Ok(shown)
}
