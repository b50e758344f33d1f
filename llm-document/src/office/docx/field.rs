//! The check boxes and drop-down lists of Word's older forms, which keep their state outside the text.

use super::xml;
use crate::block::check_box;
use quick_xml::events::BytesStart;

#[derive(Default)]
pub enum Field {
    #[default]
    Other,
    CheckBox {
        is_checked: bool,
    },
    DropDown {
        chosen: usize,
        entries: Vec<String>,
    },
}

impl Field {
    /// Takes in an element of the field's data.
    pub fn set(&mut self, tag: &BytesStart) {
        let value = || xml::attribute(tag, "val").unwrap_or_default();
        match (tag.local_name().as_ref(), &mut *self) {
            ("checkBox", _) => *self = Self::CheckBox { is_checked: false },
            ("ddList", _) => *self = Self::DropDown { chosen: 0, entries: Vec::new() },
            ("default" | "checked", Self::CheckBox { is_checked }) => *is_checked = xml::is_on(tag),
            ("result", Self::DropDown { chosen, .. }) => *chosen = value().parse().unwrap_or(0),
            ("listEntry", Self::DropDown { entries, .. }) => entries.push(value()),
            _ => {}
        }
    }

    pub fn shown(&self) -> Option<&str> {
        match self {
            Self::Other => None,
            Self::CheckBox { is_checked } => Some(check_box(*is_checked)),
            Self::DropDown { chosen, entries } => entries.get(*chosen).map(String::as_str),
        }
    }
}
