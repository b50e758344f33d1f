//! EPUB, whose chapters are HTML. Raised text gets its mark.

use crate::error::Result;
use crate::format::Format;
use crate::office::package::Package;
use std::collections::HashMap;

pub fn rewrite(mut package: Package) -> Result<Vec<u8>> {
    let mut parts = HashMap::new();
    for name in package.names().into_iter().filter(|name| Format::from_path(name) == Some(Format::Html)) {
        let chapter = package.text(&name)?.replace("<sup", "^<sup");
        parts.insert(name, chapter);
    }
    package.with_parts(&parts)
}
