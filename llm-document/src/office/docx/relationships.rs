//! The parts that one part of a package refers to.

use super::{Package, xml};
use crate::error::Result;
use std::collections::HashMap;

#[derive(Default)]
pub struct Relationships {
    by_id: HashMap<String, String>,
    /// By the last word of the type, such as `styles`.
    by_type: HashMap<String, String>,
}

impl Relationships {
    /// Those of the package itself, if `part` is empty.
    pub fn of(package: &mut Package, part: &str) -> Result<Self> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |at| at + 1));
        let mut found = Self::default();
        xml::each_tag(&package.text(&format!("{folder}_rels/{name}.rels"))?, |_, tag| {
            if let [Some(id), Some(kind), Some(target)] =
                ["Id", "Type", "Target"].map(|name| xml::attribute(tag, name))
            {
                let path = resolve(folder, &target);
                found.by_type.insert(kind.rsplit('/').next().unwrap_or_default().into(), path.clone());
                found.by_id.insert(id, path);
            }
        })?;
        Ok(found)
    }

    pub fn target(&self, id: &str) -> Option<&str> {
        self.by_id.get(id).map(String::as_str)
    }

    pub fn of_type(&self, kind: &str) -> Option<&str> {
        self.by_type.get(kind).map(String::as_str)
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let base = if target.starts_with('/') { "" } else { folder };
    let mut steps = Vec::new();
    for step in base.split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}
