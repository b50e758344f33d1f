//! Reads an XML part event by event.

use crate::error::{Error, Result};
use quick_xml::events::BytesStart;

pub enum Event<'e> {
    Start(&'e BytesStart<'e>),
    /// The name as it is written, with its prefix.
    End(&'e str),
    Text(&'e str),
}

/// An empty element is a start and an end. The text of an element comes in one piece, with its entities resolved.
pub fn each_event(xml: &str, mut take: impl FnMut(Event) -> Result<()>) -> Result<()> {
    use quick_xml::events::Event as Raw;
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut depth = 0_usize;
    let mut text = String::new();
    loop {
        let event = reader.read_event().map_err(Error::damaged)?;
        if matches!(event, Raw::Start(_) | Raw::End(_)) && !text.is_empty() {
            take(Event::Text(&text))?;
            text.clear();
        }
        match event {
            Raw::Eof if depth == 0 => return Ok(()),
            Raw::Eof => return Err(Error::damaged("a part of it is cut short")),
            Raw::Start(tag) => {
                depth += 1;
                take(Event::Start(&tag))?;
            }
            Raw::End(tag) => {
                depth = depth.saturating_sub(1);
                take(Event::End(tag.name().as_ref()))?;
            }
            Raw::Text(piece) => text += &piece,
            Raw::CData(piece) => text += &piece,
            Raw::GeneralRef(name) => {
                text += &quick_xml::escape::unescape(&format!("&{};", &*name)).map_err(Error::damaged)?;
            }
            _ => {}
        }
    }
}

/// Calls `take` with each start tag and its name, without the prefix.
pub fn each_tag(xml: &str, mut take: impl FnMut(&str, &BytesStart)) -> Result<()> {
    each_event(xml, |event| {
        if let Event::Start(tag) = event {
            take(tag.local_name().as_ref(), tag);
        }
        Ok(())
    })
}

pub fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|one| one.key.local_name().as_ref() == name)?;
    Some(quick_xml::escape::unescape(&found.value).ok()?.into())
}

/// Whether a property such as `<w:vanish/>` is switched on.
pub fn is_on(tag: &BytesStart) -> bool {
    !matches!(attribute(tag, "val").as_deref(), Some("0" | "false" | "off"))
}

/// A name without its prefix.
pub fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}
