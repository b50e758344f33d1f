//! Records that follow each other where a list is wanted.

use super::call::parameter_at;
use super::elements::tag_at;
use super::hint::Hint;
use super::lookahead::call_at;
use super::{Context, Halt, Parser};
use crate::repair::trail::Place;
use crate::repair::{RepairKind, names};
use crate::tape::{Node, Tag, Value};

/// How much of the text before the first record is searched for the tags around it.
const MAX_LEAD: usize = 256;

impl<'s> Parser<'s, '_, '_> {
    /// After the record at `start`, reads any that follow it as the rest of the list.
    pub fn more_records(&mut self, list: Hint<'s>, mut start: usize) -> Result<(), Halt> {
        let lead = self.src[self.src.ceil_char_boundary(start.saturating_sub(MAX_LEAD))..start].trim_end();
        let item = Hint::guess(list.item().shape);
        let mut count = 1;
        loop {
            let rest = self.rest();
            let is_bullet =
                |char: char| char.is_whitespace() || char.is_ascii_digit() || "-*•.)、".contains(char);
            let next = rest.trim_start().trim_start_matches([',', '，', ';']).trim_start_matches(is_bullet);
            let apart = after_fences(next).or_else(|| after_tags(next, lead));
            let next = apart.unwrap_or(next);
            let is_same_call =
                call_at(next).is_some_and(|(head, _)| head > 1 && lead.ends_with(&next[..head - 1]));
            let is_xml = apart.is_some() && parameter_at(next).is_some();
            if !(next.starts_with('{') || is_same_call || is_xml) {
                break;
            } else if apart.is_some() && next.starts_with(&self.src[start..self.pos]) {
                // The same record in a second block may be the answer again.
                return Err(Halt::Ambiguous(&"one list"));
            } else if rest[..rest.len() - next.len()].contains("..") {
                return Err(Halt::Elided);
            }
            start = self.src.len() - next.len();
            self.pos = start;
            self.trail.enter(Place::Index(count));
            let at = self.nodes.len();
            match is_xml {
                true => self.parameters(item)?,
                false => self.value(item, Context::Root)?,
            };
            if self.nodes[at].open {
                return Err(Halt::Cut);
            } else if self.tool_name(item, at) != self.tool_name(item, 0) {
                return Err(Halt::Ambiguous(&"calls of one tool"));
            }
            self.trail.leave();
            count += 1;
        }
        if count > 1 {
            self.repair(RepairKind::Lines, "{…} {…}", "[{…}, {…}]");
            self.nodes.insert(0, Node::new(Tag::List, count, self.nodes.len()));
        }
        Ok(())
    }

    /// The name in the record at `at`, if that is the envelope of a call and the name is no label of the item.
    fn tool_name(&self, item: Hint<'_>, at: usize) -> Option<&str> {
        let mut members = Value::first(&self.nodes[at..]).members().take(4);
        let is_arguments =
            |key: &str| names::is_arguments(key) && names::under_key(item.shape, key).is_none();
        members
            .clone()
            .find(|(key, value)| value.tag() == Tag::Object && is_arguments(self.text.of(*key)))?;
        let (_, name) = members.find(|(key, _)| self.text.of(*key) == "name")?;
        let name = self.text.of(name.node);
        names::variant_of(item.shape, name).is_none().then_some(name)
    }
}

/// The text after one code fence closes and the next opens.
fn after_fences(text: &str) -> Option<&str> {
    let inside = text.strip_prefix("```")?.trim_start().strip_prefix("```")?;
    Some(inside.trim_start_matches(char::is_alphabetic).trim_start())
}

/// The text after tags close and open again just as they did in `lead`, before the first record.
fn after_tags<'t>(mut text: &'t str, lead: &str) -> Option<&'t str> {
    let mut last = None;
    while let Some((tag, after)) = tag_at(text).filter(|_| parameter_at(text).is_none()) {
        lead.contains(tag.trim_start_matches('/')).then_some(())?;
        last = Some(tag);
        text = after.trim_start();
    }
    lead.strip_suffix('>')?.strip_suffix(last?)?.ends_with('<').then_some(text)
}
