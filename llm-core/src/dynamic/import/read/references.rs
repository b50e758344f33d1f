//! Follows `$ref` inside the document. Nothing is ever fetched.

use super::{Location, SchemaParser};
use crate::dynamic::import::ImportErrorKind::{Invalid, Unsupported};
use crate::dynamic::import::graph::{Node, NodeId, Rule};
use crate::dynamic::import::{ImportError, MAX_DEPTH, Result};

impl<'j> SchemaParser<'j> {
    pub(super) fn reference(&mut self, location: &Location<'j>) -> Result<NodeId> {
        let written = location.text()?;
        let shown = crate::repair::clip(written, 200);
        let (address, fragment) = written.split_once('#').unwrap_or((written, ""));
        let own = self.root.json.text_at("$id").or(self.root.json.text_at("id"));
        if !address.is_empty() && own.map(|own| own.trim_end_matches('#')) != Some(address) {
            let reason = format!("`{shown}` is another document, and none is fetched: copy it into `$defs`");
            return Err(Unsupported.at(&location.place, reason));
        }
        let pointer = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
        if !pointer.is_empty() && !pointer.starts_with('/') {
            let reason = format!("`{shown}` names an anchor: write a pointer, as in `#/$defs/Name`");
            return Err(Unsupported.at(&location.place, reason));
        }
        let keys: Vec<_> =
            pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect();
        let follow = |start: Location<'j>| {
            keys.iter().try_fold(start, |location, key| match location.json.items() {
                Some(items) => Some(location.child(key, items.get(key.parse::<usize>().ok()?)?)),
                None => location.at(key),
            })
        };
        let base = Location {
            json: location.base.0,
            place: location.place[..location.base.1].into(),
            base: location.base,
        };
        // Many schemas give each property an `$id`, and still mean the document by `#`.
        let target = address.is_empty().then(|| follow(base)).flatten().or_else(|| follow(self.root.clone()));
        let target =
            target.ok_or_else(|| Invalid.at(&location.place, format!("`{shown}` points at nothing")))?;
        let at = self.schema(&target)?;
        let name = keys.last().map(String::as_str).or(target.json.text_at("title")).unwrap_or("Root");
        self.nodes[at].name = Some(crate::repair::clip(name, 200).into());
        Ok(at)
    }
}

/// Refuses references that lead back to a schema with no property or item on the way.
pub fn refuse_loops(nodes: &[Node]) -> Result<()> {
    let mut heights = vec![None; nodes.len()];
    (0..nodes.len()).try_for_each(|at| height(nodes, at, &mut heights, &mut Vec::new()).map(drop))
}

/// The longest chain of schemas that starts here and stays on one value.
fn height(
    nodes: &[Node],
    at: NodeId,
    heights: &mut [Option<usize>],
    open: &mut Vec<NodeId>,
) -> Result<usize> {
    if open.contains(&at) {
        let reason = "its references loop, with no property or item on the way";
        return Err(Invalid.at(&nodes[at].place, reason));
    }
    if open.len() + heights[at].unwrap_or(1) > MAX_DEPTH {
        return Err(ImportError::too_deep(&nodes[at].place));
    }
    if let Some(known) = heights[at] {
        return Ok(known);
    }
    open.push(at);
    let mut most = 0;
    for next in nodes[at].rules.iter().flat_map(Rule::in_place) {
        most = most.max(height(nodes, next, heights, open)?);
    }
    open.pop();
    Ok(*heights[at].insert(most + 1))
}
