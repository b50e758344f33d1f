//! PowerPoint. A slide that is hidden is left out.

use crate::error::Result;
use crate::office::package::Package;
use crate::office::xml::{self, Edit};
use std::collections::HashMap;

pub fn rewrite(mut package: Package) -> Result<Vec<u8>> {
    let mut parts = HashMap::new();
    for name in package.names().into_iter().filter(|name| name.contains("lides/") && name.ends_with(".xml")) {
        let mut is_hidden = false;
        let part = xml::edit(&package.text(&name)?, |name, tag| match name {
            "sld" => {
                is_hidden = matches!(xml::attribute(tag, "show").as_deref(), Some("0" | "false"));
                Edit::Keep
            }
            "sp" | "grpSp" | "graphicFrame" if is_hidden => Edit::Remove,
            "rPr" => {
                let is_raised = xml::attribute(tag, "baseline").is_some_and(|shift| super::is_raised(&shift));
                let strike = xml::attribute(tag, "strike").filter(|strike| strike != "noStrike");
                let strike = if strike.is_some() { r#" strike="sngStrike""# } else { "" };
                Edit::Attributes(format!(r#" i="{}"{strike}"#, u8::from(is_raised)))
            }
            _ => Edit::Keep,
        })?;
        parts.insert(name, part);
    }
    package.with_parts(&parts)
}
