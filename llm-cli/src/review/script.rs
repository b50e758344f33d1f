//! The page's own script, and the elements that hand it data.

use anyhow::Result;
use serde::Serialize;

/// Each file uses only those before it.
pub const SCRIPT: &str = concat!(
    include_str!("page/elements.js"),
    include_str!("page/value.js"),
    include_str!("page/forms.js"),
    // What Confirm checks.
    include_str!("page/decimal.js"),
    include_str!("page/formula.js"),
    include_str!("page/sums.js"),
    include_str!("page/formats.js"),
    include_str!("page/checks.js"),
    // Corrections, and where they are kept.
    include_str!("page/slots.js"),
    include_str!("page/sample.js"),
    include_str!("page/storage.js"),
    include_str!("page/work.js"),
    include_str!("page/files.js"),
    // What a person sees and does.
    include_str!("page/input.js"),
    include_str!("page/lists.js"),
    include_str!("page/editor.js"),
    include_str!("page/text.js"),
    include_str!("page/pictures.js"),
    include_str!("page/readings.js"),
    include_str!("page/record.js"),
    include_str!("page/page.js"),
    include_str!("page/gestures.js"),
);

/// One line. With no `<` in it, nothing in users' text can end the element.
pub fn data(id: &str, value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value)?.replace('<', "\\u003c");
    Ok(format!("<script type=\"application/json\" id=\"{id}\">{json}</script>\n"))
}
