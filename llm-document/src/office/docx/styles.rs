//! The properties of a run that decide what it shows, and the styles that set them.

use super::xml::{self, Event};
use crate::error::Result;
use crate::script::Script;
use quick_xml::events::BytesStart;
use std::collections::HashMap;

/// Styles may be based on each other in a circle.
const MAX_ANCESTORS: usize = 32;

/// Each is `None` unless it is set.
#[derive(Clone, Default)]
pub struct RunProperties {
    pub is_hidden: Option<bool>,
    pub script: Option<Script>,
    pub font: Option<String>,
}

impl RunProperties {
    pub fn set(&mut self, tag: &BytesStart) {
        let value = || xml::attribute(tag, "val").unwrap_or_default();
        match tag.local_name().as_ref() {
            "vanish" => self.is_hidden = Some(xml::is_on(tag)),
            "rFonts" => self.font = xml::attribute(tag, "ascii").or(self.font.take()),
            "vertAlign" => {
                self.script = Some(match value().as_str() {
                    "superscript" => Script::Super,
                    "subscript" => Script::Sub,
                    _ => Script::Normal,
                });
            }
            // It is in half points, and a shift of under two points only lines text up.
            "position" if value().parse().is_ok_and(|shift: i32| shift >= 4) => {
                self.script = Some(Script::Super)
            }
            _ => {}
        }
    }

    fn over(self, base: &Self) -> Self {
        Self {
            is_hidden: self.is_hidden.or(base.is_hidden),
            script: self.script.or(base.script),
            font: self.font.or_else(|| base.font.clone()),
        }
    }
}

#[derive(Default)]
struct Style {
    based_on: Option<String>,
    properties: RunProperties,
    /// It numbers its paragraphs, or strikes them out.
    changes_text: bool,
}

pub struct Styles(HashMap<String, Style>);

impl Styles {
    pub fn parse(source: &str) -> Result<Self> {
        let mut styles = HashMap::new();
        let mut open = None::<(String, Style)>;
        xml::each_event(source, |event| {
            match (event, &mut open) {
                (Event::Start(tag), None) => {
                    open = xml::attribute(tag, "styleId").map(|id| (id, Style::default()))
                }
                (Event::Start(tag), Some((_, style))) if tag.local_name().as_ref() == "basedOn" => {
                    style.based_on = xml::attribute(tag, "val");
                }
                (Event::Start(tag), Some((_, style))) => {
                    style.changes_text |= matches!(tag.local_name().as_ref(), "numPr" | "strike" | "dstrike");
                    style.properties.set(tag);
                }
                (Event::End(name), _) if xml::local(name) == "style" => styles.extend(open.take()),
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self(styles))
    }

    /// The properties of a style, and `base` where it and its ancestors set none.
    pub fn resolve(&self, id: &str, base: &RunProperties) -> RunProperties {
        self.chain(id).fold(RunProperties::default(), |own, style| own.over(&style.properties)).over(base)
    }

    /// Whether anydoc needs a paragraph's style to get its text right.
    pub fn changes_text(&self, id: &str) -> bool {
        self.chain(id).any(|style| style.changes_text)
    }

    fn chain(&self, id: &str) -> impl Iterator<Item = &Style> {
        std::iter::successors(self.0.get(id), |style| self.0.get(style.based_on.as_ref()?))
            .take(MAX_ANCESTORS)
    }
}
