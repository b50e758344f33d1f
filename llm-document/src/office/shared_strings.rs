//! Any number of a workbook's cells can share one stored text, and anydoc copies it for each.

use super::package::Package;
use super::xml::{self, Event};
use crate::error::Result;
use crate::limits::{self, Quota};

/// Checks the text that the cells come to, before it is copied.
pub fn check(package: &mut Package) -> Result<()> {
    let names = package.names();
    let Some(strings) = names.iter().find(|name| name.to_lowercase().ends_with("sharedstrings.xml")) else {
        return Ok(());
    };
    let lengths = lengths(&package.text(strings)?)?;
    let text = Quota::new(limits::TEXT);
    for name in names.iter().filter(|name| name.contains("worksheets/") && name.ends_with(".xml")) {
        let mut is_shared = false;
        xml::each_event(&package.text(name)?, |event| {
            match event {
                Event::Start(tag) if tag.local_name().as_ref() == "c" => {
                    is_shared = xml::attribute(tag, "t").as_deref() == Some("s");
                }
                Event::Text(index) if is_shared => {
                    let length = index.trim().parse().ok().and_then(|index: usize| lengths.get(index));
                    text.spend(length.copied().unwrap_or(0))?;
                }
                _ => {}
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn lengths(strings: &str) -> Result<Vec<usize>> {
    let mut lengths = Vec::new();
    xml::each_event(strings, |event| {
        match (event, lengths.last_mut()) {
            (Event::Start(tag), _) if tag.local_name().as_ref() == "si" => lengths.push(0),
            (Event::Text(text), Some(length)) => *length += text.len(),
            _ => {}
        }
        Ok(())
    })?;
    Ok(lengths)
}
