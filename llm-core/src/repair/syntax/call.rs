//! The arguments of a tool call, as Python or XML writes them.

use super::lookahead::window;
use super::{Context, Fits, Halt, Hint, Parser, classify};
use crate::repair::RepairKind;
use crate::repair::trail::Place;
use crate::shape::Shape;
use crate::tape::{Node, Tag};

/// Inside a value, these may be text or markup.
const MARKUP: [&str; 9] =
    ["<parameter", "<arg_key>", "<![CDATA[", "&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "&#"];

/// For text such as `<parameter name="qty">…`: the key, the text after the tag, and the tag that ends it.
pub fn parameter_at(text: &str) -> Option<(&str, &str, &'static str)> {
    if let Some(after) = text.strip_prefix("<arg_key>") {
        let (key, _) = window(after).split_once("</arg_key>")?;
        let value = after[key.len()..].strip_prefix("</arg_key>")?.trim_start();
        return Some((key.trim(), value.strip_prefix("<arg_value>")?, "</arg_value>"));
    }
    let after = text.strip_prefix("<parameter")?;
    let (tag, _) = window(after).split_once('>')?;
    let key =
        tag.trim_start_matches(" name").strip_prefix('=')?.split(['"', '\'']).find(|key| !key.is_empty());
    Some((key?, &after[tag.len() + 1..], "</parameter>"))
}

impl<'s> Parser<'s, '_, '_> {
    /// Reads a run of XML parameters as an object.
    pub fn parameters(&mut self, object: Hint<'s>) -> Fits {
        self.repair(RepairKind::Call, self.rest(), "{…}");
        let opened = self.open(0, 0)?;
        let mut count = 0;
        while let Some((key, rest, closer)) = parameter_at(self.rest().trim_start()) {
            let hint = object.member(key);
            let key = self.text.add(Tag::Key, key);
            self.nodes.push(key);
            self.trail.enter(Place::Key(key));
            self.up_to(closer, rest, |this| this.argument(hint.unwrap_or(Hint::guess(Shape::text()))))?;
            count += 1;
            self.trail.leave();
        }
        let open = !self.rest().trim_start().starts_with("</");
        self.has_strays = true;
        Ok(self.close(opened, Node { open, ..Node::new(Tag::Object, count, 0) }))
    }

    /// Lets `read` see only the part of `rest` before `closer`, and moves past the closer.
    pub(super) fn up_to(
        &mut self,
        closer: &str,
        rest: &str,
        read: impl FnOnce(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let whole = self.src;
        let Some((value, after)) = rest.split_once(closer) else {
            self.pos = whole.len();
            return Err(Halt::Cut);
        };
        self.pos = whole.len() - rest.len() + value.len() - value.trim_start().len();
        self.src = &whole[..self.pos + value.trim().len()];
        let outcome = read(self);
        self.src = whole;
        self.pos = whole.len() - after.len();
        outcome
    }

    /// Reads all that is left as one value. Text has no quotes here.
    pub(super) fn argument(&mut self, hint: Hint<'s>) -> Result<(), Halt> {
        let value = self.rest();
        if MARKUP.iter().any(|markup| value.contains(markup)) {
            return Err(Halt::Ambiguous(&"JSON"));
        } else if value.starts_with(['{', '[']) && !hint.is_text() {
            self.value(hint, Context::Root)?;
            return if self.rest().is_empty() { Ok(()) } else { Err(Halt::Broken(&"one value")) };
        }
        let is_text = value.is_empty() || (hint.is_text() && !matches!(value, "null" | "None"));
        self.nodes.push(Node::new(
            if is_text { Tag::String } else { classify(value) },
            self.pos,
            value.len(),
        ));
        Ok(())
    }
}
