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

/// What becomes of an element.
pub enum Edit {
    Keep,
    /// With all that is in it.
    Remove,
    /// It gets these in place of its own, each with a space before it.
    Attributes(String),
    /// This is written at the start of its text.
    Prefix(&'static str),
    /// This is written before it and after it.
    Between(&'static str),
}

/// Writes a part again. `decide` gets each start tag and its name, without the prefix.
pub fn edit(xml: &str, mut decide: impl FnMut(&str, &BytesStart) -> Edit) -> Result<String> {
    let mut edited = String::with_capacity(xml.len());
    let mut open = Vec::new();
    each_event(xml, |event| {
        let is_removed = matches!(open.last(), Some(Edit::Remove));
        match event {
            Event::Start(tag) => {
                let edit = if is_removed { Edit::Remove } else { decide(tag.local_name().as_ref(), tag) };
                match &edit {
                    Edit::Keep => edited.extend(["<", tag, ">"]),
                    Edit::Remove => {}
                    Edit::Attributes(new) => edited.extend(["<", tag.name().as_ref(), new, ">"]),
                    Edit::Prefix(text) => edited.extend(["<", &**tag, ">", text]),
                    Edit::Between(mark) => edited.extend([mark, "<", &**tag, ">"]),
                }
                open.push(edit);
            }
            Event::End(name) => match open.pop() {
                Some(Edit::Remove) => {}
                Some(Edit::Between(mark)) => edited.extend(["</", name, ">", mark]),
                _ => edited.extend(["</", name, ">"]),
            },
            Event::Text(text) if !is_removed => edited += &quick_xml::escape::escape(text),
            Event::Text(_) => {}
        }
        Ok(())
    })?;
    Ok(edited)
}

/// The source of each outermost element that `is_wanted`, which gets a start tag and its name without the prefix.
pub fn elements(xml: &str, mut is_wanted: impl FnMut(&str, &BytesStart) -> bool) -> Result<Vec<&str>> {
    use quick_xml::events::Event as Raw;
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut found = Vec::new();
    loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event().map_err(Error::damaged)? {
            Raw::Eof => return Ok(found),
            Raw::Start(tag) if is_wanted(tag.local_name().as_ref(), &tag) => {
                reader.read_to_end(tag.name()).map_err(Error::damaged)?;
                found.extend(xml.get(start..reader.buffer_position() as usize));
            }
            _ => {}
        }
    }
}
