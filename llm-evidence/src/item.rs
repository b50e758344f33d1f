//! Which item of a list a value is in.

use llm_core::{Path, Segment};

/// The innermost item that a path leads to or through.
pub fn item_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|path| matches!(path.last(), Some(Segment::Index(_))))
}
